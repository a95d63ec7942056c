"""A specification of logistic regression, and a suite that checks any implementation of it."""

from .protocol import Refused, Unsupported

__version__ = "0.2.0"
__all__ = ["Refused", "Unsupported"]
