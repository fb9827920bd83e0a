"""From observations to results."""
