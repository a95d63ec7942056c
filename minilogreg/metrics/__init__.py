"""Figures that judge predictions, under scikit-learn's names.

A model with its own order of classes returns `inputs.classes.with_classes(rows, classes)`
from `predict_proba`, and gives `Evaluation` its `scores`.
"""
