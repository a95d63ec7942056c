"""A scoring plan as a Python module, for hosts that cannot run the library.

The scorer is ASCII source for Python 2.7, Python 3 and MicroPython. The model enters it only
through `_scorer_literal`, so no name or level can become code. It reads fewer spellings than the
model does, and refuses those that it might read otherwise.
"""

from __future__ import annotations

from ..tables.cells import NA_WORDS, SPREADSHEET_ERRORS, level_key, split_quantity
from ..tables.columns import PANDAS_GAPS
from .plan import LevelInput, NumberInput, centred_code, plain_label

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Sequence
    from typing import Any

    from ..tables.columns import NumberColumn
    from .plan import ScoringPlan

_PYTHON_FORMS = {
    **{kind: f"float({{0}} {kind} {{1}})" for kind in ("<", "<=", ">", ">=", "==", "!=")},
    **{"&": "float({0} != 0 and {1} != 0)", "|": "float({0} != 0 or {1} != 0)"},
    **{kind: f"math.{kind}({{0}})" for kind in ("log", "sqrt", "exp")},
    **{"^": "math.pow({0}, {1})", "piece": "{2} if {0} < {1} else ", "spline": "{0}{1}"},
}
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

def _code(cell, match, fill, unseen, levels):  # or None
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
def _add(z, weights, value):
    for k in weights:
        z[k] += weights[k] * value

def predict_proba(row):
    """Return the probabilities of CLASSES, or raise ValueError."""
    if not hasattr(row, "keys"):
        if not ORDER or len(row) != len(ORDER):
            raise ValueError("give {column: value}" + bool(ORDER) * ", or values for all of ORDER")
        row = dict(zip(ORDER, row))
    names = [k if isinstance(k, tuple) else _text(k) for k in row.keys()]
    if "x0" not in names and ["x" + k for k in map(_text, names) if k.isdigit()] == ORDER != []:
        names = ["x" + k if k.isdigit() else k for k in names]
    row, x, z = dict(zip(names, [row[k] for k in row.keys()])), {}, list(INTERCEPTS)
    held = [(-1, k, True, "_number", [""], [], 0.0, 0.0, SPARSE[k]) for k in row if k in SPARSE]
    for i, name, optional, reader, notation, gaps, fill, centre, weights in NUMBERS + held:
        value = cell = _cell(row, name, optional)
        text = u"" if cell is None else _text(cell).strip()
        if hasattr(cell, "strip") or reader == "_days":
            value = globals()[reader](text, *notation)
        elif not isinstance(cell, (bool, int, float)):
            value = _number(text, None)
        value = fill if text.lower() in NUMBER_GAPS or value in gaps else value
        if value is None or not abs(value) <= 1e300:
            raise ValueError("column %r: cannot read %r as a number" % (name, cell))
        x[i] = float(value)
        _add(z, weights, x[i] - centre)
'''

_SCORER_LEVELS = """\
    for i, name, optional, match, fill, unseen, levels, weights in CATEGORIES:
        cell = _cell(row, name, optional)
        x[i] = _code(cell, match, fill, unseen, levels)
        if x[i] is None:
            raise ValueError("column %r: %r is not one of its scored levels" % (name, cell))
        _add(z, weights.get(x[i], {}), 1.0)
"""

_SCORER_STEPS = """\
    try:
{}    except (ArithmeticError, ValueError):
        raise ValueError("a term is undefined or too large for this row")
    if not all(abs(value) <= 1e300 for value in x.values()):
        raise ValueError("a term is undefined or too large for this row")
"""

_SCORER_END = '''\
    if any(score - score != 0 for score in z):
        raise ValueError("the score overflows; check the row's units")
    top = max(z)  # so that exp cannot overflow
    odds = [math.exp(score - top) for score in z]
    return [each / sum(odds) for each in odds]

def predict(row):
    """Return the likeliest class or, of two, the second when its probability >= THRESHOLD."""
    p = predict_proba(row)
    return CLASSES[int(p[1] >= THRESHOLD) if len(p) == 2 else p.index(max(p))]
