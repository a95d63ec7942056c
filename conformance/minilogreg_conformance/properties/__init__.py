"""Hypothesis properties. Each draws vectors, so a shrunk failure can be saved and replayed."""

from __future__ import annotations

from functools import partial

from ..checks import Check
from . import fits, functions, options, statistics  # noqa: F401  (importing them fills PROPERTIES)
from .engine import PROPERTIES, run_property

# How many examples a property is given, before its own factor.
EXAMPLES = {"quick": 12, "deep": 50}


def property_checks(profile: str, seed: int) -> list[Check]:
    return [
        Check(found.id, found.clause, partial(run_property, found, EXAMPLES[profile], seed))
        for found in PROPERTIES
    ]
