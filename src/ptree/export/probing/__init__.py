"""Probes: rows that reach each split of a model, and test the split's boundary."""
