"""The cases of scripts/bench.py, by topic.

Heavy imports stay inside the functions that children call: a child's peak memory starts from its parent's,
and a peer's environment has none of our dependencies.
"""
