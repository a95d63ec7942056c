"""The library and the oracle meet every clause."""

from functools import partial

import pytest
from minilogreg_conformance.adapters.library import Library
from minilogreg_conformance.implementation import Implementation
from minilogreg_conformance.output import describe_failure
from minilogreg_conformance.pytest_checks import conformance_test
from minilogreg_conformance.recipes import expanded, has_recipe
from minilogreg_conformance.runner import all_checks, run_checks

import minilogreg

# Only a hang should time out, however busy the machine is.
PATIENCE = 120
test_the_library = conformance_test("minilogreg", timeout=PATIENCE)


def failures(adapter, vectors):
    ids = {vector["id"] for vector in vectors}
    checks = [check for check in all_checks(None) if check.id in ids]
    run = run_checks(checks, Implementation(adapter, PATIENCE))
    assert not run.not_run and "unsupported" not in {result.outcome for result in run.results}
    return run.failures


def small_fits(vectors, without):
    fits = [vector for vector in vectors if vector["op"] == "fit" and not has_recipe(vector)]
    return [vector for vector in fits if not any(vector["args"].get(name) for name in without)]


def test_the_oracle_passes_the_small_vectors_and_the_properties(vectors):
    large = {vector["id"] for vector in vectors if has_recipe(vector)}
    checks = [check for check in all_checks() if check.id not in large]
    run = run_checks(checks, Implementation("oracle", PATIENCE))
    assert [result.vector["id"] for result in run.results if result.outcome != "passed"] == []
    assert run.level == 3


@pytest.mark.parametrize("solver", ["newton", "lbfgs"])
def test_a_named_solver_is_right_or_says_that_it_stopped_short(solver, vectors):
    adapter = Library()
    adapter.estimator = partial(minilogreg.LogisticRegression, solver=solver)
    smooth = small_fits(vectors, without=["l1", "firth"])
    failed = failures(adapter, smooth)
    assert [describe_failure(r) for r in failed if "as convergence" not in r.message] == []
    assert len(failed) < len(smooth) / 10


def test_sparse_rows_give_the_same_fits(vectors):
    class Sparse(Library):
        def fit(self, **args):
            return super().fit(**{**args, "sparse": True})

    well_formed = [v for v in small_fits(vectors, without=[]) if v["clause"] != "REF-4"]
    assert list(map(describe_failure, failures(Sparse(), well_formed))) == []


@pytest.mark.parametrize(
    ("name", "route", "design"),
    [
        ("no-intercept", "sampled L-BFGS", "Dense"),
        ("wide", "conjugate gradients", "Dense"),
        ("mostly-zeros", "sampled L-BFGS", "Sparse"),
    ],
)
def test_the_large_vectors_reach_the_fast_routes(name, route, design, vectors):
    """A vendored copy has no other check of them."""
    (vector,) = [vector for vector in vectors if vector["id"] == f"FIT-25/{name}"]
    args = expanded(vector["args"])
    X, y, _ = (args.pop(key) for key in ("X", "y", "X_new"))
    fit = minilogreg.LogisticRegression(**args).fit(X, y)._estimates.fit
    kinds = [kind.__name__ for kind in type(fit.problem.objective.X).__mro__]
    assert (fit.route, f"{design}Design" in kinds) == (route, True)
