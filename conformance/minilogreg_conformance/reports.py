"""The files that a run writes: JSON, JUnit XML and a Markdown table."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple
from xml.etree import ElementTree

from .answers import Result
from .diagnosis import Cause
from .levels import level_of
from .output import by_clause, counts_of, describe_failure, fewest_digits, title_of
from .protocol import Refused, encode, mapped
from .recipes import has_recipe
from .runner import Run
from .specification import CLAUSES

_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


class Report(NamedTuple):
    run: Run
    causes: list[Cause]
    level: int | None  # None for a part of the checks.
    verdict: str


def as_json(reports: Sequence[Report], settings: dict[str, Any]) -> str:
    records = {**settings, "implementations": [_run_record(*report) for report in reports]}
    return json.dumps(encode(records), indent=1) + "\n"


def _run_record(run: Run, causes: list[Cause], level: int | None, verdict: str) -> dict[str, Any]:
    tested = run.implementation
    return {
        "name": tested.name,
        "version": tested.version,
        "capabilities": sorted(tested.capabilities),
        "lacks": tested.lacks,
        "conventions": sorted(tested.conventions),
        "ok": run.ok,
        "level": level,
        "verdict": verdict,
        "causes": [
            {"cause": cause.words, "checks": [result.vector["id"] for result in cause.failures]}
            for cause in causes
        ],
        "counts": counts_of(run.results),
        "not_run": run.not_run,
        "clauses": {
            clause: {
                "level": CLAUSES[clause].level,
                "digits": fewest_digits(group),
                **counts_of(group),
            }
            for clause, group in by_clause(run.results).items()
        },
        "checks": [_check_record(result) for result in run.results],
    }


def _check_record(result: Result) -> dict[str, Any]:
    record = {
        "id": result.vector["id"],
        "outcome": result.outcome,
        "digits": fewest_digits([result]),
    }
    record["level"] = level_of(result.vector["id"])
    if result.message:
        record["message"] = result.message
    if result.failed:
        brief = isinstance(result.got, Refused) or has_recipe(result.vector)
        got = None if brief else mapped(result.got, _json_safe)
        record.update(known=result.known or None, result=got, vector=result.vector)
    return record


def _json_safe(value: Any) -> Any:
    return value if value is None or isinstance(value, (str, int, float)) else repr(value)


def as_junit(reports: Sequence[Report]) -> str:
    """Return a test suite for each implementation, which has a failure if the run does."""
    root = ElementTree.Element("testsuites")
    for run, causes, _, verdict in reports:
        suite = ElementTree.SubElement(root, "testsuite", name=title_of(run))
        words = {id(result): cause.words for cause in causes for result in cause.failures}
        for result in run.results:
            case = _case(suite, result.vector["clause"], result.vector["id"])
            if id(result) in words and (result.bars or not run.implementation.level):
                kind = "failure" if result.outcome in ("wrong", "refused") else "error"
                failure = ElementTree.SubElement(case, kind, message=words[id(result)])
                failure.text = describe_failure(result, run.implementation.conventions)
            elif result.outcome != "passed":
                ElementTree.SubElement(case, "skipped", message=result.known or result.message)
        whole = _case(suite, "run", "verdict")
        ElementTree.SubElement(whole, "system-out").text = verdict
        if not run.ok:
            ElementTree.SubElement(whole, "failure", message=verdict)
        tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
        suite.attrib.update({key: str(len(list(suite.iter(tag)))) for key, tag in tags.items()})
    ElementTree.indent(root)
    text = _NOT_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'


def _case(suite: ElementTree.Element, group: str, name: str) -> ElementTree.Element:
    return ElementTree.SubElement(suite, "testcase", classname=group, name=name)


def table(runs: Sequence[Run]) -> str:
    """Return a row for each clause and a column for each implementation."""
    groups = [by_clause(run.results) for run in runs]
    titles = [re.sub(r"([\\|<\[*`])", r"\\\1", " ".join(title_of(run).split())) for run in runs]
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
    counts = counts_of(results)
    supported = len(results) - counts.pop("unsupported")
    if not supported:
        return "–"
    words = [f"{counts.pop('passed')}/{supported}"]
    words += [f"**{n} {outcome}**" for outcome, n in counts.items() if n]
    digits = fewest_digits(results)
    return ", ".join(words) + ("" if digits is None else f" ({int(digits)})")
