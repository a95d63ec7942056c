"""A scoring plan as one C99 header, which allocates nothing. Text enters it only by `_c_text`."""

from __future__ import annotations

import re

from ..inputs.limits import MAX_MAGNITUDE
from ..inputs.text import show_value
from ..reference import InputError
from .plan import LevelInput, curly_statements, header_comment, utf8_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .plan import NumberInput, ScoringPlan

# Keywords, and the macros of the standard headers that a column might be named after.
_C_RESERVED = """(?x) auto|break|case|char|const|continue|default|do|double|else|enum|extern|float
    |for|goto|if|inline|int|long|register|restrict|return|short|signed|sizeof|static|struct|switch
    |typedef|union|unsigned|void|volatile|while|asm|typeof|bool|true|false|complex|errno|linux|unix
    |std(in|out|err)|math_errhandling|NULL|NAN|INFINITY|EOF|EDOM|ERANGE|BUFSIZ|MAXFLOAT|I
    |DOMAIN|HUGE|OVERFLOW|UNDERFLOW
    |(FP|HUGE|MATH|FLT|DBL|SEEK|EXIT)_\\w+|M_(E|PI|LN|LOG|SQRT|[12]_)\\w*|(U?INT|RAND|SIZE)_M(AX|IN)"""
_C_HEADER = "NAN and NULL are gaps, and text is UTF-8. Link with -lm, and do not use -ffast-math."
# $ stands for the name.
_C_START = """\
#ifndef $_H_INCLUDED
#define $_H_INCLUDED
#include <math.h>
#include <stddef.h>
#include <string.h>
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "gaps and refused rows need NAN: compile without -ffast-math"
#endif

static inline double $_number(double x, double fill, double limit) {
    return isnan(x) ? fill : fabs(x) <= limit ? x : NAN;
}

// A column's texts end with NULL, whose code is that of a gap. A negative code refuses the row,
// and -2 does so for any case and padding of the text.
struct $_text { const char *text; int code; };

// Whether the cell is the word, but for white space around it and for ASCII case.
static inline int $_is_word(const char *cell, const char *word) {
    cell += strspn(cell, " \\t\\r\\n");
    for (; *word; cell++, word++)
        if ((*cell >= 'A' && *cell <= 'Z' ? *cell - 'A' + 'a' : *cell) != *word) return 0;
    return !cell[strspn(cell, " \\t\\r\\n")];
}

static inline double $_level(const char *cell, const struct $_text *known, int unseen) {
    for (; known->text; known++)
        if (cell && (known->code == -2 ? $_is_word(cell, known->text) : !strcmp(cell, known->text)))
            break;
    const int code = known->text || !cell ? known->code : unseen;
    return code < 0 ? NAN : (double)code;
}
"""
_C_SPARSE = """\
    for (size_t j = 0; j < sizeof $_sparse / sizeof *$_sparse; j++) {
        const double x = *(const double *)(const void *)((const char *)row + $_sparse[j].at);
        if (fabs(x) > LIMIT) return 1;
        for (int k = 0; fabs(x) > 0 && k < $_n_classes; k++)
            z[k] += $_sparse[j].weights[k] * x;
    }
"""
_C_END = """\
    double top = z[0], total = 0;
    for (int k = 0; k < $_n_classes; k++) {
        if (!isfinite(z[k])) return 1;
        top = fmax(top, z[k]);
    }
    for (int k = 0; k < $_n_classes; k++) total += out[k] = exp(z[k] - top);
    for (int k = 0; k < $_n_classes; k++) out[k] /= total;
    return 0;
}

// Return the likeliest class or, of two, the second from the threshold up; or NULL.
static inline const char *$_predict(const struct $_row *row) {
    double p[$_n_classes];
    int best = 0;
    if ($_predict_proba(row, p)) return NULL;
    for (int k = 1; k < $_n_classes; k++)
        if ($_n_classes == 2 ? p[k] >= $_threshold : p[k] > p[best]) best = k;
    return $_classes[best];
}
#endif
"""


