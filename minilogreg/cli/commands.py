"""The four commands, each a thin layer over TableModel."""

from __future__ import annotations

import os
import sys

from ..inputs.text import printable_lines
from ..reference import InputError
from ..tables.columns import DateColumn
from ..tables.messages import list_cells
from ..tables.reading import read_csv
from ..tables.table_model import LEFT_OUT_HEADING, TableModel, as_table_model
from .terminal import ProgressLine, print_notes
from .wording import in_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from ..inference.summary import Summary
    from ..tables.table import Table

    CommandOptions = dict[str, Any]

_PLAIN_SETTINGS = (
    "target positive counts weights l2 l1 firth rare fill missing date_order threshold costs "
    "folds seed formula trials cluster strata robust"
)
_COLUMN_LIST_SETTINGS = "features exclude include categorical keep_na keep_case unpenalised"


def fit_command(path: str, options: CommandOptions) -> None:
    model = _fit_model(path, options)
    with ProgressLine("Computing the intervals"):
        summary = model.summary(**_options_among(options, "ci level tests margins"))
        lines = model.diagnostics() if "diagnostics" in options else None
    summary.notes[:] = map(in_options, summary.notes)
    validation = None
    if "cv" in options or "report" in options:
        with ProgressLine("Cross-validating") as progress:
            validation = model.cross_validate(progress)
        validation.failures[:] = map(in_options, validation.failures)
        print_notes(validation.failures)
    evaluation = validation and validation.evaluation()
    if "save" in options:
        from ..deploy.modelfile import save

        save(model, options["save"])
    if lines:
        from ..deploy.predicting import csv_text

        _write_text(csv_text(list(lines[0]), lines), options["diagnostics"])
    if "report" in options:
        from ..report.page import fit_report

        with ProgressLine("Writing the report"):
            page = fit_report(model, summary, validation, source=_source_name(path))
        _write_text(page, options["report"])
    if "json" in options:
        fields = _fit_fields(model, summary)
        if validation:
            fields["cross_validation"] = evaluation and evaluation.to_dict()
            fields["notes"] += validation.failures
        _print_json(fields)
    else:
        _print_tables(model, summary, evaluation if "cv" in options else None, options)


def _print_tables(
    model: TableModel, summary: Summary, metrics: object, options: CommandOptions
) -> None:
    form = options.get("format", "text")
    if form == "text":
        print(printable_lines(f"{summary}\n\n{metrics}" if metrics else str(summary)))
        return
    from ..report.publishing import format_summary

    text = format_summary(model, summary, form)
    if metrics:  # indented, as Markdown's verbatim text
        text += "\n**Metrics**\n" + f"\n{metrics}".replace("\n", "\n    ") + "\n"
    sys.stdout.write(printable_lines(text))
    if form == "csv":  # which has no place for them
        print_notes([*summary.preamble, *summary.statistics().splitlines(), *summary.notes])


def _fit_model(path: str, options: CommandOptions) -> TableModel:
    tables = [_read_data(path, options)]
    settings = _options_among(options, _PLAIN_SETTINGS)
    for key, lists in _options_among(options, _COLUMN_LIST_SETTINGS).items():
        settings[key] = [name for text in lists for name in _split_names(text, tables[0])]
    reference = dict(_split_reference(text, tables[0]) for text in options.get("reference", ()))
    model = TableModel(**settings, reference=reference, standardize="no_standardize" not in options)
    chooses = "auto" in (model.l1, model.l2)
    try:
        with ProgressLine("Choosing the penalty" if chooses else "Fitting") as progress:
            # Popped, so that the file's text can be freed once it has been read as numbers.
            return model.fit(tables.pop(), progress)
    finally:
        model.notes_[:] = map(in_options, model.notes_)
        # The heading of the table lists the columns left out.
        print_notes(note for note in model.notes_ if not note.startswith(LEFT_OUT_HEADING))


def _fit_fields(model: TableModel, summary: Summary) -> dict[str, Any]:
    fields, rows, two = summary.to_dict(), model.rows_, len(model.classes_) == 2
    del fields["separated_rows"]  # which are not lines
    columns: Sequence[Any] = model.encoding_.columns
    return {
        "target": model.target,
        "positive": model.classes_[1] if two else None,
        **fields,
        "rows_used": rows and rows.used,
        "rows_dropped": rows and rows.dropped,
        "lines_dropped": rows and rows.reasons,
        "lines_separated": model.separated_,
        "reference_levels": {c.name: c.reference for c in model.encoding_.referenced},
        "units": {c.name: c.unit for c in columns if c.kind == "number" and c.unit},
        "left_out": {name: in_options(why) for name, why in model.left_out_.items()},
        "l2": model.estimator_.l2,
        "l1": model.estimator_.l1,
        "threshold": model.threshold if two else None,
        "notes": [*model.notes_, *summary.notes],
    }


