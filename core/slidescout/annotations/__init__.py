"""Reads ASAP, ImageScope, QuPath and point files into one type."""
