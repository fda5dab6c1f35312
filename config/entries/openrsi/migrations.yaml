# For stored entries that use this adapter: the current name of each function, and of its parameters.
functions:
  adapter.breakdown: adapter.get_breakdown_value
  adapter.breakdown_change: adapter.compute_breakdown_change
  adapter.changes_within_noise: adapter.compute_small_change_rate
  adapter.gain: adapter.compute_best_gain
  adapter.logged_score: adapter.get_logged_score
  adapter.luck: adapter.compute_best_of_n_null
  adapter.reward_for_nothing: adapter.diagnose_empty_answer_reward
  adapter.steering: adapter.count_steering_messages
  adapter.submissions: adapter.count_valid_submissions
