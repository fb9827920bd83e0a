"""The lymph-node paper: signed heatmap, its features, the forest and the lesions."""
