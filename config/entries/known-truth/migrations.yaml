# For stored entries that use this adapter: the current name of each function, and of its parameters.
functions:
  adapter.cell: adapter.compute_table_cell
  adapter.course: adapter.compute_loop_trajectory
  adapter.dolly_prompts: adapter.sample_dolly_prompts
  adapter.judge_drift: adapter.compute_judge_drift
  adapter.side_by_side: adapter.compare_loops_by_round
  adapter.weight_change: adapter.compute_min_weight_change
  simulations.trials: simulations.run_calibration_trials
  simulations.tuned_loops: simulations.simulate_tuned_loops
  simulations.worst_rate: simulations.select_worst_rate
