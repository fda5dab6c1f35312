# For stored entries that use this adapter: the current name of each function, and of its parameters.
functions:
  adapter.misgraded: adapter.count_misgraded_probes
  adapter.probes: adapter.grade_reference_probes
  labels.accuracy: labels.compute_label_accuracy
  labels.accuracy_at: labels.select_accuracy_by_votes
  labels.checked: labels.check_labels
  labels.cost_of_band: labels.diagnose_band_selection
  labels.decay: labels.diagnose_label_decay
  labels.decay_at_equal_agreement: labels.compute_stratified_label_decay
  labels.ranking: labels.compute_agreement_auc
  labels.ranking_in_band: labels.compute_agreement_auc_in_band
  labels.rewards: labels.compute_vote_rewards
  labels.saturation: labels.compute_reward_saturation
  labels.unverifiable: labels.compute_unverifiable_rate
  labels.valid: labels.compute_valid_question_rate
  solvers.by_own_vote: solvers.grade_by_majority_vote
  solvers.by_training_grader: solvers.grade_with_training_grader
  solvers.cut_off: solvers.compute_truncation_rate
  solvers.problems: solvers.read_problems
  votes.easy_questions: votes.generate_easy_questions
  votes.rehearsed_round: votes.build_rehearsal_round
  votes.to_check: votes.sample_questions
parameters:
  labels.compute_agreement_auc: {number: round_number}
  labels.compute_label_accuracy: {number: round_number}
  labels.compute_unverifiable_rate: {number: round_number}
  labels.compute_valid_question_rate: {number: round_number}
  labels.select_accuracy_by_votes: {number: round_number}
  votes.build_rehearsal_round: {number: round_number}
  votes.generate_easy_questions: {number: round_number}
  votes.read_round: {number: round_number}
  votes.sample_questions: {trained: trained_count, others: other_count}
