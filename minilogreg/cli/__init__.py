"""The command line: arguments and printing."""

from .entry import main

__all__ = ["main"]
