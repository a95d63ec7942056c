"""The conversions of docs/migrating.md, each against the library that it converts from."""

import shutil
import subprocess

import numpy as np
import pytest
import sklearn
import sklearn.linear_model
import statsmodels.api as sm

from minilogreg import LogisticRegression, TableModel

pytestmark = pytest.mark.filterwarnings("ignore")  # the other libraries', of their tolerances
N = 80
_draw = np.random.default_rng(3)
X = _draw.normal(size=(N, 3)) * [1, 2, 0.5] + [0, 1, 0]
_lean = X @ [1.0, -0.4, 0.1] + _draw.logistic(size=N)
Y = {2: (_lean > 0).astype(int), 3: np.digitize(_lean, [-1.2, 0.5])}
WEIGHTS = _draw.integers(1, 5, N).astype(float)
# The others stop on the change in their objective, which leaves its square root in a coefficient.
# A conversion that is wrong by even N/(N − 1) moves the coefficients by 1e-4 or more.
TOLERANCE = 1e-5


def ours(n_classes=2, weights=None, **settings):
    model = LogisticRegression(**settings).fit(X, Y[n_classes], weights)
    return np.c_[model.intercept_, model.coef_]


def assert_close(found, expected):
    np.testing.assert_allclose(np.ravel(found), np.ravel(expected), rtol=0, atol=TOLERANCE)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("l1_ratio", [0.0, 0.4, 1.0])
@pytest.mark.parametrize("class_weight", [None, {0: 2.0}])
def test_scikit_learn(n_classes, l1_ratio, class_weight):
    C, y = 0.2, Y[n_classes]
    old = {"penalty": "elasticnet"} if sklearn.__version__.startswith(("1.6.", "1.7.")) else {}
    settings = {"solver": "saga", "tol": 1e-10, "max_iter": 20_000, "random_state": 0, **old}
    model = sklearn.linear_model.LogisticRegression(
        C=C, l1_ratio=l1_ratio, class_weight=class_weight, **settings
    ).fit(X, y, WEIGHTS)
    total = sum(w * (class_weight or {}).get(label, 1) for w, label in zip(WEIGHTS, y))
    penalties = {"l2": (1 - l1_ratio) / (C * total), "l1": l1_ratio / (C * total)}
    found = ours(n_classes, WEIGHTS, class_weight=class_weight, **penalties)
    assert_close(found, np.c_[model.intercept_, model.coef_])


@pytest.mark.parametrize("l1_ratio", [0.0, 0.4])
def test_scikit_learns_alpha(l1_ratio):
    model = sklearn.linear_model.LogisticRegression(solver="saga", tol=1e-10, max_iter=20_000)
    if "alpha" not in model.get_params():
        pytest.skip("alpha came with scikit-learn 1.10")
    model.set_params(alpha=5.0, l1_ratio=l1_ratio, random_state=0).fit(X, Y[2], WEIGHTS)
    each = 5.0 / WEIGHTS.sum()
    found = ours(2, WEIGHTS, l2=each * (1 - l1_ratio), l1=each * l1_ratio)
    assert_close(found, np.c_[model.intercept_, model.coef_])


def test_liblinear_penalises_the_intercept():
    model = sklearn.linear_model.LogisticRegression(C=0.2, solver="liblinear", tol=1e-12)
    model.fit(X, Y[2])
    same = LogisticRegression(l2=1 / (0.2 * N), fit_intercept=False).fit(sm.add_constant(X), Y[2])
    assert_close(same.coef_, np.c_[model.intercept_, model.coef_])


def test_statsmodels_logit_with_l1():
    alpha = 3.0
    fit = sm.Logit(Y[2], sm.add_constant(X)).fit_regularized(
        alpha=[0, alpha, alpha, alpha], acc=1e-14, disp=False
    )
    assert_close(ours(l1=alpha / N), fit.params)


@pytest.mark.parametrize("l1_weight", [1e-12, 0.4, 1.0])
@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_statsmodels_glm_with_an_elastic_net(l1_weight, weights):
    alpha = 0.04
    glm = sm.GLM(Y[2], sm.add_constant(X), sm.families.Binomial(), freq_weights=weights)
    fit = glm.fit_regularized(
        alpha=np.array([0, alpha, alpha, alpha]), L1_wt=l1_weight, cnvrg_tol=1e-12, maxiter=500
    )
    each = alpha if weights is None else alpha * N / weights.sum()
    assert_close(ours(2, weights, l2=each * (1 - l1_weight), l1=each * l1_weight), fit.params)


