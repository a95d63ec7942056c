"""The shortcuts keep the promise, at sizes where they run: samples, sparse rows, no Hessian."""

import tracemalloc
from contextlib import ExitStack
from unittest.mock import Mock, patch

import numpy as np
import pytest
from oracles import exact_fit, optimality_gap, simulate
from scipy import sparse

import minilogreg as mlr
from minilogreg.fitting.routes import ROUTES

PROMISE = 1e-8
SAMPLED = ["sampled L-BFGS"]
WIDE = ["conjugate gradients"]


def routes_of(fit):
    """Return a fit's result, and the names of the routes that it set out on, in order."""
    with ExitStack() as patches:
        calls = Mock()
        for route in ROUTES:
            spy = Mock(side_effect=route.begins)
            calls.attach_mock(spy, route.name)
            patches.enter_context(patch.object(route, "begins", spy))
        return fit(), list(dict.fromkeys(name for name, _, _ in calls.mock_calls))


def assert_optimal(X, y, weights=None, rows=None, start=None, by=SAMPLED, **settings):
    model = mlr.LogisticRegression(**settings)
    _, routes = routes_of(lambda: model.fit(X if rows is None else rows, y, weights, start))
    assert routes == by
    assert optimality_gap(model, X, y, weights) <= PROMISE
    return model


def as_mappings(X):
    return [{f"w{j:05}": row[j] for j in np.flatnonzero(row).tolist()} for row in X.tolist()]


def bag_of_words(seed, n, p, K):
    rng = np.random.default_rng(seed)
    X = np.zeros((n, p))
    frequency = 1 / np.arange(3, p + 3)
    np.add.at(X, (np.arange(n).repeat(12), rng.choice(p, 12 * n, p=frequency / frequency.sum())), 1)
    X = X[:, X.any(axis=0)]
    return X, (X @ rng.normal(size=(X.shape[1], K)) + rng.gumbel(size=(n, K))).argmax(axis=1)


@pytest.mark.parametrize("K", [2, 3])
class TestTall:
    def test_rows_sorted_by_class(self, K):
        X, y = simulate(1, 8000, 5, K, strength=3)
        assert_optimal(X[np.argsort(y)] * [1e-9, 1, 1e9, 1, 1] + [0, 0, 0, 1e9, 0], np.sort(y))

    @pytest.mark.parametrize("period", [2, 12, 89, 125])
    def test_rows_in_a_repeating_pattern(self, K, period):
        X, y = simulate(2, 8000, 3, K)
        beat = np.arange(8000) % period == 0
        assert_optimal(np.c_[X, beat, beat * X[:, 0]], np.where(beat, (y + 1) % K, y))

    def test_a_rare_outcome_with_uneven_weights(self, K):
        X, y = simulate(3, 8000, 4, K)
        y[(y == K - 1) & (np.arange(8000) % 200 > 0)] = 0
        assert_optimal(X, y, np.random.default_rng(0).lognormal(0, 3, 8000))

    def test_a_rare_reference_level(self, K):
        X, y = simulate(4, 8000, 3, K)
        level = np.where(np.arange(8000) % 2500 == 7, 2, np.arange(8000) % 2)
        y[level == 2] = np.arange(4) % K
        assert_optimal(np.c_[X, level == 0, level == 1], y)

    def test_heavy_tails(self, K):
        X, y = simulate(5, 8000, 3, K, strength=2)
        assert_optimal(np.sinh(2 * X), y)

    def test_an_aliased_column(self, K):
        X, y = simulate(6, 8000, 3, K)
        with pytest.warns(mlr.AliasWarning):
            assert assert_optimal(np.c_[X, X[:, 0] + X[:, 2]], y).aliased_ == [3]

    def test_a_tiny_penalty_on_a_pure_flag(self, K):
        X, y = simulate(7, 1000, 2, K)
        model = mlr.LogisticRegression(l2=1e-15).fit(np.c_[X, np.arange(1000) == 9], y)
        # That row alone holds its coefficients, so its residuals equal the penalty's pull.
        wrong = np.delete(model.predict_proba([[*X[9], 1]])[0], y[9]).sum()
        assert wrong / 1000 == pytest.approx(1e-15 * np.abs(model.coef_[:, 2]).max(), rel=PROMISE)


@pytest.mark.parametrize("seed", [0, 1, 363])  # the last looks separated on the way
@pytest.mark.parametrize("K", [2, 3])
def test_a_code_for_missing_left_among_the_values(K, seed):
    X, y = simulate(seed, 300, 3, K)
    X[0, 1] = 999_999
    model = mlr.LogisticRegression().fit(X, y)
    assert model.n_iter_ < 100
    exact, _, _ = exact_fit(model, X.tolist(), y.tolist(), digits=60)
    assert np.abs(model.predict_proba(X) - exact).max() <= PROMISE


