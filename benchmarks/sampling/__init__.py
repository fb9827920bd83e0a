"""Compares samplers on synthetic layouts, with simulated classifiers."""
