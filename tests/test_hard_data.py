"""Right or refused, on data of the kinds that break a plain fit."""

import decimal
import json
import warnings

import numpy as np
import pytest
from oracles import DATA, exact_fit, simulate

import minilogreg as mlr

CASES = {path.stem: json.loads(path.read_text()) for path in sorted(DATA.glob("hard/*.json"))}
PROMISE = 1e-8


def assert_close(model, X, proba, coef=None):
    error = np.abs(np.array(model.predict_proba(X)) - proba) / np.maximum(proba, 1e-6)
    assert error.max() <= PROMISE
    if coef is not None:
        spread = np.ptp(X, axis=0)
        effect = np.abs(np.array(model.coef_) - coef) * spread
        assert (effect <= PROMISE * np.maximum(1, np.abs(coef) * spread)).all()


def assert_exact(X, y, weights=None, **settings):
    X, y = np.asarray(X, float).tolist(), list(map(int, y))
    model = mlr.LogisticRegression(**settings).fit(X, y, weights)
    assert_close(model, X, *exact_fit(model, X, y, weights)[:2])
    return model


def refusal(X, y, weights=None, **settings):
    with pytest.raises(mlr.SeparationError) as caught:
        mlr.LogisticRegression(**settings).fit(X, y, weights)
    return caught.value.kind, caught.value.columns


@pytest.mark.parametrize("solver", ["auto", "newton", "lbfgs", "gd"])
@pytest.mark.parametrize("name", CASES)
def test_reported_case(name, solver):
    case, want = CASES[name], CASES[name]["expect"]
    data = case["X"], case["y"], case["sample_weight"]
    if want["outcome"] == "separation":
        assert refusal(*data, solver=solver)[0].startswith(want["separation"])
        return
    model = mlr.LogisticRegression(case["l2"], case["l1"], solver, max_iter=300)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            model.fit(*data)
        except (mlr.ConvergenceError, mlr.InputError):
            # Only a first-order solver may give up, and L-BFGS only under L1.
            assert solver == "gd" or (solver == "lbfgs" and case["l1"])
            return
    assert len(caught) == (want["outcome"] == "collinear")
    assert (model.classes_, model.aliased_) == (want["classes"], want.get("dependent", []))
    assert_close(model, case["X"], want["proba"], want.get("coef"))
    if case["l1"]:
        assert (np.array(model.coef_) == 0).tolist() == (np.array(want["coef"]) == 0).tolist()


@pytest.mark.parametrize("K", [2, 3])
class TestExactOptimum:
    @pytest.mark.parametrize("settings", [{}, {"l2": 0.01}, {"l1": 0.01}, {"l2": 1e12}])
    def test_units_and_offsets(self, K, settings):
        X, y = simulate(1, 30, 3, K)
        assert_exact(X * [1e-12, 100, 1e12] + [0, 1e12, 0], y, **settings)

    def test_an_offset_without_an_intercept(self, K):
        X, y = simulate(2, 30, 1, K)
        X, model = np.c_[np.ones(30), 1e12 + np.round(100 * X)], mlr.LogisticRegression()
        want = model.fit(X[:, 1:] - 1e12, y).predict_proba(X[:, 1:] - 1e12)
        assert_close(model.set_params(fit_intercept=False).fit(X, y), X, want)

    @pytest.mark.parametrize("penalty", [{"l2": 1e-13}, {"l2": 1e-30}, {"l1": 1e-13}])
    def test_a_tiny_penalty_on_a_pure_reference_level(self, K, penalty):
        X, y = simulate(3, 30, 1, K)
        level = np.arange(30) % 3
        assert_exact(np.c_[X, level == 1, level == 2], np.where(level, y, 0), **penalty)

    @pytest.mark.parametrize("far", [1e4, 1e9, 1e15])
    def test_a_row_far_away_in_every_column(self, K, far):
        X, y = simulate(4, 30, 2, K)
        X[0] *= far
        y[0] = mlr.LogisticRegression().fit(X[1:], y[1:]).predict(X[:1])[0]
        model = mlr.LogisticRegression().fit(X, y)
        assert_close(model, X[1:], assert_exact(X[1:], y[1:]).predict_proba(X[1:]))

    @pytest.mark.parametrize("scale", [1e-300, 1.0, 1e307])
    def test_weights_of_any_scale(self, K, scale):
        X, y = simulate(5, 30, 2, K)
        assert_exact(X, y, (scale * 10 ** np.random.default_rng(0).uniform(-6, 0, 30)).tolist())

    def test_an_outcome_of_one_in_a_trillion(self, K):
        X, y = simulate(5, 30, 2, K)
        assert_exact(X, y, np.where(y == 1, 1e-12, 1.0).tolist())

    def test_a_nearly_dependent_column_is_kept(self, K):
        X, y = simulate(7, 40, 3, K)
        A, total = np.c_[np.ones(40), X[:, :2]], X[:, 0] - 2 * X[:, 1]
        outside = X[:, 2] - A @ np.linalg.lstsq(A, X[:, 2], rcond=None)[0]
        X[:, 2] = total + 1.01e-7 * outside * total.std() / outside.std()
        model = mlr.LogisticRegression().fit(X, y)
        assert model.aliased_ == []
        want = exact_fit(model, X.tolist(), y)[0]
        assert np.abs(model.predict_proba(X) - want).max() <= PROMISE

    def test_a_year_and_its_powers(self, K):
        X, y = simulate(8, 40, 1, K)
        year = np.round(2000 + 9 * X)
        assert assert_exact(np.c_[year, year**2, year**3], y).aliased_ == []

    @pytest.mark.parametrize("offset", [0.0, 1e4])
    def test_columns_dependent_up_to_rounding(self, K, offset):
        X, y = simulate(9, 40, 3, K)
        a, b, celsius = np.round(X.T * 10 + offset, 2)
        X = np.c_[a, b, np.round(a + b, 2), celsius, celsius * 1.8 + 32, np.full(40, 0.1)]
        with pytest.warns(mlr.AliasWarning, match="columns 2, 4 and 5"):
            model = assert_exact(X, y)
        assert model.aliased_ == [2, 4, 5]
        assert not np.array(model.coef_)[:, model.aliased_].any()

    @pytest.mark.parametrize("at", [0.31, 0.9])
    def test_an_overlap_of_1e_8_is_fitted(self, K, at):
        x = np.r_[np.linspace(0, 1, 12), at, at + 1e-8]
        y = np.r_[x[:12] > at, 1, 0]
        if K == 3:
            x, y = np.r_[x, 0.0, 0.1], np.r_[y, 2, 2]
        assert_exact(x[:, None], y)


