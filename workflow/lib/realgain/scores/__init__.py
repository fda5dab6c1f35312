"""The score table: one validated row per response, which is the input of every statistic."""