@pytest.mark.parametrize("offset", [0, 300, 1e9])
def test_plain_lists_with_columns_far_from_zero(offset):
    X, y = simulate(14, 26_000, 4)
    X = (X + offset) * [1e-6, 1, 1e6, 1]
    assert_optimal(X, y, rows=X.tolist())


@pytest.mark.parametrize("K", [2, 3])
def test_a_start_so_far_out_that_the_odds_overflow(K):
    X, y = simulate(15, 2000, 3, K)
    assert_optimal(X, y, start=mlr.LogisticRegression().fit(X / 1e4, y))


@pytest.fixture(scope="module")
def three_flags():
    X, y = simulate(8, 100_000, 2)
    return np.c_[X, np.isin(np.arange(100_000), [17, 50_001, 99_998])], y


def test_a_flag_set_in_three_rows_of_100_000(three_flags):
    X, y = three_flags
    y[X[:, 2] == 1] = [0, 1, 1]
    assert_optimal(X, y)


def test_separation_that_three_rows_cause(three_flags):
    X, y = three_flags
    with pytest.raises(mlr.SeparationError, match=r"quasi-complete.*column 2 .* 3 of the 100,000"):
        mlr.LogisticRegression().fit(X, np.where(X[:, 2], 1, y))


def test_one_row_that_spoils_a_separation():
    X, _ = simulate(9, 8000, 2)
    y = X[:, 0] > X[:, 1]
    y[np.argsort(np.abs(X[:, 0] - X[:, 1]))[40]] ^= True
    assert_optimal(X, y, by=[*SAMPLED, "Cholesky"])  # it hands on what it cannot prove


@pytest.mark.parametrize(
    ("K", "settings"),
    [
        (2, {"l2": 1e-2}),
        (2, {"l2": 1e-6}),
        (2, {"l2": 1e-3, "solver": "lbfgs"}),
        (3, {"l2": 1e-3}),
        (2, {"l1": 1e-2}),
        (2, {"l1": 1e-3, "l2": 1e-3}),
        (3, {"l1": 5e-3, "l2": 1e-4}),
    ],
)
def test_a_bag_of_words(K, settings):
    X, y = bag_of_words(10, 300, 400, K)
    by = ["L-BFGS"] if "solver" in settings else WIDE
    assert_optimal(X, y, rows=as_mappings(X), by=by, **settings)


@pytest.mark.parametrize("settings", [{"l2": 1e-3}, {"l1": 0.02}, {"l1": 1e-3, "l2": 1e-2}])
@pytest.mark.parametrize("K", [2, 4])
def test_more_columns_than_rows(K, settings):
    by = WIDE if K > 2 else ["Cholesky"] if "l1" in settings else SAMPLED
    assert_optimal(*simulate(11, 40, 130, K, strength=3), by=by, **settings)


@pytest.mark.parametrize("settings", [{}, {"l2": 0.01}, {"l1": 0.005}, {"firth": True}])
def test_dense_and_sparse_give_one_fit(settings):
    X, y = simulate(12, 1200, 2)
    X = np.c_[1.7e9 + 100 * X, np.arange(1200)[:, None] % 30 == np.arange(1, 30)]
    rows = as_mappings(X)
    want = mlr.LogisticRegression(**settings).fit(X, y).predict_proba(X)
    for form in (rows, sparse.csr_matrix(X)):
        model = mlr.LogisticRegression(**settings).fit(form, y)
        assert np.abs(model.predict_proba(form) - want).max() <= 1e-12
    if not settings.get("firth"):
        assert optimality_gap(model, X, y) <= PROMISE


def test_unseen_features_are_ignored_and_absent_ones_are_zero():
    model = mlr.LogisticRegression(l2=0.1).fit([{"a": 2, "b": 1}, {"a": 3}, {"a": 4}], [0, 1, 1])
    (a, b), (c,) = model.coef_[0], model.intercept_
    assert model.feature_names_in_ == ["a", "b"]
    found = model.decision_function([{}, {"new": 5, "b": 2}, {"a": 1}])
    assert found == pytest.approx([c, c + 2 * b, c + a], abs=1e-14)


def test_memory_follows_the_non_zeros():
    rows = [{i: 1.0, -(i % 7): 1.0} for i in range(2000)]
    tracemalloc.start()
    mlr.LogisticRegression(l2=0.01).fit(rows, [i % 3 == 0 for i in range(2000)])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 2000 * 2000 / 4  # a quarter of the pointers alone of a dense copy


def test_a_warm_start_ends_at_the_same_optimum():
    X, y = simulate(13, 500, 8, 3)
    near = mlr.LogisticRegression(l1=0.011).fit(X + 0.1, y)
    cold, warm = (mlr.LogisticRegression(l1=0.01).fit(X, y, start=s) for s in (None, near))
    assert optimality_gap(warm, X, y) <= PROMISE
    assert warm.n_iter_ < cold.n_iter_
