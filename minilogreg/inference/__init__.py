"""The covariance matrix, and all that follows from it."""
