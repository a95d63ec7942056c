"""Run every implementation, and write the tables of docs/implementations.md.

    python3 conformance/peers/publish.py

Nothing is written unless each failure has a reason in known/ that fits what happened, and each
fault is confirmed by its direct call. It takes a few minutes, and needs R, Node and the peers.
"""

from __future__ import annotations

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
PAGE = HERE.parents[1] / "docs" / "implementations.md"
sys.path[:0] = [str(HERE.parent), str(HERE.parents[1])]

from minilogreg_conformance.checks import Result  # noqa: E402
from minilogreg_conformance.implementation import Implementation  # noqa: E402
from minilogreg_conformance.known import KnownFailures  # noqa: E402
from minilogreg_conformance.output import table  # noqa: E402
from minilogreg_conformance.runner import Run, all_checks, run_checks  # noqa: E402

OURS = ("minilogreg", "oracle", "javascript")
PEERS = ("scikit-learn", "statsmodels", "r-glm", "r-nnet")
KINDS = ("convention", "precision", "loud", "fault")
REASON = re.compile(rf"({'|'.join(KINDS)}): [^[]+(?:\[([\w-]+)\])?")
DEFAULT_DIGITS = 2
SMALL_ERROR = 1e-3


def run(name: str, digits: float = 8) -> Run:
    print(f"Running {name}", file=sys.stderr)
    tested = Implementation(name, timeout=120, digits=digits)
    try:
        return run_checks(all_checks(None), tested, KnownFailures(HERE / "known", name))
    finally:
        tested.close()


def with_digits(lenient: Run, strict: Run) -> Run:
    """A lenient run does not count the digits beyond its tolerance, so take a strict run's."""
    pairs = zip(lenient.results, strict.results)
    return lenient._replace(results=[a._replace(digits=b.digits) for a, b in pairs])


def direct_calls() -> dict[str, list[str]]:
    """Return the cells that the direct calls print, by the call's name."""
    commands = [[sys.executable, HERE / "direct_calls.py"], ["Rscript", HERE / "direct_calls.R"]]
    text = "".join(subprocess.check_output(list(map(str, c)), encoding="utf-8") for c in commands)
    rows = [line.strip("| ").split(" | ") for line in text.splitlines()]
    return {row[0]: row for row in rows}


def objection(result: Result, confirmed: set[str]) -> str | None:
    """Say how a failure's listed reason disagrees with what happened, if it does."""
    reason = REASON.fullmatch(result.known)
    if not reason:
        return f"has no reason of a known kind ({result.message})"
    kind, direct_call = reason.groups()
    if (direct_call or kind == "fault") and direct_call not in confirmed:
        return "is not confirmed by a direct call"
    if result.vector["op"] not in ("fit", "inference"):
        return None  # Only for these do the adapters pass on warnings.
    silent = result.outcome == "wrong" and not result.got.get("warnings")
    if kind != "convention" and silent == (kind == "loud"):
        return f"is listed as {kind}, but was {'silent' if silent else 'loud'}"
    if kind == "precision" and "proba" in result.got:
        error = np.abs(np.subtract(result.got["proba"], result.vector["expect"]["value"]["proba"]))
        if not error.max() < SMALL_ERROR:
            return f"is listed as precision, but a probability is {error.max():.1g} wrong"
    return None


def objections(done: Run, direct: dict[str, list[str]]) -> list[str]:
    name = done.implementation.name
    column = -1 if name.endswith("-tight") else -2
    confirmed = {call for call, row in direct.items() if row[column].startswith("**")}
    found = {r.vector["id"]: objection(r, confirmed) for r in done.results if r.failed}
    said = [f"{name}: {check} {words}" for check, words in found.items() if words]
    said += [
        f"{name}: {pattern} is listed, but passed"
        for pattern in done.stale
        if "prop" not in pattern
    ]
    return said + [f"{name}: some checks were not run"] * bool(done.not_run)


def markdown(header: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def totals(runs: list[Run], strict: dict[str, Run]) -> str:
    rows = []
    for done in runs:
        tested = done.implementation
        counts = Counter(r.known.split(":")[0] if r.failed else r.outcome for r in done.results)
        figures = [str(counts[key]) for key in ("unsupported", "passed", *KINDS)]
        figures.append(
            str(sum(r.outcome == "passed" for r in strict.get(tested.name, done).results))
        )
        rows.append([f"`{tested.name}`", tested.version, f"{tested.digits:g}", *figures])
    outcomes = ["Unsupported", "Passed", *map(str.title, KINDS), "Passed at 8 digits"]
    return markdown(["Adapter", "Version", "Digits asked", *outcomes], rows)


def main() -> int:
    direct = direct_calls()
    ours = [run(name) for name in OURS]
    tight = [run(f"{name}-tight") for name in PEERS]
    strict = {name: run(name) for name in PEERS}
    default = [with_digits(run(name, DEFAULT_DIGITS), strict[name]) for name in PEERS]
    runs = ours + [done for pair in zip(default, tight) for done in pair]
    problems = [problem for done in runs for problem in objections(done, direct)]
    if problems:
        print(*problems, sep="\n", file=sys.stderr)
        return 1
    parts = {
        "totals": totals(runs, strict),
        "direct": markdown(["Call", "Asks for", "Right", "Default", "Tight"], [*direct.values()]),
        "tight": table(ours + tight),
        "default": table(default),
    }
    page = PAGE.read_text(encoding="utf-8")
    for name, text in parts.items():
        before, start, rest = page.partition(f"<!-- {name} -->\n")
        page = f"{before}{start}\n{text}\n{rest[rest.index('<!-- end -->') :]}"
    PAGE.write_text(page, encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main())
