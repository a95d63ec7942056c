"""Models for every language, with rows that hold numbers as numbers and levels as they are."""

import functools
import random

import pytest

from minilogreg import AliasWarning, LogisticRegression, TableModel
from minilogreg.tables.columns import CategoryColumn, NumberColumn
from minilogreg.tables.encoding import Encoding

AWKWARD = ['a"b', "it's", "'''", '"""', "x\ny", "back\\", "名前", "É", "😀", "%s {0}", "\\u0041"]
AWKWARD += ["');import os#", "a\rb", "coding: latin-1"]


def restored(columns, n_classes=2, missing=(), seed=0):
    """Return a model of these columns, with random coefficients and centres."""
    encoding, draw = Encoding(columns, missing), random.Random(seed).uniform
    height, width = 1 if n_classes == 2 else n_classes, len(encoding.terms.names)
    estimator = LogisticRegression().restore(
        AWKWARD[:n_classes],
        [[draw(-1, 1) for _ in range(width)] for _ in range(height)],
        [draw(-1, 1) for _ in range(height)],
        [draw(0, 1) for _ in range(width)],
    )
    return TableModel("y").restore(encoding, estimator)


def with_coefficients(model, coef, centres):
    model.estimator_.restore(model.classes_, coef, [0.0] * len(coef), centres)
    return model


def answers_of(model, rows):
    """Return (the class's position, the probabilities), or None, for each row by itself."""
    answers = []
    for row in rows:
        try:
            label, p = model.predict([row])[0], model.predict_proba([row])[0]
            answers.append((model.classes_.index(label), p))
        except ValueError:
            answers.append(None)
    return answers


def records(n_classes=2):
    draw = random.Random(1)
    rows = [{name: draw.uniform(0.1, 6) for name in "abcn"} for _ in range(150)]
    for row in rows:
        row.update(g=draw.choice(["p", "q", "it's"]), h=draw.choice("uv"))
        row["y"] = int(row["a"] + 2 * (row["g"] == "q") + draw.gauss(0, 2) > 3.5)
        row["y"] += draw.random() < 0.3 * (n_classes - 2)
    return rows


def with_changes(rows, **cells):
    """Return a few rows, and then the first with each of these cells in turn."""
    return rows[:6] + [{**rows[0], name: cell} for name in cells for cell in cells[name]]


def formula():
    text = """y ~ log(a)*g + g:h + sqrt(b) + I(a/b) + exp(-c) + I((c - 7)^2) + I(0.5^c) + I(b^0.3)
        + I(a > 3 & h != "u" | b <= 1) + I(c >= 2 & c < 4 | a == 2) + I(1/4 * a)
        + offset(log(n)/9)"""
    model = TableModel(formula=" ".join(text.split()), l2=0.01, threshold=0.3).fit(records())
    cells = {"a": [0, -1, 2, 3, None], "b": [0, -1, 1], "c": [-700, -800, 2, 4, 7, 740, 800, 3e3]}
    return model, with_changes(records(), **cells, n=[0, None], g=["r", None, ""])


def curves():
    model = TableModel(formula="y ~ ns(a, knots = c(2, 4))*h + poly(b, 3) + c:n", l2=0.01)
    rows = with_changes(
        records(), a=[-50, 0, 2, 4, 6.5, 1e6], b=[-3, 1e99, 1e102], c=[1e300, 1e301]
    )
    return model.fit(records(3)), rows


def fills_and_pools():
    rows = records()
    rows[7:11] = [
        {**row, "g": g, "a": a} for row, g, a in zip(rows[7:], "rrs?", [None, -999, 1, 2])
    ]
    model = TableModel(formula="y ~ a*g + b", fill=True, rare=5, missing=["-999"], l2=0.01)
    levels = ["r", "new", "(other)", None, "", "?", "-999", "NA", "#DIV/0!"]
    return model.fit(rows), with_changes(rows, a=[None, -999], g=levels)


def a_level_with_no_score():
    rows = [{**row, "g": "zed", "y": 1} if i > 140 else row for i, row in enumerate(records())]
    rows[20:22] = [{**rows[20], "g": "r", "y": 0}, {**rows[21], "g": "s", "y": 1}]
    return TableModel(formula="y ~ a + g", rare=3).fit(rows), with_changes(rows, g=["zed", "new"])


def an_empty_cell():
    rows = [row for row in records() if (row["g"], row["h"]) != ("it's", "u")]
    with pytest.warns(AliasWarning):
        model = TableModel(formula="y ~ a*g*h").fit(rows)
    assert list(model.score_rows([*rows, {"a": 2, "g": "it's", "h": "u"}]).reasons) == [len(rows)]
    return model, records()[:30]


def lasso():
    """A column whose coefficient is 0 can still be the reason for a refusal."""
    model = TableModel(formula="y ~ a + log(b) + c*h + g", l1=0.06).fit(records())
    assert model.estimator_.coef_[0][1:4] == [0, 0, 0]
    return model, with_changes(records(), b=[-1], c=[None], h=["w"])


def no_columns():
    return TableModel(formula="y ~ 1").fit(records()), records()[:2]


def words():
    """As from a DictVectorizer: any column may be absent."""
    columns = [NumberColumn(name, optional=True) for name in ["a", "b", "toString", "d"]]
    columns += [CategoryColumn("tag", ["p", "q"], None, True, "zero", "exact")]
    coef = [[1.5, 0, -1, 2, 0.5], [0, 0, 0.25, 1, 0], [-1, 0, 0, 0, 3]]
    model = with_coefficients(restored(columns, 3), coef, [0, 0, 0, 0.5, 0])
    return model, [
        {},
        {"a": 2, "b": 1},
        {"toString": 1, "tag": "q"},
        {"d": 1, "tag": "Q"},
        {"a": 2e300},
    ]


def awkward_text():
    columns = [CategoryColumn(name, AWKWARD) for name in AWKWARD[::2]]
    model = restored(columns + [NumberColumn(name) for name in AWKWARD[1::2]], 4)
    rows = [dict.fromkeys(AWKWARD[::2], level) for level in AWKWARD]
    return model, [{**row, **dict.fromkeys(AWKWARD[1::2], i / 7)} for i, row in enumerate(rows)]


def far_from_zero():
    rows = [{"t": 1e12 + 37.25 * i, "y": y} for i, y in enumerate([0, 0, 1, 0, 0, 1, 1, 0, 1, 1])]
    return TableModel(formula="y ~ t").fit(rows), rows


def extreme(n_classes):
    """Scores at which exp underflows, at which z − 500 rounds, and whose difference overflows."""
    coef = [[1e9], [-1e9], [0.5]][: 1 if n_classes == 2 else 3]
    model = with_coefficients(restored([NumberColumn("x")], n_classes), coef, [0.0])
    sizes = [0, 4e-8, 2.6e-7, 3.7e-7, 7.2e-7, 7.5e-7, 1e-3, 5e9, 1e200, 1.5e299]
    return model, [{"x": sign * x} for x in sizes for sign in (1, -1)]


CASES = [formula, curves, fills_and_pools, a_level_with_no_score, lasso, no_columns, words]
CASES = {case.__name__: case for case in [*CASES, awkward_text, far_from_zero, an_empty_cell]}
CASES.update({f"extreme_{k}": functools.partial(extreme, k) for k in (2, 3)})
CASES = {name: functools.cache(case) for name, case in CASES.items()}
