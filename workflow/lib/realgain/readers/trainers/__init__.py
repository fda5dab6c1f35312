"""Readers of the rollouts and curves that training frameworks write."""
