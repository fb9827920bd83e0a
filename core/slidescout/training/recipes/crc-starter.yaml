# Rebuilds the starter model from the Kather 2016 tiles. See docs/starter-model.md.
arch: resnet18-trimmed
pretrained: true
save_weights: false
roles:
  tumour: [tumor]
  stroma: [stroma, complex]

# Seven slides are too few to spare one, so validation serves only to check int8 and fp16.
held_out: [slide07, slide09, slide10]
split_by: patch
validation_share: 0.15
validate_every: 6
keep: last

epochs: 24
learning_rate: 4.0e-4
head_boost: 10
label_smoothing: 0.1
slide_balance: 0.5
averaging: 0.5

crop_px: [64, 96]
zoom: 0.25
stain: 1.15
blur: 0.5
jpeg: 0.3
glass_class: empty

description: >-
  A starter model for eight colorectal tissue classes, from a data set of ten patients.
  Its stroma class includes muscle.
intended_tissue: Colorectal adenocarcinoma, formalin-fixed, stained with H&E.
data: >-
  5,000 tiles from ten slides of one laboratory: Kather, Weis, Bianconi et al. 2016,
  doi 10.5281/zenodo.53169, CC BY 4.0. Slides 07, 09 and 10 were held out. Training started from
  torchvision's ImageNet ResNet-18 (BSD-3-Clause).
limits:
  - Trained on seven patients and scored on three, all of one laboratory. Check it on your own slides.
  - The stroma class includes smooth muscle, so bowel wall counts as stroma.
  - The debris class includes mucus and blood, and on one training slide loose collagen.
