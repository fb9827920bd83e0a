# Metastases in lymph nodes. It has no weights: name a model, and a forest for a verdict.
# Tile by tile, because sparse sampling cannot rule out a small lesion.
sampler: grid
aggregators:
  signed_heatmap:
  features:
  forest:
  lesions:
