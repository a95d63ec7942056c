"""A fitted model as a standalone scorer, for hosts that cannot run the library.

The scorer is ASCII source for Python 2.7, Python 3 and MicroPython. The model enters it only
through `_scorer_literal`, so no name or level can become code.
"""

from __future__ import annotations

from math import fsum

from ..model import LogisticRegression
from ..reference import InputError
from ..tables.cells import NA_WORDS, level_key
from ..tables.encoding import CategoryColumn
from ..tables.table_model import TableModel, as_table_model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Sequence
    from typing import Any

_SCORER_OPENING = '''\
"""A model exported by minilogreg: predict(row) and predict_proba(row), row = {column: value}."""
import math
'''

# In MicroPython float(".") is 0, and in Python 3 float("1_2") is 12: hence the test for a digit.
_SCORER_CELLS = """
def _text(cell):
    return cell.decode("utf-8") if isinstance(cell, bytes) else u"%s" % (cell,)

def _key(cell):  # what all the spellings of a number or of a word share
    if isinstance(cell, float) and cell - cell == 0:
        return cell
    text = " ".join(_text(cell).lower().split())
    if text.lstrip("+-.")[:1].isdigit() and "_" not in text:
        try:
            return int(text) if text.isdigit() else float(text)
        except ValueError:
            pass
    return text.rstrip(".") or text

def _is_gap(cell, words):
    return cell is None or cell != cell or _key(cell) in words

def _cell(row, name, optional):
    if name not in row and not optional:
        raise ValueError("the row lacks the column %r" % (name,))
    return row[name].item() if hasattr(row.get(name), "item") else row.get(name)
"""

_SCORER_START = '''
def predict_proba(row):
    """Return the probabilities of CLASSES, or raise ValueError."""
    if not hasattr(row, "keys"):
        if not ORDER or len(row) != len(ORDER):
            raise ValueError("give {column: value}" + bool(ORDER) * ", or values for all of ORDER")
        row = dict(zip(ORDER, row))
    row = dict((k if isinstance(k, tuple) else _text(k), row[k]) for k in row.keys())
    scores = INTERCEPTS
    for name, optional, fill, centre, weights in NUMBERS:
        cell = _cell(row, name, optional)
        x = fill if _is_gap(cell, NUMBER_GAPS) else cell if isinstance(cell, bool) else _key(cell)
        if x is None or hasattr(x, "strip"):
            raise ValueError("column %r: expected a number, got %r" % (name, cell))
        scores = [z + w * (x - centre) for z, w in zip(scores, weights)]
'''

_SCORER_LEVELS = """\
    for name, optional, match, fill, unseen, levels in CATEGORIES:
        cell = _cell(row, name, optional)
        cell = _text(cell) if isinstance(cell, bytes) else cell
        cell = _text(cell).strip() if match == "trimmed" and not _is_gap(cell, []) else cell
        loose = (k for k in levels if match == "folded" or not hasattr(k, "strip"))
        same = [cell] if cell in levels else [k for k in loose if _key(k) == _key(cell)]
        weights = levels[same[0]] if same else fill if _is_gap(cell, LEVEL_GAPS) else unseen
        if weights is None:
            raise ValueError("column %r: %r is not one of its levels" % (name, cell))
        scores = [z + w for z, w in zip(scores, weights)]
"""

_SCORER_END = '''\
    if any(z - z != 0 for z in scores):
        raise ValueError("the score overflows; check the row's units")
    scores = [0.0] * (len(scores) == 1) + scores
    top = max(scores)  # so that exp cannot overflow
    odds = [math.exp(z - top) for z in scores]
    return [x / sum(odds) for x in odds]

def predict(row):
    """Return the likeliest class or, of two, the second when its probability >= THRESHOLD."""
    p = predict_proba(row)
    return CLASSES[int(p[1] >= THRESHOLD) if len(p) == 2 else p.index(max(p))]
'''


