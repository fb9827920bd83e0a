"""Makes model folders from other people's models."""
