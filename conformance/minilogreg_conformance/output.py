"""The three reports of a run: for a terminal, as JSON, and as a Markdown table."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from .checks import OUTCOMES, Result
from .implementation import DIGITS
from .protocol import encode, mapped
from .runner import Run
from .specification import CLAUSES

LONGEST_VALUE = 300


def _by_clause(results: Sequence[Result]) -> dict[str, list[Result]]:
    groups = {clause: [r for r in results if r.vector["clause"] == clause] for clause in CLAUSES}
    return {clause: group for clause, group in groups.items() if group}


def _counts(results: Sequence[Result]) -> dict[str, int]:
    counts = Counter(result.outcome for result in results)
    return {outcome: counts[outcome] for outcome in OUTCOMES}


def _in_words(results: Sequence[Result]) -> str:
    words = ", ".join(f"{n} {outcome}" for outcome, n in _counts(results).items() if n)
    known = sum(bool(result.known) for result in results)
    return words + (f" ({known} known)" if known else "")


def _digits(results: Sequence[Result]) -> float | None:
    fewest = min((r.digits for r in results if r.digits is not None), default=None)
    return None if fewest is None else round(fewest, 1)


def _title(run: Run) -> str:
    tested = run.implementation
    asked = f" (fits to {tested.digits:g} digits)" if tested.digits != DIGITS else ""
    return f"{tested.name} {tested.version}".strip() + asked


def _shown(value: Any) -> str:
    text = repr(value)
    return text if len(text) <= LONGEST_VALUE else text[:LONGEST_VALUE] + " …"


def describe_failure(result: Result) -> str:
    """Return the clause, the call, the result and the expectation."""
    vector = result.vector
    clause = CLAUSES[vector["clause"]]
    args = ", ".join(f"{name}={_shown(value)}" for name, value in vector["args"].items())
    lines = [
        f"{vector['id']}: {result.outcome} ({clause.level}: {clause.title})",
        f"  call      {vector.get('op') or vector['identity']}({args})",
    ]
    expect, got = vector.get("expect", {}), result.got
    if isinstance(got, dict) and isinstance(expect.get("value"), dict):
        got = {**{key: got[key] for key in expect["value"] if key in got}, **got}  # in like order
    if result.outcome == "wrong" and expect:
        lines.append(f"  result    {_shown(got)}")
    if "value" in expect:
        lines.append(f"  expected  {_shown(expect['value'])}")
    elif expect:
        lines.append(f"  expected  a refusal: {' or '.join(expect['refused'])}")
    lines.append(f"  because   {result.message}")
    if "catches" in vector:
        lines.append(f"  guards    against {vector['catches']}")
    return "\n".join(lines)


def summary(run: Run, verbose: bool = False) -> str:
    """Return the smallest failure of each clause, a line for each clause, and the totals."""
    blocks: list[str] = []
    for failures in _by_clause(run.failures).values():
        smallest = min(failures, key=lambda result: len(repr(result.vector["args"])))
        blocks += map(describe_failure, failures if verbose else [smallest])
    lines = [f"{'clause':8}{'':48}digits"]
    for clause, results in _by_clause(run.results).items():
        if any(result.outcome != "unsupported" for result in results):
            digits = "" if _digits(results) is None else _digits(results)
            lines.append(
                f"{clause:8}{CLAUSES[clause].title:48.47}{digits:>6}  {_in_words(results)}"
            )
    if run.checked:
        blocks.append("\n".join(lines))
    notes = [f"{pattern} is listed as a known failure, but passed." for pattern in run.stale]
    if run.not_run:
        notes.append(f"{run.not_run} checks were not run: the adapter kept hanging or exiting.")
    if not run.checked:
        notes.append("Nothing was checked: the adapter supports none of these checks.")
    broken = ", ".join(_by_clause(run.failures))
    notes += [f"Clauses that fail: {broken}"] if broken else []
    blocks.append("\n".join([*notes, f"{_title(run)}: {_in_words(run.results)}"]))
    return "\n\n".join(blocks) + "\n"


def as_json(runs: Sequence[Run], settings: dict[str, Any]) -> str:
    report = {**settings, "implementations": [_run_record(run) for run in runs]}
    return json.dumps(encode(report), indent=1) + "\n"


def _run_record(run: Run) -> dict[str, Any]:
    tested = run.implementation
    return {
        "name": tested.name,
        "version": tested.version,
        "capabilities": sorted(tested.capabilities),
        "ok": run.ok,
        "counts": _counts(run.results),
        "not_run": run.not_run,
        "clauses": {
            clause: {"level": CLAUSES[clause].level, "digits": _digits(group), **_counts(group)}
            for clause, group in _by_clause(run.results).items()
        },
        "checks": [_check_record(result) for result in run.results],
    }


def _check_record(result: Result) -> dict[str, Any]:
    record = {"id": result.vector["id"], "outcome": result.outcome, "digits": _digits([result])}
    if result.message:
        record["message"] = result.message
    if result.failed:
        got = mapped(result.got, _json_safe)
        record.update(known=result.known or None, result=got, vector=result.vector)
    return record


def _json_safe(value: Any) -> Any:
    return value if value is None or isinstance(value, (str, int, float)) else repr(value)


def table(runs: Sequence[Run]) -> str:
    """Return a row for each clause and a column for each implementation."""
    groups = [_by_clause(run.results) for run in runs]
    titles = [re.sub(r"([\\|<\[*`])", r"\\\1", " ".join(_title(run).split())) for run in runs]
    rows = [["Clause", *titles], ["---"] * (len(runs) + 1)]
    for clause in CLAUSES.values():
        if any(clause.id in group for group in groups):
            level = " (SHOULD)" if clause.level == "SHOULD" else ""
            cells = [_cell(group.get(clause.id, [])) for group in groups]
            rows.append([f"{clause.id} {clause.title}{level}", *cells])
    legend = (
        "A cell gives the checks passed out of those supported, the failures by kind, and in"
        " brackets the fewest correct digits. A dash is unsupported."
    )
    return "".join(f"| {' | '.join(row)} |\n" for row in rows) + f"\n{legend}\n"


def _cell(results: Sequence[Result]) -> str:
    counts = _counts(results)
    supported = len(results) - counts.pop("unsupported")
    if not supported:
        return "–"
    words = [f"{counts.pop('passed')}/{supported}"]
    words += [f"**{n} {outcome}**" for outcome, n in counts.items() if n]
    digits = _digits(results)
    return ", ".join(words) + ("" if digits is None else f" ({int(digits)})")
