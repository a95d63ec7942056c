"""Failures are grouped by cause, and a cause is named only when it gives the same answers."""

import json
from pathlib import Path

import numpy as np
import pytest
from minilogreg_conformance.causes import causes_of
from minilogreg_conformance.faults import faulty
from minilogreg_conformance.implementation import Implementation
from minilogreg_conformance.oracle.adapter import Oracle
from minilogreg_conformance.output import describe_failure
from minilogreg_conformance.recipes import has_recipe
from minilogreg_conformance.runner import all_checks, chosen, run_checks

FITS = ["FIT-[1-8]", "FIT-11", "REF-[12]"]


@pytest.fixture
def causes(vectors):
    small = {vector["id"] for vector in vectors if not has_recipe(vector)}

    def found(adapter, patterns):
        checks = [check for check in chosen(all_checks(None), patterns) if check.id in small]
        return [cause.words for cause in causes_of(run_checks(checks, Implementation(adapter)))]

    return found


def changed(change):
    class Changed(Oracle):
        def fit(self, **args):
            return change(super().fit, args)

    return Changed()


@pytest.mark.parametrize(
    ("fault", "patterns", "words"),
    [
        ("penalised-intercept", FITS, "answers of a penalised intercept"),
        ("hc1-for-hc0", ["INF-[1-5]"], "the factor n/(n − m)"),
        ("halved-l1", FITS, "the fault halved-l1"),
        ("brier-of-both-classes", ["MET-*"], "the fault brier-of-both-classes"),
    ],
)
def test_a_catalogued_cause_is_named_once(causes, fault, patterns, words):
    (cause,) = causes(faulty(fault), patterns)
    assert words in cause


def test_a_fault_that_is_not_catalogued_gets_no_name(causes):
    adapter = changed(lambda fit, args: fit(**{**args, "l1": args["l1"] * 0.6}))
    (cause,) = causes(adapter, FITS)
    assert cause.startswith("Of the ") and " checks with l1, " in cause


def test_single_precision_is_named_and_other_rounding_is_not(causes):
    def rounded(rounding):
        return changed(lambda fit, args: {**fit(**args), "proba": rounding(fit(**args)["proba"])})

    (cause,) = causes(rounded(np.float32), ["FIT-[1-3]"])
    assert "single_precision" in cause
    assert causes(rounded(lambda p: p * (1 + 1e-6)), FITS) == [
        "Its fits have five digits, but not eight"
    ]


def test_fitting_separated_rows_is_one_cause(causes):
    adapter = changed(lambda fit, args: fit(**{**args, "l2": 0.37}))
    assert causes(adapter, ["REF-[12]"]) == ["It fits separated rows"]


def test_a_reproducer_is_never_cut_short(vectors):
    (vector,) = [v for v in vectors if v["id"] == "FIT-1/plain-5"]
    run = run_checks(chosen(all_checks(None), [vector["id"]]), Implementation("fault:hidden-ridge"))
    call = describe_failure(run.failures[0]).splitlines()[1].removeprefix("  call      ")
    assert eval(call, {"fit": dict}) == vector["args"]


def test_a_failure_saved_by_protocol_1_is_replayed(suite):
    saved = {
        "id": "FIT-1/property-agrees-with-the-oracle",
        "clause": "FIT-1",
        "seed": 0,
        "op": "fit",
        "args": {"X": [[0.0], ["-0"], [1.0], [1.0], [0.0]], "y": [0, 1, 0, 1, 0], "X_new": [[0]]},
        "expect": {"value": {"proba": [[2 / 3, 1 / 3]]}, "also": ["optimal"]},
    }
    Path("saved.json").write_text(json.dumps([saved]))
    assert suite("--replay", "saved.json")[0] == 0
    assert suite("--replay", "saved.json", "--adapter", "fault:hidden-ridge")[0] == 1
