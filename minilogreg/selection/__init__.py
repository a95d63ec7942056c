"""Splits, folds, the penalty search, scaling and products."""
