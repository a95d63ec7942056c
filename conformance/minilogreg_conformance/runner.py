"""Choosing checks, and running them on one implementation."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from .answers import Result
from .checks import Check, fixed_vectors, vector_checks
from .implementation import Implementation
from .judge import SINGLE
from .known import KnownFailures, matches
from .levels import level_of
from .protocol import UsageError

# After this many hangs or lost processes in a row, the rest of a clause is left, or of the run.
MOST_LOST_IN_A_CLAUSE = 2
MOST_LOST = 6


class Run(NamedTuple):
    implementation: Implementation
    results: list[Result]  # If a level was asked for, only those that bear on it.
    not_run: int
    stale: list[str]  # Patterns of known failures whose checks all passed.
    level: int  # The highest that these checks earn, or 0.
    barring: list[Result]  # The results that withhold the next level.

    @property
    def failures(self) -> list[Result]:
        """The failures that were not known."""
        return [result for result in self.results if result.failed and not result.known]

    @property
    def checked(self) -> bool:
        return any(result.outcome != "unsupported" for result in self.results)

    @property
    def ok(self) -> bool:
        if self.implementation.level:
            return self.level >= self.implementation.level
        return self.checked and not self.failures and not self.not_run


def all_checks(profile: str | None = "quick", seed: int = 0) -> list[Check]:
    """Return the vectors, and then the properties unless the profile is None."""
    checks = vector_checks(fixed_vectors())
    if profile is None:
        return checks
    try:
        from .properties import property_checks
    except ImportError as error:
        raise UsageError(
            f"the properties need hypothesis, mpmath and numpy ({error});"
            " install them, or pass --vectors-only"
        ) from None
    return checks + property_checks(profile, seed)


def chosen(checks: list[Check], patterns: Sequence[str]) -> list[Check]:
    """Return the checks that fit any of the patterns, or all of them if there is none."""
    for pattern in patterns:
        if not any(matches(pattern, check.id) for check in checks):
            raise UsageError(f"no check matches {pattern!r}; try a clause's id, or 'FIT-*'")
    return [c for c in checks if not patterns or any(matches(p, c.id) for p in patterns)]


def run_check(check: Check, implementation: Implementation, known: KnownFailures) -> Result:
    reason = known.reason_for(check.id)
    result = check.run(implementation, not reason and is_asked(check.id, implementation))
    return result._replace(known=reason) if result.failed else result


def is_asked(check_id: str, implementation: Implementation) -> bool:
    return level_of(check_id) <= (implementation.level or 3)


def run_checks(
    checks: Sequence[Check],
    implementation: Implementation,
    known: KnownFailures | None = None,
    progress: Callable[[int, Check], None] | None = None,
) -> Run:
    known = known or KnownFailures()
    found: dict[int, Result] = {}
    lost: list[str] = []  # The clauses of the latest checks, while each of them was lost.
    # Lower levels go first, so that hanging on a hard check cannot cost an easy level.
    for done, place in enumerate(sorted(range(len(checks)), key=lambda i: level_of(checks[i].id))):
        check = checks[place]
        if len(lost) == MOST_LOST or lost.count(check.clause) == MOST_LOST_IN_A_CLAUSE:
            continue
        if progress:
            progress(done, check)
        result = found[place] = run_check(check, implementation, known)
        if result.outcome != "unsupported":
            lost = [*lost, check.clause] if result.lost and not result.known else []
    results = [found[place] for place in sorted(found)]
    left = [check for place, check in enumerate(checks) if place not in found]
    level = _level_earned(results, left, implementation)
    barring = [result for result in results if result.bars == level + 1]
    results = [r for r in results if r.gap or is_asked(r.vector["id"], implementation)]
    not_run = sum(is_asked(check.id, implementation) for check in left)
    return Run(implementation, results, not_run, _stale(results, known), level, barring)


def _level_earned(results: list[Result], left: list[Check], tested: Implementation) -> int:
    if all(result.outcome == "unsupported" for result in results):
        return 0
    barred = [r.bars for r in results if r.bars] + [level_of(check.id) for check in left]
    return min([*barred, 3 if tested.ordinary == SINGLE else 4]) - 1


def _stale(results: list[Result], known: KnownFailures) -> list[str]:
    passing = {known.pattern_for(r.vector["id"]) for r in results if r.outcome == "passed"}
    failing = {known.pattern_for(r.vector["id"]) for r in results if r.failed}
    return [pattern for pattern in known.reasons if pattern in passing - failing]
