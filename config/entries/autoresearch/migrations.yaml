# For stored entries that use this adapter: the current name of each function, and of its parameters.
functions:
  adapter.drop_of: adapter.get_commit_drop
  adapter.logged_loss: adapter.get_logged_loss
  adapter.near_misses: adapter.count_near_misses
  reruns.carries_over: reruns.diagnose_transfer
  reruns.change: reruns.compute_loss_change
  reruns.fading: reruns.diagnose_time_budget_effect
  reruns.loss: reruns.compute_mean_loss
  reruns.ranking: reruns.diagnose_edit_ranking
  reruns.seed_sd: reruns.compute_seed_sd
parameters:
  reruns.read_runs: {folders: directories}
