"""Graders: extract the final answer of a response, and compare it with the reference."""
