"""Trains patch classifiers with torch."""
