"""Readers of the attempts that program and prompt searches record."""
