"""How time grows with the rows, and how far behind numpy a warm process is."""

from __future__ import annotations

from functools import partial

import minilogreg

from . import datasets, reference
from .checks import check_inference, check_model, check_theta
from .peers.with_numpy import newton
from .rows import Row, duration
from .timing import Case, Timed, Trial, our_command

WIDTH = 20
MOST_GROWTH = 13


def growth(work: str, rows: int, times: list[Timed], error: float) -> list[Row]:
    small, large = (timed.seconds for timed in times)
    work = f"{work}, {rows // 10:,} to {rows:,} × {WIDTH}"
    detail = f"{duration(small)} to {duration(large)}"
    return [Row(work, large / small, "× the time", MOST_GROWTH, error=error, detail=detail)]


def fit_growth(rows: int, trial: Trial) -> list[Row]:
    both = [datasets.table(trial.seed, n, WIDTH) for n in (rows // 10, rows)]
    works = [partial(minilogreg.LogisticRegression().fit, *data.lists()) for data in both]
    times = trial.race(*works, seconds=4, rounds=2)
    errors = [check_model(t.answer, data, reference.optimum(data)) for t, data in zip(times, both)]
    return growth("`fit`", rows, times, max(errors))


def file_growth(rows: int, trial: Trial) -> list[Row]:
    both = [datasets.table(trial.seed, n, WIDTH) for n in (rows // 10, rows)]
    paths = [data.save(f"{len(data.y)}.csv") for data in both]
    works = [our_command("fit", path, "--target", "y", "--json") for path in paths]
    times = trial.race(*works, seconds=6, rounds=1)
    errors = [check_inference(t.answer, d, reference.optimum(d)) for t, d in zip(times, both)]
    return growth("file to table", rows, times, max(errors))


def against_numpy(rows: int, trial: Trial) -> list[Row]:
    data = datasets.table(trial.seed, rows, WIDTH)
    ours, theirs = trial.race(
        partial(minilogreg.LogisticRegression().fit, *data.lists()),
        partial(newton, data.X, data.y),
        seconds=2,
    )
    theta = reference.optimum(data)
    check_theta("numpy", theirs.answer[0], data, theta)
    error = check_model(ours.answer, data, theta)
    work = f"`fit` in a warm process, {rows:,} × {WIDTH}"
    detail = f"{duration(ours.seconds)} against {duration(theirs.seconds)} on an array, one thread"
    return [Row(work, ours.seconds / theirs.seconds, "× numpy's time", error=error, detail=detail)]


CASES: dict[str, Case] = {
    **{f"growth-fit-{rows}": partial(fit_growth, rows) for rows in (10**4, 10**5, 10**6)},
    **{f"growth-file-{rows}": partial(file_growth, rows) for rows in (10**5, 10**6)},
    **{f"warm-numpy-{rows}": partial(against_numpy, rows) for rows in (10**3, 10**5)},
}
