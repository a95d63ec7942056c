"""The reference's own estimator is right, or refuses with one of its own errors."""

from decimal import Decimal
from fractions import Fraction
from math import inf, log, nan

import numpy as np
import pytest
from oracles import awkward_data, exact_fit, simulate

from minilogreg.reference import (
    PROMISE,
    ConvergenceError,
    InputError,
    LogisticRegression,
    SeparationError,
    decide,
)

X, y = [[0], [0], [1], [1], [1]], [0, 1, 0, 1, 1]
SHARES = np.array([[1 / 2, 1 / 2], [1 / 3, 2 / 3]])


def assert_exact(X, y, weights=None, **settings):
    X = np.asarray(X).tolist()
    model = LogisticRegression(**settings).fit(X, y, weights)
    proba = exact_fit(model, X, y, weights, digits=70)[0]
    assert abs(model.predict_proba(X) - proba).max() <= PROMISE
    return model


@pytest.mark.parametrize(
    "form",
    [
        np.array,
        lambda values: np.array(values, bool),
        lambda values: np.array(values, np.float32),
        lambda values: np.vectorize(Decimal, [object])(values).tolist(),
        lambda values: np.vectorize(Fraction, [object])(values).tolist(),
        lambda values: tuple(tuple(v) if isinstance(v, list) else v for v in values),
        lambda values: (iter(v) if isinstance(v, list) else v for v in values),
    ],
)
def test_forms_of_the_data(form):
    model = LogisticRegression().fit(form(X), form(y), form([1] * 5))
    assert model.predict_proba(form([[0], [1]])) == pytest.approx(SHARES, abs=PROMISE)
    assert (model.classes_, model.predict(form([[1]]))) == ([0, 1], [1])


def test_the_coefficients_are_in_the_given_units():
    model = LogisticRegression().fit([[10 + 4 * x, 7] for (x,) in X], list("babaa"))
    assert (model.classes_, model.aliased_) == (["a", "b"], [1])
    assert model.coef_ == [[pytest.approx(-log(2) / 4), 0]]
    assert model.intercept_ == [pytest.approx(log(2) * 10 / 4)]


@pytest.mark.parametrize("weight", [5e-324, 1e300])
def test_weights_of_any_scale(weight):
    model = LogisticRegression().fit([*X, [9]], [*y, 0], [weight] * 5 + [0])
    assert model.predict_proba([[0], [1]]) == pytest.approx(SHARES, abs=PROMISE)


@pytest.mark.parametrize("l2", [0, 1])
def test_no_columns(l2):
    for intercept, p in ((True, 3 / 5), (False, 1 / 2)):
        model = LogisticRegression(l2, intercept).fit([[]] * 5, y)
        assert model.predict_proba([[]]) == [pytest.approx([1 - p, p])]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": None}, "X: got None; give a list"),
        ({"X": [0, 0, 1, 1, 1]}, "X, row 0: got 0; give a list"),
        *(({"X": [*X[:4], row]}, "X, row 4: .*; give a list") for row in ({0: 1}, {1})),
        *(
            ({"X": [*X[:4], row]}, r"X, row 4: got \[.*; give 1 number.* -1e\+300 to 1e\+300")
            for row in ([], [1, 2], ["1"], [None], [nan], [inf], [-2e300], [10**400], [[1]], [1j])
        ),
        ({"X": [[1e-320 * x] for (x,) in X]}, "X, the spreads of its columns: .* from 1e-250 .*"),
        ({"y": dict(enumerate(y))}, "y: .*; give a list"),
        *(
            ({"y": [*y[:4], v]}, "y, if not text: .*")
            for v in (None, "a", nan, [1], Decimal("sNaN"))
        ),
        ({"y": [0.3, 0.7, 0.3, 0.7, 0.7]}, "y: fractions are not classes; give .*, or text"),
        ({"y": [0, 0.5, 0, 1, 1]}, "y: fractions .*"),
        *(({"y": list(v)}, "y: give each row a label, .* classes") for v in ("abab", "aaaaa")),
        ({"X": [], "y": []}, "y: give each row a label.*"),
        ({"y": [0, 1, 0, 1, 2], "sample_weight": [1, 1, 1, 1, 0]}, "y: .* weight to each .*"),
        *(({"sample_weight": w}, "sample_weight: .*") for w in (1, [1], [-0.5] * 5, [1e308] * 5)),
        *(({"l2": l2}, "settings: .*") for l2 in (-0.5, nan, "1")),
        ({"fit_intercept": "no"}, "settings: .*"),
        ({"max_iter": None}, "settings: .*"),
    ],
)
def test_bad_input_to_fit(change, message):
    arguments = {"X": X, "y": y, **change}
    data = [arguments.pop(name, None) for name in ("X", "y", "sample_weight")]
    with pytest.raises(InputError, match=f"^{message}$"):
        LogisticRegression(**arguments).fit(*data)


