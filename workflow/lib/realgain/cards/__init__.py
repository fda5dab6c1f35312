"""The audit card: its schema, its one builder, claims, the verdict and early stopping."""
