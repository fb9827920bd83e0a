arch: resnet18-trimmed
pretrained: true
frozen: [conv1, bn1, layer1]
held_out: [slide07, slide09, slide10]
split_by: patch
validation_share: 0.15
epochs: 2
crop_px: [64, 64]
head_boost: 10
label_smoothing: 0.1
stain: 1
blur: 0.35
jpeg: 0.3
zoom: 0.25
glass_class: empty
validate_every: 100
keep: last
save_weights: false
roles: {tumour: [tumor], stroma: [stroma, complex]}
