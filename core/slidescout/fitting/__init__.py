"""From tables of slide features to a slide-level model."""
