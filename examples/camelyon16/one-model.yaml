# The lymph-node paper's best setting: GoogLeNet on informed samples of 256 px.
# This has not been run on the real slides. See README.md for the folder that it expects.
slides: [CAMELYON16/training/normal, CAMELYON16/training/tumor]
test: CAMELYON16/testing/images
annotations: CAMELYON16
labels: CAMELYON16/testing/reference.csv # Training slides are labelled by their names.

extract: {sampler: informed, patch_px: 256, patch_mpp: 0.243}
train: {recipe: lymph-node}
fit:
run: {recipe: lymph-node}

tables:
  scores:
    columns: [verdict.auc, verdict.auc_low, verdict.auc_high, verdict.accuracy, froc.score]
