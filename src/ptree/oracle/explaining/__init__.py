"""Worked examples: the figures behind each step of growing and pruning."""
