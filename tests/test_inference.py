"""The summary, against statsmodels, scipy and mpmath."""

import copy
import json
import pickle

import mpmath as mp
import numpy as np
import pytest
import statsmodels.api as sm
from oracles import exact_fit, simulate
from scipy import stats

import minilogreg as mlr
from minilogreg.inference.distributions import chi_squared_p_value, critical_value

X, y = simulate(1, 80, 3)
X = X * [1, 1e3, 1e-2] + [0, 5e3, 1]
A = sm.add_constant(X)
COUNTS = np.arange(80) % 4


def column(summary, name):
    return np.array([getattr(term, name) for term in summary.terms])


def near(want):
    return pytest.approx(np.ravel(want, order="F"), rel=1e-7, abs=0)


def figures(summary):
    names = ["log_likelihood", "aic", "bic", "mcfadden_r2", "lr_statistic", "lr_df", "lr_p_value"]
    return [getattr(summary, name) for name in names]


@pytest.mark.parametrize("K", [2, 3])
@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize("counted", [False, True])
def test_against_statsmodels(K, robust, counted):
    labels, rows = simulate(1, 80, 3, K)[1], np.arange(80).repeat(COUNTS if counted else 1)
    peer = (sm.Logit if K == 2 else sm.MNLogit)(labels[rows], A[rows])
    want = peer.fit(disp=0, tol=1e-12, cov_type="HC0" if robust else "nonrobust")
    model = mlr.LogisticRegression().fit(X, labels, COUNTS if counted else None)
    summary = model.summary("counts" if counted else None, robust, level=0.9)
    assert column(summary, "coef") == near(want.params)
    assert column(summary, "std_err") == near(want.bse)
    assert column(summary, "p_value") == near(want.pvalues)
    assert column(summary, "odds_low") == near(
        np.exp(want.params - stats.norm.ppf(0.95) * want.bse)
    )
    sizes = np.bincount(labels[rows])
    null = sizes @ np.log(sizes / len(rows))
    gain, df = 2 * (want.llf - null), 3 * (K - 1)
    assert figures(summary) == near(
        [want.llf, want.aic, want.bic, 1 - want.llf / null, gain, df, stats.chi2.sf(gain, df)]
    )


@pytest.mark.parametrize("scale", [1e-9, 1.0, 1e9])
@pytest.mark.parametrize("by_class", [False, True])
def test_sampling_and_class_weights_get_the_sandwich(scale, by_class):
    w = scale * (np.where(y, 3.0, 1.0) if by_class else COUNTS + 0.5)
    if by_class:
        model = mlr.LogisticRegression(class_weight={0: scale, 1: 3 * scale}).fit(X, y)
    else:
        model = mlr.LogisticRegression().fit(X, y, w)
    summary, p = model.summary(None if by_class else "sampling"), model.predict_proba(X)[:, 1]
    pulls = np.linalg.solve(A.T @ (A * (w * p * (1 - p))[:, None]), A.T * w * (y - p))
    assert column(summary, "std_err") == near(np.linalg.norm(pulls, axis=1))
    assert figures(summary) == [None] * 7
    assert "no AIC, BIC or likelihood-ratio test" in str(summary)


@pytest.mark.parametrize(
    ("settings", "weights", "words"),
    [
        ({}, COUNTS, 'weights="counts"'),
        ({"l2": 0.1}, None, "penalty"),
        ({"l1": 0.01}, None, "penalty"),
        ({"tol": None, "max_iter": 2}, None, "tol=None"),
    ],
)
def test_no_tests_that_would_mislead(settings, weights, words):
    summary = mlr.LogisticRegression(**settings).fit(X, y, weights).summary()
    assert {term.p_value for term in summary.terms} == {None}
    assert (summary.aic, summary.lr_p_value) == (None, None)
    assert words in str(summary)


def test_without_an_intercept_the_null_model_is_a_coin():
    summary = mlr.LogisticRegression(fit_intercept=False).fit(X, y).summary()
    assert column(summary, "std_err") == near(sm.Logit(y, X).fit(disp=0).bse)
    assert (summary.null_deviance, summary.lr_df) == (pytest.approx(160 * np.log(2)), 3)


def test_an_aliased_term_has_no_figures_and_costs_no_parameter():
    with pytest.warns(mlr.AliasWarning):
        summary = mlr.LogisticRegression().fit(X[:, [0, 0, 1, 2]], y).summary()
    want = sm.Logit(y, A).fit(disp=0)
    assert (summary.terms[2].aliased, summary.terms[2].std_err) == (True, None)
    assert np.delete(column(summary, "std_err"), 2).astype(float) == near(want.bse)
    assert summary.aic == pytest.approx(want.aic)
    assert json.loads(json.dumps(summary.to_dict(), allow_nan=False))["terms"][2]["coef"] == 0


def test_standard_errors_of_nearly_dependent_columns():
    year = np.round(2000 + 9 * X[:, :1])
    powers = np.c_[year, year**2, year**3].tolist()
    model = mlr.LogisticRegression().fit(powers, y)
    with mp.workdps(120):
        inverse = exact_fit(model, powers, y)[2] ** -1
        want = [float(mp.sqrt(inverse[j, j] / 80)) for j in range(4)]
    assert column(model.summary(), "std_err") == near(want)
    assert column(model.summary(ci="profile"), "ci_low") == pytest.approx(
        column(model.summary(), "ci_low"), abs=max(want)
    )


@pytest.mark.parametrize("df", [1, 2, 3, 10, 301, 1998])
@pytest.mark.parametrize("x", [1e-9, 0.5, 30.0, 1300.0, 2100.0])
def test_chi_squared_tails_keep_their_digits(x, df):
    assert chi_squared_p_value(x, df) == pytest.approx(stats.chi2.sf(x, df), rel=1e-10, abs=1e-305)


@pytest.mark.parametrize("level", [0.5, 0.95, 0.999999])
def test_critical_value(level):
    assert critical_value(level) == pytest.approx(stats.norm.isf((1 - level) / 2), rel=1e-14)


@pytest.mark.parametrize(
    "options", [{"weights": "freq"}, {"ci": "exact"}, {"level": 95}, {"ci": "profile", "robust": 1}]
)
def test_bad_options(options):
    with pytest.raises(mlr.InputError, match=next(iter(options))):
        mlr.LogisticRegression().fit(X, y).summary(**options)


def test_a_pickle_holds_no_training_rows_but_a_copy_keeps_its_summary():
    model = mlr.LogisticRegression().fit(X.tolist(), y.tolist())
    assert len(pickle.dumps(model)) < 8 * X.size
    revived = pickle.loads(pickle.dumps(model))
    assert revived.predict_proba(X.tolist()) == model.predict_proba(X.tolist())
    with pytest.raises(mlr.InputError, match="training rows"):
        revived.summary()
    assert str(copy.deepcopy(model).summary()) == str(model.summary())


def test_weights_that_do_not_suit_their_declared_kind():
    model = mlr.LogisticRegression(firth=True).fit(X, y, np.full(80, 1 / 80))
    assert "not whole numbers" in str(model.summary("counts"))
    with pytest.raises(mlr.InputError, match="average 1"):
        model.summary("sampling")
