"""Fitted scikit-learn models as ours. They are read by their attributes; nothing is imported."""
