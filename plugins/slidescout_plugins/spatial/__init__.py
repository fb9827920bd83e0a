"""Geometry and statistics that samplers and aggregators share."""
