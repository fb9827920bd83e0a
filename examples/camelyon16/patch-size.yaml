# The shape of Tables 6 and 7 of the lymph-node paper, with its baseline and its future work.
# This has not been run on the real slides. See README.md for the folder that it expects.
slides: [CAMELYON16/training/normal, CAMELYON16/training/tumor]
test: CAMELYON16/testing/images
annotations: CAMELYON16
labels: CAMELYON16/testing/reference.csv # Training slides are labelled by their names.

extract: {patch_px: 256, patch_mpp: 0.243} # Both samplers take 150 patches a slide.
train: {recipe: lymph-node}
fit:
run: {recipe: lymph-node}
baseline: {side_px: 256}

grids:
  paper:
    extract.sampler: [random, informed]
    extract.patch_px: [256, 384, 512, 786, 1024]
  # The paper's future work, each with informed sampling.
  overlap:
    run.sampler.stride: [1, 0.5, 0.25]
  magnification:
    extract.patch_mpp: [0.243, 0.486, 0.972, 1.944]
  small-patches:
    extract.patch_px: [64, 128, 192, 256]

tables:
  table-6:
    where: {grid: paper, extract.sampler: random}
    columns: &by-size
      - extract.patch_px
      - verdict.accuracy
      - verdict.recall
      - verdict.auc
      - verdict.auc_low
      - verdict.auc_high
      - froc.score
  table-7: {where: {grid: paper, extract.sampler: informed}, columns: *by-size}
  downsampling:
    where: {grid: baseline}
    columns: [verdict.accuracy, verdict.recall, verdict.auc]
  overlap:
    where: {grid: overlap}
    columns: [run.sampler.stride, patches, verdict.auc, froc.score]
  magnification:
    where: {grid: magnification}
    columns: [extract.patch_mpp, patches, verdict.auc, froc.score]
  small-patches: {where: {grid: small-patches}, columns: *by-size}
plots:
  auc-by-patch-size:
    where: {grid: [paper, small-patches, baseline]}
    x: extract.patch_px
    y: verdict.auc
    lines: extract.sampler
