"""The paired comparison of two versions of a score table."""
