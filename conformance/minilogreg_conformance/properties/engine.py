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

from ..answers import Result, Vector
from ..checks import run_vector
from ..conventions import under
from ..expectations import EVERY_CONVENTION, with_conventions, without_negative_zeros
from ..implementation import Implementation
from ..levels import level_of
from ..protocol import NotAsked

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
    """A search for a failure that withholds a level up to `worst`."""

    def __init__(
        self, found: Property, seed: int, implementation: Implementation, shrink: bool, worst: int
    ) -> None:
        self.found, self.seed, self.implementation, self.worst = found, seed, implementation, worst
        self.patience = SHRINK_SECONDS if shrink else 0.0
        self.deadline = math.inf
        self.results: list[Result] = []
        self.failure: Result | None = None

    def attempt(self, draw: Draw) -> None:
        if self.failure and (self.failure.lost or time.monotonic() >= self.deadline):
            raise _Enough
        head = {"id": self.found.id, "clause": self.found.clause, "seed": self.seed}
        tested = self.implementation
        for drawn in self.found.body(draw, tested.capabilities):
            vector = without_negative_zeros({**head, **drawn, "clause": self.found.clause})
            result = run_vector(with_conventions(vector, [tested.conventions]), tested)
            self.results.append(result)
            if result.failed and (result.bars <= self.worst or result.lost):
                self.failure = result
                self.deadline = min(self.deadline, time.monotonic() + self.patience)
                raise _Broken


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


def _run(search: _Search, examples: int) -> _Search:
    @hypothesis.seed(f"{search.found.id} {search.seed}")
    @hypothesis.settings(
        max_examples=round(examples * search.found.factor),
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
    return search


def run_property(
    found: Property, examples: int, seed: int, implementation: Implementation, shrink: bool
) -> Result:
    head, level = {"id": found.id, "clause": found.clause}, level_of(found.id)
    try:
        implementation.require(found.needs)
        under({**head, "double": level > 1}, implementation.conventions)
    except NotAsked as reason:
        return Result(head, "unsupported", str(reason))
    # An answer that is only short of digits must not end the search for a worse one.
    search = _run(_Search(found, seed, implementation, shrink, level), examples)
    results = search.results
    failure = search.failure or next((result for result in results if result.failed), None)
    if failure and shrink and not search.failure:
        failure = _run(_Search(found, seed, implementation, True, 3), examples).failure or failure
    passed = [result for result in results if result.outcome == "passed"]
    digits = min((result.digits for result in passed if result.digits is not None), default=None)
    if failure:
        outcome = failure._replace(vector=with_conventions(failure.vector, EVERY_CONVENTION))
    elif passed:
        outcome = Result(head, "passed", digits=digits)
    else:
        outcome = Result(head, "unsupported", results[0].message)
    bars = min((result.bars for result in [outcome, *results] if result.bars), default=0)
    return outcome._replace(bars=bars, gap=next((r.gap for r in results if r.gap), ""))