def c_scorer(plan: ScoringPlan, name: str = "model") -> str:
    """Return a header with `struct NAME_row`, `NAME_predict_proba` and `NAME_predict`."""
    if not re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name):
        raise InputError(f"{show_value(name)} is no name in C; use letters, digits and _")
    fields, members = _c_fields(plan)

    def read(x: NumberInput | LevelInput) -> str:
        cell = f"row->{fields[x.column.name]}"
        if isinstance(x, LevelInput):
            return f"$_level({cell}, $_texts{x.position}, {-1 if x.unseen is None else x.unseen})"
        cell = "".join(f"{cell} == {code!r} ? NAN : " for code in x.gaps) + cell
        return f"$_number({cell}, {'NAN' if x.fill is None else x.fill}, {x.limit})"

    lines = [header_comment("//", _C_HEADER), _C_START, "struct $_row {", *members, "};"]
    labels = ", ".join(_c_text(str(label)) for label in plan.classes)
    lines.append(f"enum {{ $_n_classes = {len(plan.classes)} }};")
    lines.append(f"static const char *const $_classes[] = {{{labels}}};")
    lines.append(f"static const double $_threshold = {plan.threshold!r};")
    lines += [_c_texts(x) for x in plan.inputs if isinstance(x, LevelInput)]
    if plan.sparse:
        entry = f"struct {{ size_t at; double weights[{len(plan.intercepts)}]; }}"
        lines.append(f"static const {entry} $_sparse[] = {{")
        for x in plan.sparse:
            weights = ", ".join(f"[{k}] = {w!r}" for k, w in x.weights.items())
            lines.append(f"    {{offsetof(struct $_row, {fields[x.column.name]}), {{{weights}}}}},")
        lines.append("};")
    check = f"if (!(fabs({{0}}) <= {MAX_MAGNITUDE})) return 1;"
    lines += [
        "\n// Put the classes' probabilities in out and return 0, or refuse the row and return 1.",
        "static inline int $_predict_proba(const struct $_row *row, double *out) {",
        f"    double z[] = {{{', '.join(map(repr, plan.intercepts))}}};",
        "    if (!row) return 1;",
        curly_statements(plan, read, f"const double {{0}} = {{1}};\n    {check}")
        + _C_SPARSE.replace("LIMIT", repr(MAX_MAGNITUDE)) * bool(plan.sparse),
    ]
    return "\n".join([*lines, _C_END]).replace("$", name)


def _c_fields(plan: ScoringPlan) -> tuple[dict[str, str], list[str]]:
    """Return each column's field in the row, and the lines that declare them."""
    kinds: dict[str, str] = {}
    for column in plan.encoding.columns:
        kind = "const char *" if column.kind == "category" else "double "
        if kinds.setdefault(column.name, kind) != kind:
            raise InputError(
                f"column {show_value(column.name)} is both a number and a category, and a field "
                "in C has one type; copy it under another name, and fit again"
            )
    bare = {name: re.sub("[^A-Za-z0-9_]+", "_", name) for name in kinds}
    fields: dict[str, str] = {}
    taken: set[str] = set()
    for name in sorted(kinds, key=lambda name: bare[name] != name):  # C's own names keep theirs
        field = bare[name] if re.match("[A-Za-z]|_[a-z]", bare[name]) else f"x{bare[name]}"
        field += "_" * bool(re.fullmatch(_C_RESERVED, field))
        while field in taken:
            field += f"_{len(taken)}"
        fields[name] = field
        taken.add(field)
    notes = {name: f"  // {_c_text(name)}" * (fields[name] != name) for name in kinds}
    members = [f"    {kind}{fields[name]};{notes[name]}" for name, kind in kinds.items()]
    return fields, members or ["    char unused;"]


def _c_texts(x: LevelInput) -> str:
    entries = [(_c_text(text), code) for text, code in x.codes().items()]
    entries += [*((_c_text(word), -2) for word in x.never_new()), ("NULL", x.gap)]
    lines = "".join(f"    {{{text}, {-1 if code is None else code}}},\n" for text, code in entries)
    return f"static const struct $_text $_texts{x.position}[] = {{\n{lines}}};"


def _c_text(text: str) -> str:
    """Return an ASCII literal. It has no ?, which could start a trigraph, and no $."""
    safe = bytes(range(ord(" "), ord("~") + 1)).translate(None, b'"\\?$')
    return '"' + "".join(chr(b) if b in safe else f"\\{b:03o}" for b in utf8_bytes(text, "C")) + '"'
