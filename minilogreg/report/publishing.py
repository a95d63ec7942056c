"""A model's tables for a paper, as Markdown or CSV, with the rows and events of each level."""

from __future__ import annotations

import re

from ..deploy.predicting import csv_text
from ..inference.summary import Term
from ..inputs.settings import check_option
from ..inputs.text import printable_text
from ..tables.analysis import Analysis
from .text import show_count, show_figure, show_odds_ratio, show_p_value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from ..inference.summary import Summary
    from ..tables.table_model import TableModel

_CSV_FIELDS = (
    "table class name status rows events coef effect std_err z statistic df p_value ci_low ci_high "
    "odds_ratio odds_low odds_high"
)
# What can begin markup. An underscore between letters cannot, and is common in names.
_MARKDOWN_SIGNS = r"[\\`*\[\]<>|&~$^#@!]|(?<![^\W_])_|_(?![^\W_])|^[-+=:]|(?<=\d)[.)](?= )"


def format_summary(model: TableModel, summary: Summary, form: str = "markdown") -> str:
    """Return `model.summary(...)` as "markdown", for reading, or as "csv", with every digit."""
    check_option("format", form, ("markdown", "csv"))
    rows = list(_counted_terms(model, summary))
    if form == "csv":
        tables = {"terms": [{**term.to_dict(), **sizes} for term, sizes in rows]}
        tables["tests"] = list(map(vars, summary.tests or ()))
        tables["margins"] = [margin.to_dict() for margin in summary.margins or ()]
        records = [{"table": name, **row} for name, table in tables.items() for row in table]
        return csv_text(_CSV_FIELDS.split(), records)
    words = 1 + (len(summary.classes) > 2)
    cells = [_paper_cells(term, sizes, summary) for term, sizes in rows]
    table = [list(cells[0]), *(list(row.values()) for row in cells)]
    blocks = [_markdown_text(" ".join(summary.preamble) + "."), _markdown_table(table, words)]
    for title, table, words in summary.more_tables():
        blocks += [f"**{_markdown_text(title)}**", _markdown_table(table, words)]
    remarks = [*summary.statistics().splitlines(), *summary.notes]
    blocks.append("\n".join(f"- {_markdown_text('; '.join(r.split('   ')))}" for r in remarks))
    return "\n\n".join(blocks) + "\n"


def _counted_terms(model: TableModel, summary: Summary) -> Iterator[tuple[Term, dict[str, float]]]:
    """Yield each term, after its reference level if it is the first, with its rows and events."""
    sizes, encoding = Analysis(model).class_sizes(), model.encoding_
    references = {
        f"{c.name}={level}": str(c.reference)
        for c in encoding.referenced
        for level in c.levels[1:2]
    }
    for own in (term for term in encoding.terms.terms if len(term.variables) == 1 and term.columns):
        first = own.columns[0].name
        if first in references or first == f"{own.name}=TRUE":
            source = own.sources[0] if first in references else own.name
            name = references[first] = f"{source}={references.get(first, 'FALSE')}"
            by_class = zip(sizes[""], *(sizes[column.name] for column in own.columns))
            sizes[name] = [total - sum(others) for total, *others in by_class]
    sizes["(intercept)"] = sizes[""]
    for term in summary.terms:
        listed = [term]
        if term.name in references:
            listed.insert(0, Term(term.label, references[term.name], 0.0, limit="reference"))
        for each in listed:
            size, k = sizes.get(each.name), summary.classes.index(term.label)
            counts = {"rows": sum(size), "events": size[k]} if size else {}
            yield each, {key: n if n % 1 else int(n) for key, n in counts.items()}


def _paper_cells(term: Term, sizes: dict[str, float], summary: Summary) -> dict[str, str]:
    cells = {"Class": str(term.label)} if len(summary.classes) > 2 else {}
    counted = [show_count(size) for size in sizes.values()] or ["", ""]
    cells.update(
        zip(["Term", "Trials" if summary.grouped else "Rows", "Events"], [term.name, *counted])
    )
    figures = {"Coefficient": show_figure(term.coef, 3)}
    is_ratio = term.name != "(intercept)"
    if summary.errors:
        figures["Std. error"] = show_figure(term.std_err, 3)
    if summary.reference_class is not None:
        figures["Odds ratio"] = show_odds_ratio(term.coef) * is_ratio
    if summary.errors:
        ends = " to ".join(map(show_odds_ratio, (term.ci_low, term.ci_high)))
        figures[f"{100 * summary.level:g}% interval"] = ends * is_ratio
        figures["p"] = show_p_value(term.p_value)
    if term.status != "estimated":
        figures = {**dict.fromkeys(figures, ""), "Coefficient": term.status.replace("_", " ")}
    return {**cells, **figures}


def _markdown_text(text: str) -> str:
    return re.sub(_MARKDOWN_SIGNS, r"\\\g<0>", printable_text(text))


def _markdown_table(rows: Sequence[Sequence[Any]], words: int) -> str:
    """Return a table whose first `words` columns are users' text, and the others figures."""
    head, *body = ([*map(_markdown_text, row[:words]), *row[words:]] for row in rows)
    rule = ["---"] * words + ["---:"] * (len(head) - words)
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, rule, *body])
