"""The two reports, each one self-contained HTML page."""

from __future__ import annotations

from itertools import islice, repeat

from ..tables.encoding import CategoryColumn
from .coefficients import coefficient_tables, odds_section, penalty_section
from .curves import expect_plottable
from .figures import show_count, show_share
from .markup import (
    html_beside,
    html_caution,
    html_element,
    html_list,
    html_page,
    html_table,
    html_tiles,
)
from .performance import evaluation_basis
from .scorecard import decision_section, headline_tiles, performance_section

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..inference.summary import Summary
    from ..metrics.evaluation import Evaluation
    from ..tables.folding import TableValidation
    from ..tables.rows import RowAccount
    from ..tables.table_model import TableModel

_MOST_NAMED_COLUMNS = 12
_MOST_REASONS = 20
_MOST_TERMS_IN_PLACE = 40  # More would bury the results, so they go last.


def _counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def _what_is_modelled(model: TableModel) -> str:
    expect_plottable(model, "require_fitted", "a TableModel")
    model.require_fitted()
    classes, names = model.classes_, list(dict.fromkeys(c.name for c in model.encoding_.columns))
    outcome = (
        f"the probability that {model.target} is “{classes[1]}” rather than “{classes[0]}”"
        if len(classes) == 2
        else f"a probability for each of the {len(classes):,} classes of {model.target}"
    )
    listed = ": " + ", ".join(names) if 0 < len(names) <= _MOST_NAMED_COLUMNS else ""
    return (
        f"This logistic regression gives {outcome}, from {_counted(len(names), 'column')}{listed}."
    )


def _how_it_was_fitted(model: TableModel) -> str:
    fitted, choice = model.estimator_, model.penalty_choice_
    penalties = [
        f"an {name.upper()} penalty of {value:g}"
        + (", chosen by cross-validation" if choice and choice.penalty == name else "")
        for name, value in (("l2", fitted.l2), ("l1", fitted.l1))
        if value
    ]
    text = f"It was fitted by {'Firth’s method' if fitted.firth else 'maximum likelihood'}"
    text += f", with {' and '.join(penalties)}." if penalties else "."
    if penalties and model.standardize:
        text += " Number columns are penalised at unit variance, and reported in their own units."
    if model.counts is not None:
        text += f" Each row counts as many times as the column {model.counts} says."
    elif model.weights is not None:
        text += f" Rows have sampling weights, from the column {model.weights}."
    return text


def _rows_accounted(account: RowAccount) -> str:
    if not account.dropped:
        return f"All {account.used:,} rows were used."
    total = account.used + account.dropped
    text = f"Of {total:,} rows, {account.used:,} were used and {account.dropped:,} left out."
    overlap = sum(map(len, account.reasons.values())) > account.dropped
    return text + " A row can have more than one reason." if overlap else text


def _reasons_table(account: RowAccount) -> str:
    rows, remarks = [], []
    for reason, places in islice(account.reasons.items(), _MOST_REASONS):
        rows.append((reason, f"{len(places):,}"))
        some = ", ".join(map(str, places[:5])) + ", …" * (len(places) > 5)
        remarks.append(f"{account.unit}{'s' * (len(places) > 1)} {some}")
    if others := list(account.reasons.values())[_MOST_REASONS:]:
        rows.append((_counted(len(others), "other reason"), f"{len(set().union(*others)):,}"))
        remarks.append("")
    return html_table(["Reason left out", "Rows"], rows, remarks=remarks)


def _class_sizes(model: TableModel) -> str:
    data = model.training_set()
    sizes = [0.0] * len(model.classes_)
    for code, weight in zip(data.y, data.weights or repeat(1.0)):
        sizes[code] += weight
    rows = [
        (str(label), show_count(size), show_share(size / sum(sizes)))
        for label, size in zip(model.classes_, sizes)
    ]
    unit = "Count" if model.counts is not None else "Weight" if data.weights else "Rows"
    return html_table([model.target, unit, "Share"], rows)


