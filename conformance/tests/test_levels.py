"""Levels are earned by what is sound, and by nothing else."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from minilogreg_conformance import Refused, Unsupported, cli
from minilogreg_conformance.faults import faulty
from minilogreg_conformance.implementation import Implementation
from minilogreg_conformance.known import KnownFailures
from minilogreg_conformance.levels import level_of
from minilogreg_conformance.oracle.adapter import Oracle
from minilogreg_conformance.protocol import UsageError, with_defaults
from minilogreg_conformance.pytest_checks import conformance_test
from minilogreg_conformance.recipes import expanded
from minilogreg_conformance.runner import all_checks, chosen, run_checks
from scipy.special import expit

CHECKS = all_checks()
SOME = chosen(CHECKS, ["FIT-[1-6]/example", "FIT-6/weights-l2", "FIT-16/example", "REF-1/tie"])


def run(adapter, checks=SOME, **settings):
    return run_checks(checks, Implementation(adapter, timeout=120, **settings))


class Spoilt(Oracle):
    def __init__(self, error=0.0, **declared):
        self.error = error
        vars(self).update(declared)

    def fit(self, **args):
        result = super().fit(**args)
        return {**result, "proba": result["proba"] * (1 + self.error)}


@pytest.mark.parametrize(
    ("adapter", "level"),
    [
        (Spoilt(), 3),
        (Spoilt(1e-6), 2),
        ("fault:complement-by-subtraction", 2),
        ("fault:separation-goes-unnoticed", 1),
        (Spoilt(1e-4), 0),
    ],
)
def test_the_level_is_the_same_whatever_is_asked(adapter, level):
    assert run(adapter).level == run(adapter, digits=2).level == level
    for asked in (1, 2, 3):
        done = run(adapter, level=asked)
        assert (done.level, done.ok, bool(done.failures)) == (level, level >= asked, level < asked)


def test_a_p_value_without_its_tail_costs_only_level_3():
    checks = chosen(CHECKS, ["INF-2/tiny-p-*", "INF-2/many-rows-softmax"])
    assert run("fault:p-value-by-subtraction", checks).level == 2


def test_a_should_withholds_no_level_but_a_known_failure_does(tmp_path):
    done = run("fault:reference-class-rows", chosen(CHECKS, ["FIT-7/example"]))
    assert (done.level, done.ok) == (3, False)
    (tmp_path / "known").write_text("FIT-*: we know")
    tested = Implementation(Spoilt(1e-4), level=1)
    assert not run_checks(SOME, tested, KnownFailures(tmp_path / "known")).ok


class NoWeightedSoftmax(Spoilt):
    def fit(self, **args):
        if args["sample_weight"] and len(set(args["y"])) > 2:
            raise Unsupported("no weights with softmax")
        return super().fit(**args)


def test_only_a_declared_lack_is_excused():
    assert run(NoWeightedSoftmax(lacks=[("softmax", "weights")])).level == 3
    for lacks in ([], [("softmax", "l1")]):
        done = run(NoWeightedSoftmax(lacks=lacks))
        assert (done.level, done.ok) == (0, True)


def test_a_figure_that_is_left_out_must_be_declared():
    class NoBic(Spoilt):
        def inference(self, **args):
            return {key: x for key, x in Oracle().inference(**args).items() if key != "bic"}

    for checks in (chosen(CHECKS, ["INF-3/example"]), chosen(CHECKS, ["INF-3/property-*"])):
        assert [run(NoBic(lacks=lacks), checks).level for lacks in ([], ["bic"])] == [0, 3]


def test_a_property_looks_past_a_shortage_of_digits():
    class WorseWhenWide(Spoilt):
        def fit(self, **args):
            self.error = 1e-2 if len(args["X"][0]) > 1 else 1e-6
            return super().fit(**args)

    checks = chosen(CHECKS, ["FIT-1/property-*"])
    assert (run(Spoilt(1e-6), checks).level, run(WorseWhenWide(), checks).level) == (2, 0)


@pytest.mark.parametrize(
    "declared",
    [
        {"lacks": ["weights"]},
        {"lacks": [("weights", "weights")]},
        {"lacks": [("weights", "softmax", "l2")]},
        {"lacks": "odds()"},
        {"conventions": ["hc3"]},
        {"conventions": ["hc1", "n_minus_1"]},
        {"conventions": ["always_penalised"], "capabilities": []},
    ],
)
def test_a_bad_declaration_is_refused(declared):
    with pytest.raises(UsageError, match="oracle declares"):
        Implementation(Spoilt(**declared))


LAZY = """
from minilogreg_conformance import Unsupported
from minilogreg_conformance.oracle.adapter import Oracle

class Lazy:
    name, capabilities, lacks, answered = "lazy<\\x07", ["l2", "special"], [("l2", "sigmoid()")], 0

    def fit(self, X, y, X_new, l2):
        self.answered += 1
        if self.answered > 1:
            raise Unsupported("not today")
        return Oracle().fit(X=X, y=y, X_new=X_new, l2=l2, l1=0, sample_weight=None, threshold=0.5)
