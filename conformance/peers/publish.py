"""Run every implementation, and write the tables of docs/implementations.md.

    python3 conformance/peers/publish.py

A cause is a reason in known/. Nothing is written unless each failure at levels 1 and 2 has one, and
each of them is still true. It takes a few minutes, and needs R and the peers.
"""

from __future__ import annotations

import contextlib
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PAGE = HERE.parents[1] / "docs" / "implementations.md"
sys.path[:0] = [str(HERE.parent), str(HERE.parents[1])]

from minilogreg_conformance.answers import Result  # noqa: E402
from minilogreg_conformance.implementation import Implementation  # noqa: E402
from minilogreg_conformance.known import KnownFailures  # noqa: E402
from minilogreg_conformance.runner import Run, all_checks, run_checks  # noqa: E402

ADAPTERS = [
    *("minilogreg", "scikit-learn-tight", "scikit-learn-scaled", "statsmodels-tight", "glum-tight"),
    *("liblinear-tight", "r-glm-tight", "r-nnet-tight", "r-glmnet-tight"),
]


def run(name: str) -> Run:
    print(f"Running {name}", file=sys.stderr)
    with contextlib.closing(Implementation(name, level=2)) as tested:
        return run_checks(all_checks(None), tested, KnownFailures(HERE / "known", name))


def objections(done: Run) -> list[str]:
    said = [f"{r.vector['id']} has no reason: {r.message}" for r in done.failures if r.bars]
    said += [f"{pattern} is listed, but passed" for pattern in done.stale]
    said += [f"{r.vector['id']} is not answered: {r.gap}" for r in done.results if r.gap and r.bars]
    said += ["some checks were not run"] * bool(done.not_run)
    return [f"{done.implementation.name}: {words}" for words in said]


def causes(done: Run) -> dict[str, list[Result]]:
    barring = sorted((r for r in done.results if r.known and r.bars), key=lambda r: r.bars)
    return {r.known: [other for other in barring if other.known == r.known] for r in barring}


def is_silent(result: Result) -> bool:
    warned = isinstance(result.got, dict) and result.got.get("warnings")
    return result.outcome == "wrong" and not warned


def markdown(header: str, rows: list[list[object]]) -> str:
    lines: list[Any] = [header.split("|"), ["---"] * len(header.split("|")), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def tables(runs: list[Run]) -> dict[str, str]:
    levels: list[list[object]] = []
    reasons: list[list[object]] = []
    for done in runs:
        tested, found = done.implementation, causes(done)
        asked = sum(result.outcome != "unsupported" for result in done.results)
        counts = [sum(group[0].bars == level for group in found.values()) for level in (1, 2)]
        levels.append([f"`{tested.name}`", tested.version, done.level or "none", asked, *counts])
        for place, (reason, group) in enumerate(found.items()):
            silent = "yes" if any(map(is_silent, group)) else "no"
            example = min(group, key=lambda result: (result.bars, not is_silent(result)))
            name = "" if place else f"`{tested.name}`"
            reasons.append([name, group[0].bars, reason, silent, f"`{example.vector['id']}`"])
    return {
        "levels": markdown("Adapter|Version|Level|Checks asked|Causes at 1|Causes at 2", levels),
        "causes": markdown("Adapter|Level|Cause|Ever silent|Example", reasons),
    }


def main() -> int:
    runs = [run(name) for name in ADAPTERS]
    problems = [problem for done in runs for problem in objections(done)]
    if problems:
        print(*problems, sep="\n", file=sys.stderr)
        return 1
    page = PAGE.read_text(encoding="utf-8")
    for name, text in tables(runs).items():
        before, start, rest = page.partition(f"<!-- {name} -->\n")
        page = f"{before}{start}\n{text}\n{rest[rest.index('<!-- end -->') :]}"
    PAGE.write_text(page, encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main())
