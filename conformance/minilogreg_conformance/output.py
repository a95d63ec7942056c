"""What a run prints: its causes, a line for each clause, and the level earned."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence, Set

from . import __version__
from .answers import OUTCOMES, Result, Vector
from .conventions import under
from .diagnosis import Cause, size_of
from .implementation import DIGITS
from .levels import LEVELS, level_of
from .protocol import CAPABILITIES, Refused
from .recipes import expanded, has_recipe, is_recipe
from .runner import Run
from .specification import CLAUSES


def by_clause(results: Sequence[Result]) -> dict[str, list[Result]]:
    groups = {clause: [r for r in results if r.vector["clause"] == clause] for clause in CLAUSES}
    return {clause: group for clause, group in groups.items() if group}


def counts_of(results: Sequence[Result]) -> dict[str, int]:
    counts = Counter(result.outcome for result in results)
    return {outcome: counts[outcome] for outcome in OUTCOMES}


def _in_words(results: Sequence[Result]) -> str:
    words = ", ".join(f"{n} {outcome}" for outcome, n in counts_of(results).items() if n)
    known = sum(bool(result.known) for result in results)
    return words + (f" ({known} known)" if known else "")


def fewest_digits(results: Sequence[Result]) -> float | None:
    fewest = min((r.digits for r in results if r.digits is not None), default=None)
    return None if fewest is None else round(fewest, 1)


def title_of(run: Run) -> str:
    tested = run.implementation
    asked = f" (fits to {tested.digits:g} digits)" if tested.digits != DIGITS else ""
    return f"{tested.name} {tested.version}".strip() + asked


def describe_failure(result: Result, conventions: Set[str] = frozenset()) -> str:
    """Return the clause, the whole call, the result and the expectation."""
    vector = result.vector
    asked = under({**vector, "args": expanded(vector["args"])}, conventions)
    args = ", ".join(f"{k}={v!r}" for k, v in {**asked["args"], **_recipes(vector)}.items())
    clause = CLAUSES[vector["clause"]]
    lines = [
        f"{vector['id']}: {result.outcome}"
        f" ({clause.level}, level {level_of(vector['id'])}: {clause.title})",
        f"  call      {vector.get('op') or vector['identity']}({args})",
    ]
    expect, got = asked.get("expect", {}), result.got
    if has_recipe(vector):
        lines.append(f"  data      --show {vector['id']} writes out the recipes")
    elif result.outcome == "wrong" and expect and not isinstance(got, Refused):
        if isinstance(got, dict) and isinstance(expect.get("value"), dict):
            got = {**{key: got[key] for key in expect["value"] if key in got}, **got}  # in order
        lines.append(f"  result    {got!r}")
    if expect.get("value", {}) != {} and not has_recipe(vector):
        lines.append(f"  expected  {expect['value']!r}")
    elif "refused" in expect and "value" not in expect:
        lines.append(f"  expected  a refusal: {' or '.join(expect['refused'])}")
    return "\n".join([*lines, f"  because   {result.message}"])


def _recipes(vector: Vector) -> dict[str, object]:
    return {name: value for name, value in vector["args"].items() if is_recipe(value)}


def _describe_cause(run: Run, cause: Cause, place: str, verbose: bool) -> str:
    bars = min(result.bars or 4 for result in cause.failures)
    cost = f"withholds level {bars}" if bars in LEVELS else "a SHOULD, which withholds no level"
    smallest = min(cause.failures, key=lambda result: (result.bars or 4, size_of(result)))
    shown = cause.failures if verbose else [smallest]
    return "\n".join(
        [
            f"Cause {place}. {cause.words}.",
            f"{len(cause.failures)} failed, in {', '.join(by_clause(cause.failures))}; {cost}.",
            *(describe_failure(result, run.implementation.conventions) for result in shown),
        ]
    )


def summary(run: Run, causes: Sequence[Cause], last_line: str = "", verbose: bool = False) -> str:
    """Return the smallest failure of each cause, a line for each clause, and the totals."""
    blocks = [
        _describe_cause(run, cause, f"{number} of {len(causes)}", verbose)
        for number, cause in enumerate(causes, 1)
    ]
    lines = [f"{'clause':8}{'':48}digits"]
    for clause, results in by_clause(run.results).items():
        if any(result.outcome != "unsupported" for result in results):
            digits = "" if fewest_digits(results) is None else fewest_digits(results)
            title = CLAUSES[clause].title
            lines.append(f"{clause:8}{title:48.47}{digits:>6}  {_in_words(results)}")
    if run.checked:
        blocks.append("\n".join(lines))
    notes = [f"{pattern} is listed as a known failure, but passed." for pattern in run.stale]
    if run.not_run:
        notes.append(f"{run.not_run} checks were not run: the adapter kept hanging or exiting.")
    if not run.checked:
        notes.append("Nothing was checked: the adapter supports none of these checks.")
    if run.failures:
        notes.append(f"Clauses that fail: {', '.join(by_clause(run.failures))}")
    notes += _why_no_higher(run) if last_line else []
    notes += filter(None, [f"{title_of(run)}: {_in_words(run.results)}", last_line])
    return "\n\n".join([*blocks, "\n".join(notes)])


def _why_no_higher(run: Run) -> list[str]:
    gaps = {result.gap: result for result in reversed(run.barring) if result.gap}
    notes = [f"  {result.vector['id']}: {gap}" for gap, result in reversed(gaps.items())]
    if notes:
        notes.insert(0, "No level is earned until these are answered, or declared in `lacks`:")
    clauses = ", ".join(by_clause([result for result in run.barring if not result.gap]))
    return notes + [f"Level {run.level + 1} is withheld by {clauses}"] * bool(clauses)


def verdict(run: Run, profile: str | None) -> str:
    """Return one line, which says all that a reader needs to know of the level."""
    tested = run.implementation
    earned = f"level {run.level} ({LEVELS[run.level]})" if run.level else "no level"
    scope = ", ".join(sorted(tested.capabilities)) or "plain fits alone"
    parts = [
        f"{tested.name} {tested.version}".strip()
        + f" earns {earned} of minilogreg-conformance {__version__}"
        + (f" ({profile} profile)" if profile else " (vectors only)")
        + f" for {'every capability' if tested.capabilities == CAPABILITIES else scope}"
    ]
    if tested.lacks:
        parts.append("it lacks " + ", ".join(" with ".join(lack) for lack in tested.lacks))
    if tested.conventions:
        parts.append("its conventions are " + ", ".join(sorted(tested.conventions)))
    return " ".join("; ".join(parts).split()) + "."
