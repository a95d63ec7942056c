"""Scoring a CSV file into another, a batch at a time."""

from __future__ import annotations

import os
import re
from collections import Counter

from ..inputs.text import printable_lines
from ..tables.columns import CategoryColumn
from ..tables.explaining import explanation_columns
from ..tables.messages import count_of, list_cells, quote_cell
from ..tables.reading import CsvReader
from ..tables.table_model import as_table_model, assumption_notes
from .writing import atomic_file, refuse_overwrite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any, TextIO

    from ..model import LogisticRegression
    from ..tables.reading import CsvSource
    from ..tables.table import Table
    from ..tables.table_model import RowScores, TableModel

# A spreadsheet runs what starts with one of these, unless it is a number.
_FORMULA_SIGNS = "=@＝＠＋－+-"
_FORMULA_START = r"[^\S\n]*(?:[=@＝＠＋－]|[+-](?![\d.,' \u00a0\u202f]*(?:[eE][+-]?\d+)?%? *{end}))"
_FORMULA_CELL = r"\s*" + _FORMULA_START.format(end=r"\Z")
_FORMULA_AMONG_CELLS = "\0" + _FORMULA_START.format(end="\0")
_NEEDS_QUOTES = ',"\n\r;\t'  # the last two for a spreadsheet set to split at them


def predict_csv(
    model: TableModel | LogisticRegression,
    source: CsvSource,
    output: str | os.PathLike[str] | TextIO,
    encoding: str = "utf-8",
    decimal: str | None = None,
    header_line: int | None = None,
    progress: Callable[[int], None] | None = None,
    header: bool = True,
    level: float | None = None,
    explain: bool = False,
) -> list[str]:
    """Write a CSV file's rows with `prediction`, `p_<class>`… and `reason`. Return the notes.

    `output` is a path, written whole or not at all, or a file open as text. Memory does not grow
    with the file. `progress` is told how many rows are done. A confidence `level` adds `ci_low`
    and `ci_high`, and `explain` each column's contribution. The rest is as for `read_csv`.
    """
    if isinstance(output, (str, os.PathLike)):
        if isinstance(source, (str, os.PathLike)):
            refuse_overwrite(os.fspath(output), 0 if source == "-" else os.fspath(source))
        with atomic_file(output) as file:
            return predict_csv(
                model,
                source,
                file,
                encoding,
                decimal,
                header_line,
                progress,
                header,
                level,
                explain,
            )
    model = as_table_model(model)
    model.require_fitted()
    with CsvReader(source, encoding, decimal, header_line, header) as reader:
        categories = [c for c in model.encoding_.columns if isinstance(c, CategoryColumn)]
        reader.keeps_empty_rows = True
        reader.conventions.trimmed = not any(column.spaced_levels for column in categories)
        notes = _score_batches(model, reader, output, progress, level, explain)
    return reader.notes + notes


def _score_batches(
    model: TableModel,
    reader: CsvReader,
    output: TextIO,
    progress: Callable[[int], None] | None,
    level: float | None,
    explain: bool,
) -> list[str]:
    shown = printable_lines if hasattr(output, "isatty") and output.isatty() else str
    no_rows = reader.table([[]] * len(reader.names), [])
    model.score_rows(no_rows, level)  # is all that it needs there?
    why = explanation_columns(model, no_rows, []) if explain else {}
    added, notes = _added_names(
        model, reader.names, ["ci_low", "ci_high"] * (level is not None) + list(why)
    )
    output.write(shown(",".join(_csv_cells([*reader.names, *added])) + "\n"))
    done, unscored, first = 0, 0, ""
    assumed: Counter[str] = Counter()
    for block in reader.blocks():
        batch = reader.table(*block)
        scores = model.score_rows(batch, level)
        why = explanation_columns(model, batch, scores.probabilities) if explain else {}
        output.write(shown(_scored_lines(model, batch, scores, list(why.values()))))
        if scores.reasons and not first:
            first = f"{batch.place(min(scores.reasons))} ({scores.reasons[min(scores.reasons)]})"
        done, unscored = done + len(batch), unscored + len(scores.reasons)
        assumed.update(scores.assumed)
        if progress:
            progress(done)
    if unscored:
        notes.append(
            f"no prediction for {unscored} of {count_of(done, 'row')}, first on {first}; "
            f"see the column {quote_cell(added[-1])}"
        )
    return notes + assumption_notes(assumed) + _sparse_notes(model, reader.names)


def _sparse_notes(model: TableModel, names: Sequence[str]) -> list[str]:
    """Count the columns that a sparse model takes for 0, and those that it does not know."""
    if not model.encoding_.sparse:
        return []
    own = dict.fromkeys(column.name for column in model.encoding_.columns)
    absent = list(filter(set(own).difference(names).__contains__, own))
    unknown = [name for name in names if name not in own]
    kinds = {"of the model, absent and taken as 0": absent, "unknown to the model": unknown}
    return [f"{count_of(len(v), 'column')} {k}: {list_cells(v)}" for k, v in kinds.items() if v]


def _added_names(
    model: TableModel, names: Sequence[str], more: list[str]
) -> tuple[list[str], list[str]]:
    """Return the new columns' names, numbered where the input has them already, and notes."""
    added, notes = [], []
    for wanted in ["prediction", *(f"p_{label}" for label in model.classes_), *more, "reason"]:
        name, number = wanted, 1
        while name in names or name in added:
            number += 1
            name = f"{wanted}_{number}"
        if number > 1:
            notes.append(f"the input has a column {quote_cell(wanted)}; ours is {quote_cell(name)}")
        added.append(name)
    return added, notes


def _scored_lines(model: TableModel, batch: Table, scores: RowScores, why: list[list[str]]) -> str:
    labels: dict[Any, str] = dict(zip(model.classes_, _csv_cells(list(map(str, model.classes_)))))
    labels[None] = ""
    blank = "," * (len(model.classes_) - 1)
    reasons = [""] * len(batch)
    for row, reason in scores.reasons.items():
        reasons[row] = reason
    columns = [
        *map(_csv_cells, batch.columns),
        map(labels.__getitem__, scores.predictions),
        [",".join(map(repr, row)) if row else blank for row in scores.probabilities],
    ]
    if scores.intervals:
        columns.append([",".join(map(repr, ends or ())) or "," for ends in scores.intervals])
    columns += map(_csv_cells, [*why, reasons])
    return "\n".join(map(",".join, zip(*columns))) + "\n"


def csv_text(names: Sequence[str], records: Sequence[Mapping[str, Any]]) -> str:
    """Return these fields of the records as CSV. One that is absent or None is empty."""
    columns = ([name, *(record.get(name) for record in records)] for name in names)
    cells = (_csv_cells(["" if x is None else str(x) for x in column]) for column in columns)
    return "\n".join(map(",".join, zip(*cells))) + "\n"


def _csv_cells(cells: Sequence[Any]) -> Sequence[str]:
    """Return text cells as CSV holds them, with an apostrophe before any formula."""
    text = "\0" + "\0".join(cells) + "\0"
    signed = any(sign in text for sign in _FORMULA_SIGNS)
    if signed and ("\n" in text or re.search(_FORMULA_AMONG_CELLS, text)):
        is_formula = re.compile(_FORMULA_CELL).match
        cells = ["'" + cell if is_formula(cell) else cell for cell in cells]
    if any(character in text for character in _NEEDS_QUOTES):
        needs_quotes = re.compile(f"[{_NEEDS_QUOTES}]").search
        cells = ['"' + c.replace('"', '""') + '"' if needs_quotes(c) else c for c in cells]
    return cells