'''


def python_scorer(plan: ScoringPlan, names: Sequence[Hashable]) -> str:
    """Return a module that imports only math. `names` are the columns' keys in a row."""
    numbers = [x for x in plan.inputs if isinstance(x, NumberInput)]
    categories = [x for x in plan.inputs if isinstance(x, LevelInput)]
    encoding = plan.encoding
    constants = {
        "CLASSES": plan.classes,
        "THRESHOLD": plan.threshold,
        "ORDER": names if encoding.inputs == list(map(str, names)) else encoding.inputs,
        "INTERCEPTS": plan.intercepts,
        "NUMBER_GAPS": sorted({"", *NA_WORDS, *encoding.missing}),
        "SPARSE": {names[x.position]: x.weights for x in plan.sparse},
    }
    legend = "notation, numbers that are gaps, a gap's value, centre, weights"
    lists, code = _scorer_list("NUMBERS", legend, numbers, names), _SCORER_CELLS
    code += _SCORER_QUANTITIES * any(x.column.unit is not None for x in numbers)
    code += _SCORER_DATES * any(x.column.kind == "date" for x in numbers)
    if categories:
        as_pandas = any(x.column.match == "pandas" for x in categories)
        pooled = any(x.column.pool is not None for x in categories)
        constants["LEVEL_GAPS"] = encoding.missing
        constants["PANDAS_GAPS"] = sorted(PANDAS_GAPS) * as_pandas
        constants["NEVER_POOLED"] = sorted(NA_WORDS | SPREADSHEET_ERRORS) * pooled
        legend = "matching, codes of: a gap, an unseen level, each level; weights by code"
        lists += _scorer_list("CATEGORIES", legend, categories, names)
    code += _SCORER_KEYS + _SCORER_START + _SCORER_LEVELS if categories else _SCORER_START
    steps = ""
    for tree, x in plan.steps.items():
        value = plan.expression(tree, _PYTHON_FORMS, lambda earlier: f"x[{earlier.position}]")
        centred = centred_code(f"x[{x.position}]", x.centre)
        steps += f"        x[{x.position}] = {value}\n"
        steps += "".join(f"        z[{k}] += {w!r} * {centred}\n" for k, w in x.weights.items())
    code += _SCORER_STEPS.format(steps) * bool(steps)
    data = "".join(f"{name} = {_scorer_literal(value)}\n" for name, value in constants.items())
    return f"{_SCORER_OPENING}\n{data}{lists}{code}{_SCORER_END}"


def _scorer_entry(x: NumberInput | LevelInput) -> tuple[Any, ...]:
    if isinstance(x, NumberInput):
        return *_scorer_notation(x.column), x.gaps, x.fill, x.centre, x.weights
    codes = dict(x.code_of)
    for level, code in x.code_of.items():
        if x.column.pool is not None and not str(level).isascii():
            codes[level_key(level, x.column.match)] = code  # "strasse" is no new level
    return x.column.match, x.gap, x.unseen, codes, x.by_code


def _scorer_notation(column: NumberColumn) -> tuple[str, list[str | None]]:
    """Return the scorer's function that reads a column's text, and its other arguments."""
    if column.unit is None:
        return "_days" if column.kind == "date" else "_number", [column.decimal]
    before = column.unit if split_quantity(f"{column.unit}1") == ("1", column.unit) else ""
    after = column.unit if split_quantity(f"1 {column.unit}") == ("1", column.unit) else ""
    return "_quantity", [column.decimal, before, after]


def _scorer_list(name: str, legend: str, inputs: Sequence[Any], names: Sequence[Hashable]) -> str:
    entries = [
        (x.position, names[x.position], x.column.optional, *_scorer_entry(x)) for x in inputs
    ]
    lines = "".join(f"    {_scorer_literal(entry)},\n" for entry in entries)
    return f"{name} = [  # place in x, name, may be absent, {legend}\n{lines}]\n"


def _scorer_literal(value: Any) -> str:
    """Return a value as ASCII source that means the same in Python 2 and 3."""
    if isinstance(value, str):
        return "u" + ascii(str(value))
    if isinstance(value, dict):
        pairs = (f"{_scorer_literal(k)}: {_scorer_literal(v)}" for k, v in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, (list, tuple)):
        items = ", ".join(map(_scorer_literal, value))
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
    return repr(plain_label(value))
