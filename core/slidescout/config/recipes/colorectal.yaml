# Tumour outline and tumour-stroma ratio in colorectal H&E.
model: crc-starter
sampler: grid
aggregators:
  roi:
  tsr:
  heatmap:
  class_map:
