"""A model as a scoring plan, which is the same in every language.

The plan has values x0, x1…: the `inputs`, each a column's number or its level's code, and then the
`steps`, each one operation on earlier values. They add to the classes' scores z0, z1…; of two, the
first stays 0. A row is refused if a value is undefined or past MAX_MAGNITUDE, or a score overflows.
"""

from __future__ import annotations

from collections import Counter
from functools import reduce
from math import fsum, isfinite

from ..inputs.limits import MAX_MAGNITUDE
from ..inputs.text import show_value
from ..reference import InputError
from ..tables.cells import (
    BOOLEAN_WORDS,
    NA_WORDS,
    SPREADSHEET_ERRORS,
    cell_word,
    plain_number,
    written_number,
)
from ..tables.columns import GAP_CODE, PANDAS_GAPS, CategoryColumn, NumberColumn
from ..tables.expressions import is_condition, operands_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any

    from ..fitting.limit import Constraint
    from ..tables.expressions import Tree
    from ..tables.table_model import TableModel

    ScoreWeights = dict[int, float]  # by the class's position, without the zeros

LAST_DAY = 157_054.0  # 2400-01-01, where dates end: so 20240131 is not taken for a count of days
_READING_RULES = """\
A model exported by minilogreg. It takes numbers as numbers, without their units, and a
date as days since 1970-01-01. It matches levels exactly: where a new level would be
scored, a known one that is spelt otherwise may be taken for new."""

# Of C and JavaScript. A kind of node that has no form is written between its operands.
CURLY_FORMS = {
    **{kind: f"{{0}} {kind} {{1}} ? 1 : 0" for kind in ("<", "<=", ">", ">=", "==", "!=")},
    **{"&": "{0} != 0 && {1} != 0 ? 1 : 0", "|": "{0} != 0 || {1} != 0 ? 1 : 0"},
    **{"^": "pow({0}, {1})", "log": "log({0})", "sqrt": "sqrt({0})", "exp": "exp({0})"},
    **{"piece": "{0} < {1} ? {2} : ", "spline": "{0}{1}"},
}


class PlanValue:
    """A value x of the row, which adds weights[k]·(x − centre) to score k, or by_code[x][k]."""

    def __init__(self, position: int) -> None:
        self.position, self.name, self.centre = position, f"x{position}", 0.0
        self.weights: ScoreWeights = {}
        self.by_code: dict[int, ScoreWeights] = {}


class NumberInput(PlanValue):
    """A number up to `limit` in size. A gap, or one of `gaps`, is `fill`, unless that is None."""

    def __init__(self, position: int, column: NumberColumn, missing: Sequence[str]) -> None:
        super().__init__(position)
        self.column, is_date = column, column.kind == "date"
        self.fill = 0.0 if column.fill is None and column.optional else column.fill
        self.limit = LAST_DAY if is_date else MAX_MAGNITUDE
        codes = [] if is_date else [written_number(w, column.decimal or ".") for w in missing]
        self.gaps = sorted({code for code in codes if code is not None})


class LevelInput(PlanValue):
    """A level's position among the column's, or one past the last for no level.

    `code_of` has the levels' codes, `gap` that of a gap and `unseen` that of a new level. Each is
    None if the row is refused.
    """

    def __init__(self, position: int, column: CategoryColumn, missing: Sequence[str]) -> None:
        super().__init__(position)
        self.column, self.missing = column, missing
        self.positions = {level: k for k, level in enumerate(column.levels)}
        self.code_of: dict[Any, int | None] = {**self.positions, **dict.fromkeys(column.unscored)}
        no_level = len(column.levels)
        self.gap = self.code_of.get(column.fill, no_level if column.optional else None)
        self.unseen = self.code_of.get(column.pool, no_level if column.unseen == "zero" else None)

    def codes(self) -> dict[str, int | None]:
        """Return the code of each known text: levels, as any host prints them, and gaps."""
        column, texts = self.column, []
        for level in column.levels:
            x = BOOLEAN_WORDS.get(cell_word(level), plain_number(level))
            truth = [word for word, value in BOOLEAN_WORDS.items() if value == x]
            texts += [str(level), *([] if x is None else [f"{x:.15g}", repr(x)]), *truth]
        texts += ["", *self.missing, *map(str.upper, self.missing)]
        texts += sorted(PANDAS_GAPS) * (column.match == "pandas")
        codes = {GAP_CODE: self.gap, **dict(enumerate(self.code_of.values()))}
        found = {text: column.code(text, self.missing) for text in texts}
        return {text: codes[k] for text, k in found.items() if k in codes}

    def never_new(self) -> list[str]:
        """Return the texts, trimmed and in lower case, that must not pass for a new level."""
        column, words = self.column, {"", *self.missing}
        words.update(NA_WORDS | SPREADSHEET_ERRORS if column.pool is not None else ())
        words.update(() if column.match in ("exact", "pandas") else map(cell_word, column.levels))
        return [] if self.unseen is None else sorted(words)


