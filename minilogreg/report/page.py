"""The two reports, each one self-contained HTML page, and their sections on the fit."""

from __future__ import annotations

from itertools import groupby, islice, repeat
from operator import mul

from ..reference import MinilogregError
from .curves import (
    expect_plottable,
    odds_ratio_meaning,
    odds_terms,
    plot_odds_ratios,
    plot_penalty_choice,
    plot_penalty_path,
)
from .findings import finding_sections
from .markup import (
    html_beside,
    html_caution,
    html_element,
    html_figures,
    html_list,
    html_page,
    html_table,
    html_tiles,
)
from .performance import evaluation_basis
from .scorecard import decision_section, headline_tiles, performance_section
from .text import NO_FIGURE, show_count, show_figure, show_odds_ratio, show_p_value, show_share

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..inference.summary import Summary, Term
    from ..metrics.evaluation import Evaluation
    from ..tables.folding import TableValidation
    from ..tables.rows import RowAccount
    from ..tables.table_model import TableModel
    from .chart import Picture


_MOST_NAMED_COLUMNS = 12
_MOST_REASONS = 20
_MOST_TERMS_IN_PLACE = 40  # More would bury the results, so they go last.

# A path is twenty more fits. Past this many rows times coefficients it would outlast the rest.
_MOST_PATH_WORK = 200_000
_CLASSES_A_TABLE = 5  # More would run off a printed page.
_FIT_STATISTICS = {
    "log_likelihood": "Log-likelihood",
    "deviance": "Deviance",
    "null_deviance": "Null deviance",
    "aic": "AIC",
    "bic": "BIC",
    "mcfadden_r2": "McFadden’s R²",
}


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
    text += f" Its formula is {model.formula}." if model.formula else ""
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
    _, codes, weights = data.outcomes()
    for code, weight in zip(codes, weights or repeat(1.0)):
        sizes[code] += weight
    rows = [
        (str(label), show_count(size), show_share(size / sum(sizes)))
        for label, size in zip(model.classes_, sizes)
    ]
    unit = "Count" if model.counts is not None else "Weight" if data.weights else "Rows"
    unit = "Trials" if data.trials and model.weights is None else unit
    return html_table([model.target, unit, "Share"], rows)


