"""Choosing checks, and running them on one implementation."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from .checks import Check, Result, fixed_vectors, vector_checks
from .implementation import Implementation
from .known import KnownFailures, matches
from .protocol import UsageError

# After this many hangs or lost processes in a row, the rest of a clause is left, or of the run.
MOST_LOST_IN_A_CLAUSE = 2
MOST_LOST = 6


class Run(NamedTuple):
    implementation: Implementation
    results: list[Result]
    not_run: int
    stale: list[str]  # Patterns of known failures whose checks all passed.

    @property
    def failures(self) -> list[Result]:
        """The failures that were not known."""
        return [result for result in self.results if result.failed and not result.known]

    @property
    def checked(self) -> bool:
        return any(result.outcome != "unsupported" for result in self.results)

    @property
    def ok(self) -> bool:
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
    result = check.run(implementation, not reason)
    return result._replace(known=reason) if result.failed else result


def run_checks(
    checks: Sequence[Check],
    implementation: Implementation,
    known: KnownFailures | None = None,
    progress: Callable[[int, Check], None] | None = None,
) -> Run:
    known = known or KnownFailures()
    results: list[Result] = []
    lost: list[str] = []  # The clauses of the latest checks, while each of them was lost.
    for done, check in enumerate(checks):
        if len(lost) == MOST_LOST or lost.count(check.clause) == MOST_LOST_IN_A_CLAUSE:
            continue
        if progress:
            progress(done, check)
        results.append(run_check(check, implementation, known))
        if results[-1].outcome != "unsupported":
            lost = [*lost, check.clause] if results[-1].lost and not results[-1].known else []
    passing = {known.pattern_for(r.vector["id"]) for r in results if r.outcome == "passed"}
    failing = {known.pattern_for(r.vector["id"]) for r in results if r.failed}
    stale = [pattern for pattern in known.reasons if pattern in passing - failing]
    return Run(implementation, results, len(checks) - len(results), stale)
