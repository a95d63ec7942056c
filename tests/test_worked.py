"""The textbook examples, against figures computed with numpy and scikit-learn."""

import numpy as np
import pytest
from oracles import WORKED, worked

import minilogreg as mlr

OPTIMA = [
    (name, key)
    for name, case in WORKED.items()
    for key in case
    if key.startswith("optimum") and name != "conventions"
]
BY_GRADIENT_DESCENT = ["smoke", "smoke_l2", "make_problem", "iris"]
RUNS = [(*case, solver) for case in OPTIMA for solver in ("auto", "newton", "lbfgs")]
RUNS += [(name, "optimum", "gd") for name in BY_GRADIENT_DESCENT]


@pytest.mark.parametrize(("name", "key", "solver"), RUNS)
def test_optimum(name, key, solver):
    (X, y), want = worked(name), WORKED[name][key]
    if "x1_times_x2" in key:
        X = [[a, b, a * b] for a, b in X]
    model = mlr.LogisticRegression(l2=want["l2"], solver=solver)
    if not want["exists"]:
        with pytest.raises(mlr.SeparationError) as refusal:
            model.fit(X, y)
        assert refusal.value.kind == want["separation"]
        return
    model.fit(X, y)
    assert np.ravel(model.coef_) == pytest.approx(np.ravel(want["coef"]), abs=1e-7, rel=0)
    assert model.intercept_ == pytest.approx(np.ravel(want["intercept"]), abs=1e-7, rel=0)
    history = model.loss_history_
    assert len(history) == model.n_iter_ + 1
    assert history[0] == pytest.approx(np.log(len(model.classes_)), abs=1e-13)
    assert history[-1] == pytest.approx(want["objective"], abs=1e-12)
    assert np.diff(history).max() <= 1e-13


@pytest.mark.parametrize("name", ["smoke", "make_problem"])
def test_newton_needs_at_most_eight_steps(name):
    assert mlr.LogisticRegression(solver="newton").fit(*worked(name)).n_iter_ <= 8


@pytest.mark.parametrize(
    ("name", "run"),
    [
        ("gd_500", WORKED["gd_500"]["reproduced"]),
        ("pipeline_600", WORKED["pipeline_600"]["reproduced"]),
        *(("wide_100x50", run) for run in WORKED["wide_100x50"]["reproduced"].values()),
    ],
)
def test_fixed_steps(name, run):
    settings = {"l2": run["l2"], "learning_rate": run["learning_rate"]}
    model = mlr.LogisticRegression(solver="gd", tol=None, max_iter=run["iterations"], **settings)
    model.fit(*worked(name))
    assert model.n_iter_ == run["iterations"]
    assert model.coef_[0] == pytest.approx(run["coef"], abs=1e-12)
    assert model.intercept_[0] == pytest.approx(run["intercept"], abs=1e-12)
    recorded = [run["first_recorded_loss"], run["last_recorded_loss"], run["objective"]]
    assert [model.loss_history_[k] for k in (0, -2, -1)] == pytest.approx(recorded, abs=1e-13)


@pytest.mark.parametrize(
    ("name", "l2"), [("smoke", 0.0), ("make_problem", 0.3), ("iris", 0.02), ("wide", 0.1)]
)
def test_the_default_step_is_one_over_l(name, l2):
    rng = np.random.default_rng(0)
    X, y = (rng.random((9, 120)), np.arange(9) % 2) if name == "wide" else worked(name)
    objective, A = mlr.Objective(X, y, l2), np.c_[np.ones(len(y)), X]
    bound = np.linalg.eigvalsh(A.T @ A / len(y))[-1] / (2 if name == "iris" else 4) + l2
    step = -np.array(objective.gradient([0.0] * objective.size)) / bound
    assert mlr.gradient_descent(objective, tol=None, max_iter=1).theta == pytest.approx(step, 1e-9)


@pytest.mark.parametrize("solver", [mlr.gradient_descent, mlr.newton, mlr.lbfgs])
class TestPublicSolvers:
    @pytest.mark.parametrize("name", ["smoke", "iris"])
    def test_both_families(self, solver, name):
        want = WORKED[name]["optimum"]
        objective = mlr.Objective(*worked(name), l2=want["l2"])
        solution = solver(objective, start=np.linspace(-1, 2, objective.size))
        theta = np.c_[np.ravel(want["intercept"]), np.atleast_2d(want["coef"])].ravel()
        assert (solution.reason, solution.converged) == ("converged", True)
        assert solution.theta == pytest.approx(theta, abs=1e-7)

    def test_out_of_steps(self, solver):
        solution = solver(mlr.Objective(*worked("smoke")), max_iter=2)
        assert (solution.reason, solution.n_iter, solution.converged) == ("max_iter", 2, False)

    @pytest.mark.parametrize("tol", [1e-9, 5.0])
    @pytest.mark.parametrize("X", [[[0], [1], [2], [3]], [[0], [1], [1], [3]]])
    def test_separated_data_never_converge(self, solver, X, tol):
        assert not solver(mlr.Objective(X, [0, 0, 1, 1]), tol=tol, max_iter=1500).converged

    def test_a_repeated_column_is_singular(self, solver):
        objective = mlr.Objective([[0, 0]] * 3 + [[1, 1]] * 3, [0, 0, 1, 0, 1, 1])
        assert solver(objective).reason == "singular"
        assert solver(objective, tol=None, max_iter=40).n_iter == 40


def test_a_rate_that_is_too_high_diverges():
    X, y = worked("smoke")
    solution = mlr.gradient_descent(mlr.Objective(X, y, l2=1.0), learning_rate=100.0)
    assert solution.reason == "diverged"
    with pytest.raises(mlr.ConvergenceError, match="lower learning_rate"):
        mlr.LogisticRegression(l2=1.0, solver="gd", learning_rate=100.0).fit(X, y)
