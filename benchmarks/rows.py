"""One line of a table: a figure, its targets, and whether the answer behind it was right."""

from __future__ import annotations

from dataclasses import dataclass

HEADER = (
    "| work | measured | must reach | aim for | verdict | error | detail |\n"
    "|---|---|---|---|---|---|---|"
)


def three_digits(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def duration(seconds: float) -> str:
    factor, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{three_digits(seconds * factor)} {unit}"


@dataclass
class Row:
    work: str
    figure: float | None = None
    unit: str = ""
    must: float | None = None
    aim: float | None = None
    higher_is_better: bool = False
    error: float | None = None
    detail: str = ""
    fault: str = ""

    def reaches(self, target: float | None) -> bool:
        if self.figure is None or target is None:
            return False
        return self.figure >= target if self.higher_is_better else self.figure <= target

    def verdict(self) -> str:
        if self.fault:
            return f"**FAILED**: {self.fault}"
        if self.figure is None:
            return "skipped"
        if self.reaches(self.aim):
            return "aim met"
        if self.must is None:
            return "" if self.aim is None else "short of aim"
        return "met" if self.reaches(self.must) else "**missed**"

    def markdown(self) -> str:
        if self.figure is None:
            measured = ""
        elif self.unit == "seconds":
            measured = duration(self.figure)
        else:
            measured = three_digits(self.figure) + self.unit
        targets = ["" if x is None else three_digits(x) for x in (self.must, self.aim)]
        error = "" if self.error is None else f"{self.error:.0e}" if self.error else "0"
        cells = [self.work, measured, *targets, self.verdict(), error, self.detail]
        return (
            "| " + " | ".join(" ".join(cell.replace("|", "\\|").split()) for cell in cells) + " |"
        )
