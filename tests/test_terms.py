"""Terms beside R's model.matrix and glm, and their slopes, faults and saved form."""

import json
import random
import shutil
import subprocess
import warnings

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minilogreg import AliasWarning, InputError, LogisticRegression
from minilogreg.inputs.columns import dense_column
from minilogreg.tables.expressions import CodedColumn
from minilogreg.tables.formula import parse_formula
from minilogreg.tables.learning import learn_terms
from minilogreg.tables.terms import terms_from_data

LEVELS = {"f": ["a", "b", "c"], "g": ["no", "yes"], "k": [1, 2, 5]}


def random_table(seed, n, reach):
    rng = random.Random(seed)
    table = {name: rng.choices(levels, k=n) for name, levels in LEVELS.items()}
    table["x"] = [round(rng.uniform(-reach, reach), 3) for _ in range(n)]
    table["z"] = [round(2 ** rng.uniform(-reach, reach), 3) for _ in range(n)]
    table["w"] = [float(rng.randint(-3 * reach, 3 * reach)) for _ in range(n)]
    table["d"], table["y"] = (rng.choices([0.0, 1.0], k=n) for _ in "dy")
    return table


def typed(table):
    return {
        name: CodedColumn(list(map(LEVELS[name].index, cells)), LEVELS[name])
        if name in LEVELS
        else cells
        for name, cells in table.items()
    }


N, N_NEW = 400, 12
TRAIN, NEW = random_table(1, N, 1), random_table(2, N_NEW, 2)  # new rows lie past the knots too
KINDS = {name: LEVELS.get(name) for name in TRAIN}


def learn(right, table=TRAIN, **options):
    formula = parse_formula(f"y ~ {right}", ["y", *table])
    return learn_terms(formula, typed(table), len(table["x"]), **options)


def matrix(X):
    return np.array([dense_column(c, len(X)) for c in X.columns]).reshape(-1, len(X)).T


def design(terms, table):
    return matrix(terms.expand(typed(table), len(table["x"]), place=str).X)


SIMPLE = ["f", "g", "factor(k)", "x", "z", "w", "d", "I(x > 0)", "I(w <= 0 | d == 1)"]
CURVED = ["log(z)", "sqrt(z)", "exp(x)", "I(x^2)", "poly(x, 2)", "ns(z, 2)", "ns(w, df = 3)"]


def random_right_side(rng):
    names = rng.sample(SIMPLE, 3) + rng.sample(CURVED, 1)

    def part(depth):
        if depth == 0 or rng.random() < 0.2:
            return rng.choice(names)
        shape = rng.choice(["{} + {}", "{} + {}", "{}:{}", "{}*{}", "({} + {})", "({} + {})^2"])
        return shape.format(part(depth - 1), part(depth - 1))

    ending = rng.choice(["", "", " - 1", " + 0", f" - {part(1)}"])
    return f"{part(2)} + {part(1)}{ending}"


RANDOM = [random_right_side(random.Random(seed)) for seed in range(150)]
CHOSEN = [
    *[f"ns(z, {df})" for df in (1, 2, 3, 4, 7)],
    *["ns(w * d, 3)", "ns(x, knots = c(0.5, -0.25, 0.5))", "ns(log(z), knots = 0):f"],
    *["poly(x)", "poly(z, degree = 6)", "poly(w + 2000, 4)", "poly(x, 3, raw = TRUE)*g"],
    *["x:f + x:g - 1", "f:g", "f:g - 1", "f:x + f:g", "x + f:g + 0", "(f + g + x + d)^3"],
    *["I(-x^2 + 2^-w*3 - z/2/4 - 1)", "I(z^2^x)", "I(!x > 0 & w < 1 | d != 0)", "I((x > 0)*z)"],
    *["I(f == 'b')*x + I(f != \"c\"):z", "factor(k) + I(k == 5):x", "as.factor(x > 0)"],
    *["x + offset(-log(z)) + offset(w/2)", ". - k", "(. - k - w)^2 - f:g", "1"],
]
R_SCRIPT = """
library(splines)
given <- jsonlite::fromJSON("given.json")
train <- as.data.frame(given$train, stringsAsFactors = TRUE)
answers <- lapply(given$formulas, function(right) {
  frame <- model.frame(as.formula(paste("y ~", right)), train)
  terms <- terms(frame)
  X <- model.matrix(terms, frame)
  new <- model.frame(terms, as.data.frame(given$new), xlev = .getXlevels(terms, frame))
  own <- attr(X, "assign") > 0
  # glm takes its tolerance for the rank from epsilon, so aliased columns are dropped beforehand.
  qr <- qr(X)
  fit <- glm.fit(X[, qr$pivot[1:qr$rank], drop = FALSE], train$y, family = binomial(),
                 control = list(epsilon = 1e-13))
  list(X = c(X[1:20, own]), new = c(model.matrix(terms, new)[, own]), offset = model.offset(new),
       labels = attr(terms, "term.labels"), assign = attr(X, "assign")[own], intercept = !all(own),
       p = unname(fit$fitted.values), rank = fit$rank)
})
jsonlite::write_json(answers, "answers.json", digits = NA, null = "null")
"""


