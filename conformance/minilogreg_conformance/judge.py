"""Comparing a result with what a vector expects, by the specification's tolerances."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

EPSILON = 2.0**-52
TAU = 1e-8
UNDERFLOW = 4 * 5e-324
ALL_DIGITS = 16.0


class Precision(NamedTuple):
    """How closely answers are judged."""

    tau: float  # A fit's budget.
    slack: float  # Any other result may be wrong by this much more, times max(1, its size).
    epsilon: float  # Of the implementation's numbers.

    @property
    def complement(self) -> float:
        """The error allowed besides in a probability, which below level 3 may be found as 1 − p."""
        return 4 * self.epsilon if self.slack else 0.0


EXACT = Precision(TAU, 0.0, EPSILON)
ORDINARY = Precision(1e-5, math.sqrt(EPSILON), EPSILON)
SINGLE = Precision(5e-3, math.sqrt(2.0**-23), 2.0**-23)


class Wrong(Exception):
    """A result breaks a clause. The message says where, and `miss` is (given, expected) there."""

    def __init__(self, message: str, *miss: Any) -> None:
        super().__init__(message)
        self.miss = miss


class Judge:
    """Collects comparisons: the first that failed, and the fewest correct digits in any."""

    def __init__(self, slack: float = 0.0) -> None:
        self.slack = slack
        self.fault: Wrong | None = None
        self.digits: float | None = None

    def close(
        self, place: str, got: Any, want: float, allowed: float, scale: float | None = None
    ) -> None:
        """Compare one number. Its digits are counted against `scale`, or else against `want`."""
        got = math.nan if got is None else number(got, place)
        same = got == want or (math.isnan(got) and math.isnan(want))
        error = 0.0 if same else abs(got - want) if math.isfinite(got - want) else math.inf
        finite = math.isfinite(want)
        widened = allowed + self.slack * max(1.0, abs(want))
        within = same or (finite and error <= widened + UNDERFLOW)
        scale = abs(want) if scale is None else scale
        # A result that is rightly lost in rounding has no digits to count.
        if finite and scale and (not within or scale > 1e3 * (allowed + UNDERFLOW)):
            digits = max(0.0, -math.log10(max(error / scale, 10**-ALL_DIGITS)))
            self.digits = digits if self.digits is None else min(self.digits, digits)
        if not within and self.fault is None:
            margin = f" ± {widened:.2g}" if finite else ""
            self.fault = Wrong(f"{place} is {got!r}, expected {want!r}{margin}", got, want)

    def nested(self, place: str, got: Any, want: Any, allowed: Any) -> None:
        """Compare lists of any depth; `allowed` has their shape, or is one number for all."""
        if not isinstance(want, list):
            return self.close(place, got, want, allowed)
        for i, item in enumerate(sized(got, len(want), place)):
            bound = allowed[i] if isinstance(allowed, list) else allowed
            self.nested(f"{place}[{i}]", item, want[i], bound)

    def equal(self, place: str, got: Any, want: Any) -> None:
        if got != want and self.fault is None:
            self.fault = Wrong(f"{place} is {got!r}, expected {want!r}", got, want)

    def finish(self) -> None:
        if self.fault is not None:
            raise self.fault


def number(got: Any, place: str) -> float:
    if isinstance(got, bool) or not isinstance(got, (int, float)):
        raise Wrong(f"{place} is {got!r:.60}, expected a number")
    try:
        return float(got)
    except OverflowError:
        raise Wrong(f"{place} is too large for a double") from None


def sized(got: Any, length: int, place: str) -> list[Any]:
    if not isinstance(got, list) or len(got) != length:
        raise Wrong(f"{place} is {got!r:.60}, expected a list of {length}")
    return got


def numbers(got: Any, length: int, place: str) -> list[float]:
    """Return a list of finite numbers, of this length."""
    found = [number(item, f"{place}[{i}]") for i, item in enumerate(sized(got, length, place))]
    if not all(map(math.isfinite, found)):
        raise Wrong(f"{place} is {got!r:.60}, expected finite numbers")
    return found


def entry(got: Any, key: str) -> Any:
    if not isinstance(got, dict) or key not in got:
        raise Wrong(f'the result has no "{key}"')
    return got[key]


def budget(p: float, tau: float = TAU) -> float:
    """Return the relative error that a fit may have in a probability or residual of this size."""
    return tau * max(1.0, -math.log(max(p, 5e-324)))
