"""A scoring plan as one SELECT, which SQLite, DuckDB and PostgreSQL all run.

Each new column is a subquery on its row, so that no working column joins the result. A row that
the model refuses leaves that subquery empty, which gives NULL.
"""

from __future__ import annotations

from ..inputs.limits import MAX_MAGNITUDE
from ..inputs.text import show_value
from ..reference import InputError
from ..tables.expressions import is_condition
from .plan import LevelInput, centred_code, header_comment, utf8_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .plan import NumberInput, PlanValue, ScoringPlan

MAX_SQL_COLUMNS = 1_600  # in a table of PostgreSQL's
MAX_SQL_LENGTH = 20_000_000  # characters
_SQL_NAME_BYTES = 63  # PostgreSQL cuts a longer name short
_SQL_RUN = 100  # of additions or ANDs: each is a level of the parse tree, which may have 1,000
# PostgreSQL raises an error outside a function's domain, and where exp or power underflows.
_SQL_FORMS = {
    **{k: f"CASE WHEN {{0}} {k} {{1}} THEN 1e0 ELSE 0e0 END" for k in ("<", "<=", ">", ">=")},
    "==": "CASE WHEN {0} = {1} THEN 1e0 ELSE 0e0 END",
    "!=": "CASE WHEN {0} <> {1} THEN 1e0 ELSE 0e0 END",
    "&": "CASE WHEN {0} <> 0 AND {1} <> 0 THEN 1e0 ELSE 0e0 END",
    "|": "CASE WHEN {0} <> 0 OR {1} <> 0 THEN 1e0 ELSE 0e0 END",
    "/": "{0} / NULLIF({1}, 0)",
    "^": "CASE WHEN {0} < 0 AND {1} <> FLOOR({1}) OR {0} = 0 AND {1} < 0 THEN NULL "
    "WHEN {1} * LN(NULLIF(ABS({0}), 0)) < -708 THEN 0 ELSE POWER({0}, {1}) END",
    "log": "LN(CASE WHEN {0} > 0 THEN {0} END)",
    "sqrt": "SQRT(CASE WHEN {0} >= 0 THEN {0} END)",
    "exp": "CASE WHEN {0} < -708 THEN 0 WHEN {0} < 709 THEN EXP({0}) END",
    "piece": "WHEN {0} < {1} THEN {2} ",
    "spline": "CASE {0}ELSE {1} END",
}
# Scores are compared before they are subtracted, which could overflow. However z − 500 rounds, a
# gap that passes is at most 512, and what is dropped is under e⁻²⁵⁰.
_SQL_ODDS = "CASE WHEN z{0} < z{1} - 500 THEN 0 ELSE EXP(z{0} - z{1}) END"


def sql_scorer(plan: ScoringPlan, name: str = "data") -> str:
    """Return a SELECT of the table's columns, `prediction`, and `p_<class>` for each class."""
    scores, n = _sql_scores(plan), len(plan.classes)
    _check_sql_length((n + 1) * len(scores))
    probabilities = []
    for k in range(n):
        others = [j for j in range(n) if j != k]
        beaten = " OR ".join(f"z{k} < z{j} - 500" for j in others)
        odds = " + ".join(_SQL_ODDS.format(j, k) for j in others)
        probabilities.append(f"CASE WHEN {beaten} THEN 0 ELSE 1 / (1 + {odds}) END")
    labels = _sql_labels(plan.classes)
    wins = [" AND ".join(f"z{k} >= z{j}" for j in range(k + 1, n)) for k in range(n - 1)]
    wins = [f"{probabilities[1]} < {_sql_number(plan.threshold)}"] if n == 2 else wins
    cases = "".join(f"WHEN {win} THEN {label} " for win, label in zip(wins, labels))
    results = [f"CASE {cases}ELSE {labels[-1]} END", *probabilities]
    names = ["prediction", *(f"p_{label}" for label in plan.classes)]
    columns = [
        f"  (SELECT {x}\n{scores}\n  ) AS {_sql_name(as_)}" for x, as_ in zip(results, names)
    ]
    header = header_comment("--", "NULL is a gap. A row that the model would refuse gets NULL.")
    table = ".".join(map(_sql_name, name.split(".")))
    return ",\n".join([f"{header}\nSELECT data.*", *columns]) + f"\nFROM {table} AS data\n"


