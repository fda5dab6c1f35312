"""Simulated data with a known truth, for calibrating the statistics and the diagnostics."""
