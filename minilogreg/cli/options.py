"""The commands' options, their help, and the reading of a command line.

This is a table over getopt, because argparse would take a quarter of a small fit's time to import.
"""

from __future__ import annotations

from getopt import GetoptError, gnu_getopt

from ..tables.cells import plain_number
from ..tables.messages import quote_cell, suggest_among

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

# name: (its value's placeholder, or "" for a switch; help)
COMMAND_OPTIONS = {
    "target": ("COL", "the column that holds the classes"),
    "formula": ("FORMULA", "the model as in R, such as 'y ~ a*b + log(x)', in place of --target"),
    "features": ("A,B", "the columns to use (default: all the others)"),
    "exclude": ("A,B", "columns to leave out"),
    "include": ("A,B", "columns to use though they look like identifiers or dates"),
    "positive": ("LABEL", "the class to model (default: the second in sorted order)"),
    "counts": ("COL", "how many times each row occurred"),
    "weights": ("COL", "sampling or importance weights"),
    "trials": ("COL", "the target counts the successes among this many trials"),
    "cluster": ("COL", "rows with the same label are not independent"),
    "strata": ("COL", "a survey's strata, within which the clusters were drawn"),
    "categorical": ("A,B", "read these columns as categories, whatever they hold"),
    "reference": ("COL=LEVEL", "a column's reference level (default: the first)"),
    "rare": ("N", "pool the levels that have fewer rows, and those new in scoring"),
    "fill": ("", "fill gaps with the mean or the commonest level"),
    "missing": ("WORD", "a cell that stands for a gap, such as NA or -999"),
    "keep-na": ("A,B", "in these text columns, NA is a level"),
    "keep-case": ("A,B", "in these columns, Aa and AA are different levels"),
    "l2": ("X|auto", "ridge penalty; auto chooses it by cross-validation"),
    "l1": ("X|auto", "lasso penalty; auto chooses it by cross-validation"),
    "unpenalised": ("A,B", "columns whose terms the penalty leaves alone"),
    "no-standardize": ("", "penalise number columns in their own units"),
    "firth": ("", "Firth's method: finite estimates under separation"),
    "ci": ("wald|profile", "the kind of interval (default: wald)"),
    "level": ("P", "the intervals' confidence level (default: 0.95)"),
    "robust": ("", "robust (HC0) standard errors"),
    "tests": ("", "test each whole term (type II)"),
    "margins": ("", "each column's average effect on the probability"),
    "diagnostics": ("ROWS.csv", "write each line's residuals, leverage and Cook's distance"),
    "format": ("text|markdown|csv", "print the tables for a paper, with rows and events"),
    "interval": ("", "add the confidence interval of the probability"),
    "cv": ("", "also print cross-validated metrics"),
    "folds": ("N", "folds for cross-validation (default: 5)"),
    "seed": ("N", "seed for dealing the folds (default: 0)"),
    "threshold": ("P", "predict the positive class from this probability"),
    "costs": ("ALARM,MISS", "set the threshold by the costs of a false alarm and a miss"),
    "save": ("MODEL.json", "save the model"),
    "report": ("REPORT.html", "write a report, as one HTML page"),
    "json": ("", "print JSON"),
    "explain": ("", "add each column's contribution to the log-odds, largest first"),
    "to": ("python|sql|javascript|c", "the scorer's language (default: python)"),
    "name": ("NAME", "SQL's table (default: data), or the start of C's names (model)"),
    "output": ("FILE", "write to this file (default: standard output)"),
    "encoding": ("NAME", "the data file's encoding (default: utf-8)"),
    "decimal": ("point|comma", "the decimal mark (default: as the file shows it)"),
    "date-order": ("dmy|mdy|ymd", "how to read 01/02/24 (default: as the file shows it)"),
    "no-header": ("", "the file has no header: its columns are x0, x1 and so on"),
    "header-line": ("N", "the header's line (default: below any title)"),
    "help": ("", "show this help"),
}
_READING_OPTIONS = ["encoding", "decimal", "date-order", "no-header", "header-line", "help"]
_SCORING_OPTIONS = ["threshold", "costs", "missing"]
# name: (its files, what it does, its options)
COMMAND_FORMS = {
    "fit": (
        "DATA.csv",
        "fit a model and print its coefficients",
        [
            name
            for name in COMMAND_OPTIONS
            if name not in ("output", "interval", "explain", "to", "name")
        ],
    ),
    "predict": (
        "MODEL.json DATA.csv",
        "write the rows with their predictions, as CSV",
        ["interval", "level", "explain", *_SCORING_OPTIONS, "output", *_READING_OPTIONS],
    ),
    "evaluate": (
        "MODEL.json DATA.csv",
        "print the model's metrics on these rows",
        ["target", *_SCORING_OPTIONS, "report", "json", *_READING_OPTIONS],
    ),
    "export": ("MODEL.json", "write a standalone scorer", ["to", "name", "output", "help"]),
}
REPEATABLE_VALUES = ("A,B", "WORD", "COL=LEVEL")
_EXCLUSIVE_OPTIONS = [
    *[("features", "exclude"), ("counts", "weights"), ("threshold", "costs")],
    *[("target", "formula"), ("features", "formula"), ("format", "json")],
]


