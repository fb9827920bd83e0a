"""Hands data and settings to a trainer plugin."""