def predict_command(model_path: str, path: str, options: CommandOptions) -> None:
    from ..deploy.predicting import predict_csv

    model = _load_table_model(model_path, options)
    with ProgressLine(
        "Scoring", enabled="output" in options or not sys.stdout.isatty()
    ) as progress:
        output = options.get("output") or sys.stdout
        level = options.get("level", 0.95) if "interval" in options else None
        settings = {**_reading(options), **_options_among(options, "explain")}
        notes = predict_csv(model, path, output, progress=progress, level=level, **settings)
    sys.stdout.flush()
    print_notes(map(in_options, notes))


def evaluate_command(model_path: str, path: str, options: CommandOptions) -> None:
    model = _load_table_model(model_path, options)
    if model.response_ and "target" in options:
        names = list_cells([column.name for column in model.response_.columns])
        raise InputError(f"--target: this model works its response out; give the columns {names}")
    model.target = options.get("target", model.target)
    evaluation = model.evaluate(_read_data(path, options))
    evaluation.notes[:] = map(in_options, evaluation.notes)
    if "report" in options:
        from ..report.page import evaluation_report

        page = evaluation_report(model, evaluation, source=_source_name(path))
        _write_text(page, options["report"])
    if "json" in options:
        _print_json(evaluation.to_dict())
    else:
        print(printable_lines(str(evaluation)))


def export_command(model_path: str, options: CommandOptions) -> None:
    from ..deploy.export import export_scorer
    from ..deploy.modelfile import load

    source = export_scorer(load(model_path), **_options_among(options, "to name"))
    if "output" in options:
        _write_text(source, options["output"])
    else:
        sys.stdout.write(printable_lines(source) if sys.stdout.isatty() else source)


COMMAND_RUNNERS: dict[str, Callable[..., None]] = {
    "fit": fit_command,
    "predict": predict_command,
    "evaluate": evaluate_command,
    "export": export_command,
}


def refuse_unsafe_outputs(paths: Sequence[str], options: CommandOptions) -> None:
    """Refuse, before any work, an output that is an input, is given twice, or has no folder."""
    outputs = list(_options_among(options, "save report diagnostics output").values())
    if len(set(map(os.path.realpath, outputs))) < len(outputs):
        raise InputError("two outputs name the same file; give each its own")
    for output in outputs:
        if os.path.isdir(output) or not os.path.isdir(os.path.dirname(output) or "."):
            raise InputError(f'cannot write "{output}"; name a file in a folder that exists')
    for output in [1, *outputs] if os.path.isfile(1) else outputs:
        from ..deploy.writing import refuse_overwrite

        for path in paths:
            refuse_overwrite(output, 0 if path == "-" else path)


def _options_among(options: CommandOptions, keys: str) -> CommandOptions:
    return {key: options[key] for key in keys.split() if key in options}


def _reading(options: CommandOptions) -> CommandOptions:
    settings = _options_among(options, "encoding decimal header_line")
    return {**settings, "header": "no_header" not in options}


def _read_data(path: str, options: CommandOptions) -> Table:
    with ProgressLine("Reading", enabled=path != "-"):
        return read_csv(path, **_reading(options))


def _source_name(path: str) -> str | None:
    return None if path == "-" else os.path.basename(path)


def _split_names(text: str, table: Table) -> list[str]:
    """Split A,B at its commas, but for those within a column's name."""
    parts, names = text.split(","), []
    while parts:
        ends = (n for n in range(len(parts), 1, -1) if table.matches(",".join(parts[:n]).strip()))
        n = next(ends, 1) if any("," in name for name in table.names) else 1
        names.append(",".join(parts[:n]).strip())
        del parts[:n]
    return [name for name in names if name]


def _split_reference(text: str, table: Table) -> tuple[str, str]:
    """Split COL=LEVEL at the sign that ends a column's name."""
    signs = [i for i, character in enumerate(text) if character == "="]
    at = next((i for i in signs if table.matches(text[:i])), signs[0])
    return text[:at], text[at + 1 :]


def _load_table_model(path: str, options: CommandOptions) -> TableModel:
    from ..deploy.modelfile import load

    model = as_table_model(load(path))
    if "threshold" in options or "costs" in options:
        model.set_threshold(options.get("threshold"), options.get("costs"))
    model.encoding_.missing += [word.strip().lower() for word in options.get("missing", ())]
    for column in model.encoding_.columns:
        if isinstance(column, DateColumn) and "date_order" in options:
            column.order, column.declared = options["date_order"], True
    return model


def _print_json(fields: dict[str, Any]) -> None:
    import json

    print(json.dumps(fields, indent=2, allow_nan=False))


def _write_text(text: str, path: str) -> None:
    from ..deploy.writing import atomic_file

    with atomic_file(path) as file:
        file.write(text)
