"""Run untrusted code under bubblewrap."""
