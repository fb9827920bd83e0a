# The colorectal paper's main classifier: VGG19 from ImageNet weights, with SGD at momentum 0.9.
# From scratch it trains for 100 epochs. It mentions no augmentation, class weights or batch size.
arch: vgg19
pretrained: true
optimiser: sgd
learning_rate: 0.001
schedule: constant
weight_decay: 0
epochs: 25
class_weights: false
validation_share: 0.17 # 100 slides beside 489
flips: false
zoom: 0
stain: 0
blur: 0
jpeg: 0
