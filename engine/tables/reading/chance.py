"""This module computes the usual statistics, and the chance that an observation equals one."""

from collections.abc import Callable
from typing import Any

import numpy as np

from engine.common.arrays import Floats

Statistic = Callable[[Floats], Any]
"""A Statistic returns each value that a column's summary may have, as programs differ."""

_MAX_GRADES = 10


def _sd(values: Floats) -> Floats:
    return np.array([values.std(ddof=1), values.std()])


def _margins(values: Floats) -> Any:
    """Return the half-widths of the mean's 95% interval, by the normal law and by Student's."""
    freedom = len(values) - 1
    t = 1.959964 + 2.372271 / freedom + 2.822499 / freedom**2 + 2.555850 / freedom**3
    return np.array([1.959964, t]) * values.std(ddof=1) / len(values) ** 0.5


def _quartiles(values: Floats) -> Any:
    """Return the outer quartiles, as QUARTILE.INC and QUARTILE.EXC compute them."""
    count, ordered = len(values), np.sort(values)
    ranks = np.outer([count - 1, count + 1], [0.25, 0.75]) - [[0], [1]]
    return np.interp(ranks, np.arange(count), ordered)


def _modes(values: Floats) -> Any:
    distinct, counts = np.unique(values, return_counts=True)
    return distinct[(counts == counts.max()) & (counts > 1)]


def _skewness(values: Floats) -> Any:
    n, z = np.float64(len(values)), (values - values.mean()) / values.std(ddof=1)
    return n / (n - 1) / (n - 2) * np.sum(z * z * z)


def _kurtosis(values: Floats) -> Any:
    n, z = np.float64(len(values)), (values - values.mean()) / values.std(ddof=1)
    return (n * (n + 1) / (n - 1) * np.sum((z * z) ** 2) - 3 * (n - 1) ** 2) / (n - 2) / (n - 3)


STATISTICS: dict[str, Statistic] = {
    "max|m[aá]xim(um|o|a)|highest|largest|best|top": np.max,
    "min|m[ií]nim(um|o|a)|lowest|smallest|worst": np.min,
    "n|count|sample size": len,
    r"s\.?e\.?m?|(std?\.?|standard) ?err(or)?": lambda v: v.std(ddof=1) / len(v) ** 0.5,
    r"s\.?d|std|stdev\.[sp]": _sd,
    "var|variance": lambda v: _sd(v) ** 2,
    "avg": np.mean,
    "sums": np.sum,
    "range": np.ptp,
    "mode": _modes,
    "q2|50%|m[eé]dian[ae]?": np.median,
    "q[13]|[27]5%|qu|[cq]uartile?": _quartiles,
    "iqr": lambda v: np.diff(_quartiles(v)),
    "cv|rsd": lambda v: np.outer([1, 100], _sd(v) / v.mean()),
    "(95% )?ci": lambda v: [_margins(v), v.mean() - _margins(v), v.mean() + _margins(v)],
    "percentile": lambda v: np.percentile(v, [5, 10, 90, 95]),
    "skew(ness)?": _skewness,
    "kurt(osis)?": _kurtosis,
}
"""Each statistic is keyed by the pattern of its usual names."""


@np.errstate(all="ignore")
def chance_of_match(
    statistic: Statistic, above: Floats, value: float, trusts_grades: bool = True
) -> float:
    """Return how likely an observation is to lie this near the statistic, or 0 if it isn't near.

    Answers on a short scale go together from column to column, so without `trusts_grades` they
    are no evidence, and their chance is 1.
    """
    if len(above) < 2:
        return 0
    error = np.abs(np.subtract(statistic(above), value)).min(initial=np.inf)
    if not error <= 0.501 * (unit := rounding_unit(value)):
        return 0
    # 30 among numbers such as 10.7 is 30.0, and an extreme or a count is never rounded.
    finest = min(unit, *map(rounding_unit, above[:20]))
    if error <= 0.501 * finest:
        unit = finest
    elif statistic in (np.max, np.min, len):
        return 0
    distances = np.sort(np.abs(above - value))
    ties = int(np.count_nonzero(distances <= 0.501 * unit))
    grades = min(_MAX_GRADES, len(above) - 2 * bool(np.ptp(above) > _MAX_GRADES * unit))
    if ties and not trusts_grades and (ties > 5 or len(np.unique(above)) <= grades):
        return 1
    # The density at the value, estimated from its nearest neighbours.
    count = min(max(ties, 3), len(above))
    share = count * unit / (len(above) * (2 * distances[count - 1] + unit))
    if abs(value) < 1e-9 or (error and value in (-1, 1, 2)):  # as a skewness often rounds
        share = max(share, 0.2)
    return max(float(share), 2e-3 if ties else 1e-12)  # since values do repeat


def rounding_unit(value: float) -> float:
    """Return what a number seems rounded to: 0.01 for 9.79, and 1 for a whole number."""
    return 10.0 ** -len(np.format_float_positional(value, 9).partition(".")[2].rstrip("0"))
