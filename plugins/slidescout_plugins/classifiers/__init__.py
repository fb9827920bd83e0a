"""Running, training and exporting patch models."""