def _sql_scores(plan: ScoringPlan) -> str:
    """Return the FROM and WHERE that give one row of finite scores z0, z1…, or no row."""
    inputs = [*plan.inputs, *plan.sparse]
    _check_sql_columns(sorted({x.column.name for x in inputs}))
    written: dict[PlanValue, str] = {x: x.name for x in inputs}
    checks = [f"{x.name} IS NOT NULL" for x in inputs]
    for tree, step in plan.steps.items():
        written[step] = f"({plan.expression(tree, _SQL_FORMS, written.__getitem__, _sql_number)})"
        _check_sql_length(len(written[step]))
        if not is_condition(tree):
            checks.append(f"ABS{written[step]} <= {MAX_MAGNITUDE}")
    sums = []
    for k, intercept in enumerate(plan.intercepts):
        terms = [f"CAST({_sql_number(intercept)} AS DOUBLE PRECISION)"]
        for x, text in written.items():
            if k in x.weights:
                centred = centred_code(text, x.centre, _sql_number)
                terms.append(f"{_sql_number(x.weights[k])} * {centred}")
            adds = [f"WHEN {c} THEN {_sql_number(w[k])}" for c, w in x.by_code.items() if k in w]
            terms += [f"CASE {text} {' '.join(adds)} ELSE 0 END"] * bool(adds)
        sums.append(_sql_joined(terms, "\n        + ") + f" AS z{k}")
    # LIMIT keeps the engine from working out a column again at each mention of its name.
    lines = [
        "   FROM (SELECT",
        "      " + ",\n      ".join(sums),
        "     FROM (SELECT",
        "        " + (",\n        ".join(f"{_sql_input(x)} AS {x.name}" for x in inputs) or "0"),
        "       LIMIT 1) AS inputs",
        "     WHERE " + _sql_joined(checks or ["TRUE"], "\n       AND "),
        "     LIMIT 1) AS scores",
        "   WHERE " + " AND ".join(f"z{k} - z{k} = 0" for k in range(len(sums))),
    ]
    return "\n".join(lines)


def _sql_input(x: NumberInput | LevelInput) -> str:
    cell = f"data.{_sql_name(x.column.name)}"
    if isinstance(x, LevelInput):
        text = f"CAST({cell} AS TEXT)"
        codes = {_sql_text(t): "NULL" if k is None else k for t, k in x.codes().items()}
        cases = "".join(f"WHEN {known} THEN {code} " for known, code in codes.items())
        words = ", ".join(map(_sql_text, x.never_new()))
        new = f"ELSE CASE WHEN LOWER(TRIM({text})) NOT IN ({words}) THEN {x.unseen} END "
        code = f"CASE {text} {cases}{new * bool(words)}END"
        return code if x.gap is None else f"CASE WHEN {cell} IS NULL THEN {x.gap} ELSE {code} END"
    # SQLite casts any text to a number. But against a cast, text that is none is out of range.
    low, high, number = (f"CAST({v} AS DOUBLE PRECISION)" for v in (-x.limit, x.limit, cell))
    gap = f"{cell} IS NULL" + "".join(f" OR {number} = {_sql_number(code)}" for code in x.gaps)
    filled = f"WHEN {gap} THEN {'NULL' if x.fill is None else _sql_number(x.fill)} "
    filled *= x.fill is not None or bool(x.gaps)
    return f"CASE WHEN {cell} NOT BETWEEN {low} AND {high} THEN NULL {filled}ELSE {number} END"


def _sql_joined(parts: Sequence[str], operator: str) -> str:
    while len(parts) > _SQL_RUN:
        runs = range(0, len(parts), _SQL_RUN)
        parts = [f"({operator.join(parts[i : i + _SQL_RUN])})" for i in runs]
    return operator.join(parts)


def _check_sql_length(length: int) -> None:
    if length > MAX_SQL_LENGTH:
        raise InputError(
            f"the SQL would have over {MAX_SQL_LENGTH:,} characters; fit fewer terms or classes, "
            "or export to another language"
        )


def _check_sql_columns(names: Sequence[str]) -> None:
    if len(names) > MAX_SQL_COLUMNS:
        raise InputError(
            f"the model uses {len(names):,} columns, and portable SQL has {MAX_SQL_COLUMNS:,}; fit "
            "with l1, or export to another language"
        )
    seen: dict[bytes, str] = {}
    for name in names:
        other = seen.setdefault(name.encode(errors="replace").lower()[:_SQL_NAME_BYTES], name)
        if other != name:
            raise InputError(
                f"SQL cannot tell the columns {show_value(other)} and {show_value(name)} apart, "
                f"for it ignores case and all past {_SQL_NAME_BYTES} bytes; rename one"
            )


def _sql_labels(classes: Sequence[Any]) -> list[str]:
    if all(type(label) in (int, float) for label in classes) or {*map(type, classes)} == {bool}:
        return [str(label).upper() for label in classes]
    return [_sql_text(str(label)) for label in classes]


def _sql_number(x: float) -> str:
    """Write a number with an exponent, without which it would be an exact decimal."""
    return repr(x) if "e" in repr(x) else f"{x!r}e0"


def _sql_name(name: str) -> str:
    if not name:
        raise InputError("SQL cannot hold an empty name; give the column or the table one")
    return _sql_text(name, '"')


def _sql_text(text: str, quote: str = "'") -> str:
    return quote + utf8_bytes(text, "SQL").decode().replace(quote, 2 * quote) + quote
