# The patch-size study in miniature, on the cohort that `python -m tests.support.cohorts` draws.
# Its slides are synthetic, so its scores say nothing about real tissue.
slides: synthetic-cohort/slides
annotations: synthetic-cohort/annotations
labels: synthetic-cohort/labels.csv

extract: {patch_mpp: 8}
train: {arch: test_resnet, epochs: 4, learning_rate: 0.005, stain: 0, blur: 0, jpeg: 0, zoom: 0}
fit: {trees: 50, folds: 2}
run: {recipe: lymph-node}
baseline: {side_px: 256}

grids:
  paper:
    extract.sampler: [random, informed]
    extract.sampler.patches: 40
    extract.patch_px: [32, 64]

tables:
  table-6:
    where: {extract.sampler: random}
    columns: &by-size [extract.patch_px, verdict.accuracy, verdict.recall, verdict.auc, froc.score]
  table-7: {where: {extract.sampler: informed}, columns: *by-size}
  downsampling:
    where: {grid: baseline}
    columns: [verdict.accuracy, verdict.recall, verdict.auc]
plots:
  froc-by-patch-size: {x: extract.patch_px, y: froc.score, lines: extract.sampler}
  auc-by-patch-size: {x: extract.patch_px, y: verdict.auc, lines: extract.sampler}
