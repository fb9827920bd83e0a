"""Many slides, and the folder that holds their results."""