@pytest.fixture(scope="module")
def answers_of_r(tmp_path_factory):
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    folder, formulas = tmp_path_factory.mktemp("r"), RANDOM + CHOSEN
    given = {"train": TRAIN, "new": NEW, "formulas": formulas}
    (folder / "given.json").write_text(json.dumps(given))
    (folder / "terms.R").write_text(R_SCRIPT)
    done = subprocess.run(["Rscript", "terms.R"], cwd=folder, capture_output=True, text=True)
    if "jsonlite" in done.stderr and "no package" in done.stderr:
        pytest.skip("R has no package jsonlite")
    assert done.returncode == 0, done.stderr
    return dict(zip(formulas, json.loads((folder / "answers.json").read_text())))


def assert_same_columns(right, want):
    terms = terms_from_data(json.loads(json.dumps(learn(right).to_data())), KINDS)
    assert [term.name for term in terms.terms] == [s.replace('"b"', "'b'") for s in want["labels"]]
    assert [i for i, span in enumerate(terms.spans, 1) for _ in span] == want["assign"]
    assert [terms.intercept] == want["intercept"]
    # R's poly factorises the powers of x, whose condition number is up to 1e5 here.
    close = {"rel": 1e-10, "abs": 1e-11}
    assert list(design(terms, TRAIN)[:20].T.flat) == pytest.approx(want["X"], **close)
    assert list(design(terms, NEW).T.flat) == pytest.approx(want["new"], **close)
    offset = terms.expand(typed(NEW), N_NEW).offset
    assert (offset or []) == pytest.approx(want["offset"] or [], **close)


def test_the_columns_are_those_of_r_in_training_and_for_new_rows(answers_of_r):
    for right, want in answers_of_r.items():
        print(right)
        assert_same_columns(right, want)


def test_the_fits_are_those_of_glm(answers_of_r):
    for right in RANDOM[:60]:
        terms, want = learn(right), answers_of_r[right]
        X = terms.expand(typed(TRAIN), N).X
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", AliasWarning)
            model = LogisticRegression(fit_intercept=terms.intercept).fit(X, TRAIN["y"])
        assert [len(terms.names) - len(model.aliased_) + terms.intercept] == want["rank"], right
        assert [p for _, p in model.predict_proba(X)] == pytest.approx(want["p"], abs=1e-8), right


def test_counts_are_repeated_rows():
    counts = random.Random(3).choices([0, 1, 2, 9], k=N)
    repeated = {name: np.repeat(cells, counts).tolist() for name, cells in TRAIN.items()}
    right = "poly(x, 3) + ns(z, 4) + ns(w, 3)"
    counted = design(learn(right, counts=counts), NEW)
    assert counted == pytest.approx(design(learn(right, repeated), NEW), abs=1e-12)


@pytest.mark.parametrize("shape", [lambda x: 1.7e9 + 1e3 * x, lambda x: 30**x, lambda x: x * 1e-20])
def test_polynomials_are_orthonormal_on_awkward_values(shape):
    table = {"x": list(map(shape, TRAIN["x"]))}
    basis = np.c_[np.full(N, N**-0.5), design(learn("poly(x, 10)", table), table)]
    assert basis.T @ basis == pytest.approx(np.eye(11), abs=1e-10)


def test_names_scaling_sources_and_containment():
    terms = learn("x*f + d:f + d + factor(k) + I(z > 1) + ns(z, 2) + I(x^2)")
    X = terms.expand(typed(TRAIN), N, standardize=True).X
    scaled = {name for name, mark in zip(X.names, X.standardize) if mark}
    assert scaled == {"x", "ns(z, 2)[1]", "ns(z, 2)[2]", "I(x^2)", "x:f=b", "x:f=c"}
    levels = {"f=b", "f=c", "f=b:d", "f=c:d", "k=2", "k=5", "I(z > 1)=TRUE"}
    assert set(X.names) - scaled == levels | {"d"}
    sparse = {name for name, column in zip(X.names, X.columns) if isinstance(column, dict)}
    assert sparse == levels | {"x:f=b", "x:f=c"}
    within = {
        term.name: [terms.terms[j].name for j in terms.containing(i)]
        for i, term in enumerate(terms.terms)
        if terms.containing(i)
    }
    assert within == {"x": ["x:f"], "f": ["x:f", "f:d"], "d": ["f:d"]}
    assert [term.sources for term in terms.terms[-3:]] == [["x"], ["x", "f"], ["f", "d"]]


def test_plain_features_are_not_copied_and_a_negative_code_sets_no_level():
    columns = {"x": [1.5, 2.0, 0.0], "a + b": CodedColumn([1, -1, -2], "uv")}
    X = learn_terms(parse_formula("y ~ .", ["y", *columns]), columns, 3).expand(columns, 3).X
    assert X.columns[0] is columns["x"]
    assert (X.names, X.columns[1]) == (["x", "a + b=v"], {0: 1.0})


