"""WSInfer and TIAToolbox beside slidescout, on one slide with one ResNet-18."""
