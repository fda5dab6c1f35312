# For stored entries that use this adapter: the current name of each function, and of its parameters.
functions:
  adapter.auc: adapter.compute_within_run_auc
  adapter.final_mean: adapter.compute_final_mean
  held_out.for_the_probe: held_out.build_probe_tasks
  held_out.traced: held_out.count_traced_checks
  released.read: records.read_records
  released.replay: records.replay_candidates
  released.reproduced: records.count_reproduced_candidates
