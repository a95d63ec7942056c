"""The conformance vectors, with each route forced on the fits that it can take."""

import copy
from collections import Counter

import pytest
from minilogreg_conformance.adapters.library import Library
from minilogreg_conformance.checks import fixed_vectors, run_vector
from minilogreg_conformance.implementation import Implementation

import minilogreg as mlr
from minilogreg.fitting import hessians, problem
from minilogreg.fitting.routes import ROUTES


def is_small_fit(vector):
    """The large vectors are there to reach the fast routes unforced."""
    X = vector["args"].get("X")
    return vector.get("op") == "fit" and isinstance(X, list) and len(X) <= 100


VECTORS = list(filter(is_small_fit, fixed_vectors()))
BY_SOLVER = {"gradient descent": "gd", "L-BFGS": "lbfgs"}
SMOOTH_ONLY = {*BY_SOLVER, "elimination", "sampled L-BFGS"}
LARGE = {(problem, "LARGE_ABOVE"): 0}
SPARSE = {(problem, "SPARSE_BELOW"): 2}
WIDE = {(hessians, "is_wide"): lambda f: True}
MOST_ROWS = {50: 30, 150: 8, 700: 4}  # by digits, since each row costs an exponential
# A route, what else is forced, and the stride through the vectors, which keeps slow routes quick.
CASES = {
    "gradient descent": ("gradient descent", {}, 11),
    "L-BFGS": ("L-BFGS", {}, 1),
    "elimination": ("elimination", {}, 1),
    "sampled L-BFGS": ("sampled L-BFGS", LARGE, 1),
    "sampled L-BFGS, sparse": ("sampled L-BFGS", LARGE | SPARSE, 3),
    "conjugate gradients": ("conjugate gradients", LARGE | SPARSE | WIDE, 1),
    "Cholesky": ("Cholesky", LARGE, 1),
    "Cholesky, sparse": ("Cholesky", SPARSE, 3),
    "50 digits": ("50 digits", {}, 3),
    "150 digits": ("150 digits", {}, 5),
    "700 digits": ("700 digits", {}, 7),
}


@pytest.fixture
def table():
    before = list(ROUTES)
    yield ROUTES
    ROUTES[:] = before


def test_every_route_is_forced_but_that_of_firth_which_has_no_rival():
    assert {route.name for route in ROUTES} == {name for name, _, _ in CASES.values()} | {"Firth"}


@pytest.mark.parametrize("case", CASES)
def test_the_vectors(case, table, monkeypatch):
    name, patches, stride = CASES[case]
    for (module, constant), value in patches.items():
        monkeypatch.setattr(module, constant, value)
    forced = copy.copy(next(route for route in table if route.name == name))
    if name not in BY_SOLVER:
        forced.suits = lambda _, settings: forced.digits or not settings.firth
        table[:] = [forced, *(route for route in table if route.name != name)]
    finished_by = Counter()

    class Counted(mlr.LogisticRegression):
        def fit(self, *arguments, **named):
            self.solver = BY_SOLVER.get(name, "auto")
            self.max_iter = self.max_iter or (500 if name in BY_SOLVER else None)
            super().fit(*arguments, **named)
            finished_by[self._estimates.fit.route] += 1
            return self

    def can_take(args):
        if forced.digits:
            return len(args["X"]) <= MOST_ROWS[forced.digits]
        return not args.get("firth") and not (args.get("l1") and name in SMOOTH_ONLY)

    library = Library()
    library.estimator = Counted
    implementation = Implementation(library, timeout=120)
    vectors = [vector for vector in VECTORS if can_take(vector["args"])][::stride]
    failed = [result for v in vectors if (result := run_vector(v, implementation)).failed]
    # A first-order solver may give up, by name. Any other hands over to the routes after it.
    if name in BY_SOLVER:
        failed = [result for result in failed if "refused as convergence" not in result.message]
    assert [(result.vector["id"], result.message) for result in failed] == []
    assert finished_by[name] >= 0.8 * sum(finished_by.values())
    assert finished_by[name] >= len(vectors) / 5
