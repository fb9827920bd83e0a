"""Registers the built-in importers."""
