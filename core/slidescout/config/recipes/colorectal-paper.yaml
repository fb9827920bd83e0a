# The pipeline of Broad et al. It has no weights: name the tissue classifier with --model, and the
# one that rejects normal epithelium with --set classifier.second=MODEL.
# --sampler grid is the paper's tile-by-tile reference.
classifier: cascade
sampler:
  name: attention
  grid_um: 313 # or 376, or 502
  resampling_rounds: 1 # or 2
aggregators:
  rounds:
  roi:
    method: dbscan
  tsr:
    roi_points: 100
    hotspot_points: 120
  heatmap:
  class_map:
