"""The tumour-stroma ratio."""
