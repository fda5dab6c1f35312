# For stored entries that use this adapter: the current name of each function, and of its parameters.
functions:
  adapter.win_rate_over_tasks: adapter.compute_win_rate_over_tasks
