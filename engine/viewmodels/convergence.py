"""This module measures the rate at which a run converged, from the tail of its gap."""

import math
from typing import Literal

import numpy as np

from engine.common.arrays import Floats, Integers
from engine.common.formatting import typeset
from engine.core.theory import Rate

Unmeasured = Literal[
    "diverging", "oscillating", "no headway", "too few steps", "at no minimum", "unknown"
]

ROUNDING = 100
"""A gap of fewer units in the loss's last place than this is mostly noise."""
FEWEST_STEPS = 6
"""A fit needs this many steps, though a rate that quickens or holds shows in three."""
STEEPEST_POWER = 5
"""A gap that falls faster than 1/k⁵ is falling by a factor, with ripples."""


def noise_floor(losses: Floats, best: float) -> float:
    """Return the smallest gap that isn't noise. A loss below the best shows the noise's size."""
    undershoot = best - float(np.nanmin(losses))
    return max(ROUNDING * math.ulp(best), 10 * undershoot, 1e-26 * abs(float(losses[0])), 1e-300)


def folded(losses: Floats, best: float) -> Floats:
    """Return losses that are as far above the best as these are from it, on either side.

    An iterate that breaks a constraint may lie below the optimum, and is no nearer for that.
    """
    return np.where(losses < best, 2 * best - losses, losses)


def observed_rate(steps: Integers, losses: Floats, best: float) -> Rate | Unmeasured:
    """Return the rate of convergence, given some of a run's steps in order from step 0."""
    if not np.isfinite(losses).all():
        return "diverging"
    floor = noise_floor(losses, best)
    count = int(np.flatnonzero(losses - best > floor).max(initial=-1)) + 1
    if count < 4:
        return "too few steps"
    steps, heights = steps[:count], np.log(np.maximum(losses[:count] - best, floor))
    if steps[-1] == count - 1 and (rate := _fast_rate(-np.diff(heights))):
        return rate
    return _fitted_rate(steps, heights) if count > FEWEST_STEPS else "too few steps"


def _fast_rate(drops: Floats) -> Rate | None:
    """Return a fast rate, if the drops in the gap's logarithm show one. Squaring doubles them."""
    first, second, last = drops[-3:]
    if min(first, second, last) > 0 and last > 2:
        still_grows = len(drops) > FEWEST_STEPS and 1.1 * first < second < last
        if abs(last - second) < 0.1 * last and len(drops) < 4 * FEWEST_STEPS and not still_grows:
            return Rate("linear", math.exp(-last))
        if 1.7 < last / second < 2.5 and second > 1.3 * first and last > 1.3 * drops[:-1].max():
            return Rate("quadratic")
    third = len(drops) // 3
    early, middle, late = (part.mean() for part in np.split(drops, [third, len(drops) - third]))
    quickens = late > max(1.5 * middle, 1.5 * early, 1.0) and drops[-third:].min() > 0
    plunges = min(first, second, last) > 0 and drops[-3:].mean() > max(4.0, 3 * early, 3 * middle)
    if not (quickens or plunges):
        return None
    is_level = len(drops) > FEWEST_STEPS and np.ptp(drops[-5:]) < 0.05 * last  # after a slow start
    return Rate("linear", math.exp(-last)) if is_level else Rate("superlinear")


def _fitted_rate(steps: Integers, heights: Floats) -> Rate | Unmeasured:
    """Fit a rate to the gap's logarithm: straight in k if linear, and in log k for a power."""
    half, most = steps >= steps[-1] / 2, steps >= steps[-1] / 4
    slope, _ = _line(steps[half].astype(float), heights[half])
    trend, scatter = _line(steps[most].astype(float), heights[most])
    power, power_scatter = _line(np.log(steps[most]), heights[most])
    fall = -trend * float(np.ptp(steps[most]))
    if fall < -3 * scatter - 1e-9:
        return "diverging"
    if fall < scatter + 1e-12 or slope >= 0:
        return "oscillating" if (np.diff(heights[half]) > 1e-9).any() else "no headway"
    # Noise makes both lines fit alike, and then the lesser claim is made.
    if power_scatter < 1.25 * scatter and -power < STEEPEST_POWER:
        return Rate("sublinear", -power if -power > 1e-3 else None)
    return Rate("linear", math.exp(slope))


def _line(x: Floats, y: Floats) -> tuple[float, float]:
    """Return the slope by least squares, and the scatter about that line."""
    x, y = x - x.mean(), y - y.mean()
    slope = float((x * y).sum() / (x * x).sum())
    return slope, float(np.std(y - slope * x))


def rate_words(rate: Rate) -> str:
    """Return a rate in words, such as "linear ×0.9981", where ≤ marks a worst case."""
    if rate.figure is None:
        return rate.kind
    bound = "≤ " * rate.is_bound
    if rate.kind == "linear":
        return f"linear {bound}×{factor_words(rate.figure)}"
    power = typeset(rate.figure, 2)
    return f"sublinear {bound}1/k" + {"1": "", "2": "²"}.get(power, f"^{power}")


def factor_words(factor: float) -> str:
    """Format a linear rate's factor with at least two digits of its distance from 1."""
    if factor < 0.1:
        return typeset(factor, 2)
    if 1 - factor < 1e-7:
        return f"(1 − {typeset(1 - factor, 2)})"
    return f"{factor:.{1 - math.floor(math.log10(1 - factor) - 0.2)}f}"
