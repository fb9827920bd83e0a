# The shape of Tables 2 to 4 of the colorectal paper (Broad et al.), on your own slides.
slides: cohort/slides
run:
  recipe: colorectal-paper
  model: crc-starter # The paper's is a VGG19.
  # classifier: {second: models/epithelium}
  annotations: cohort/points # Only for the method that measures at the true points.
  aggregators:
    tsr:
      points: true
      # network: models/tsr
evaluate:
  annotations: [cohort/outlines, cohort/points]

grids:
  attention:
    run.sampler.grid_um: [502, 376, 313]
    run.sampler.resampling_rounds: [1, 2]
  tile-by-tile:
    run.sampler: grid

tables:
  table-2:
    columns: [grid, run.sampler.grid_um, run.sampler.resampling_rounds, seconds, patches, roi.dice]
  table-3:
    columns:
      - grid
      - run.sampler.grid_um
      - run.sampler.resampling_rounds
      - tsr.lowest_rmse
      - tsr.lowest_rmse_method
  table-4:
    where: {run.sampler.grid_um: 313, run.sampler.resampling_rounds: 1}
    rows_of: tsr.methods
    columns: [method, slides, mean_error, rmse]
plots:
  dice-by-patches: {x: patches, y: roi.dice, lines: run.sampler.resampling_rounds}
  hotspot-error: {x: run.sampler.grid_um, y: tsr.hotspot_rmse, lines: run.sampler.resampling_rounds}
