"""Writes model folders."""
