"""The sections of a page that describe a fit's coefficients and its penalty."""

from __future__ import annotations

from itertools import groupby
from operator import mul

from ..errors import MinilogregError
from .curves import plot_penalty_choice, plot_penalty_path
from .figures import NO_FIGURE, show_figure, show_odds_ratio
from .markup import html_element, html_figures, html_list, html_table
from .odds import odds_ratio_meaning, odds_terms, plot_odds_ratios

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..summary import Summary, Term
    from ..tables.table_model import TableModel

_FIT_STATISTICS = {
    "log_likelihood": "Log-likelihood",
    "deviance": "Deviance",
    "null_deviance": "Null deviance",
    "aic": "AIC",
    "bic": "BIC",
    "mcfadden_r2": "McFadden’s R²",
}


def _show_p_value(p: float | None) -> str:
    return "<1e-300" if p is not None and p < 1e-300 else show_figure(p, 2)


def _term_cells(term: Term, summary: Summary) -> dict[str, str]:
    """Return a term's row, by the heading of each column that this summary has."""
    cells = {"Coefficient": show_figure(term.coef)}
    if summary.errors:
        cells["Standard error"] = show_figure(term.std_err)
        cells["p-value"] = _show_p_value(term.p_value)
    if summary.reference_class is not None:
        cells["Odds ratio"] = show_odds_ratio(term.coef)
    if summary.errors:
        ends = map(show_odds_ratio, (term.ci_low, term.ci_high))
        cells[f"Its {100 * summary.level:g}% interval"] = " to ".join(ends)
    if term.aliased:
        cells = {**dict.fromkeys(cells, NO_FIGURE), "Coefficient": "aliased"}
    elif term.name == "(intercept)":  # Its exponential is an odds, not a ratio of odds.
        cells.update(dict.fromkeys(list(cells)[3 if summary.errors else 1 :], ""))
    return {"Term": term.name, **cells}


def _coefficient_tables(summary: Summary) -> list[str]:
    parts = []
    for label, terms in groupby(summary.terms, key=lambda term: term.label):
        if len(summary.classes) > 2:
            against = summary.reference_class
            heading = f"Score of {label}" if against is None else f"{label} against {against}"
            parts.append(html_element("h3", heading))
        rows = [_term_cells(term, summary) for term in terms]
        parts.append(html_table(list(rows[0]), [list(row.values()) for row in rows]))
    return parts


def _fit_statistics(summary: Summary) -> list[str]:
    rows = [
        (title, show_figure(getattr(summary, name), 3 if name == "mcfadden_r2" else 5))
        for name, title in _FIT_STATISTICS.items()
        if getattr(summary, name) is not None
    ]
    if summary.lr_statistic is not None:
        test = f"Likelihood-ratio χ², {summary.lr_df} df"
        rows.append((test, show_figure(summary.lr_statistic, 5)))
        rows.append(("Its p-value", _show_p_value(summary.lr_p_value)))
    heading = html_element("h3", "Fit to the training rows")
    return [heading, html_table(["Statistic", "Value"], rows)] if rows else []


def coefficient_section(summary: Summary) -> list[str]:
    """Return the odds ratios as a picture, every coefficient as a table, and the fit statistics."""
    reading = (
        f"An odds ratio multiplies {odds_ratio_meaning(summary)}, for one more unit of a number "
        "column or for a level in place of its reference level, with the other columns held fixed. "
        "A ratio of 1 changes nothing. Ratios depend on each column’s units, and show association, "
        "not cause."
    )
    notes = list(summary.notes)
    if summary.errors:
        kind = "Wald" if summary.ci == "wald" else "profile-likelihood"
        notes.insert(0, f"Standard errors are {summary.errors}, with {kind} intervals.")
    if summary.reference_class is None:
        notes.append("Only the differences between the classes’ scores have meaning.")
    parts = [html_element("h2", "Coefficients and odds ratios"), html_element("p", reading)]
    if odds_terms(summary):
        caption = "To the right of the dashed line a term raises the odds."
        parts.append(html_figures((plot_odds_ratios(summary, 30), caption)))
    return [*parts, *_coefficient_tables(summary), html_list(notes), *_fit_statistics(summary)]


def penalty_section(model: TableModel) -> list[str]:
    """Return the penalty's path and how it was chosen, or nothing for a fit without one."""
    parts, figures = [html_element("h2", "The penalty")], []
    if model.penalty_choice_:
        caption = "Lower is better. The dashed line is the penalty that was chosen."
        figures.append((plot_penalty_choice(model.penalty_choice_), caption))
    try:
        path = model.path()
    except MinilogregError as error:
        parts.append(html_element("p", f"The penalty path could not be drawn: {error}"))
    else:
        if path is None:
            return []
        scales = model.term_scales()
        path.coefs = [[list(map(mul, row, scales)) for row in coef] for coef in path.coefs]
        units = "per standard deviation" if model.standardize else "in its own units"
        caption = f"Each coefficient as the penalty grows, with a number column’s {units}."
        if path.names:
            chosen = getattr(model.estimator_, path.penalty)
            figures.append((plot_penalty_path(path, chosen), caption))
    return [*parts, html_figures(*figures)]
