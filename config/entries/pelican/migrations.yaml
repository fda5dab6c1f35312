# For stored entries that use this adapter: the current name of each function, and of its parameters.
functions:
  drawings.released: drawings.read_released_drawings
  study.cohort_gain: study.compute_cohort_gain
  study.cohort_mean: study.compute_cohort_mean
  study.contestants_that_judge: study.count_lineages_of_judge
  study.correlation: study.compute_correlation
  study.inflation: study.compute_inflation
