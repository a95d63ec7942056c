"""The formula parser alone. test_terms.py sets whole formulas beside R."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minilogreg.reference import InputError
from minilogreg.tables.formula import parse_formula

COLUMNS = ["y", "a", "b", "c", "x.1", "my `col`", "größe"]
WIDE = ["y", *(f"x{i}" for i in range(200))]


def term_names(formula):
    return " ".join(":".join(variable.name for variable in term) for term in formula.terms)


@pytest.mark.parametrize(
    ("right", "terms", "intercept"),
    [
        ("b:a + c + a", "c a b:a", True),
        ("a*b*c - a:b:c", "a b c a:b a:c b:c", True),
        ("(a + b + c)**2 - b:a", "a b c a:c b:c", True),
        ("a:b*c", "c a:b a:b:c", True),
        ("a - a + a", "a", True),
        ("-1 + a*b", "a b a:b", False),
        ("0 + a + 1", "a", True),
        ("a - (b - 1) + -1", "a", False),
        ("a - 0", "a", True),
        ("1", "", True),
        ("x.1 +\n\t`my \\`col\\`` + größe + `a`", "x.1 my `col` größe a", True),
        ("I( a ^ 2/ -b+1>=3 )", "I(a^2/-b + 1 >= 3)", True),
        ("ns(a,knots=c(-1,2))+poly(b,2L,raw=T)", "ns(a, knots = c(-1, 2)) poly(b, 2L, raw = T)", 1),
        ("factor(a) + C(a):b", "factor(a) factor(a):b", True),
    ],
)
def test_terms_and_their_names(right, terms, intercept):
    formula = parse_formula(f"y ~ {right}", COLUMNS)
    assert (term_names(formula), formula.intercept) == (terms, intercept)


def test_the_columns_that_a_formula_needs():
    text = "cbind(y, c - y) ~ . - a - b + factor(b) + offset(log(c))"
    formula = parse_formula(text, COLUMNS, dot=["y", "a", "b", "c", "x.1"])
    assert (formula.target, formula.response_sources) == (None, ["y", "c"])
    assert formula.response_name == "cbind(y, c - y)"
    assert (formula.sources, formula.categories) == (["x.1", "b", "c"], {"b"})


@pytest.mark.parametrize(
    ("left", "target"), [("y", "y"), ("factor(`y`)", "y"), ("I(y > 3)", None), ("y == 'a'", None)]
)
def test_the_target(left, target):
    assert parse_formula(f"{left} ~ a", COLUMNS).target == target


def test_the_formulas_in_the_docs():
    page = (Path(__file__).parents[1] / "docs" / "formulas.md").read_text("utf-8")
    page = page[page.index("## Grammar") :]
    formulas = [text for _, text in re.findall(r"(``?)(.+?)\1", page) if " ~ " in text]
    assert len(formulas) == page.count(" ~ ")
    for text in formulas:
        parse_formula(text, [*"yabxgkn", "a.b", "a b"])


# The @ stands before the place at which the error must point.
@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("@a + b", "y ~ a + b"),
        ("@~ a", "response"),
        ("y ~ a @~ b", 'found "~"'),
        ("y ~ a +@", "found the end"),
        ("y ~ (a + b@", 'expected ")"'),
        ("y ~ a @b", "expected +"),
        ("y ~ . - @Größe", "did you mean `größe`"),
        ("y ~ a + @`b", "close the quote"),
        ("y ~ a@/b", "a + a:b"),
        ("y ~ a @%in% b", "nesting"),
        ("y ~ a + (1 @| b)", "random effects"),
        ("y ~ (a @> 1)", "inside I("),
        ("y ~ I(a @= 1)", "=="),
        ("y ~ @bs(a)", "ns(x, 3)"),
        ("y ~ @s(a)", "ns(x, 3)"),
        ("y ~ @relevel(a, 'b')", "reference level"),
        ("y ~ I(1 + @system('ls'))", "system() is not supported"),
        ("y ~ log(@ns(a, 2))", "term of its own"),
        ("y ~ log(a@, 2)", "log(x)/log(2)"),
        ("y ~ a + a@^2", "I(x^2)"),
        ("y ~ (a + b)^@1.5", "whole number"),
        ("y ~ @2*a", "only 0 and 1"),
        ("y ~ 1*@a", "cannot interact"),
        ("y ~ a:offset(b@)", "cannot interact"),
        ("y ~ a - @offset(b)", "offset(-x)"),
        ("y ~ 0@", "nothing to fit"),
        ("y ~ a + @log(y)", "response"),
        ("y ~ factor(a) + @a:b", "with and without factor"),
        ("y ~ @factor(a + 1)", "column or a condition"),
        ("y ~ factor(a@, levels = 1)", "one argument"),
        ("y ~ I(1 < a @< 2)", "1 < x & x < 3"),
        ("y ~ I(a > @'b')", "text can only"),
        ("y ~ I(a > @1e999)", "past 1e+300"),
        ("y ~ poly(a, @16)", "from 1 to 15"),
        ("y ~ poly(a, 2, raw = @1)", "TRUE or FALSE"),
        ("y ~ ns(a, 3, @knots = 1)", "df or knots"),
        ("y ~ ns(a, @intercept = TRUE)", "df or knots"),
        ("@y/a ~ b", "cbind(k, n - k)"),
        ("cbind(y@) ~ b", "failures"),
    ],
)
def test_a_refusal_gives_its_place_and_the_remedy(marked, words):
    place = marked.index("@")
    with pytest.raises(InputError) as caught:
        parse_formula(marked.replace("@", ""), COLUMNS)
    message, shown, pointer = str(caught.value).split("\n")
    assert message.startswith(f"formula, character {place + 1}: ")
    assert words in message
    assert shown[pointer.index("^") :] == marked[place + 1 :]


@pytest.mark.parametrize(
    ("right", "words"),
    [
        pytest.param("x1 + " * 20_000 + "x1", "100,000 characters", id="length"),
        pytest.param("(" * 5000 + "x1" + ")" * 5000, "50 nested", id="brackets"),
        pytest.param("-" * 5000 + "x1", "50 nested", id="signs"),
        pytest.param("log(" * 5000 + "x1" + ")" * 5000, "50 nested", id="calls"),
        pytest.param("I(" + "x1^" * 5000 + "2)", "50 nested", id="powers"),
        pytest.param("I(" + "x1+" * 5000 + "2)", "50 chained", id="sums"),
        pytest.param(".^20", "10,000 terms", id="power of many"),
        pytest.param("*".join(WIDE[1:]), "10,000 terms", id="product of many"),
        pytest.param("(x1+x2+x3+x4+x5+x6+x7+x8)^9999", "too long to expand", id="repeated work"),
    ],
)
def test_limits(right, words):
    with pytest.raises(InputError, match=words):
        parse_formula(f"y ~ {right}", WIDE)


def test_large_formulas_within_the_limits():
    assert len(parse_formula("y ~ " + "+".join(WIDE[1:] * 50), WIDE).terms) == 200
    assert len(parse_formula("y ~ .^2", WIDE[:141]).terms) == 140 + 140 * 139 // 2
    assert len(parse_formula("y ~ " + "*".join(WIDE[1:14]), WIDE).terms) == 2**13 - 1


PIECES = [
    *"yab.012+-*:^/(),~`'\"\\<>=!&|% \n",
    *["I(", "log(", "ns(", "poly(", "factor(", "offset(", "cbind(", "c(", "==", "'u'", "1e9"],
    *["a,", "df=", "knots=", "raw=", "TRUE", "(a+b)", "a)", "+b"],
]


@settings(max_examples=1000)
@given(
    st.sampled_from(["", "y~", "y~I(", "y~ns(a,", "y~poly(a,"]),
    st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=12),
)
def test_any_text_is_a_formula_or_an_input_error(start, rest):
    try:
        formula = parse_formula(start + rest, COLUMNS)
    except InputError as error:
        assert str(error).startswith("formula, character ")
        assert str(error).count("\n") == 2
    else:
        assert {*formula.sources, *formula.response_sources} <= set(COLUMNS)
