"""Running a property under Hypothesis, and keeping the smallest vector that fails."""

from __future__ import annotations

import contextlib
import math
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple
from unittest import mock

import hypothesis
from hypothesis import strategies as st

from ..checks import Result, Vector, run_vector
from ..implementation import Implementation
from ..protocol import Unsupported

# A body takes Hypothesis's `draw` and the adapter's capabilities, and yields vectors.
Draw = Callable[[Any], Any]
Body = Callable[[Draw, frozenset[str]], Iterable[Vector]]
# Shrinking has a limit, so that a slow adapter with many faults still finishes.
SHRINK_SECONDS = 3.0


class Property(NamedTuple):
    id: str
    clause: str
    needs: set[str]
    factor: float
    body: Body


PROPERTIES: list[Property] = []


def holds(
    clause: str, needs: str = "", name: str = "", factor: float = 1
) -> Callable[[Body], Body]:
    """Register a property. It is given `factor` times the profile's number of examples."""

    def register(body: Body) -> Body:
        label = (name or body.__name__).replace("_", "-")
        PROPERTIES.append(
            Property(f"{clause}/property-{label}", clause, set(needs.split()), factor, body)
        )
        return body

    return register


def identity_of(name: str, **args: Any) -> Vector:
    return {"identity": name, "args": args}


class _Broken(Exception):
    """Tells Hypothesis that an example failed."""


class _Enough(BaseException):
    """Ends the search, past Hypothesis's own handlers."""


class _Search:
    def __init__(
        self, found: Property, seed: int, implementation: Implementation, shrink: bool
    ) -> None:
        self.found, self.seed, self.implementation = found, seed, implementation
        self.patience = SHRINK_SECONDS if shrink else 0.0
        self.deadline = math.inf
        self.results: list[Result] = []
        self.failure: Result | None = None

    def attempt(self, draw: Draw) -> None:
        if self.failure and (self.failure.lost or time.monotonic() >= self.deadline):
            raise _Enough
        head = {"id": self.found.id, "clause": self.found.clause, "seed": self.seed}
        for vector in self.found.body(draw, self.implementation.capabilities):
            result = run_vector(
                {**head, **vector, "clause": self.found.clause}, self.implementation
            )
            if result.failed:
                self.failure = result
                self.deadline = min(self.deadline, time.monotonic() + self.patience)
                raise _Broken
            self.results.append(result)


def _seed_alone() -> contextlib.AbstractContextManager[object]:
    """Make the draws depend on the seed, and not on which modules have been imported.

    Hypothesis mixes in the numbers that it finds in local source files, and has no setting to
    stop that. A version that does it in another way is left as it is.
    """
    providers = sys.modules.get("hypothesis.internal.conjecture.providers")
    names = ("Constants", "CONSTANTS_CACHE", "_get_local_constants")
    if providers is None or not all(hasattr(providers, name) for name in names):
        return contextlib.nullcontext()
    none_found = providers.Constants
    return mock.patch.multiple(providers, _get_local_constants=none_found, CONSTANTS_CACHE={})


def run_property(
    found: Property, examples: int, seed: int, implementation: Implementation, shrink: bool
) -> Result:
    head = {"id": found.id, "clause": found.clause}
    try:
        implementation.require(found.needs)
    except Unsupported as reason:
        return Result(head, "unsupported", str(reason))
    search = _Search(found, seed, implementation, shrink)

    @hypothesis.seed(f"{found.id} {seed}")
    @hypothesis.settings(
        max_examples=round(examples * found.factor),
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(st.data())
    def test(data: st.DataObject) -> None:
        search.attempt(data.draw)

    # An adapter that fails only now and then has still failed.
    with _seed_alone(), contextlib.suppress(_Broken, _Enough, hypothesis.errors.Flaky):
        test()
    if search.failure:
        return search.failure
    passed = [result for result in search.results if result.outcome == "passed"]
    if not passed:
        return search.results[0]._replace(vector=head)
    digits = min((result.digits for result in passed if result.digits is not None), default=None)
    return Result(head, "passed", digits=digits)
