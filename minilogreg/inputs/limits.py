"""The sizes past which a fit is refused, before any memory is spent on it."""

from __future__ import annotations

from ..reference import InputError

MAX_CLASSES = 1_000
MAX_COLUMNS = 2_000_000
MAX_COEFFICIENTS = 20_000_000
MAX_HESSIAN = 2_000  # coefficients: 130 MB, and some 20 s to factorise once
MAX_INTERVAL_COEFFICIENTS = 200  # a model file holds the square of this in numbers: 1 MB
MAX_MAGNITUDE = 1e300  # so that the difference of two values is finite
MAX_WEIGHT_RATIO = 1e200  # so that the least share of the weight is far from underflow


def check_size(n_classes: int, n_columns: int, n_unpenalised: int) -> None:
    """Refuse a problem that is past a limit."""
    n_scores = n_classes if n_classes > 2 else 1
    size, free = (n_columns + 1) * n_scores, (n_unpenalised + 1) * n_scores
    shape = f"{n_columns:,} columns and {n_classes:,} classes"
    if n_classes > MAX_CLASSES:
        raise InputError(
            f"y: {n_classes:,} classes, and the limit is {MAX_CLASSES:,}; merge the rare ones"
        )
    if n_columns > MAX_COLUMNS or size > MAX_COEFFICIENTS:
        raise InputError(
            f"X: {shape} are past the limit of {MAX_COLUMNS:,} columns and "
            f"{MAX_COEFFICIENTS:,} coefficients; drop the rare columns"
        )
    if n_unpenalised and free > MAX_HESSIAN:
        raise InputError(
            f"X: {shape} make {free:,} coefficients without a penalty. A fit needs their "
            f"Hessian, for which the limit is {MAX_HESSIAN:,}, and so many columns nearly "
            "always separate the classes; set l2 or l1, or drop columns"
        )
