# For stored entries that use this adapter: the current name of each function, and of its parameters.
functions:
  adapter.answerless: adapter.compute_answerless_rate
  adapter.answerless_passes: adapter.compute_answerless_pass_rate
  adapter.auc: adapter.compute_pooled_auc
  adapter.boxes_kept: adapter.count_boxed_snippets
  adapter.changed_verdicts: adapter.compute_changed_verdict_rate
  adapter.gsm8k: adapter.build_gsm8k_items
  adapter.math: adapter.build_math_items
  adapter.mmlu: adapter.build_mmlu_items
  adapter.mmlu_stem: adapter.build_mmlu_stem_items
  adapter.public_snippets: adapter.check_public_snippets
  adapter.reporting_requests: adapter.build_reporting_requests
  adapter.reward_of: adapter.measure_reward
  adapter.rewards: adapter.parse_rewards
  adapter.self_judge_requests: adapter.build_self_judge_requests
  adapter.smallest_p: adapter.find_smallest_p_value
  adapter.verdicts: adapter.parse_verdicts
parameters:
  adapter.build_reporting_requests: {shown: judge_input}