def test_bad_input_to_predict():
    with pytest.raises(InputError, match=r"^the model is not fitted; call fit first$"):
        LogisticRegression().predict(X)
    model = LogisticRegression().fit([[1e-200 * x] for (x,) in X], y)
    for rows, place in (
        (1, "X"),
        ([1], "X, row 0"),
        ([[0], [nan]], "X, row 1"),
        ([[1e300]], "scores"),
    ):
        with pytest.raises(InputError, match=f"^{place}: got "):
            model.predict(rows)
    for threshold in (-0.1, 1.1, nan, "0.5", None):
        with pytest.raises(InputError, match=r"^threshold: got "):
            model.predict(X, threshold)


def test_decisions():
    assert [decide([1 - p, p]) for p in (0.49, 0.5)] == [0, 1]
    assert [decide(p) for p in ([0.3, 0.3, 0.4], [0.4, 0.4, 0.2])] == [2, 0]
    model = LogisticRegression().fit(X, list("nynyy"))
    assert [model.predict([[1]], t) for t in (0, 0.6, 0.7, 1)] == [["y"], ["y"], ["n"], ["n"]]
    assert model.predict([[-0.1], [0.1]]) == ["n", "y"]


@pytest.mark.parametrize("K", [2, 3])
@pytest.mark.parametrize("settings", [{}, {"l2": 1e-3}, {"l2": 10, "fit_intercept": False}])
def test_ordinary_data_are_fitted(K, settings):
    Z, y = simulate(1, 36, 3, K)
    money, stamp = np.round(np.exp(10 + Z[:, 0]), 2), np.round(1.7e9 + 3e7 * Z[:, 1])
    levels = np.arange(36)[:, None] % 2 == [0, 1]
    weights = np.random.default_rng(0).lognormal(0, 1, 36).tolist()
    model = assert_exact(np.c_[money, stamp, Z[:, 2] / 1e6, levels], y, weights, **settings)
    assert model.aliased_ == ([] if settings else [4])


def test_two_close_timestamps_are_fitted():
    Z, y = simulate(2, 40, 2)
    start = np.round(1.7e9 + 3e7 * Z[:, 0])
    assert assert_exact(np.c_[start, start + np.round(100 * Z[:, 1])], y).aliased_ == []


@pytest.mark.parametrize("seed", range(24))
def test_awkward_data_are_fitted_right_or_refused(seed):
    X, y, weights = awkward_data(seed)
    try:
        assert_exact(X, y, weights, l2=[0, 0, 1e-2, 1e-9][seed % 4])
    except (ConvergenceError, SeparationError):
        assert_exact(X[:, 1:], y, l2=1e-2)  # which is the remedy that it gives


def test_an_optimum_that_floats_cannot_hold_is_refused():
    X, y = simulate(1, 30, 2)
    X[:, 1] = X[:, 0] + 1e-5 * X[:, 1]
    # The two slopes are large and opposite, and in these far rows they must cancel exactly.
    X[:2], y[:2] = 1e6, (0, 1)
    with pytest.raises(ConvergenceError, match="nearly repeat"):
        LogisticRegression().fit(X, y)


def test_separated_rows_are_refused():
    with pytest.raises(SeparationError, match=r"^the classes are completely .* l2$") as caught:
        LogisticRegression().fit([[0], [1], [2]], [0, 1, 1])
    assert caught.value.kind == "complete"
    with pytest.raises(ConvergenceError, match=r"^no optimum to 1e-8: columns .* other; .* l2"):
        LogisticRegression().fit([[0], [0], [1]], [0, 1, 1])
    assert_exact([[0], [1], [2]], [0, 1, 1], l2=1e-6)


def test_an_unfinished_fit_is_refused_and_leaves_the_model_as_it_was():
    model = LogisticRegression().fit(X, y)
    model.max_iter = 2
    with pytest.raises(ConvergenceError, match="max_iter"):
        model.fit(X, list("babaa"))
    assert model.predict([[1]]) == [1]
