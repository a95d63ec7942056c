"""A copy of the library is asked for what it offers, and the whole package for everything."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from minilogreg_conformance.adapters.library import Library
from minilogreg_conformance.protocol import CAPABILITIES

import minilogreg

SMALL_ESTIMATOR = """
import minilogreg
from minilogreg import ConvergenceError, InputError, Objective, sigmoid

class LogisticRegression:
    def __init__(self, l2=0.0, fit_intercept=True, max_iter=None):
        self._model = minilogreg.LogisticRegression(
            l2=l2, fit_intercept=fit_intercept, max_iter=max_iter
        )

    def fit(self, X, y, sample_weight=None):
        try:
            self._model.fit(X, y, sample_weight)
        except minilogreg.SeparationError:
            raise ConvergenceError("no optimum", [], [], []) from None
        for name in ("coef_", "intercept_", "classes_", "aliased_"):
            setattr(self, name, getattr(self._model, name))
        return self

    def predict(self, X, threshold=0.5):
        return self._model.predict(X, threshold)

    def predict_proba(self, X):
        return self._model.predict_proba(X)
"""


def passed_clauses(suite, source):
    Path("any name.py").write_text(source)
    words = ["--library", "any name.py", "--vectors-only", "--only", "*/example"]
    status, printed = suite(*words, "--json", "report.json")
    assert status == 0, printed
    (report,) = json.loads(Path("report.json").read_text())["implementations"]
    return {clause for clause, counts in report["clauses"].items() if counts["passed"]}


def test_the_whole_package_is_asked_for_everything():
    assert (Library().capabilities, Library().lacks) == (CAPABILITIES, [])


@pytest.mark.parametrize("name", ["odds", "solve", "cost_threshold", "log_loss"])
def test_a_lost_name_is_named(name):
    rest = {other: getattr(minilogreg, other) for other in minilogreg.__all__ if other != name}
    assert Library(SimpleNamespace(**rest)).lacks == [f"{name}()"]


def test_a_small_estimator_is_not_asked_for_l1_inference_or_a_diagnosis(suite):
    passed = passed_clauses(suite, SMALL_ESTIMATOR)
    assert passed >= {"NUM-1", "OBJ-3", "FIT-3", "FIT-6", "FIT-14", "REF-1", "REF-4", "DEC-1"}
    assert not passed & {"NUM-2", "FIT-4", "REF-2", "DEC-2", "INF-1", "MET-1"}


def test_a_copy_needs_no_estimator(suite):
    source = "from minilogreg import UndefinedMetricWarning, log_loss, solve"
    assert passed_clauses(suite, source + ", SingularMatrixError") == {"LIN-3", "LIN-4", "MET-3"}
