"""The confusion matrix as a shaded grid."""

from __future__ import annotations

from .figures import show_count, show_share
from .performance import evaluation_basis
from .svg import (
    GRID_INK,
    LABEL_SIZE,
    LINE_HEIGHT,
    MUTED_INK,
    PICTURE_MARGIN,
    Picture,
    svg_element,
    svg_heading,
    svg_lines,
    svg_text,
    svg_tooltip,
)
from .text import shorten_text, text_width, wrap_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..metrics.evaluation import Evaluation

_CLASS_NAME_WIDTH = 120
_MOST_MATRIX_CLASSES = 20


def _most_confused(matrix: list[list[float]]) -> list[int]:
    """Return, in their order, the classes that take part in the most errors."""
    errors = [sum(row) + sum(r[k] for r in matrix) - 2 * row[k] for k, row in enumerate(matrix)]
    return sorted(sorted(range(len(matrix)), key=lambda k: -errors[k])[:_MOST_MATRIX_CLASSES])


def _predicted_names(names: list[str], left: float, top: float, cell: float) -> tuple[str, float]:
    """Return the names over the columns and their height. They stand upright if they must."""
    words = [word for name in names for word in name.split()]
    level = cell >= 80 or all(text_width(word, LABEL_SIZE) <= cell - 4 for word in words)
    longest = max(text_width(name, LABEL_SIZE) for name in names)
    wrapped = [wrap_text(name, cell - 4, LABEL_SIZE, 3) for name in names]
    height = LINE_HEIGHT * max(map(len, wrapped)) if level else min(longest, _CLASS_NAME_WIDTH)
    parts = []
    for k, (name, lines) in enumerate(zip(names, wrapped)):
        x, foot = left + cell * (k + 0.5), top + height
        if level:
            label = svg_lines(x, foot + 7 - LINE_HEIGHT * len(lines), lines, "middle")
        else:
            turn = f"translate({x:.1f} {foot:.1f}) rotate(-90)"
            label = svg_text(0, 0, shorten_text(name, height, LABEL_SIZE), transform=turn)
        parts.append(svg_tooltip(label, name))
    return "".join(parts), height + 5


def _matrix_cell(box: tuple[float, ...], count: float, total: float, right: bool) -> str:
    """Return a cell, blue if right and orange if wrong, shaded by its share of its row."""
    x, y, width, height = box
    share = count / total if total else 0.0
    cell = svg_element(
        "rect",
        x=round(x, 1),
        y=round(y, 1),
        width=width,
        height=height,
        fill="#3d9be0" if right else "#f08a3c",
        fill_opacity=round(0.08 + 0.6 * share, 2) if count else 0,
        stroke=GRID_INK,
    )
    x, y = x + width / 2, y + height / 2
    if height < 50 or not total:
        return cell + svg_text(x, y, show_count(count) if count or height >= 50 else "·", "middle")
    count_text = svg_text(x, y - 8, show_count(count), "middle", font_size=16, font_weight="bold")
    return cell + count_text + svg_text(x, y + 11, show_share(share), "middle")


def plot_confusion_matrix(evaluation: Evaluation, *, title: str = "Confusion matrix") -> Picture:
    """Plot how many rows of each actual class were predicted to be of each class."""
    basis, matrix = evaluation_basis(evaluation), evaluation.confusion
    shown = _most_confused(matrix)
    names = [str(evaluation.classes[k]) for k in shown]
    subtitle = f"{basis}. Shading is the share of the actual class."
    if len(matrix) == 2:
        subtitle += f" Threshold {evaluation.threshold:g}."
    elif len(shown) < len(matrix):
        subtitle += f" The {len(shown)} most confused of {len(matrix):,} classes."

    few = len(shown) <= 4
    rows = [wrap_text(name, _CLASS_NAME_WIDTH, LABEL_SIZE, 3 if few else 2) for name in names]
    left = 38 + max(text_width(line, LABEL_SIZE) for lines in rows for line in lines)
    digits = max(text_width(show_count(x), 17 if few else LABEL_SIZE) for r in matrix for x in r)
    width = round(max(digits + 8, 30, min(140, (420 - left) / len(shown))))
    height = 36 + 110 // len(shown) if few else 32
    whole_width = max(430, left + width * len(shown) + PICTURE_MARGIN)

    parts, top = svg_heading(title, subtitle, whole_width)
    parts.append(
        svg_text(left + width * len(shown) / 2, top + 4, "Predicted", "middle", fill=MUTED_INK)
    )
    heads, head_height = _predicted_names(names, left, top + 16, width)
    top += 16 + head_height
    turn = f"translate(16 {top + height * len(shown) / 2:.1f}) rotate(-90)"
    parts += [heads, svg_text(0, 0, "Actual", "middle", fill=MUTED_INK, transform=turn)]
    for i, (actual, lines) in enumerate(zip(shown, rows)):
        y = top + height * i
        label = svg_lines(left - 8, y + (height - LINE_HEIGHT * (len(lines) - 1)) / 2, lines, "end")
        parts.append(svg_tooltip(label, names[i]))
        row = matrix[actual]
        for j, predicted in enumerate(shown):
            box = (left + width * j, y, width, height)
            parts.append(_matrix_cell(box, row[predicted], sum(row), i == j))
    return Picture(title, whole_width, top + height * len(shown) + PICTURE_MARGIN, parts)
