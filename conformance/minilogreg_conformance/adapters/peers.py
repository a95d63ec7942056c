"""What the adapters for other Python libraries share."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Iterator, Mapping

from ..protocol import Refused


@contextlib.contextmanager
def objections(kinds: Mapping[type[Exception], str]) -> Iterator[list[str]]:
    """Pass on these errors and warnings as refusals, and collect the other warnings.

    A library that warns of separation or of an unfinished fit has not been silent, so it is
    graded as if it had refused. The call runs to its end first, because raising a warning as an
    error would change the path of a library that catches its own. The earliest kind wins.
    """
    said: list[str] = []
    raised: list[object] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            yield said
        except tuple(kinds) as error:
            raised.append(error)
    raised += [warning.message for warning in caught]
    for category, kind in kinds.items():
        for objection in raised:
            if isinstance(objection, category):
                raise Refused(kind, _first_line(objection))
    said += dict.fromkeys(map(_first_line, raised))


def _first_line(objection: object) -> str:
    return f"{type(objection).__name__}: {objection}".splitlines()[0]
