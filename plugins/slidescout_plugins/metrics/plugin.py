"""Registers the built-in metrics."""
