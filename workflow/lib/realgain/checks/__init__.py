"""The five checks that need no model. Each returns its JSON as a dict. See docs/checks.md."""
