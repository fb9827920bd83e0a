"""Labelled patches to train on: a folder per class, or the format that `extract` writes."""
