"""D1 to D7: tests of an evaluator, on validated score tables in which higher is better.

Each sets its status by `thresholds`, from an interval at `confidence_level`.
"""