"""


def test_one_answer_earns_no_level_and_every_report_says_so(suite, monkeypatch):
    Path("lazy.py").write_text(LAZY)
    words = ["--adapter", "lazy.py:Lazy", "--vectors-only"]
    assert suite(*words)[0] == 0
    monkeypatch.setattr(cli, "QUIET_SECONDS", 0)
    status, printed = suite(*words, "--level", 1, "--junit", "out.xml", "--json", "out.json")
    (report,) = json.loads(Path("out.json").read_text())["implementations"]
    assert (status, report["level"], report["ok"]) == (1, 0, False)
    assert "earns no level" in report["verdict"]
    assert report["verdict"].endswith("for l2, special; it lacks l2 with sigmoid().")
    assert f"{report['verdict']}\n" in printed
    assert ": has no odds\n" in printed
    assert "1/" in printed and " checks done\n" in printed
    (results,) = ElementTree.parse("out.xml").getroot()
    assert (results.get("failures"), results.get("tests")) == ("1", str(len(results)))


def test_junit_tells_failures_from_passes(suite):
    only = ["--only", "NUM-[12]/example", "--vectors-only"]
    suite("--adapter", "fault:sigmoid-by-tanh", *only, "--junit", "out.xml")
    failed, passed, _ = ElementTree.parse("out.xml").iter("testcase")
    assert (failed.get("name"), len(passed)) == ("NUM-1/example", 0)
    assert "sigmoid(z=-40)" in failed.find("failure").text


def test_under_pytest_a_case_fails_only_if_it_withholds_the_level():
    (tail,) = chosen(CHECKS, ["NUM-1/example"])
    conformance_test("fault:sigmoid-by-tanh", profile=None, level=2)(tail)
    with pytest.raises(pytest.fail.Exception):
        conformance_test("fault:sigmoid-by-tanh", profile=None, level=3)(tail)
    (pair,) = chosen(CHECKS, ["FIT-6/weights-l2"])
    with pytest.raises(pytest.fail.Exception, match="declare what"):
        conformance_test(NoWeightedSoftmax(), profile=None, level=1)(pair)


def test_a_recipe_is_written_out_as_the_request(suite, vectors):
    (vector,) = [v for v in vectors if v["id"] == "FIT-25/twelve-classes"]
    request = json.loads(suite("--show", vector["id"])[1])
    assert request["args"] == with_defaults("fit", expanded(vector["args"]))
    assert len(set(request["args"]["y"])) == 12


class InSingles:
    """Newton's method on two classes, with every number in float32."""

    capabilities = ("coefficients", "weights", "l2")

    def __init__(self, *conventions):
        self.conventions = conventions

    def fit(self, X, y, X_new, sample_weight, l2):
        def design(rows):
            return np.column_stack([np.ones(len(rows)), rows]).astype(np.float32)

        X, y, s = design(X), np.float32(y), np.float32(sample_weight or [1] * len(y))
        s, ridge = s / s.sum(), np.float32([0] + [l2] * (X.shape[1] - 1))
        theta = np.zeros(X.shape[1], np.float32)
        for _ in range(20):
            p = expit(X @ theta)
            hessian = X.T * (s * p * (1 - p)) @ X + np.diag(ridge)
            try:
                theta -= np.linalg.solve(hessian, s * (p - y) @ X + ridge * theta)
            except np.linalg.LinAlgError:
                raise Refused("convergence") from None
        p = expit(design(X_new) @ theta)
        return {"proba": np.column_stack([1 - p, p]), "coef": [theta[1:]], "intercept": theta[:1]}


def test_single_precision_has_its_own_tolerances():
    ordinary = [check for check in CHECKS if level_of(check.id) == 1 and "batch" not in check.id]
    assert run(InSingles("single_precision"), ordinary, level=1).ok
    assert run(Spoilt(conventions=["single_precision"])).level == 2
    assert run(Spoilt(2e-2, conventions=["single_precision"])).level == 0


@pytest.mark.parametrize("conventions", [[], ["always_penalised"]])
def test_a_penalised_intercept_is_right_only_if_declared(conventions):
    adapter = faulty("penalised-intercept")
    checks = chosen(CHECKS, ["FIT-[134]", "FIT-11/b*", "REF-1/tie", "REF-4/n*-l2", "FIT-24/l2+*"])
    adapter.conventions = conventions
    assert run(adapter, checks, level=1).level == 0
    adapter.conventions = [*conventions, "penalised_intercept"]
    assert run(adapter, checks).failures == []
    assert run(Spoilt(conventions=adapter.conventions), checks, level=1).level == 0


def test_a_penalty_that_is_always_on_is_asked_nearly_every_fit():
    class Always(Spoilt):
        def fit(self, **args):
            assert args["l2"] or args["l1"]
            return super().fit(**args)

    checks = chosen(all_checks(None), ["FIT-[1-9]", "FIT-1[0-35-9]", "DEC-1"])
    checks = [check for check in checks if not re.search("firth|batch|large", check.id)]
    done = run(Always(conventions=["always_penalised"]), checks)
    assert {result.outcome for result in done.results} == {"passed"}


@pytest.mark.parametrize(("convention", "lost"), [("hc1", 2), ("n_minus_1", 1)])
def test_a_small_sample_factor_is_right_only_if_declared(convention, lost):
    class Corrected(Spoilt):
        def inference(self, **args):
            n = sum(args["sample_weight"]) if args["weight_kind"] == "counts" else len(args["y"])
            figures = Oracle().inference(**args)
            return {**figures, "std_err": figures["std_err"] * (n / (n - lost)) ** 0.5}

    checks = chosen(CHECKS, ["INF-[57]/one-column", "INF-6/one-column-robust"])
    assert len(run(Corrected(), checks).failures) == 3
    assert run(Corrected(conventions=[convention]), checks).level == 3