class ScoringPlan:
    """What a model does with a row. The numbers in `sparse` are not among the `inputs`: they
    add weight·x if the row holds them, and otherwise need no work."""

    def __init__(self, model: TableModel) -> None:
        model.require_portable()
        encoding, estimator = model.encoding_, model.estimator_
        self.encoding, self.threshold = encoding, float(model.threshold)
        self.classes = list(map(plain_label, model.classes_))
        self.steps: dict[Tree, PlanValue] = {}
        self.inputs = [
            LevelInput(i, column, encoding.missing)
            if isinstance(column, CategoryColumn)
            else NumberInput(i, column, encoding.missing)
            for i, column in enumerate(encoding.columns)
        ]
        self._sources = dict(zip(encoding.sources, self.inputs))
        self._operands: set[PlanValue] = set()
        first = int(len(self.classes) == 2)
        self._constants = [[0.0]] * first + [[b] for b in estimator.centred_intercept_]
        for j, column in enumerate(encoding.terms.columns):
            weights = {k: float(w[j]) for k, w in enumerate(estimator.coef_, first) if w[j]}
            self._add(column.factors, estimator.centres_[j], weights)
        for offset in encoding.terms.offsets:
            self._add(offset.factors, 0.0, {1: 1.0})
        for rule in model.level_rules():
            self._require(rule)
        self.intercepts = list(map(fsum, self._constants))
        self.sparse = self._take_sparse()

    def _add(self, factors: Sequence[Tree], centre: float, weights: ScoreWeights) -> None:
        """Add a design column: the product of the factors."""
        # Conditions first: where one is 0, the rest cannot overflow.
        factors = sorted(factors, key=lambda tree: not is_condition(tree))
        if not weights and sum(not is_condition(tree) for tree in factors) < 2:
            for tree in factors:  # only so that a row for which one is undefined is refused
                if tree[0] not in ("column", "is"):
                    self._value(tree)
            return
        tree = reduce(lambda a, b: ("*", a, b), factors)
        if tree[0] == "is":
            source, code = self._level(tree)
            totals, used = source.by_code.setdefault(code, {}), 0.0
        else:
            value = self._value(tree)
            totals = value.weights
            used = value.centre = value.centre if totals else centre
        for k, w in weights.items():
            totals[k] = totals.get(k, 0.0) + w
            self._constants[k].append(w * (used - centre))

    def _require(self, rule: Constraint) -> None:
        """Add a step that divides by 0, and so refuses the row, unless it keeps the rule."""
        parts: list[Tree] = [("number", -rule.value)]
        for j, weight in rule.weights.items():
            factors = self.encoding.terms.columns[j].factors
            parts.append(reduce(lambda a, b: ("*", a, b), [*factors, ("number", weight)]))
        while len(parts) > 1:  # in pairs, so that a long sum is not deep
            parts = [*parts[2:], ("+", *parts[:2])]
        is_kept = ("<=", ("*", parts[0], parts[0]), ("number", rule.slack * rule.slack))
        self._value(("/", ("number", 1.0), is_kept))

    def _level(self, tree: Tree) -> tuple[PlanValue, int]:
        source = self._sources[tree[1]]
        assert isinstance(source, LevelInput)
        return source, source.positions[tree[2]]

    def _value(self, tree: Tree) -> PlanValue:
        if tree[0] == "column":
            return self._sources[tree[1]]
        if tree not in self.steps:
            self._operands.update(self._value(x) for x in operands_of(tree) if x[0] != "number")
            self.steps[tree] = PlanValue(len(self._sources) + len(self.steps))
        return self.steps[tree]

    def _take_sparse(self) -> list[NumberInput]:
        sparse, uses = {}, Counter(x.column.name for x in self.inputs)
        for x in self.inputs:
            if isinstance(x, NumberInput) and x not in self._operands and uses[x.column.name] == 1:
                plain = (x.column.optional, x.column.decimal, x.column.unit) == (True, "", None)
                if plain and not (x.fill or x.gaps or x.centre):
                    sparse[x.position] = x
        self.inputs = [x for x in self.inputs if x.position not in sparse]
        return [x for x in sparse.values() if x.weights]

    def expression(
        self,
        tree: Tree,
        forms: Mapping[str, str],
        refer: Callable[[PlanValue], str] = lambda value: value.name,
        number: Callable[[float], str] = repr,
    ) -> str:
        """Write one step. `forms` has a language's way with each kind of node and with a spline's
        "piece"; `refer` writes an earlier value, and `number` a constant."""
        kind = tree[0]
        if kind == "number":
            return number(tree[1])
        if kind == "is":
            source, code = self._level(tree)
            return forms["=="].format(refer(source), code)
        below = operands_of(tree)
        operands = [number(x[1]) if x[0] == "number" else refer(self._value(x)) for x in below]
        if kind != "spline":
            return forms.get(kind, f"{{0}} {kind} {{1}}").format(*operands)
        x, knots, pieces = operands[0], list(map(number, tree[2])), []
        for origin, piece in zip([knots[0], *knots], tree[3]):
            text = number(piece[-1])
            for coefficient in reversed(piece[:-1]):  # Horner's rule
                text = f"({text} * ({x} - {origin}) + {number(coefficient)})"
            pieces.append(text)
        cases = [forms["piece"].format(x, knot, text) for knot, text in zip(knots, pieces)]
        return forms["spline"].format("".join(cases), pieces[-1])