@pytest.mark.parametrize("K", [2, 3])
def test_an_optimum_that_floats_cannot_hold_is_refused(K):
    X, y = simulate(1, 60, 2, K)
    X[:, 1] = X[:, 0] + 1e-5 * X[:, 1]
    # The slopes are about ±1e5, so these rows' scores have terms of 1e14, and must come to 0.
    X[:K], y[:K] = 1e9, range(K)
    with pytest.raises(mlr.ConvergenceError, match=r"the row \[.*too large for floats"):
        mlr.LogisticRegression(l2=1e-20).fit(X, y)


def test_an_offset_counts_when_the_rounded_coefficients_are_checked():
    X, y = simulate(1, 60, 2)
    X[:, 1] = X[:, 0] + 1e-5 * X[:, 1]
    X[:2], y[:2] = 1e3, range(2)  # terms of 1e8, whose rounding calls for the check
    plain = assert_exact(X, y, l2=1e-20)
    # A constant offset only moves the intercept.
    moved = mlr.LogisticRegression(l2=1e-20).fit(X, y, offset=[3.0] * 60)
    assert abs(moved.predict_proba(X, offset=[3.0] * 60) - plain.predict_proba(X)).max() < 2e-8


def test_the_programs_decimal_context_does_not_matter():
    with decimal.localcontext(decimal.Context(3, traps=[decimal.FloatOperation, decimal.Inexact])):
        assert_exact([[0, 1], [0, 1], [1, 0], [1, 0], [0, 0]], [0, 1, 0, 1, 1], l2=1e-20)


class TestSeparation:
    X, y = simulate(10, 60, 5)

    def test_one_column_among_many(self):
        assert refusal(self.X, self.X[:, 3] > 0.2) == ("complete", [3])

    def test_two_columns_together(self):
        assert refusal(self.X, self.X[:, 1] > self.X[:, 4]) == ("complete", [1, 4])

    def test_each_pure_flag_is_named(self):
        flags = [(self.y == k) & (np.arange(60) % 7 == 0) for k in (0, 1)]
        assert refusal(np.c_[flags[0], self.X, flags[1]], self.y) == ("quasi-complete", [0, 6])

    def test_it_outranks_aliasing_and_uses_names(self):
        rows = [{"a": x[0], "b": 2 * x[0], "sign": float(x[1] > 1)} for x in self.X]
        assert refusal(rows, self.y | (self.X[:, 1] > 1)) == ("quasi-complete", ["sign"])

    def test_ties_up_to_rounding(self):
        X = [[0.1, 0.2], [0.3, 0.0], [0.2, 0.1], [0.0, 0.3], [0.5, 0.4], [0.0, 0.1]]
        assert refusal(X, [0, 0, 1, 1, 1, 0]) == ("quasi-complete", [0, 1])

    @pytest.mark.parametrize("seed", range(6))
    def test_wild_weights_and_a_far_row_do_not_hide_it(self, seed):
        X, y = simulate(seed, 24, 2, 3)
        X, y = np.r_[X, X, X, [[0, 0], [1e9, 0]]], np.r_[y, (y + 1) % 3, (y + 2) % 3, 0, 0]
        weights = 10 ** np.random.default_rng(seed).uniform(-20, 0, len(y))
        assert refusal(np.c_[X, np.arange(74) >= 72], y, weights)[0] == "quasi-complete"

    def test_the_message_gives_kind_column_and_remedy(self):
        words = r"^quasi-complete separation: column 0 .* 1 of the 3 rows.*l2.*firth"
        with pytest.raises(mlr.SeparationError, match=words):
            mlr.LogisticRegression().fit([[0], [0], [1]], [0, 1, 1])


@pytest.mark.parametrize("solver", ["auto", "newton", "lbfgs", "gd"])
def test_out_of_steps_holds_the_last_iterate(solver):
    X, y = simulate(11, 50, 2)
    model = mlr.LogisticRegression(solver=solver, max_iter=2)
    with pytest.raises(mlr.ConvergenceError, match="max_iter") as caught:
        model.fit(X, y)
    error = caught.value
    value = mlr.Objective(X, y).value(error.intercept + error.coef[0])
    assert value == pytest.approx(error.loss_history[-1], abs=1e-14)
    assert value < np.log(2)
    assert not hasattr(model, "coef_")


@pytest.mark.parametrize("seed", range(4))
def test_a_lasso_in_decimals_has_exact_zeros(seed):
    X, y = simulate(seed, 22, 3, 3)
    X = np.c_[X, 2 * X[:, 2]]
    X[:2, :2] = 999_999
    model = mlr.LogisticRegression(l1=1e-9).fit(X, y)
    assert model._estimates.fit.digits
    assert not model.coef_[:, 2].any()  # its double does the same for half the penalty
    assert not ((model.coef_ != 0) & (np.abs(model.coef_) < 1e-30)).any()
