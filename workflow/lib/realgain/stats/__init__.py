"""Pure statistical functions on arrays. Tests are two-sided, and intervals 95% by default."""