@pytest.mark.parametrize(
    ("options", "weights", "robust"),
    [({}, None, False), ({}, None, True), ({"freq_weights": WEIGHTS}, "counts", False)],
)
def test_statsmodels_standard_errors(options, weights, robust):
    glm = sm.GLM(Y[2], sm.add_constant(X), sm.families.Binomial(), **options)
    fit = glm.fit(cov_type="HC0" if robust else "nonrobust", tol=1e-13)
    model = LogisticRegression().fit(X, Y[2], options.get("freq_weights"))
    assert_close([term.std_err for term in model.summary(weights, robust).terms], fit.bse)


def test_statsmodels_mnlogit_is_against_the_first_class():
    fit = sm.MNLogit(Y[3], sm.add_constant(X)).fit(disp=False)
    assert_close(ours(3)[1:] - ours(3)[0], fit.params.T)
    assert_close([t.coef for t in LogisticRegression().fit(X, Y[3]).summary().terms], fit.params.T)


def in_r(package, folder, **calls):
    """Return the numbers that each R expression gives."""
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    np.savetxt(folder / "data.txt", np.c_[X, Y[2], Y[3], WEIGHTS])
    lines = [
        f"if (!suppressMessages(require({package}))) quit(status = 77)",
        'd <- read.table("data.txt"); X <- as.matrix(d[1:3])',
        "y <- d$V4; y3 <- factor(d$V5); w <- d$V6",
        *(f'cat(sprintf("%.17g", {call}), "\\n")' for call in calls.values()),
    ]
    (folder / "fit.R").write_text("\n".join(lines))
    result = subprocess.run(["Rscript", "fit.R"], cwd=folder, capture_output=True, text=True)
    if result.returncode == 77:
        pytest.skip(f"R has no package {package}")
    assert result.returncode == 0, result.stderr
    numbers = [list(map(float, line.split())) for line in result.stdout.splitlines()]
    return dict(zip(calls, numbers))


def test_r_glm_and_multinom(tmp_path):
    settled = "trace = FALSE, reltol = 1e-16, maxit = 1000"
    r = in_r(
        "nnet",
        tmp_path,
        glm="coef(summary(glm(y ~ X, binomial, weights = w, epsilon = 1e-14)))[, 1:2]",
        multinom=f"t(coef(multinom(y3 ~ X, {settled})))",
    )
    terms = LogisticRegression().fit(X, Y[2], WEIGHTS).summary("counts").terms
    assert_close([[term.coef for term in terms], [term.std_err for term in terms]], r["glm"])
    assert_close(ours(3)[1:] - ours(3)[0], r["multinom"])


def test_r_counts_rows_in_its_bic(tmp_path):
    r = in_r(
        "stats",
        tmp_path,
        counted="BIC(glm(y ~ X, binomial, weights = w))",
        repeated="BIC(glm(y[rep(1:80, w)] ~ X[rep(1:80, w), ], binomial))",
    )
    bic = LogisticRegression().fit(X, Y[2], WEIGHTS).summary("counts").bic
    assert_close(bic, r["repeated"])
    assert_close(bic - 4 * np.log(WEIGHTS.sum() / N), r["counted"])


@pytest.mark.parametrize("spelling", [("no", "yes")])
def test_a_table_scales_numbers_for_glmnet_but_not_flags(spelling, tmp_path):
    columns = "cbind(X[, 2] / sqrt(mean((X[, 2] - mean(X[, 2]))^2)), X[, 1] > 1)"
    settings = "lambda = 0.04, alpha = 0.4, standardize = FALSE, thresh = 1e-20"
    fit = f'glmnet({columns}, y, "binomial", {settings})'
    r = in_r("glmnet", tmp_path, p=f'predict({fit}, {columns}, type = "response")')
    records = [{"x": b, "flag": spelling[int(a > 1)], "y": y} for (a, b, _), y in zip(X, Y[2])]
    model = TableModel("y", l2=0.04 * (1 - 0.4), l1=0.04 * 0.4).fit(records)
    assert_close([p for _, p in model.predict_proba(records)], r["p"])


def test_r_glmnet(tmp_path):
    common = "weights = w, lambda = 0.04, alpha = 0.4, thresh = 1e-20"
    r = in_r(
        "glmnet",
        tmp_path,
        raw=f'coef(glmnet(X, y, "binomial", {common}, standardize = FALSE))[, 1]',
        scaled=f'coef(glmnet(X, y, "binomial", {common}))[, 1]',
        softmax=f'sapply(coef(glmnet(X, y3, "multinomial", {common}, standardize = F)), as.vector)',
    )
    penalties = {"l2": 0.04 * (1 - 0.4), "l1": 0.04 * 0.4}
    assert_close(ours(2, WEIGHTS, **penalties), r["raw"])
    assert_close(ours(3, WEIGHTS, **penalties), r["softmax"])
    records = [dict(zip("abcyw", row)) for row in np.c_[X, Y[2], WEIGHTS]]
    model = TableModel("y", weights="w", **penalties).fit(records).estimator_
    assert_close([*model.intercept_, *model.coef_[0]], r["scaled"])
