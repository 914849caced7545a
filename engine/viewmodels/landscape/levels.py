"""This module chooses the levels of a view's contours, so that they spread over what is seen."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.common.formatting import typeset

WALL = 20
"""Above this many times the middle height, a function's levels rise ever faster."""


class Warp(NamedTuple):
    """A Warp maps values to a scale on which contours are evenly spaced, and back."""

    forward: Callable[[Floats], Floats]
    back: Callable[[Floats], Floats]
    low: float
    high: float
    """Values beyond these two, as at poles, are clipped."""


def function_warp(known: Floats, is_bounded: bool, dip: float = math.inf) -> Warp | None:
    """Return the scale for these values of a function, or None if they are all the same.

    With no bound below, the levels crowd round the value at a `dip`, which is a local minimum.
    """
    shares = [0, 0.002, 0.2, 0.4, 0.5, 0.6, 0.995]
    quantiles = np.quantile(known.clip(-1e150, 1e150), shares).tolist()
    least, low, lower, below, middle, above, high = quantiles
    if high - low <= 1e-13 * abs(high) + 1e-300:
        return None
    if not is_bounded:
        unit = min(high - middle, middle - low, 8 * (above - below) or np.inf) or high - low
        if low < dip < high:
            middle, unit = dip, max(abs(middle - dip), unit) / 8
        warp = Warp(
            lambda values: _eased(np.arcsinh((values - middle) / unit), 4),
            lambda heights: middle + unit * np.sinh(_uneased(heights, 4)),
            low,
            high,
        )
        return _equalized(warp, known, 2 * math.asinh((high - low) / unit) - 4)
    # By the logarithm of the height, down to a share of the middle one, unless that is on a wall.
    body = min(middle - least, 12 * (lower - least))
    if body <= 1e-13 * abs(least) + 1e-300:  # a level floor
        body = max(middle - least, (high - least) / 4e4)
    knee = max(2 * (low - least), body / 25)
    wall = math.log1p(WALL * body / knee)
    warp = Warp(
        lambda values: _eased(np.log1p((values - least) / knee), wall),
        lambda heights: least + knee * np.expm1(_uneased(heights, wall)),
        least,
        high,
    )
    return _equalized(warp, known, math.log1p((high - least) / knee) - wall)


def _equalized(warp: Warp, known: Floats, soaring: float) -> Warp:
    """Give out some levels by area, the more so the more powers of e the values soar by."""
    if (share := min(soaring / 20, 0.6)) <= 0:
        return warp
    counts, knots = np.histogram(warp.forward(known.clip(warp.low, warp.high)), 400)
    areas = np.convolve(counts, np.hanning(61), "same")  # smooth, or the contours would have kinks
    moved = np.r_[0, np.cumsum(share * areas / areas.sum() + (1 - share) / len(areas))]
    return warp._replace(
        forward=lambda values: np.interp(warp.forward(values), knots, moved),
        back=lambda heights: warp.back(np.interp(heights, moved, knots)),
    )


def _eased(heights: Floats, reach: float) -> Floats:
    """Shrink whatever lies beyond ± `reach`, so that far-off values take few of the levels."""
    within = heights.clip(-reach, reach)
    return np.asarray(within + np.arcsinh(heights - within))


def _uneased(heights: Floats, reach: float) -> Floats:
    within = heights.clip(-reach, reach)
    return np.asarray(within + np.sinh(heights - within))


def round_levels(levels: Floats) -> list[tuple[float, str]]:
    """Return a round number near each level but the first and the last, with its text."""
    rounded, gaps = [], np.diff(levels)
    for level, room in zip(levels[1:-1], np.minimum(gaps[:-1], gaps[1:]).tolist(), strict=True):
        power = 10.0 ** math.floor(math.log10(max(0.7 * room, 1e-320)))
        unit = power * max(each for each in (1, 2, 5) if each == 1 or each * power <= 0.7 * room)
        value = round(level / unit) * unit
        digits = math.floor(math.log10(max(abs(value), power) / power) + 1e-9) + 1
        rounded.append((value, typeset(value, min(max(digits, 4), 16))))
    return rounded