class UsageError(Exception):
    """The command line is at fault."""


def help_text(command: str | None) -> str:
    """Return the help for one command, or the list of commands."""
    if command is None:
        lines = ["usage: minilogreg COMMAND ...", "", "Logistic regression on CSV files.", ""]
        for name, (files, purpose, _) in COMMAND_FORMS.items():
            lines.append(f"  {name + ' ' + files:<30}{purpose}")
        return "\n".join(
            [*lines, "", "For the options: minilogreg COMMAND --help. Also: --version."]
        )
    files, purpose, names = COMMAND_FORMS[command]
    required = " (--target COL | --formula FORMULA)" if command == "fit" else ""
    lines = [f"usage: minilogreg {command} {files}{required} [options]", ""]
    stdin = " For DATA.csv, - is standard input." if "DATA" in files else ""
    lines += [f"{purpose[0].upper()}{purpose[1:]}.{stdin}", ""]
    for name in names:
        value, meaning = COMMAND_OPTIONS[name]
        lines.append(f"  {f'--{name} {value}':<25} {meaning}")
    return "\n".join(lines)


def split_command_line(
    command: str, words: Sequence[str]
) -> tuple[list[tuple[str, str]], list[str]]:
    """Return each option's name and text, and the files."""
    names = COMMAND_FORMS[command][2]
    spec = [name + ("=" if COMMAND_OPTIONS[name][0] else "") for name in names]
    try:
        pairs, paths = gnu_getopt(list(words), "h", spec)
    except GetoptError as error:
        hint = suggest_among(f"--{error.opt}", [f"--{name}" for name in names])
        near = error.opt not in names and hint.endswith("?")
        raise UsageError(f"{error.msg}; {hint}" if near else error.msg) from None
    return [("help" if flag == "-h" else flag[2:], text) for flag, text in pairs], paths


def parse_command_line(command: str, words: Sequence[str]) -> tuple[list[str], dict[str, Any]]:
    """Return the command's files, and the options that were given, under their Python names."""
    files, (pairs, paths) = COMMAND_FORMS[command][0], split_command_line(command, words)
    options: dict[str, Any] = {}
    for name, text in pairs:
        key, value = name.replace("-", "_"), _option_value(name, text)
        if COMMAND_OPTIONS[name][0] in REPEATABLE_VALUES:
            options.setdefault(key, []).append(value)
        elif options.setdefault(key, value) != value:
            raise UsageError(f"--{name} is given twice")
    if "help" in options:
        return paths, options
    if len(paths) != len(files.split()):
        raise UsageError(f"{command} takes {files}, and got {' '.join(paths) or 'no file'}")
    if command == "fit" and "target" not in options and "formula" not in options:
        raise UsageError("fit needs --target COL, the column that holds the classes, or --formula")
    for one, other in _EXCLUSIVE_OPTIONS:
        if one in options and other in options:
            raise UsageError(f"give --{one} or --{other}, not both")
    if options.get("format") == "csv" and "cv" in options:
        raise UsageError("--format csv has no place for the metrics of --cv; use --json")
    if command == "predict" and "level" in options and "interval" not in options:
        raise UsageError("--level is that of --interval; give both")
    if options.get("l1") == options.get("l2") == "auto":
        raise UsageError("only one of --l1 and --l2 can be auto")
    return paths, options


def _option_value(name: str, text: str) -> Any:
    form = COMMAND_OPTIONS[name][0]
    if not form:
        return True
    number = plain_number(text)
    value: Any = text
    if form == "X|auto":
        wanted = "a number, 0 or more, or auto"
        value = text if text == "auto" else number if number is not None and number >= 0 else None
    elif form == "P":
        wanted = "a number from 0 to 1"
        value = number if number is not None and 0 <= number <= 1 else None
    elif form == "N":
        least = {"folds": 2, "seed": 0}.get(name, 1)
        wanted = f"a whole number, {least} or more"
        value = int(text) if text.isdecimal() and int(text) >= least else None
    elif form == "ALARM,MISS":
        wanted, costs = (
            "two positive numbers, such as 1,9",
            list(map(plain_number, text.split(","))),
        )
        value = costs if len(costs) == 2 and all(cost and cost > 0 for cost in costs) else None
    elif "|" in form:
        wanted, value = form.replace("|", " or "), text if text in form.split("|") else None
    else:
        # An option after one that lacks its value would be taken for that value.
        stolen = text.startswith("--") and text[2:] in COMMAND_OPTIONS
        no_file = text == "-" and name in ("save", "report", "diagnostics", "output")
        wanted = form
        value = None if stolen or no_file or not text or ("=" in form and "=" not in text) else text
    if value is None:
        raise UsageError(f"--{name} takes {wanted}, not {quote_cell(text)}")
    return value
