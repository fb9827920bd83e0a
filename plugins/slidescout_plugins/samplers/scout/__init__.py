"""A sparse survey, then patches only where they change the answer."""