def test_slopes_of_arithmetic_are_exact():
    terms = learn("I(log(z)*exp(-x*z)/sqrt(z + 1) - z^x + 2^z):z + x + offset(1/z)")
    slopes = terms.slopes(typed(NEW), N_NEW, "z")

    def column(x, z):
        return (mpmath.log(z) * mpmath.exp(-x * z) / mpmath.sqrt(z + 1) - z**x + 2**z) * z

    want = [float(mpmath.diff(column, at, (0, 1))) for at in zip(NEW["x"], NEW["z"])]
    assert slopes.X.columns == [{}, pytest.approx(want, rel=1e-12)]
    assert slopes.offset == pytest.approx([-(z**-2) for z in NEW["z"]], rel=1e-14)


def test_slopes_through_bases_and_interactions():
    terms, step = learn("ns(log(z), 4)*f + poly(z, 3):z + I(x > 0):poly(z, 2, raw = TRUE)"), 1e-5
    up, down = (design(terms, {**NEW, "z": [z + h for z in NEW["z"]]}) for h in (step, -step))
    # A central difference is off by step²/6 times the third derivative, which is under 1,000.
    want = pytest.approx((up - down) / (2 * step), abs=2e-8)
    assert matrix(terms.slopes(typed(NEW), N_NEW, "z").X) == want
    with pytest.raises(InputError, match="has no slope"):
        terms.slopes(typed(NEW), N_NEW, "x")


@pytest.mark.parametrize(
    ("right", "x", "reason"),
    [
        ("log(x)", 0.0, "log(0) is undefined in log(x)"),
        ("ns(sqrt(x))", -2.5, "sqrt(-2.5) is undefined in ns(sqrt(x))"),
        ("I(1/x > 2)", 0.0, "1 / 0 is undefined in I(1/x > 2)"),
        ("I(x^0.5)", -1.0, "-1 ^ 0.5 is undefined in I(x^0.5)"),
        ("offset(exp(x))", 800.0, "exp(800) is too large in offset(exp(x))"),
        ("x:I(x)", 1e200, "1e+200 * 1e+200 is too large in x:I(x)"),
    ],
)
def test_a_row_outside_the_domain(right, x, reason):
    bad = {"x": [1.0, x, 2.0, x]}
    faults = learn(right, {"x": [1.0, 2.0]}).expand(bad, 4).faults
    assert sorted(faults) == [1, 3] and faults[1].startswith(reason)
    line = lambda row: f"line {row + 2}"  # noqa: E731
    with pytest.raises(InputError) as caught:
        learn(right, bad, place=line).expand(bad, 4, place=line)
    assert str(caught.value).startswith(f"line 3 (and 1 more): {reason}")


@pytest.mark.parametrize(
    ("right", "words"),
    [
        ("log(f)", "read as levels"),
        ("I(f > 1)", "read as levels"),
        ("I(f == 'B')", 'no level "B" .* "a", "b", "c"'),
        ("I(x == 'a')", "without quotes"),
        ("poly(d, 2)", "lower the degree"),
        ("poly(d + 1e-15*x, 2)", "lower the degree"),
        ("ns(d, 3)", "lower df"),
        ("ns(0*x)", "lower df"),
        ("ns(x, knots = 7)", "strictly between"),
        ("ns(x*1e150, 2)", "change the units"),
        ("poly(x*1e-150, 3)", "change the units"),
        ("ns(x, 50):ns(z, 50):ns(exp(x), 50)", "100,000 columns"),
    ],
)
def test_what_the_data_rules_out(right, words):
    with pytest.raises(InputError, match=words):
        learn(right)


SAVED = json.dumps(learn("ns(z, 2) + f:log(z) + I(x > 0) + offset(w)").to_data())
JSON_VALUES = st.recursive(
    st.sampled_from([None, True, 0, -1.5, 10**400, float("nan"), 1e300, "", "x", "f", "a", {}])
    | st.sampled_from(["number", "column", "is", "log", "^", "spline", "__class__"]),
    lambda values: st.lists(values, max_size=4),
    max_leaves=5,
)


def slots(data):
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], (dict, list)):
            yield from slots(data[key])


@settings(max_examples=600)
@given(st.data(), JSON_VALUES, st.booleans())
def test_damaged_data_is_refused_or_still_gives_finite_numbers(data, value, delete):
    saved = json.loads(SAVED)
    places = list(slots(saved))
    parent, key = places[data.draw(st.sampled_from(range(len(places))))]
    parent[key] = value
    if delete:
        del parent[key]
    try:
        terms = terms_from_data(saved, KINDS)
    except InputError:
        return
    assert np.isfinite(matrix(terms.expand(typed(NEW), N_NEW).X)).all()


def test_saved_data_may_be_as_deep_as_a_formula_but_no_deeper():
    terms = learn("poly(" + "x + " * 49 + "x, 15) + I(" + "sqrt(" * 47 + "z" + ")" * 48)
    saved = json.loads(json.dumps(terms.to_data()))
    assert terms_from_data(saved, KINDS).slopes(typed(NEW), N_NEW, "z").faults == {}
    factors = saved["terms"][0]["columns"][0]["factors"]
    for _ in range(5000):
        factors[0] = ["exp", factors[0]]
    with pytest.raises(InputError, match="too deep"):
        terms_from_data(saved, KINDS)