def _data_section(model: TableModel, account: RowAccount) -> list[str]:
    references = [
        (f"{column.name}={column.reference}", f"{len(column.levels):,}")
        for column in model.encoding_.referenced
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
    units = units if model.cluster is None else f"clusters of {model.cluster}"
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
    in_part = validation.failures or validation.unscored
    gap = _validation_gap(scored, account.used) if in_part else ""
    body = [
        _source_line(source),
        html_element("p", opening),
        gap and html_caution(gap, validation.failures),
        html_tiles([used, *(headline_tiles(scored, in_part=bool(gap)) if scored else ())]),
        *_data_section(model, account),
        *odds_section(model, summary),
        *tables,
        *finding_sections(model, summary),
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


def _term_cells(term: Term, summary: Summary, is_ratio: bool) -> dict[str, str]:
    """Return a term's row, by the heading of each column that this summary has."""
    ratio = show_odds_ratio(term.coef) if is_ratio else ""
    cells = {"Coefficient": show_figure(term.coef), "Odds ratio": ratio}
    if summary.errors:
        ends = " to ".join(map(show_odds_ratio, (term.ci_low, term.ci_high)))
        cells[f"Ratio’s {100 * summary.level:g}% interval"] = ends if is_ratio else ""
        cells["Std. error of coefficient"] = show_figure(term.std_err)
        cells["p-value"] = show_p_value(term.p_value)
    if term.status != "estimated":
        cells = {**dict.fromkeys(cells, NO_FIGURE), "Coefficient": term.status.replace("_", " ")}
    return {"Term": term.name, **cells}


def _score_tables(summary: Summary) -> list[str]:
    """Return a penalised softmax's coefficients, in tables with a column for each class."""
    n, tables = len(summary.terms) // len(summary.classes), []
    for first in range(0, len(summary.classes), _CLASSES_A_TABLE):
        terms = summary.terms[first * n : (first + _CLASSES_A_TABLE) * n]
        rows = [[terms[j].name, *(show_figure(t.coef) for t in terms[j::n])] for j in range(n)]
        tables.append(html_table(["Term", *(str(term.label) for term in terms[::n])], rows))
    return tables


def coefficient_tables(summary: Summary) -> list[str]:
    """Return every coefficient, and the notes on them."""
    parts: list[str] = []
    notes = list(summary.notes)
    if summary.reference_class is None:
        parts += _score_tables(summary)
        notes.append("These are each class’s coefficients. Only their differences have meaning.")
    else:
        for label, terms in groupby(summary.terms, key=lambda term: term.label):
            if len(summary.classes) > 2:
                parts.append(html_element("h3", f"“{label}” against “{summary.reference_class}”"))
            # An intercept comes first. Its exponential is an odds, not a ratio of odds.
            rows = [
                _term_cells(term, summary, j > 0 or term.name != "(intercept)")
                for j, term in enumerate(terms)
            ]
            parts.append(html_table(list(rows[0]), [list(row.values()) for row in rows]))
    if summary.errors:
        profile = "profile-likelihood intervals and likelihood-ratio p-values"
        kind = "Wald intervals" if summary.ci == "wald" else profile
        on = f", by t on {summary.design_df:,.10g} df" if summary.design_df else ""
        notes.insert(0, f"Standard errors are {summary.errors}, with {kind}{on}.")
    return [*parts, html_list(notes), *_fit_statistics(summary)]


def _fit_statistics(summary: Summary) -> list[str]:
    rows = [
        (title, show_figure(getattr(summary, name), 3 if name == "mcfadden_r2" else 5))
        for name, title in _FIT_STATISTICS.items()
        if getattr(summary, name) is not None
    ]
    if summary.lr_statistic is not None:
        test = f"Likelihood-ratio χ², {summary.lr_df} df"
        rows.append((test, show_figure(summary.lr_statistic, 5)))
        rows.append(("Its p-value", show_p_value(summary.lr_p_value)))
    heading = html_element("h3", "Fit to the training rows")
    return [heading, html_table(["Statistic", "Value"], rows)] if rows else []


def odds_section(model: TableModel, summary: Summary) -> list[str]:
    """Return the odds ratios as a picture, and how to read them."""
    reading = (
        f"An odds ratio multiplies {odds_ratio_meaning(summary)}, for one more unit of a number "
        "column or for a level in place of its reference level, with the other columns held fixed. "
        "A ratio of 1 changes nothing. Ratios show association, not cause."
    )
    if model.formula:
        reading += (
            " Where a column is in several terms, as in an interaction or a curve, no one ratio is"
            " its effect."
        )
    parts = [html_element("h2", "Odds ratios and coefficients"), html_element("p", reading)]
    if not odds_terms(summary):
        return parts
    caption, scales = "To the right of the dashed line a term raises the odds.", None
    if model.standardize and (model.estimator_.l1 or model.estimator_.l2):
        scales = model.term_scales()
        caption += " This picture is per standard deviation; the table is per unit."
    return [*parts, html_figures((plot_odds_ratios(summary, 30, scales=scales), caption))]


def _path_figure(model: TableModel) -> list[tuple[Picture, str]]:
    path, scales = model.path(), model.term_scales()
    if path is None or not scales:
        return []
    path.coefs = [[list(map(mul, row, scales)) for row in coef] for coef in path.coefs]
    units = "per standard deviation" if model.standardize else "per unit"
    caption = f"Coefficients, {units} of a number column, as the penalty grows."
    return [(plot_penalty_path(path, getattr(model.estimator_, path.penalty)), caption)]


def penalty_section(model: TableModel, summary: Summary) -> list[str]:
    """Return how the penalty was chosen and what it does, or nothing for a fit without one."""
    fitted, choice = model.estimator_, model.penalty_choice_
    if not (fitted.l1 or fitted.l2):
        return []
    effect, figures = "The penalty pulls the coefficients towards 0.", []
    if fitted.l1:
        slopes = [coef for row in fitted.coef_ for coef in row]
        effect += f" It holds {slopes.count(0):,} of the {len(slopes):,} at exactly 0."
    if choice:
        caption = "Lower is better. The dashed line is the penalty that was chosen."
        figures.append((plot_penalty_choice(choice), caption))
    if choice or summary.rows_used * len(summary.terms) <= _MOST_PATH_WORK:
        try:
            figures += _path_figure(model)
        except MinilogregError as error:
            effect += f" Its path could not be drawn: {error}"
    elif not fitted.l1:
        return []
    return [html_element("h2", "The penalty"), html_element("p", effect), html_figures(*figures)]
