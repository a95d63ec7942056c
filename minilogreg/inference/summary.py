"""A fit's figures, as attributes, as JSON and as a table. A figure that is undefined is None."""

from __future__ import annotations

from math import exp, floor, inf, isfinite, log10

from ..inputs.columns import inner
from ..inputs.text import printable_lines, printable_text, show_value, text_table
from ..inputs.validation import read_numbers
from ..reference import InputError, Vector, norm
from .distributions import critical_value, two_sided_p_value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from typing import Any


class Term:
    """One coefficient, of the class `label`.

    Its `status` is "estimated" or "aliased"; or, under separation, its `limit`: "+inf", "-inf" or
    "not_estimable". Then `coef` is None.
    """

    def __init__(
        self, label: Any, name: str, coef: float, aliased: bool = False, limit: str | None = None
    ) -> None:
        self.label = label
        self.name = name
        self.status = limit or ("aliased" if aliased else "estimated")
        self.coef: Any = None if limit else coef
        self.std_err: float | None = None
        self.z: float | None = None
        self.p_value: float | None = None
        self.ci_low: float | None = None
        self.ci_high: float | None = None
        self.odds_ratio = None if aliased or limit else _exp_or_inf(coef)
        self.odds_low: float | None = None
        self.odds_high: float | None = None
        self.aliased = aliased
        self._root: Vector | None = None  # its part of the covariance's root

    def set_uncertainty(self, root: Vector, reach: tuple[float, float], df: float | None) -> None:
        """Add the Wald test, and an interval that reaches this far from the coefficient."""
        self._root, self.std_err = root, norm(root)
        if self.std_err:
            self.z = self.coef / self.std_err
            self.p_value = two_sided_p_value(self.z, df)
        self.ci_low, self.ci_high = self.coef + reach[0], self.coef + reach[1]
        self.odds_low, self.odds_high = _exp_or_inf(self.ci_low), _exp_or_inf(self.ci_high)

    def to_dict(self) -> dict[str, Any]:
        """Return the figures for JSON."""
        figures = _for_json(vars(self))
        return {"class": figures.pop("label"), **figures}

    def __repr__(self) -> str:
        return f"Term({self.label!r}, {self.name!r}, coef={self.coef!r}, std_err={self.std_err!r})"


class Margin(Term):
    """A column's average `effect` on the probability of the class `label`. It has no odds."""

    @property
    def effect(self) -> Any:
        return self.coef

    def to_dict(self) -> dict[str, Any]:
        kept = ((k, v) for k, v in super().to_dict().items() if not k.startswith(("odds", "alias")))
        return {"effect" if key == "coef" else key: value for key, value in kept}


class TermTest:
    """The χ² `statistic` of a whole term. It is None if the term cannot be tested."""

    def __init__(
        self, name: str, df: int, statistic: float | None = None, p_value: float | None = None
    ) -> None:
        self.name, self.statistic, self.df, self.p_value = name, statistic, df, p_value


