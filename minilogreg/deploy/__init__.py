"""Models in and out: model files, exported scorers, and models from scikit-learn."""
