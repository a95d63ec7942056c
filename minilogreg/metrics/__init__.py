"""Figures that judge predictions, under scikit-learn's names."""
