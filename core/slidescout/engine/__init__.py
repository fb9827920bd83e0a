"""From one slide to its results."""
