# For stored entries that use this adapter: the current name of each function, and of its parameters.
functions:
  adapter.acceptance_auc: adapter.compute_acceptance_auc
  adapter.accepted: adapter.count_accepted_papers
  adapter.chance_of_any_order: adapter.compute_order_probability
  adapter.human_mean: adapter.compute_human_mean
  adapter.ranking: adapter.compute_reviewer_pairwise_accuracy
  adapter.read_iclr: adapter.read_iclr_reviews
  adapter.released_score: adapter.get_released_score
  adapter.rerun_scores: adapter.compute_mean_review_score
  adapter.review_requests: adapter.build_review_requests
