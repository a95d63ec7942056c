"""Covariances, combinations, surveys, and the t and F tails, against R, statsmodels and scipy."""

import mpmath as mp
import numpy as np
import pytest
import statsmodels.api as sm
from oracles import simulate
from scipy import stats

import minilogreg as mlr
from minilogreg.inference.distributions import critical_value, f_p_value, two_sided_p_value
from minilogreg.reference import EPSILON

i = np.arange(60)
X = np.c_[i * 7 % 11, i * i % 5]
y = ((i * i + i // 3) % 7 + X[:, 0] // 4 > 3).astype(int)
WEIGHTS, CLUSTER, STRATUM = 1 + i * 3 % 4, i % 4, i // 20

# From R 4.2.2 and survey 4.1.1: svyglm(y ~ a + b, svydesign(..., nest = TRUE), quasibinomial()).
# Each has the lower triangle of vcov by columns, degf, and the p-values at df.resid = degf.
SURVEYS = {
    "clusters within strata": (
        {"cluster": CLUSTER, "strata": STRATUM},
        [0.37713130051505, -0.07631457429445, -0.00136950563057],
        [0.02024646178788, -0.00721206781257, 0.02254404084512],
        (9, [0.357620867690, 0.187423056951, 0.236928118109]),
    ),
    "strata": (
        {"strata": [f"region {s}" for s in STRATUM]},
        [0.38306694370080, -0.03743811570386, -0.05347587315994],
        [0.00793965298111, -0.00151735726021, 0.03310768091067],
        (57, [0.3401268604756, 0.0264773969016, 0.3001678096838]),
    ),
    "clusters": (
        {"cluster": CLUSTER + 4 * STRATUM},
        [0.44528177890752, -0.08549795652045, -0.00920091422912],
        [0.02078252954047, -0.00571266265539, 0.02312692821111],
        (11, [0.391364174254, 0.186708356464, 0.236881473413]),
    ),
}


def near(want):
    return pytest.approx(want, rel=1e-7, abs=0)


@pytest.mark.parametrize("name", SURVEYS)
def test_a_survey_against_r(name):
    design, first_column, others, (df, p_values) = SURVEYS[name]
    summary = mlr.LogisticRegression().fit(X, y, WEIGHTS).summary("sampling", **design)
    assert np.array(summary.covariance)[np.triu_indices(3)] == near(first_column + others)
    assert (summary.design_df, summary.aic) == (df, None)
    assert [term.p_value for term in summary.terms] == near(p_values)
    term = summary.combination({"x0": 1})
    assert (term.p_value, term.ci_high) == near((p_values[1], summary.terms[1].ci_high))
    assert term.ci_high - term.coef == near(stats.t.ppf(0.975, df) * np.sqrt(others[0]))


@pytest.mark.parametrize("K", [2, 3])
@pytest.mark.parametrize("counted", [False, True])
def test_clusters_against_statsmodels(K, counted):
    (X, y), counts = simulate(1, 60, 2, K), 1 + i % 3 if counted else None
    rows = i.repeat(counts if counted else 1)
    peer = (sm.Logit if K == 2 else sm.MNLogit)(y[rows], sm.add_constant(X[rows]))
    groups = {"groups": rows % 7, "use_correction": False}
    want = peer.fit(disp=0, tol=1e-12, cov_type="cluster", cov_kwds=groups).cov_params() * 7 / 6
    model = mlr.LogisticRegression().fit(X, y, counts)
    assert model.summary("counts" if counted else None, cluster=i % 7).covariance == near(want)


def test_trials_in_clusters_are_their_single_rows_in_those_clusters():
    n = 2 + i % 3
    k, rows = np.minimum(n, y + i % 2), i.repeat(n)
    single = np.concatenate([np.arange(trials) < wins for wins, trials in zip(k, n)])
    groups = {"groups": rows % 7, "use_correction": False}
    peer = sm.Logit(single, sm.add_constant(X[rows]))
    want = peer.fit(disp=0, tol=1e-12, cov_type="cluster", cov_kwds=groups).cov_params() * 7 / 6
    summary = mlr.LogisticRegression().fit(X, k, trials=n).summary(cluster=i % 7)
    assert summary.covariance == near(want)


@pytest.mark.parametrize(
    ("design", "words"),
    [
        ({"cluster": 0 * i}, "cluster: there is only one"),
        ({"cluster": CLUSTER, "strata": i == 0}, "strata: the stratum .* has one cluster"),
        ({"cluster": CLUSTER[1:]}, "cluster"),
        ({"strata": [None, *STRATUM[1:]]}, "strata"),
    ],
)
def test_a_design_that_gives_no_errors(design, words):
    with pytest.raises(mlr.InputError, match=words):
        mlr.LogisticRegression().fit(X, y).summary(**design)


@pytest.mark.parametrize("K", [2, 3])
def test_the_covariance_and_a_combination_against_statsmodels(K):
    X, y = simulate(2, 60, 2, K)
    X = X * [1e-3, 10] + [0, 100]
    want = (sm.Logit if K == 2 else sm.MNLogit)(y, sm.add_constant(X)).fit(disp=0, tol=1e-12)
    summary = mlr.LogisticRegression().fit(X, y).summary(level=0.9)
    assert summary.covariance == near(want.cov_params())
    if K == 2:
        weights, c = {"(intercept)": 1, "x1": 90}, np.array([1, 0, 90])
    else:
        weights, c = {(2, "x0"): 1, (1, "x0"): -1}, np.array([0, -1, 0, 0, 1, 0])
    got = summary.combination(weights)
    total, error = c @ want.params.ravel("F"), np.sqrt(c @ want.cov_params() @ c)
    assert [got.coef, got.std_err] == near([total, error])
    assert got.p_value == near(2 * stats.norm.sf(abs(total / error)))
    assert got.ci_low == near(total - stats.norm.ppf(0.95) * error)


def test_a_combination_keeps_the_digits_that_the_matrix_would_cancel():
    Z, y = simulate(3, 60, 2)
    opened, wait = np.round(3e7 * Z[:, 0]), np.round(10 * Z[:, 1])
    want = sm.Logit(y, sm.add_constant(np.c_[opened / 2**25, wait])).fit(disp=0, tol=1e-12)
    summary = mlr.LogisticRegression().fit(np.c_[opened, opened + wait], y).summary()
    assert summary.combination({"x0": 2**25, "x1": 2**25}).std_err == near(want.bse[1])


@pytest.mark.filterwarnings("ignore::minilogreg.AliasWarning")
def test_what_has_no_estimate_has_no_covariance_and_joins_no_combination():
    summary = mlr.LogisticRegression().fit(np.c_[X, 2 * X[:, 0]], y).summary()
    assert summary.covariance[3] == [row[3] for row in summary.covariance] == [None] * 4
    for weights in ({"x2": 1}, {"absent": 1}, {}, {"x0": "much"}):
        with pytest.raises(mlr.InputError, match="combination"):
            summary.combination(weights)
    assert mlr.LogisticRegression(l2=1).fit(X, y).summary().covariance is None


def assert_tail(got, statistic, df, residual_df):
    """The tail is the exponential of a sum, so its relative error is that sum's absolute one."""
    with mp.workdps(40):
        x = residual_df / (residual_df + df * mp.mpf(statistic))
        want = mp.betainc(residual_df / 2, df / 2, 0, x, regularized=True)
        terms = 10 + mp.loggamma(1 + (df + residual_df) / 2) - mp.log(want)
        assert abs(got - want) <= 16 * EPSILON * terms * want + 1e-300


@pytest.mark.parametrize("residual_df", [1, 2, 7.5, 30, 1000])
def test_the_t_and_f_tails_keep_their_digits(residual_df):
    for t in (1e-9, 0.5, 1.0, -1.7, 4.0, 30.0, 1e8):
        assert_tail(two_sided_p_value(t, residual_df), t * t, 1, residual_df)
        for df in (2, 5, 40):
            assert_tail(f_p_value(abs(t), df, residual_df), abs(t), df, residual_df)
    assert [two_sided_p_value(t, residual_df) for t in (0.0, np.inf)] == [1, 0]
    for level in (0.5, 0.95, 0.999):
        assert critical_value(level, residual_df) == near(stats.t.isf((1 - level) / 2, residual_df))


def test_t_on_millions_of_degrees_of_freedom():
    for t in (0.1, 1.7, 2.0, 9.0):
        assert two_sided_p_value(t, 5e6) == near(2 * stats.t.sf(t, 5e6))
