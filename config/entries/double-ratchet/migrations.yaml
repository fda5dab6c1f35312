# For stored entries that use this adapter: the current name of each function, and of its parameters.
functions:
  adapter.agreement_after: adapter.compute_final_agreement
  adapter.gain_if_seeds_repeat: adapter.compute_gain_with_identical_seeds
  adapter.most_common_answer: adapter.compute_majority_baseline
