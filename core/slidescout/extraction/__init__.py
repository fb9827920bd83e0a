"""Slides and annotations to a patch set."""
