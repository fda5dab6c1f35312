"""A self-improvement loop that trains a model with iterated DPO."""
