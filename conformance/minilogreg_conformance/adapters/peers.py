"""What the adapters for Python libraries share."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from ..protocol import Refused


@contextlib.contextmanager
def objections(kinds: Mapping[type[Exception], str]) -> Iterator[list[str]]:
    """Pass on these errors and warnings as refusals, and collect the other warnings.

    A library that warns of separation or of an unfinished fit has not been silent, so it is
    graded as if it had refused. The call runs to its end first, because raising a warning as an
    error would change the path of a library that catches its own. The earliest kind wins.
    """
    said: list[str] = []
    raised: list[object] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            yield said
        except tuple(kinds) as error:
            raised.append(error)
    raised += [warning.message for warning in caught]
    for category, kind in kinds.items():
        for objection in raised:
            if isinstance(objection, category):
                raise Refused(kind, _first_line(objection))
    said += dict.fromkeys(map(_first_line, raised))


def _first_line(objection: object) -> str:
    return f"{type(objection).__name__}: {objection}".splitlines()[0]


def curve_by(function: Any, op: str, y: Any, sample_weight: Any, **args: Any) -> dict[str, Any]:
    """Call a curve that is spelled as scikit-learn's, and drop the end point that it adds."""
    weights = {} if sample_weight is None else {"sample_weight": sample_weight}
    if op == "calibration_curve":
        observed, expected = function(y, args["p"], n_bins=args["bins"], **weights)
        return {"observed": observed, "expected": expected}
    first, second, cuts = function(y, args["scores"], drop_intermediate=False, **weights)
    if op == "roc_curve":
        return {"thresholds": cuts[1:], "fpr": first[1:], "tpr": second[1:]}
    return {"thresholds": cuts[::-1], "precision": first[-2::-1], "recall": second[-2::-1]}