class Summary:
    """The coefficient table and the statistics of a fit. It prints as a table."""

    def __init__(
        self, classes: Sequence[Any], against_first: bool, rows_used: int, level: float
    ) -> None:
        self.classes = list(classes)
        self.reference_class = classes[0] if against_first else None
        self.rows_used = rows_used
        self.separated_rows: list[int] = []  # those in which a class is ruled out, by place
        self.observations: float | None = None  # the sum of the counts
        self.objective: float | None = None
        self.log_likelihood: float | None = None
        self.deviance: float | None = None
        self.null_deviance: float | None = None
        self.aic: float | None = None
        self.bic: float | None = None
        self.mcfadden_r2: float | None = None
        self.lr_statistic: float | None = None
        self.lr_df: int | None = None
        self.lr_p_value: float | None = None
        self.residual_df: float | None = None
        self.pearson: float | None = None
        self.grouped = False  # whether rows have trials, so that those two judge the fit
        self.errors: str | None = None
        self.design_df: float | None = None  # of t, which under clusters or strata replaces z
        self.ci: str | None = None
        self.level = level
        self.terms: list[Term] = []
        self.tests: list[TermTest] | None = None  # these two, if a TableModel is asked for them
        self.margins: list[Margin] | None = None
        self.notes: list[str] = []
        modelled = classes[1] if len(classes) == 2 else "each class"
        self.preamble = [
            f"Log-odds of {modelled} against {classes[0]}"
            if against_first
            else "Scores of each class; only their differences between classes have meaning",
            f"{rows_used:,} rows used",
        ]

    @property
    def covariance(self) -> list[list[float | None]] | None:
        """The covariances of the `terms`, with None for a term that has no standard error."""
        roots = [term._root for term in self.terms]
        if not self.errors:
            return None
        return [[None if a is None or b is None else inner(a, b) for b in roots] for a in roots]

    def combination(self, weights: Mapping[Any, float]) -> Term:
        """Return Σ weight·coef as a Term, with its Wald test and interval.

        A term is given by its name or, of more than two classes, as (class, name).
        """
        if not self.errors:
            raise InputError(f"combination: {self.notes[0]}")
        if not hasattr(weights, "keys") or not len(weights):
            raise InputError("combination: give {term: weight} for one or more terms")
        terms = [self._estimated_term(key) for key in weights.keys()]  # noqa: SIM118
        factors = read_numbers([weights[key] for key in weights.keys()], "combination")  # noqa: SIM118
        name = " ".join(f"{factor:+g}*{term.name}" for factor, term in zip(factors, terms))
        label = terms[0].label if len({term.label for term in terms}) == 1 else None
        total = Term(label, name, inner(factors, [term.coef for term in terms]))
        root = [inner(factors, parts) for parts in zip(*(term._root or [] for term in terms))]
        reach = critical_value(self.level, self.design_df) * norm(root)
        total.set_uncertainty(root, (-reach, reach), self.design_df)
        return total

    def _estimated_term(self, key: Any) -> Term:
        found = [t for t in self.terms if key in (t.name, (t.label, t.name)) or key is t]
        if len(found) != 1:
            first = self.terms[-1]
            example = first.name if len(self.classes) == 2 else (first.label, first.name)
            raise InputError(
                f"combination: {show_value(key)} names {len(found)} terms; name one, such as "
                f"{show_value(example)}"
            )
        if found[0]._root is None:
            raise InputError(f"combination: {show_value(key)} has no estimate; leave it out")
        return found[0]

    def to_dict(self) -> dict[str, Any]:
        """Return the figures for JSON, which has no infinity: an overflowing odds ratio is None."""
        figures = _for_json(vars(self))
        del figures["preamble"], figures["grouped"]
        covariance = self.covariance
        figures["terms"] = [term.to_dict() for term in self.terms]
        figures["tests"] = self.tests and [_for_json(vars(test)) for test in self.tests]
        figures["margins"] = self.margins and [margin.to_dict() for margin in self.margins]
        figures["covariance"] = covariance and [
            list(map(_finite_or_none, row)) for row in covariance
        ]
        return figures

    def __repr__(self) -> str:
        blocks = [
            "\n".join(map(printable_text, self.preamble)),
            self._table(),
            self.statistics(),
            *(f"{title}\n{text_table(rows, words)}" for title, rows, words in self.more_tables()),
            printable_lines("\n".join(self.notes)),
        ]
        return "\n\n".join(filter(None, blocks))

    def _table(self) -> str:
        headings = {"coef": "coef"}
        if self.errors:
            headings.update(
                std_err="std err", z="z" if self.design_df is None else "t", p_value="p"
            )
        # Beside an odds ratio, limits of the coefficient would be copied out as its own.
        odds = ["odds ratio"] if self.reference_class is not None else []
        odds += [f"{100 * self.level:g}% interval"] if odds and self.errors else []
        words = 1 if len(self.classes) == 2 else 2
        rows = [["class", "term"][-words:] + list(headings.values()) + odds]
        for term in self.terms:
            cells = [_cell(key, getattr(term, key)) for key in headings]
            limits = [_odds_cell(end) for end in (term.ci_low, term.ci_high) if end is not None]
            if term.status == "estimated":
                cells += [_odds_cell(term.coef), " to ".join(limits)][: len(odds)]
            else:
                cells = [term.status.replace("_", " ")] + [""] * (len(cells) + len(odds) - 1)
            rows.append([str(term.label), term.name][-words:] + cells)
        return text_table(rows, words)

    def more_tables(self) -> Iterator[tuple[str, list[list[str]], int]]:
        """Yield the tests and the margins: a title, rows of text, and the columns of words."""
        if self.tests:
            kind = "likelihood-ratio" if self.errors == "model-based" else "Wald"
            by = ", with p from the design's adjusted F" if self.design_df else ""
            rows = [
                [
                    t.name,
                    _cell("", t.statistic) or "no test",
                    str(t.df),
                    _cell("p_value", t.p_value),
                ]
                for t in self.tests
            ]
            yield f"Type II {kind} tests{by}", [["term", "chi2", "df", "p"], *rows], 1
        if self.margins:
            words, interval = 1 + (len(self.classes) > 2), f"{100 * self.level:g}% interval"
            rows = [["class", "column", "effect", "std err", "p", interval]]
            for m in self.margins:
                cells = [_cell(key, getattr(m, key)) for key in ("coef", "std_err", "p_value")]
                ends = [_cell("", end) for end in (m.ci_low, m.ci_high) if end is not None]
                effect = cells[0] or "not estimable"
                rows.append([str(m.label), m.name, effect, *cells[1:], " to ".join(ends)])
            of = self.classes[1] if words == 1 else "each class"
            shown = [row[2 - words : None if self.errors else 3] for row in rows]
            yield printable_text(f"Average effects on the probability of {of}"), shown, words

    def statistics(self) -> str:
        """Return the lines on the fit as a whole, and on the kind of its errors."""

        def line(figures: dict[str, float | None]) -> str:
            return "   ".join(f"{k} {v:.6g}" for k, v in figures.items() if v is not None)

        deviances = {"deviance": self.deviance, "null deviance": self.null_deviance}
        lines = [
            line({"log-likelihood": self.log_likelihood, **deviances}),
            line({"AIC": self.aic, "BIC": self.bic, "McFadden R2": self.mcfadden_r2}),
        ]
        if self.grouped:
            lines.append(line({"Pearson chi2": self.pearson, "residual df": self.residual_df}))
        if self.lr_statistic is not None:
            lines.append(
                f"likelihood-ratio test: chi2 {self.lr_statistic:.6g} on {self.lr_df} df, "
                f"p {_cell('p_value', self.lr_p_value)}"
            )
        if self.errors:
            kind = "Wald" if self.ci == "wald" else "likelihood-ratio p-values; profile-likelihood"
            on = "" if self.design_df is None else f", with t on {self.design_df:,.10g} df"
            lines.append(f"{self.errors} standard errors{on}; {kind} intervals for the odds ratios")
        return "\n".join(filter(None, lines))


