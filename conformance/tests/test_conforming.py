"""The library and the oracle meet every clause."""

from functools import partial

import pytest
from minilogreg_conformance.adapters.library import Library
from minilogreg_conformance.implementation import Implementation
from minilogreg_conformance.output import describe_failure
from minilogreg_conformance.pytest_checks import conformance_test
from minilogreg_conformance.runner import all_checks, chosen, run_checks

import minilogreg

# Only a hang should time out, however busy the machine is.
PATIENCE = 120
test_the_library = conformance_test("minilogreg", timeout=PATIENCE)


def not_passed(adapter, checks):
    run = run_checks(checks, Implementation(adapter, PATIENCE))
    assert len(run.results) == len(checks)
    return [result for result in run.results if result.outcome != "passed"]


def test_the_oracle_passes_everything():
    assert not_passed("oracle", all_checks()) == []


def test_the_library_supports_every_vector():
    assert not_passed("minilogreg", all_checks(None)) == []


@pytest.mark.parametrize("solver", ["newton", "lbfgs"])
def test_a_named_solver_is_right_or_says_that_it_stopped_short(solver, vectors):
    adapter = Library()
    adapter.estimator = partial(minilogreg.LogisticRegression, solver=solver)
    smooth = [v["id"] for v in vectors if v["op"] == "fit" and "l1" not in v["args"]]
    failures = not_passed(adapter, [check for check in all_checks(None) if check.id in smooth])
    assert [describe_failure(r) for r in failures if "as convergence" not in r.message] == []
    assert len(failures) < len(smooth) / 10


def test_sparse_rows_give_the_same_fits():
    class Sparse(Library):
        def fit(self, X, X_new, **args):
            # The first row names every column, so that their order is that of the dense rows.
            first, *rest = X
            X = [dict(enumerate(first)), *map(non_zeros, rest)]
            return super().fit(X=X, X_new=list(map(non_zeros, X_new)), **args)

    def non_zeros(row):
        return {j: x for j, x in enumerate(row) if x}

    checks = chosen(all_checks(None), ["FIT-*", "REF-1", "REF-2", "REF-3"])
    assert list(map(describe_failure, not_passed(Sparse(), checks))) == []
