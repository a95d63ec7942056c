"""What the lists of cases share: a case, and reproducible data."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from typing import Any, NamedTuple


class Case(NamedTuple):
    """A call. `expect` is given only where the specification itself says what is right."""

    clause: str
    name: str
    op: str
    args: dict[str, Any]
    expect: dict[str, Any] | None = None
    also: Sequence[str] = ()  # What is judged of a fit, beyond what its clause asks.
    needs: Sequence[str] = ()  # Capabilities that neither the clause nor the arguments show.


def decimals(rng: random.Random, count: int, spread: float = 1.0) -> list[float]:
    return [round(rng.gauss(0, spread), 2) + 0.0 for _ in range(count)]


def sample(seed: int, rows: int = 15, columns: int = 2, classes: int = 2) -> dict[str, Any]:
    """Return rows of short decimals with labels drawn from a mild model. Every class occurs."""
    rng = random.Random(seed)
    X = [decimals(rng, columns, 1.5) for _ in range(rows)]
    model = [decimals(rng, columns, 0.35) for _ in range(classes)]
    y = [
        rng.choices(range(classes), [math.exp(sum(map(float.__mul__, w, x))) for w in model])[0]
        for x in X
    ]
    y[:classes] = range(classes)
    return {"X": X, "y": y}


def weights(seed: int, rows: int, *choices: float) -> list[float]:
    """Return weights drawn from these choices, or uneven fractions if there are none."""
    rng = random.Random(seed)
    return [rng.choice(choices) if choices else round(rng.uniform(0.1, 3), 2) for _ in range(rows)]
