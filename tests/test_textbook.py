"""The public objective and solvers, and the named solvers past the size for elimination."""

import numpy as np
import pytest
from oracles import optimality_gap, simulate
from problems import NumpyObjective, assert_close

import minilogreg as mlr

SOLVERS = [mlr.gradient_descent, mlr.newton, mlr.lbfgs]


def objective_and_oracle(width=3, rows=20):
    oracle = NumpyObjective(width=width, rows=rows)
    oracle.l2 = np.r_[0, [1.0] * (width - 1)]
    return mlr.Objective(oracle.X[:, 1:], oracle.y, l2=1, sample_weight=oracle.s), oracle


def test_the_objective_has_the_weights_and_the_penalty():
    objective, oracle = objective_and_oracle()
    for figure in ("value", "gradient", "hessian"):
        assert_close(*(getattr(each, figure)(oracle.somewhere) for each in (objective, oracle)))


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_solver_starts_and_stops_where_it_is_told(solver):
    objective, oracle = objective_and_oracle()
    solution = solver(objective, start=oracle.somewhere, max_iter=1)
    assert (solution.reason, solution.n_iter) == ("max_iter", 1)
    assert_close(solution.history[0], oracle.value(oracle.somewhere))


@pytest.mark.parametrize("width", [3, 110])
@pytest.mark.parametrize("solver", SOLVERS)
def test_a_solver_reaches_the_optimum(solver, width):
    objective, oracle = objective_and_oracle(width)
    theta = np.array(solver(objective).theta)
    assert oracle.move(theta, oracle.newton_step(theta)) < 4e-8  # p moves a quarter as far as z


@pytest.mark.parametrize("solver", ["gd", "lbfgs"])
def test_a_named_solver_fits_over_a_hundred_coefficients(solver):
    X, y = simulate(0, 20, 110)
    assert optimality_gap(mlr.LogisticRegression(l2=1, solver=solver).fit(X, y), X, y) < 4e-8


def test_the_estimator_steps_by_its_learning_rate():
    # At zero every p is ½, so the gradient is the mean of (½ − y)·(1, x): (0, −0.5).
    model = mlr.LogisticRegression(solver="gd", learning_rate=0.1, max_iter=1, tol=None)
    assert_close(model.fit([[1.0], [3.0]], [0, 1]).coef_, [[0.05]])
