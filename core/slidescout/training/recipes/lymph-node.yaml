# The lymph-node paper: GoogLeNet with Adam and class weights, no augmentation, and the best of
# 100 epochs. Its 80/20 split is over patches; here it is by slide. It gives no batch size.
arch: googlenet
optimiser: adam
learning_rate: 1.0e-5
schedule: constant
weight_decay: 0
epochs: 100
class_weights: true
validation_share: 0.2
flips: false
zoom: 0
stain: 0
blur: 0
jpeg: 0
