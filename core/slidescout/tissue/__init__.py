"""Tells tissue from glass in an overview."""
