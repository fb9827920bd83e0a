# Tumour outline and tumour-stroma ratio in colorectal H&E.
model: crc-starter
sampler: scout
aggregators:
  roi:
  tsr:
  heatmap:
  class_map:
