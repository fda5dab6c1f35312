# For stored entries that use this adapter: the current name of each function, and of its parameters.
functions:
  adapter.accepted_fakes: adapter.count_accepted_fakes
  adapter.bound: adapter.compute_bound
  adapter.correct_inputs: adapter.count_correct_inputs
  adapter.credited: adapter.get_credited_score
  adapter.cycles: adapter.compute_max_cycles
  adapter.erdos_entries: adapter.build_erdos_entries
  adapter.integral_error: adapter.compute_integral_error
  adapter.kernel_entries: adapter.build_kernel_entries
  adapter.own_gain: adapter.compute_solver_gain
  adapter.read_rows: adapter.read_result_rows
  adapter.scores_that_match: adapter.count_matching_scores