def _data_section(model: TableModel, account: RowAccount) -> list[str]:
    references = [
        (f"{column.name}={column.reference}", f"{len(column.levels):,}")
        for column in model.encoding_.columns
        if isinstance(column, CategoryColumn)
    ]
    tables = [
        _reasons_table(account) if account.dropped else "",
        _class_sizes(model),
        html_table(["Reference level", "Levels in all"], references) if references else "",
    ]
    return [
        html_element("h2", "The data"),
        html_element("p", _rows_accounted(account)),
        html_beside(tables),
        html_list(note for note in model.notes_ if note != str(account)),
    ]


def _validation_gap(scored: Evaluation | None, used: int) -> str:
    if scored is None:
        return "The model could not be cross-validated, so this page gives no measure of accuracy."
    # A counted row can lie partly in a fold that was scored and partly in one that was not.
    part = f"{scored.rows:,} of the {used:,} rows" if scored.rows < used else "some of the counts"
    return (
        f"Only {part} could be cross-validated. "
        "The others may be the hardest, so the figures may flatter the model."
    )


def _validation_section(model: TableModel, scored: Evaluation) -> list[str]:
    folds = f"{model.folds} folds" if model.folds <= scored.rows else "folds"
    units = "rows" if model.counts is None else "observations that the rows count"
    method = (
        f"The {units} were dealt at random (seed {model.seed}) into {folds}, with the classes in "
        "proportion. Each fold was scored by a model fitted to the others, to which it was new."
    )
    if model.penalty_choice_:
        method += " The penalty was chosen afresh inside each fold."
    heading = html_element("h2", "Cross-validated performance")
    return [heading, html_element("p", method), *performance_section(scored, scored.notes)]


def _source_line(source: str | None) -> str:
    return html_element("p", f"Data: {source}", "aside") if source else ""


def fit_report(
    model: TableModel,
    summary: Summary | None = None,
    cross_validation: TableValidation | None = None,
    *,
    source: str | None = None,
) -> str:
    """Return the HTML page on a fitted TableModel. `source` names the data, for the heading.

    The summary and the cross-validation are computed if they are not given.
    """
    opening = f"{_what_is_modelled(model)} {_how_it_was_fitted(model)}"
    account = model.training_set().account
    validation = cross_validation or model.cross_validate()
    scored = validation.evaluation(model.threshold)
    used = ("Rows used", f"{account.used:,}", f"{account.dropped:,} left out")
    summary = summary or model.summary()
    tables, appendix = coefficient_tables(summary), []
    if len(summary.terms) > _MOST_TERMS_IN_PLACE:
        appendix = [html_element("h2", "Every coefficient"), *tables]
        tables = [html_element("p", f"All {len(summary.terms):,} coefficients are at the end.")]
    gap = _validation_gap(scored, account.used) if validation.failures else ""
    body = [
        _source_line(source),
        html_element("p", opening),
        gap and html_caution(gap, validation.failures),
        html_tiles([used, *(headline_tiles(scored, in_part=bool(gap)) if scored else ())]),
        *_data_section(model, account),
        *odds_section(model, summary),
        *tables,
        *penalty_section(model, summary),
        *(_validation_section(model, scored) if scored else ()),
        *decision_section(model.classes_, model.threshold, model.costs, scored),
        html_caution(gap) if gap and scored else "",
        *appendix,
    ]
    return html_page(f"A model of {model.target}", body)


def evaluation_report(
    model: TableModel, evaluation: Evaluation, *, source: str | None = None
) -> str:
    """Return the HTML page on what `model.evaluate` found. `source` names the data."""
    opening, basis = _what_is_modelled(model), evaluation_basis(evaluation)
    flattery = "These are the rows that the model was fitted to, so the figures flatter it."
    costs = model.costs if evaluation.threshold == model.threshold else None
    body = [
        _source_line(source),
        html_element("p", opening),
        html_tiles([("Rows scored", f"{evaluation.rows:,}", ""), *headline_tiles(evaluation)]),
        html_caution(flattery) if evaluation.basis == "training rows" else "",
        html_list(evaluation.notes),
        html_element("h2", "Performance"),
        html_element("p", f"{basis}."),
        *performance_section(evaluation),
        *decision_section(model.classes_, evaluation.threshold, costs, evaluation),
    ]
    return html_page(f"Evaluation of a model of {model.target}", body)
