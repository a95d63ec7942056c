"""A fitted model as a standalone scorer, for hosts that cannot run the library.

The scorer is ASCII source for Python 2.7, Python 3 and MicroPython. The model enters it only
through `_scorer_literal`, so no name or level can become code. It reads fewer spellings than the
model does, and refuses those that it might read otherwise.
"""

from __future__ import annotations

from math import fsum

from ..model import LogisticRegression
from ..reference import InputError
from ..tables.cells import (
    NA_WORDS,
    SPREADSHEET_ERRORS,
    level_key,
    split_quantity,
    written_number,
)
from ..tables.columns import PANDAS_GAPS, CategoryColumn, NumberColumn
from ..tables.messages import quote_cell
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
    if isinstance(cell, bytes):
        return cell.decode("utf-8")
    return u"%r" % cell if isinstance(cell, float) else u"%s" % (cell,)

def _cell(row, name, optional):
    if name not in row and not optional:
        raise ValueError("the row lacks the column %r" % (name,))
    cell = row[name].item() if hasattr(row.get(name), "item") else row.get(name)
    return _text(cell) if isinstance(cell, bytes) else cell if cell == cell else None

def _number(text, mark):  # or None
    if mark is not None and text.lower() in ("false", "true"):
        return float(text.lower() == "true")
    whole, point, fraction = text.partition(mark or ".")
    groups = whole.lstrip("+-").split("." if mark == "," else ",")
    if groups[1:]:
        sizes = len(groups[0]) < 4 and all(len(group) == 3 for group in groups[1:])
        if mark is None or not (sizes and groups[0] >= "1" and "".join(groups).isdigit()):
            return None
    text = whole.replace("." if mark == "," else ",", "") + "." * len(point) + fraction
    try:
        if text.lstrip("+-.")[:1].isdigit() and "_" not in text and abs(float(text)) <= 1e300:
            return float(text)
    except ValueError:
        return None
"""

_SCORER_QUANTITIES = """
def _quantity(text, mark, before, after):
    if text[:1] + text[-1:] == "()":
        text = "-" + text[1:-1]
    sign, rest = ("-", text[1:]) if text[:1] == "-" else ("", text)
    if before and rest.startswith(before):
        rest = rest[len(before):]
    elif after and rest.endswith(after):
        rest = rest[:-len(after)]
    elif after == "%" and _number(text, mark):  # 0.07 may mean 7%
        return None
    rest = rest.strip()
    return _number(sign + rest, mark) if rest[:1].isdigit() and rest[-1:].isdigit() else None
