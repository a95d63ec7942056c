"""A scoring plan as an ES module. Names and levels enter it only as JSON, and as a Map's keys."""

from __future__ import annotations

import json

from ..inputs.limits import MAX_MAGNITUDE
from ..reference import InputError
from .plan import LevelInput, curly_statements, header_comment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .plan import NumberInput, ScoringPlan

_JS_HEADER = "null, undefined and NaN are gaps. A row that the model would refuse is a RangeError."
_JS_START = """\
const { abs, exp, log, pow, sqrt } = Math;

function refuse(reason) {
    throw new RangeError(reason);
}

function cellOf(row, { name, optional }) {
    if (!optional && !row.has(name)) refuse(`the row lacks the column ${name}`);
    const cell = row.get(name);
    return cell === undefined || cell !== cell ? null : cell;
}

function number(row, column) {
    const cell = cellOf(row, column);
    let x = ["number", "bigint", "boolean"].includes(typeof cell) ? Number(cell) : NaN;
    if (cell === null || column.gaps.includes(x)) x = column.fill ?? NaN;
    if (abs(x) <= column.limit) return x;
    const shown = typeof cell === "string" ? JSON.stringify(cell) : cell;
    refuse(`column ${column.name}: cannot read ${shown} as a number`);
}

function level(row, column) {
    const cell = cellOf(row, column), text = String(cell);
    const unseen = column.neverNew.has(text.trim().toLowerCase()) ? null : column.unseen;
    const found = column.codes.has(text) ? column.codes.get(text) : unseen;
    const code = cell === null ? column.gap : found;
    return code ?? refuse(`column ${column.name}: ${text} is not one of its scored levels`);
}

function checked(x) {
    return abs(x) <= LIMIT ? x : refuse("a term is undefined or too large for this row");
}

/** Return the probabilities of CLASSES, for an object or a Map of column: value. */
export function predictProba(given) {
    if (Array.isArray(given) && ORDER.length && given.length === ORDER.length) {
        given = new Map(ORDER.map((name, i) => [name, given[i]]));
    }
    if (Array.isArray(given) || typeof given !== "object") refuse("give {column: value}");
    const row = given instanceof Map ? given : new Map(Object.entries(given));
    const z = [...INTERCEPTS];
    for (const name of row.keys()) {
        if (!SPARSE.has(name)) continue;
        const x = number(row, { name, gaps: [], fill: 0, limit: LIMIT });
        for (const [k, weight] of SPARSE.get(name)) z[k] += weight * x;
    }
"""
_JS_END = """\
    if (!z.every(Number.isFinite)) refuse("the score overflows; check the row's units");
    const top = Math.max(...z), odds = z.map((score) => exp(score - top));
    const total = odds.reduce((a, b) => a + b);
    return odds.map((x) => x / total);
}

/** Return the likeliest class or, of two, the second when its probability >= THRESHOLD. */
export function predict(row) {
    const p = predictProba(row);
    return CLASSES[p.length === 2 ? Number(p[1] >= THRESHOLD) : p.indexOf(Math.max(...p))];
}
"""


def javascript_scorer(plan: ScoringPlan) -> str:
    """Return a module that exports `predictProba`, `predict` and `CLASSES`."""
    for label in plan.classes:
        if isinstance(label, int) and abs(label) > 2**53:
            raise InputError(f"JavaScript would round the class {label}; make the classes text")
    constants = {
        "THRESHOLD": plan.threshold,
        "ORDER": plan.encoding.inputs,
        "INTERCEPTS": plan.intercepts,
        "LIMIT": MAX_MAGNITUDE,
    }
    lines = [
        header_comment("//", _JS_HEADER),
        f"export const CLASSES = {_js_literal(plan.classes)};",
        *(f"const {name} = {_js_literal(value)};" for name, value in constants.items()),
        *(f"const column{x.position} = {{ {_js_column(x)} }};" for x in plan.inputs),
        "const SPARSE = new Map([",
        *(f"    {_js_literal([x.column.name, [*x.weights.items()]])}," for x in plan.sparse),
        "]);",
    ]
    body = curly_statements(plan, _js_input, "const {0} = checked({1});")
    return "\n".join([*lines, _JS_START + body + _JS_END])


def _js_input(x: NumberInput | LevelInput) -> str:
    return f"{'level' if isinstance(x, LevelInput) else 'number'}(row, column{x.position})"


def _js_column(x: NumberInput | LevelInput) -> str:
    keys = ["gap", "unseen"] if isinstance(x, LevelInput) else ["fill", "gaps", "limit"]
    fields = [f"{key}: {_js_literal(getattr(x.column, key))}" for key in ("name", "optional")]
    fields += [f"{key}: {_js_literal(getattr(x, key))}" for key in keys]
    if isinstance(x, LevelInput):
        fields.append(f"codes: new Map({_js_literal(list(x.codes().items()))})")
        fields.append(f"neverNew: new Set({_js_literal(x.never_new())})")
    return ", ".join(fields)


def _js_literal(value: object) -> str:
    return json.dumps(value).replace("<", r"\u003c")  # so that no </script> ends a page's module
