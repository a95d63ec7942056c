"""Standard errors, tests and likelihood figures, in mpmath."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from ..oracle.distributions import quantile, two_sided
from ..oracle.inference import Inference
from .fitting import Objective, in_doubles, optimum, uncentred
from .functions import mp


def inference(small_sample: str = "", **args: Any) -> dict[str, Any]:
    centred, theta, free, _ = optimum(args)
    f, table = Objective(args), centred.table(theta)
    theta = [uncentred(table[k], centred.centres)[j] for k, j in f.places]
    p = f.probabilities(theta)
    covariance, df = f.information(p, free) ** -1, None
    clustered = args["cluster"] or args["strata"]
    if clustered or args["robust"] or args["weight_kind"] == "sampling":
        residuals, places = f.residuals(p), [f.places[a] for a in free]
        slopes = [
            mp.matrix([residuals[k][i] * x[j] for k, j in places]) for i, x in enumerate(f.design)
        ]
        if clustered:
            middle, df = _between_clusters(slopes, f.rows.source, args)
        else:
            middle = _between_rows(slopes, f.rows.source, args, small_sample)
        covariance = covariance * middle * covariance
    reach, terms = quantile(mp, args["level"], df), {}
    for i, a in enumerate(free):
        coef, error = theta[a], mp.sqrt(covariance[i, i])
        limits = [coef - reach * error, coef + reach * error]
        terms[a] = [coef, error, two_sided(mp, coef / error, df), *limits]
    if args["ci"] == "profile":
        for a, figures in zip(free, _profile(f, theta, free, reach, args)):
            terms[a][2:] = figures
    listed = [a for a, (k, _) in enumerate(f.places) if k]
    by_key = zip(*(terms.get(a, [mp.nan] * 5) for a in listed))
    entries = {(a, b): covariance[i, m] for i, a in enumerate(free) for m, b in enumerate(free)}
    return {
        **dict(zip(["coef", "std_err", "p_value", "ci_low", "ci_high"], by_key)),
        "covariance": [[entries.get((a, b), mp.nan) for b in listed] for a in listed],
        **_likelihood(f, f.log_likelihood(p), len(free), args),
    }


def _summed(slopes: Any, keys: Any) -> dict[Any, Any]:
    totals: dict[Any, Any] = defaultdict(lambda: 0 * slopes[0])
    for key, slope in zip(keys, slopes):
        totals[key] += slope
    return totals


def _between_rows(slopes: Any, source: list[int], args: dict[str, Any], small_sample: str) -> Any:
    totals = _summed(slopes, source)
    counts = {i: args["sample_weight"][i] if args["weight_kind"] == "counts" else 1 for i in totals}
    n = mp.fsum(counts.values())
    lost = {"": 0, "n_minus_1": 1, "hc1": len(slopes[0])}[small_sample]
    return sum(u * u.T / counts[i] for i, u in totals.items()) * n / (n - lost)


def _between_clusters(slopes: Any, source: list[int], args: dict[str, Any]) -> tuple[Any, int]:
    count = len(args["y"])
    strata, clusters = args["strata"] or [0] * count, args["cluster"] or range(count)
    totals = _summed(slopes, [(strata[i], clusters[i]) for i in source])
    middle, df = 0 * slopes[0] * slopes[0].T, 0
    for stratum in set(strata):
        members = [u for (within, _), u in totals.items() if within == stratum]
        n, mean = len(members), sum(members) / len(members)
        middle += sum((u - mean) * (u - mean).T for u in members) * n / (n - 1)
        df += n - 1
    return middle, df


def _profile(f: Objective, top: Any, free: list[int], reach: Any, args: dict[str, Any]) -> Any:
    """Yield each term's p-value and limits, polished from the points that the oracle finds."""
    known, least = Inference(**in_doubles(args)), f.loss(top, free)

    def statistic(a: int, phi: Any, value: Any) -> Any:
        found = dict(zip(free, map(float, known.contrast @ phi)))
        start = [value if b == a else mp.mpf(found.get(b, 0)) for b in range(len(top))]
        theta = f.polished(start, [b for b in free if b != a], free)
        return 2 * f.total * (f.loss(theta, free) - least)

    def limit(a: int, phi: Any) -> Any:
        """Take a secant step from a limit that is right to ten digits, which doubles them."""
        near = mp.mpf(float(known.contrast[free.index(a)] @ phi))
        step = (near - top[a]) * mp.mpf("1e-12")
        here, there = (statistic(a, phi, near + by) - reach**2 for by in (0, step))
        assert abs(here) < 1e-9
        return near - here * step / (there - here)

    for a, (low, high, zero) in zip(free, known.profile_points()):
        root = mp.sqrt(max(0, statistic(a, zero, mp.zero)))
        yield two_sided(mp, root), limit(a, low), limit(a, high)


def _likelihood(f: Objective, fitted: Any, size: int, args: dict[str, Any]) -> dict[str, Any]:
    plain, theta = f, [mp.zero] * len(f.places)
    if args["fit_intercept"]:
        plain, theta, *_ = optimum({**args, "X": [[0]] * len(args["y"]), "firth": False})
    null = plain.log_likelihood(plain.probabilities(theta))
    rows = list(zip(args["sample_weight"] or [1] * len(args["y"]), args["y"], args["trials"] or ()))
    orderings = mp.fsum(s * mp.log(mp.binomial(n, k)) for s, k, n in rows)
    saturated = mp.fsum(s * c * mp.log(mp.mpf(c) / n) for s, k, n in rows for c in (k, n - k) if c)
    df = size - args["fit_intercept"] * (f.classes - 1)
    return {
        "log_likelihood": fitted + orderings,
        "deviance": 2 * (saturated - fitted),
        "null_deviance": 2 * (saturated - null),
        "aic": -2 * (fitted + orderings) + 2 * size,
        "bic": -2 * fitted + size * mp.log(f.total),
        "mcfadden_r2": 1 - fitted / null,
        "lr_statistic": 2 * (fitted - null),
        "lr_p_value": mp.gammainc(mp.mpf(df) / 2, max(0, fitted - null), regularized=True),
    }
