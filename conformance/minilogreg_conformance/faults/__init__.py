"""Faulty implementations: the oracle, with one mistake that people really make.

They show that the vectors have teeth. Run one with `--adapter fault:NAME`.
"""

from __future__ import annotations

from ..protocol import UsageError
from . import arithmetic, fitting, metrics, options, refusing, shortcuts, size, special, statistics  # noqa: F401
from .registry import FAULTS, Faulty

__all__ = ["FAULTS", "Faulty", "faulty"]


def faulty(name: str) -> Faulty:
    if name not in FAULTS:
        raise UsageError(f"no fault is named {name!r}; give one of {', '.join(FAULTS)}")
    return Faulty(FAULTS[name])
