"""A grid of settings, run over a cohort and compared."""
