"""Comparing a converted copy of a model with the model itself."""
