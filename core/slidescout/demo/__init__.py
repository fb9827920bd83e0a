"""A synthetic slide to try slidescout on. It is drawn, and holds no real tissue."""