def _exp_or_inf(x: float) -> float:
    try:
        return exp(x)
    except OverflowError:
        return inf


def _for_json(figures: Mapping[str, Any]) -> dict[str, Any]:
    return {k: _finite_or_none(v) for k, v in figures.items() if not k.startswith("_")}


def _finite_or_none(value: Any) -> Any:
    return None if isinstance(value, float) and not isfinite(value) else value


def _cell(key: str, value: float | None) -> str:
    if value is None:
        return ""
    if key == "p_value":
        return f"{value:.3g}" if value > 1e-300 else "<1e-300"
    return f"{value:.2f}" if key == "z" else f"{value:.5g}"


def _odds_cell(log_odds: float) -> str:
    """Return exp(log_odds) to five digits, or with three digits of its distance from 1.

    >>> [_odds_cell(x) for x in (0.7, 0.0, 2.5e-7, -2e-14, 800.0)]
    ['2.0138', '1', '1.000000250', '1-2e-14', '>1e+300']
    """
    ratio = _exp_or_inf(log_odds)
    if not 1e-300 < ratio < 1e300:
        return "<1e-300" if ratio < 1 else ">1e+300"
    if not 0 < abs(log_odds) < 0.01:
        return f"{ratio:.5g}"
    places = 2 - floor(log10(abs(log_odds)))
    return f"{ratio:.{places}f}" if places <= 15 else f"1{log_odds:+.3g}"  # a float has 15 digits
