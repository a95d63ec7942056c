"""The sections of a page that describe a fit's coefficients and its penalty."""

from __future__ import annotations

from itertools import groupby
from operator import mul

from ..reference import MinilogregError
from .curves import plot_penalty_choice, plot_penalty_path
from .figures import NO_FIGURE, show_figure, show_odds_ratio
from .markup import html_element, html_figures, html_list, html_table
from .odds import odds_ratio_meaning, odds_terms, plot_odds_ratios

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..inference.summary import Summary, Term
    from ..tables.table_model import TableModel
    from .svg import Picture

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


def _show_p_value(p: float | None) -> str:
    return "<1e-300" if p is not None and p < 1e-300 else show_figure(p, 2)


def _term_cells(term: Term, summary: Summary, is_ratio: bool) -> dict[str, str]:
    """Return a term's row, by the heading of each column that this summary has."""
    ratio = show_odds_ratio(term.coef) if is_ratio else ""
    cells = {"Coefficient": show_figure(term.coef), "Odds ratio": ratio}
    if summary.errors:
        ends = " to ".join(map(show_odds_ratio, (term.ci_low, term.ci_high)))
        cells[f"Ratio’s {100 * summary.level:g}% interval"] = ends if is_ratio else ""
        cells["Std. error of coefficient"] = show_figure(term.std_err)
        cells["p-value"] = _show_p_value(term.p_value)
    if term.aliased:
        cells = {**dict.fromkeys(cells, NO_FIGURE), "Coefficient": "aliased"}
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
            # The intercept comes first. Its exponential is an odds, not a ratio of odds.
            rows = [_term_cells(term, summary, j > 0) for j, term in enumerate(terms)]
            parts.append(html_table(list(rows[0]), [list(row.values()) for row in rows]))
    if summary.errors:
        kind = "Wald" if summary.ci == "wald" else "profile-likelihood"
        notes.insert(0, f"Standard errors are {summary.errors}, with {kind} intervals.")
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
        rows.append(("Its p-value", _show_p_value(summary.lr_p_value)))
    heading = html_element("h3", "Fit to the training rows")
    return [heading, html_table(["Statistic", "Value"], rows)] if rows else []


def odds_section(model: TableModel, summary: Summary) -> list[str]:
    """Return the odds ratios as a picture, and how to read them."""
    reading = (
        f"An odds ratio multiplies {odds_ratio_meaning(summary)}, for one more unit of a number "
        "column or for a level in place of its reference level, with the other columns held fixed. "
        "A ratio of 1 changes nothing. Ratios show association, not cause."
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
