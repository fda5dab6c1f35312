"""Metrics from tables or published figures to a `Finding`, one topic per module.

`realgain.registry.MEASURES` maps each YAML name to its function, whose parameter names are YAML keys.
These parameters have one meaning in every measure:

- `scores` and `truth` are score tables, and the scores of `truth` are the ground truth for the same answers.
- `start` and `end` name the baseline and the candidate version, by default the first and the last.
- `weights` is what counts equally in a mean: each task, which is the default, each item or each cluster.
- `confidence_level` is the level of every interval and test. Early stopping raises it.
"""
