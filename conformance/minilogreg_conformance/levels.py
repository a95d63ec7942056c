"""The three levels, and the level from which each check is asked."""

from __future__ import annotations

from functools import cache

from .known import matches

LEVELS = {1: "Sound", 2: "Robust", 3: "Exact"}

# Patterns of checks, as in a list of known failures. The first that fits gives the level, and a
# check that none fits is of level 1.
_PATTERNS = [
    # Ordinary cases of clauses that are otherwise about hard ones.
    (1, "NUM-*/small* NUM-*/middle* NUM-*/plain* NUM-6/example NUM-10/moderate*"),
    (1, "FIT-9/everyday-* FIT-16/*-one-row FIT-16/batch* FIT-16/everyday-*"),
    # Tails, subnormals and the last digits.
    (3, "NUM-12 NUM-*/example NUM-*/tail* NUM-*/half* NUM-*/top* LIN-2/example LIN-2/extreme*"),
    (3, "LIN-1/cancelling LIN-2/property-* OBJ-*/*-tail-* FIT-16/example FIT-16/*-tails"),
    (3, "FIT-16/property-* FIT-17/*-tails INF-*/tiny-p* MET-*/near-ties MET-*/tiny DEC-1/tie"),
    (3, "MET-3/confident MET-3/certain-and-wrong"),
    # Identities between an implementation's own results hold only to the last digits.
    (2, "NUM-*/property-accurate OBJ-*/property-accurate"),
    (3, "NUM-*/property-* OBJ-*/property-* MET-5/property-negation-*"),
    # Offsets that need stored centres, and problems that use nearly all of a double.
    (3, "FIT-9/*-offset-3 FIT-9/offset-dwarfs-spread FIT-9/property-shifting-*"),
    (3, "FIT-5/scale-* FIT-5/property-scale-* FIT-14/*-barely-* FIT-15/binary-2 FIT-15/softmax-2"),
    (3, "FIT-15/property-* REF-3/binary-3 REF-3/property-* FIT-23/two-maxima*"),
    # Units, offsets, rare outcomes, dependent columns, separation and bad input.
    (2, "NUM-* LIN-4 LIN-*/units LIN-3/tiny LIN-3/huge LIN-3/hilbert LIN-3/property-* OBJ-4"),
    (2, "LIN-1/property-* OBJ-*/units DEC-2/costs-4 DEC-2/property-* FIT-9 FIT-1[2-6] REF-*"),
    (2, "FIT-2/property-* FIT-3/constant_column_l2 FIT-3/twin-columns FIT-5/all-* INF-8"),
    (2, "FIT-11/own-ones INF-*/units* INF-*/*aliased* */awkward-*"),
    (2, "MET-7 MET-[569]/property-* MET-10/property-*"),
]


@cache
def level_of(check_id: str) -> int:
    """Return the level from which a check is asked.

    >>> [level_of(name) for name in ("FIT-1/example", "REF-1/tie", "FIT-16/binary-tails")]
    [1, 2, 3]
    """
    for level, patterns in _PATTERNS:
        if any(matches(pattern, check_id) for pattern in patterns.split()):
            return level
    return 1
