"""The library's messages in the command's terms: options for settings, and a command to paste."""

from __future__ import annotations

import os
import sys

from ..tables.messages import WAY_ON
from .options import COMMAND_FORMS, COMMAND_OPTIONS, REPEATABLE_VALUES, split_command_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from re import Match

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_SETTING = (
    rf"(?P<name>[a-z][a-z0-9_]*)=(?P<value>{_QUOTED}|\[(?:{_QUOTED}|, |\.\.\.)*\]"
    rf"|\{{{_QUOTED}: (?:{_QUOTED}|[\w.+-]+)\}}|True|False|None|\d+(?:\.\d+)?)"
)
# Names that are no English words, and so are settings wherever they stand.
_BARE_NAMES = ("l1", "l2", "firth", "header_line", "sample_weight")
# Users' text comes first, so that it is passed over: an indented line, or a value in quotes.
# An estimator's message does not escape a quote within a name, so one ends only before a pause.
_PARTS = (
    r"""(?m)^[ ].*|"(?:\\.|[^\\\n])*?"(?=[\s,;:.?)\]]|$)|(?<!\w)'(?:[^'\\\n]|\\.)*'"""
    rf"|\b{_SETTING}|\b(?P<bare>{'|'.join(_BARE_NAMES)})\b|^(?P<subject>[a-z_]+)(?=: )"
)
_REPLACED_OPTIONS = ("features", "unpenalised")  # a remedy adds to the other lists
_OPTION_OF = {name.replace("-", "_"): name for name in COMMAND_OPTIONS}
_OPTION_OF.update(header="no-header", standardize="no-standardize", sample_weight="weights")


def in_options(message: str) -> str:
    """Return a message with each setting as its option. Users' own text is left as it is.

    >>> print(in_options('column "l2": set l2, fill=True or exclude=["l2", "a b"]'))
    column "l2": set --l2, --fill or --exclude l2 --exclude 'a b'
    """
    if not any(word in message for word in ("=", *_BARE_NAMES)) and ":" not in message[:12]:
        return message  # without the cost of importing re
    import re

    return re.sub(_PARTS, _part_in_options, message)


def _part_in_options(part: Match[str]) -> str:
    name = part["name"] or part["bare"] or part["subject"]
    if name not in _OPTION_OF:
        return part[0]
    return _shell_line(_option_words(name, part["value"] or "True"))


def _option_words(name: str, literal: str) -> list[str]:
    """Return the words of a command line that make a setting."""
    import re

    flag = f"--{_OPTION_OF[name]}"
    if literal in ("True", "False", "[...]"):
        return [flag]
    texts = [
        text[1:-1].encode("latin-1", "backslashreplace").decode("unicode_escape")
        if text[0] == '"'
        else text
        for text in re.findall(rf"{_QUOTED}|[\w.+-]+", literal)
    ]
    if literal[0] == "{":
        return [flag, "=".join(texts)]
    if name != "missing" and all(map(_is_shell_word, texts)):
        return [flag, ",".join(texts)]
    return [word for text in texts for word in (flag, text)]


def error_in_options(message: str, words: Sequence[str]) -> str:
    """Return an error that ends, if some settings get past it, with the command that has them."""
    rest, _, last = message.rpartition("\n")
    if not rest or not last.startswith(WAY_ON):
        return in_options(message)
    import re

    settings = {found["name"]: found["value"] for found in re.finditer(_SETTING, last)}
    added = {_OPTION_OF[name] for name in settings}
    if not added.issubset(COMMAND_FORMS[words[0]][2]):
        return in_options(rest)
    given, paths = split_command_line(words[0], words[1:])
    line = [*_program(), words[0], *paths]
    for name, text in given:
        form = COMMAND_OPTIONS[name][0]
        if name not in added or (form in REPEATABLE_VALUES and name not in _REPLACED_OPTIONS):
            line += [f"--{name}", text] if form else [f"--{name}"]
    for name, literal in settings.items():
        line += [] if literal == "None" else _option_words(name, literal)
    return f"{in_options(rest)}\nTo go on, run:\n  {_shell_line(line)}"


def _program() -> list[str]:
    """Return the words that start this command, as it was started."""
    script, package = sys.argv[0], __name__.removesuffix(".cli.wording")
    if package == "__main__":  # the bundle
        return ["python3", script]
    return [script] if os.path.basename(script) == "minilogreg" else ["python3", "-m", package]


def _is_shell_word(word: str) -> bool:
    return bool(word) and all(c.isalnum() or c in "@%+=:,./-_" for c in word)


def _shell_line(words: Sequence[str]) -> str:
    return " ".join(w if _is_shell_word(w) else "'" + w.replace("'", "'\\''") + "'" for w in words)