"""

_SCORER_DATES = """
def _days(text, mark):  # since 1970-01-01, of a date written so
    parts = text.split("-")
    if [len(part) for part in parts] != [4, 2, 2] or not "".join(parts).isdigit():
        return None
    year, month, day = [int(part) for part in parts]
    months = [divmod(m - 3, 12) for m in (12 * year + month, 12 * year + month + 1, 12 * 1970 + 1)]
    days = [365 * y + y // 4 - y // 100 + y // 400 + (153 * m + 2) // 5 for y, m in months]
    if 1600 <= year < 2400 and 1 <= month <= 12 and 1 <= day <= days[1] - days[0]:
        return days[0] + day - 1 - days[2]
"""

_SCORER_KEYS = """
def _key(cell, match):  # what all the spellings of a level share
    text = " ".join(_text(cell).lower().split())
    pairs = text.isalpha() and list(text)[::2] == list(text)[1::2]
    if match == "trimmed" or (match == "spelling" and pairs):
        return _text(cell).strip()
    if match != "spelling":
        number = _number(text, "." if match == "pandas" and "," not in text else None)
        if number is None:
            return text.rstrip(".") or text
        return int(text) if text.isdigit() else number
    whole, _, fraction = text.partition(".")
    if whole.lstrip("+-").isdigit() and not fraction.strip("0"):
        return whole.lstrip("+")
    return {"false": "0", "true": "1"}.get(text, text.rstrip(".") or text)

def _weights(cell, match, fill, unseen, levels):  # or None
    is_text, by_value = hasattr(cell, "strip"), match in ("exact", "pandas")
    if cell is None or ((is_text or by_value) and cell in levels):
        return fill if cell is None else levels[cell]
    for level in levels:
        rule = match if hasattr(level, "strip") or match in ("spelling", "pandas") else "folded"
        if not (by_value and hasattr(level, "strip")) and _key(level, rule) == _key(cell, rule):
            return levels[level]
    word = _text(cell).strip().lower()
    if match == "pandas" and word in [gap.lower() for gap in PANDAS_GAPS]:
        return fill if cell in PANDAS_GAPS else unseen
    if not word or word in LEVEL_GAPS:
        return fill
    is_plain = all(" " <= c <= "~" for c in word) and word not in NEVER_POOLED
    return unseen if by_value or is_plain else None
"""

_SCORER_START = '''
def predict_proba(row):
    """Return the probabilities of CLASSES, or raise ValueError."""
    if not hasattr(row, "keys"):
        if not ORDER or len(row) != len(ORDER):
            raise ValueError("give {column: value}" + bool(ORDER) * ", or values for all of ORDER")
        row = dict(zip(ORDER, row))
    names = [k if isinstance(k, tuple) else _text(k) for k in row.keys()]
    if "x0" not in names and ["x" + k for k in map(_text, names) if k.isdigit()] == ORDER != []:
        names = ["x" + k if k.isdigit() else k for k in names]
    row, scores = dict(zip(names, [row[k] for k in row.keys()])), INTERCEPTS
    for name, optional, reader, notation, gaps, fill, centre, weights in NUMBERS:
        x = cell = _cell(row, name, optional)
        text = u"" if cell is None else _text(cell).strip()
        if hasattr(cell, "strip") or reader == "_days":
            x = globals()[reader](text, *notation)
        elif not isinstance(cell, (bool, int, float)):
            x = _number(text, None)
        x = fill if text.lower() in NUMBER_GAPS or x in gaps else x
        if x is None or not abs(x) <= 1e300:
            raise ValueError("column %r: cannot read %r as a number" % (name, cell))
        scores = [z + w * (x - centre) for z, w in zip(scores, weights)]
'''

_SCORER_LEVELS = """\
    for name, optional, match, fill, unseen, levels in CATEGORIES:
        cell = _cell(row, name, optional)
        weights = _weights(cell, match, fill, unseen, levels)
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
    table.require_portable()
    names: list[Hashable] = [column.name for column in table.encoding_.columns]
    if isinstance(model, LogisticRegression):
        names = _scorer_names(getattr(model, "feature_names_in_", names))
    numbers, categories, intercepts = _scorer_columns(table, names)
    encoding, columns = table.encoding_, table.encoding_.columns
    is_dense = isinstance(model, LogisticRegression) and not model.sparse_
    constants = {
        "CLASSES": list(table.classes_),
        "THRESHOLD": table.threshold,
        "ORDER": names if is_dense else encoding.inputs,
        "INTERCEPTS": intercepts,
        "NUMBER_GAPS": sorted({"", *NA_WORDS, *encoding.missing}),
    }
    legend = "name, may be absent, notation, numbers that are gaps, a gap's value, centre, weights"
    lists, code = _scorer_list("NUMBERS", legend, numbers), _SCORER_CELLS
    units = any(isinstance(column, NumberColumn) and column.unit is not None for column in columns)
    code += _SCORER_QUANTITIES * units + _SCORER_DATES * any(c.kind == "date" for c in columns)
    if categories:
        constants.update(_scorer_gap_words(table))
        legend = "name, may be absent, matching, weights of: a gap, an unseen level, each level"
        lists += _scorer_list("CATEGORIES", legend, categories)
    code += _SCORER_KEYS + _SCORER_START + _SCORER_LEVELS if categories else _SCORER_START
    data = "".join(f"{name} = {_scorer_literal(value)}\n" for name, value in constants.items())
    return f"{_SCORER_OPENING}\n{data}{lists}{code}{_SCORER_END}"


def _scorer_gap_words(model: TableModel) -> dict[str, list[str]]:
    categories = [c for c in model.encoding_.columns if isinstance(c, CategoryColumn)]
    as_pandas = any(column.match == "pandas" for column in categories)
    pooled = any(column.pool is not None for column in categories)
    return {
        "LEVEL_GAPS": model.encoding_.missing,
        "PANDAS_GAPS": sorted(PANDAS_GAPS) * as_pandas,
        "NEVER_POOLED": sorted(NA_WORDS | SPREADSHEET_ERRORS) * pooled,
    }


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
    design = model.encoding_.terms
    terms: dict[Any, Any] = {}
    for each, centre, slopes in zip(design.columns, estimator.centres_, zip(*estimator.coef_)):
        tree, *others = each.factors
        if others or tree[0] not in ("column", "is") or tree in terms:
            raise InputError(f"export: it cannot express the term {quote_cell(each.name)}")
        terms[tree] = centre, slopes
    for each in design.offsets:
        raise InputError(f"export: it cannot express the offset {quote_cell(each.name)}")
    parts = [list(estimator.centred_intercept_)]
    zeros = [0.0] * len(parts[0])
    numbers, categories = [], []
    for name, (key, column) in zip(names, model.encoding_.sources.items()):
        if isinstance(column, NumberColumn):
            fill = 0.0 if column.fill is None and column.optional else column.fill
            centre, slopes = terms["column", key]
            gaps = {written_number(word, column.decimal or ".") for word in model.encoding_.missing}
            codes = [] if column.kind == "date" else sorted(x for x in gaps if x is not None)
            notation = _scorer_notation(column)
            numbers.append((name, column.optional, *notation, codes, fill, centre, list(slopes)))
            continue
        levels: dict[Any, Any] = {}
        for level in column.levels:
            centre, weights = terms.get(("is", key, level), (0.0, zeros))
            levels[level] = None if level in column.unscored else list(weights)
            parts.append([-w * centre for w in weights])
            if column.pool is not None and not str(level).isascii():
                levels[level_key(level, column.match)] = levels[level]  # "strasse" is no new level
        gap = levels[column.fill] if column.fill is not None else zeros if column.optional else None
        unseen = zeros if column.unseen == "zero" else None
        unseen = unseen if column.pool is None else levels[column.pool]
        categories.append((name, column.optional, column.match, gap, unseen, levels))
    return numbers, categories, list(map(fsum, zip(*parts)))


def _scorer_notation(column: NumberColumn) -> tuple[str, list[str | None]]:
    """Return the scorer's function that reads a column's text, and its other arguments."""
    if column.unit is None:
        return "_days" if column.kind == "date" else "_number", [column.decimal]
    before = column.unit if split_quantity(f"{column.unit}1") == ("1", column.unit) else ""
    after = column.unit if split_quantity(f"1 {column.unit}") == ("1", column.unit) else ""
    return "_quantity", [column.decimal, before, after]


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