def export_scorer(model: TableModel | LogisticRegression) -> str:
    """Return the source of a module that scores rows as the model does, and imports only math."""
    if not isinstance(model, (TableModel, LogisticRegression)):
        raise InputError(f"cannot export a {type(model).__name__}; convert it with from_sklearn")
    if not hasattr(model, "classes_"):
        raise InputError("the model is not fitted; call fit before export_scorer")
    table = as_table_model(model)
    names: list[Hashable] = [column.name for column in table.encoding_.columns]
    if isinstance(model, LogisticRegression):
        names = _scorer_names(getattr(model, "feature_names_in_", names))
    numbers, categories, intercepts = _scorer_columns(table, names)
    missing = table.encoding_.missing
    constants = {
        "CLASSES": table.classes_,
        "THRESHOLD": table.threshold,
        "ORDER": names if isinstance(model, LogisticRegression) and not model.sparse_ else [],
        "INTERCEPTS": intercepts,
        "NUMBER_GAPS": list(map(level_key, sorted({"", *NA_WORDS, *missing}))),
    }
    lists = _scorer_list("NUMBERS", "name, may be absent, value of a gap, centre, weights", numbers)
    if categories:
        constants["LEVEL_GAPS"] = list(map(level_key, ["", *missing]))
        legend = "name, may be absent, matching, weights of: a gap, an unseen level, each level"
        lists += _scorer_list("CATEGORIES", legend, categories)
    data = "".join(f"{name} = {_scorer_literal(value)}\n" for name, value in constants.items())
    code = _SCORER_CELLS + _SCORER_START + (_SCORER_LEVELS if categories else "") + _SCORER_END
    return f"{_SCORER_OPENING}\n{data}{lists}{code}"


def _scorer_names(given: Sequence[Hashable]) -> list[Hashable]:
    """Return an estimator's column names as the scorer reads a row's: as text, or as tuples."""
    names: list[Hashable] = [name if isinstance(name, tuple) else str(name) for name in given]
    if len(set(names)) < len(names):
        raise InputError('two columns have the same name as text, as 1 and "1" do; rename one')
    return names


def _scorer_columns(
    model: TableModel, names: Sequence[Hashable]
) -> tuple[list[Any], list[Any], list[float]]:
    """Return the number columns, the category columns, and the intercepts that go with them."""
    estimator = model.estimator_
    terms = zip(estimator.centres_, zip(*estimator.coef_))
    parts = [list(estimator.centred_intercept_)]
    zeros = [0.0] * len(parts[0])
    numbers, categories = [], []
    for name, column in zip(names, model.encoding_.columns):
        if isinstance(column, CategoryColumn):
            levels = {}
            for level, term in zip(column.levels, column.terms):
                centre, weights = (0.0, zeros) if term is None else next(terms)
                levels[level] = list(weights)
                parts.append([-w * centre for w in weights])
            no_fill = zeros if column.optional else None
            gap = no_fill if column.fill is None else levels[column.fill]
            unseen = zeros if column.unseen == "zero" else None
            categories.append((name, column.optional, column.match, gap, unseen, levels))
        else:
            fill = 0.0 if column.fill is None and column.optional else column.fill
            centre, weights = next(terms)
            numbers.append((name, column.optional, fill, centre, list(weights)))
    return numbers, categories, list(map(fsum, zip(*parts)))


def _scorer_list(name: str, legend: str, entries: list[Any]) -> str:
    lines = "".join(f"    {_scorer_literal(entry)},\n" for entry in entries)
    return f"{name} = [  # {legend}\n{lines}]\n"


def _scorer_literal(value: Any) -> str:
    """Return a value as ASCII source that means the same in Python 2 and 3."""
    if hasattr(value, "tolist"):  # numpy's arrays and scalars
        value = value.tolist()
    if type(value) is str:
        return "u" + ascii(value)
    if value is None or type(value) in (bool, int) or (type(value) is float and value - value == 0):
        return repr(value)
    if type(value) is dict:
        pairs = (f"{_scorer_literal(k)}: {_scorer_literal(v)}" for k, v in value.items())
        return "{" + ", ".join(pairs) + "}"
    if type(value) in (list, tuple):
        items = ", ".join(map(_scorer_literal, value))
        return f"[{items}]" if type(value) is list else f"({items}{',' * (len(value) == 1)})"
    raise InputError(
        f"the model cannot be exported, for it holds {value!r}; labels and names must be text, "
        "finite numbers, booleans or tuples of these"
    )
