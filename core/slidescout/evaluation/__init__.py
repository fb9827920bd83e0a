"""Stored results against ground truth."""
