"""Helpers with no domain knowledge: files, hashes, formatting, templates and config models."""
