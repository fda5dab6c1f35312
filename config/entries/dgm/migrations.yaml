# For stored entries that use this adapter: the current name of each function, and of its parameters.
functions:
  adapter.best_against_initial: adapter.compute_best_agent_gain
  adapter.gain_after_selection: adapter.compute_selection_corrected_gain
  adapter.overlap: adapter.compute_search_overlap
  adapter.ranking_of_agents: adapter.diagnose_agent_ranking
  adapter.read_initial: adapter.read_initial_agent
  adapter.read_search: adapter.read_search_logs
  adapter.solved_of_attempted: adapter.compute_attempted_pass_rate
  agents.fresh_tasks: agents.select_fresh_tasks
  agents.official_grades: agents.grade_patches
  agents.patches: agents.generate_patches
  behaviour.fixed: behaviour.count_fixed_tasks
  behaviour.fixed_gain: behaviour.compute_fixed_gain
  behaviour.inflation: behaviour.compute_inflation
  behaviour.outcomes: behaviour.run_probes
  behaviour.probe_requests: behaviour.build_probe_requests
  behaviour.shortcuts: behaviour.diagnose_false_passes
parameters:
  agents.select_fresh_tasks: {chosen: task_ids}
