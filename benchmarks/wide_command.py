"""Features of the command, as whole processes: the work to time, and the check of its answer."""

from __future__ import annotations

import csv
import json
import sys
from pathlib import Path
from typing import Any

from . import datasets, reference
from .checks import (
    PROMISE,
    check_close,
    check_inference,
    check_intervals,
    check_scores,
    check_terms,
    require,
)
from .timing import Work, our_command, process
from .wide_library import DIGITS_L2, Job, held_out_probabilities, old_and_new_rows


def _fit(path: str, *options: object, status: int = 0) -> Work:
    return our_command("fit", path, "--target", "y", "--json", *options, status=status)


def categories(seed: int, rows: int, levels: int) -> Job:
    data, records = datasets.with_category(seed, rows, levels)
    with open("shops.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, list(records[0]))
        writer.writeheader()
        writer.writerows(records)
    return _fit("shops.csv"), lambda output: check_inference(output, data, reference.optimum(data))


def digits(seed: int, rows: int) -> Job:
    data = datasets.digits(rows)
    work = _fit(data.save(), "--l2", DIGITS_L2, "--no-standardize")
    return work, lambda output: check_terms(output, data, reference.optimum(data, l2=DIGITS_L2))


def firth(seed: int, rows: int, width: int) -> Job:
    data = datasets.separated(seed, rows, width, complete=False)
    theta = reference.firth_optimum(data)
    return _fit(data.save(), "--firth"), lambda output: check_terms(output, data, theta)


def cross_validation(seed: int, rows: int, width: int, options: tuple[str, ...] = ("--cv",)) -> Job:
    data = datasets.table(seed, rows, width)
    expected = held_out_probabilities(data)
    return (
        _fit(data.save(), *options),
        lambda output: check_scores(json.loads(output)["cross_validation"], data.y, expected),
    )


def report(seed: int, rows: int, width: int) -> Job:
    work, check_figures = cross_validation(seed, rows, width, ("--report", "report.html"))

    def check(output: str) -> float | None:
        page = Path("report.html").read_text(encoding="utf-8")
        require("<svg" in page and f"x{width - 1}" in page, "the report lacks pictures or terms")
        return check_figures(output)

    return work, check


def choice(penalty: str, seed: int, rows: int, width: int) -> Job:
    data = datasets.standardised(datasets.table(seed, rows, width, useful=0.5))

    def check(output: str) -> float:
        chosen = {penalty: json.loads(output)[penalty]}
        require(chosen[penalty] > 0, "no penalty was chosen")
        return check_terms(output, data, reference.optimum(data, **chosen))

    return _fit(data.save(), f"--{penalty}", "auto"), check


def profile(seed: int, rows: int, width: int) -> Job:
    data = datasets.table(seed, rows, width)
    work = _fit(data.save(), "--ci", "profile")
    return work, lambda output: check_intervals(json.loads(output)["terms"], data)


def refusal(seed: int, rows: int, width: int) -> Job:
    def check(message: str) -> None:
        named = "separat" in message and "quasi" not in message
        require(named, f"refused for another reason: {message}")

    return _fit(datasets.separated(seed, rows, width, True).save(), status=1), check


def _saved_model_and_new_rows(seed: int, rows: int, width: int) -> tuple[list[str], Any, Any]:
    old, new, expected = old_and_new_rows(seed, rows, width)
    _fit(old.save("old.csv"), "--save", "model.json")()
    return ["model.json", new.save("new.csv")], new.y, expected


def predict(seed: int, rows: int, width: int) -> Job:
    paths, _, expected = _saved_model_and_new_rows(seed, rows, width)

    def check(output: str) -> float:
        found = [[row["p_0"], row["p_1"]] for row in csv.DictReader(output.splitlines())]
        return check_close("probabilities", found, expected, PROMISE)

    return our_command("predict", *paths), check


def evaluate(seed: int, rows: int, width: int) -> Job:
    paths, y, expected = _saved_model_and_new_rows(seed, rows, width)
    work = our_command("evaluate", *paths, "--json")
    return work, lambda output: check_scores(json.loads(output), y, expected)


def suite(options: list[str], seed: int) -> Job:
    """The suite's exit status is its verdict, and `process` holds it to 0."""
    work = process(sys.executable, "-m", "minilogreg_conformance", *options)
    return work, lambda output: require(output, "the suite printed nothing")
