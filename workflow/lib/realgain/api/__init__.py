"""The functions that `realgain` exports. Each command calls one and prints its result."""