def plain_label(value: Any) -> Any:
    """Return a label, a name or a number in Python's own types, which the emitters can write."""
    value = value.tolist() if hasattr(value, "tolist") else value  # numpy's scalars
    if type(value) is tuple:
        return tuple(map(plain_label, value))
    if type(value) in (type(None), str, bool, int) or (type(value) is float and isfinite(value)):
        return value
    raise InputError(
        f"the model cannot be exported, for it holds {value!r}; labels and names must be text, "
        "finite numbers, booleans or tuples of these"
    )


def header_comment(mark: str, *more: str) -> str:
    """Return the comment that says how a scorer reads rows."""
    return "\n".join(f"{mark} {line}" for line in [*_READING_RULES.split("\n"), *more])


def centred_code(name: str, centre: float, number: Callable[[float], str] = repr) -> str:
    """Write a value less its centre."""
    return f"({name} - {number(centre)})" if centre else name


def curly_statements(plan: ScoringPlan, read: Callable[[Any], str], declare: str) -> str:
    """Write the statements of C or JavaScript that work out each value and add it to the scores.

    `read` writes an input. `declare` takes a name and an expression, and refuses a faulty value.
    """
    values: dict[PlanValue, str] = {x: read(x) for x in plan.inputs}
    values.update((x, plan.expression(tree, CURLY_FORMS)) for tree, x in plan.steps.items())
    lines = []
    for x, expression in values.items():
        lines.append(declare.format(x.name, expression))
        centred = centred_code(x.name, x.centre)
        lines += [f"z[{k}] += {w!r} * {centred};" for k, w in x.weights.items()]
        for code, weights in x.by_code.items():
            adds = " ".join(f"z[{k}] += {w!r};" for k, w in weights.items())
            lines.append(f"if ({x.name} == {code}) {{ {adds} }}")
    return "".join(f"    {line}\n" for line in lines)


def utf8_bytes(text: str, language: str) -> bytes:
    """Return text as UTF-8, for a language whose strings can hold neither NUL nor a surrogate."""
    if any(c == "\0" or "\ud800" <= c <= "\udfff" for c in text):
        raise InputError(
            f"{language} cannot hold {show_value(text)}, for its NUL or invalid Unicode; "
            "respell it in the data, and fit again"
        )
    return text.encode()
