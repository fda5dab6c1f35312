"""The audit specification: its schema, loader and validation, and the functions that it names."""
