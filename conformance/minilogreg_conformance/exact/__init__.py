"""Every operation straight from its definition, in mpmath, with digits to spare.

The fixed vectors take their values from here, and so do the properties, except for fits.
"""

from __future__ import annotations

from typing import Any

from ..implementation import is_large
from ..protocol import mapped
from . import fitting, functions, inference, metrics
from .functions import mp

_OPERATIONS: dict[str, Any] = {
    **functions.OPERATIONS,
    **fitting.OPERATIONS,
    **metrics.OPERATIONS,
    "inference": inference.inference,
}
# 1 − σ(745) cancels 324 digits, and 76 remain. The slow problems have no such tails.
DIGITS = 400
DIGITS_IF_SLOW = 100


def exact(op: str, args: dict[str, Any]) -> Any:
    """Return the result of a call that has all of its arguments, rounded to doubles."""
    slow = is_large(args) or args.get("firth") or args.get("ci") == "profile"
    with mp.workdps(DIGITS_IF_SLOW if slow else DIGITS):
        raised = mapped(args, lambda x: mp.mpf(x) if isinstance(x, float) else x)
        return mapped(_OPERATIONS[op](**raised), _rounded)


def _rounded(x: Any) -> Any:
    if not isinstance(x, mp.mpf):
        return x
    # By way of decimal text, a subnormal result is rounded once and not twice.
    return float(mp.nstr(x, 40)) if abs(x) > mp.ldexp(1, -1100) or mp.isnan(x) else 0.0
