"""Grouping failures by cause. Those that get no diagnosis are grouped by what was seen."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import combinations

from .answers import Result
from .diagnosis import SEVERAL, Cause, answered, by_convention, by_fault
from .protocol import CAPABILITY_OF, Refused
from .runner import Run
from .specification import CLAUSES


def causes_of(run: Run) -> list[Cause]:
    """Return the run's failures in groups, those that withhold the lowest level first."""
    left, causes = {id(result): result for result in run.failures}, []

    def unexplained(cause: Cause) -> list[Result]:
        return [result for result in cause.failures if id(result) in left]

    for finder in (by_convention, by_fault, _by_symptom, _by_option, _by_clause):
        candidates = list(finder(run, list(left.values()))) if left else []
        while any(map(unexplained, candidates)):
            best = max(candidates, key=lambda cause: len(unexplained(cause)))
            causes.append(Cause(best.words, [left.pop(id(result)) for result in unexplained(best)]))
    return sorted(causes, key=lambda cause: min(r.bars or 4 for r in cause.failures))


def _grouped(failures: list[Result], words: Callable[[Result], str]) -> Iterator[Cause]:
    for said in filter(None, dict.fromkeys(map(words, failures))):
        yield Cause(said, [result for result in failures if words(result) == said])


def _by_symptom(run: Run, failures: list[Result]) -> Iterator[Cause]:
    def symptom(result: Result) -> str:
        expect = result.vector.get("expect", {})
        if result.outcome == "timed out":
            return "It does not answer in time"
        if result.outcome == "crashed":
            return "It crashes" + "".join(re.findall(r" \([^()]+, line \d+\)$", result.message))
        if result.outcome == "wrong" and "separation" in expect.get("refused", ()):
            return "" if isinstance(result.got, Refused) else "It fits separated rows"
        # A lost tail is short by the same tolerances, but has no digits at all.
        if (
            result.short
            and result.vector["op"] in ("fit", "inference")
            and (result.digits or 0) > 4
        ):
            return "Its fits have five digits, but not eight"
        return ""

    return _grouped(failures, symptom)


def _by_option(run: Run, failures: list[Result]) -> Iterator[Cause]:
    """Return each option or pair under which most checks fail, the highest share first."""
    asked = [r for r in answered(run.results) if "value" in r.vector["expect"]]
    names = sorted({name for r in failures for name in r.needed} - set(CAPABILITY_OF.values()))
    found = []
    for chosen in (group for size in (1, 2) for group in combinations(names, size)):
        using = [result for result in asked if result.needed.issuperset(chosen)]
        failing = [result for result in using if result.failed and not result.short]
        clauses = {result.vector["clause"] for result in failing}
        if len(clauses) > 1 and len(failing) >= max(SEVERAL, len(using) / 2):
            words = f"Of the {len(using)} checks with {' and '.join(chosen)}, {len(failing)} fail"
            found.append((len(failing) / len(using), Cause(words, failing)))
    return (cause for _, cause in sorted(found, key=lambda pair: -pair[0]))


def _by_clause(run: Run, failures: list[Result]) -> Iterator[Cause]:
    def title(result: Result) -> str:
        clause = CLAUSES[result.vector["clause"]]
        return f"It breaks {clause.id} ({clause.title})"

    return _grouped(failures, title)
