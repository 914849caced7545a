"""Boxes of many sizes round a point show whether it is enclosed, at a pole or on an asymptote."""

import math
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.problems.function.objective import FormulaObjective
from engine.problems.function.search.probing import (
    BoundedValue,
    least_radii,
    sides,
    slope_at,
)

FINEST = 1e-15
"""The smallest box is this share of the first."""
BISECTIONS = 18
WIDENINGS = 3.0 ** np.arange(64)


class Surroundings(NamedTuple):
    """Surroundings holds ever wider boxes, up to one that is lower anywhere or higher all round."""

    verdict: Literal["lower", "higher", "level"]
    radii: list[Floats]
    boxes: list[BoundedValue]


def surroundings(
    function: FormulaObjective, here: BoundedValue, least: Floats, centre: Floats
) -> Surroundings:
    """Return widening boxes round a point. Some end near `centre`, so as not to leap over it."""
    distances = np.abs(here.x - centre) / least
    nearing = np.outer(distances, 1 - 10.0 ** -np.arange(1, 9)).ravel()
    radii, boxes = [], []
    for factor in np.unique(np.r_[WIDENINGS, nearing[nearing > 1], distances[distances > 1]]):
        radii.append(factor * least)
        boxes.append(box := sides(function, here.x, radii[-1]))
        if box.is_below(here).any():
            return Surroundings("lower", radii, boxes)
        if here.is_below(box).all():
            return Surroundings("higher", radii, boxes)
    return Surroundings("level", radii, boxes)


def is_pole(function: FormulaObjective, x: Floats, radii: Floats) -> bool:
    """Return whether each narrowing of a tiny box lowers its edge as much as the one before."""
    if function.lower_bound > -math.inf:
        return False
    radii = np.maximum(FINEST * radii, least_radii(x))
    near, middle, far = (sides(function, x, 32**power * radii).lowest for power in (1, 2, 3))
    inner, outer = middle.value - near.value, far.value - middle.value
    # A narrow well levels off outwards too, but it doesn't go on falling inside the nearest box.
    goes_on = near.value - sides(function, x, radii).value.min() > 0.2 * inner
    return bool(near.is_below(middle) and 0 < outer < 1.1 * inner and goes_on)


def is_asymptote(function: FormulaObjective, here: BoundedValue, around: Surroundings) -> bool:
    """Return whether level ground is only a slope that is too slight for doubles to show."""
    slope = slope_at(function, here.x)
    if slope.is_saturated:
        return True
    return any(_rises_gradually(function, here, around, side) for side in range(2 * function.size))


def _rises_gradually(
    function: FormulaObjective, here: BoundedValue, around: Surroundings, side: int
) -> bool:
    """Return whether one side of the widening boxes rises as it would from an asymptote.

    Ground leaves a true floor as a power of the distance, so it passes the least heights in quick
    succession. Towards an asymptote, each factor of height takes about as long as the last.
    """
    samples = [box.row(side) for box in around.boxes]
    is_higher = [bool(here.is_below(each)) for each in samples]
    for last_level, (was, is_now) in enumerate(pairwise(is_higher)):
        if was or not is_now:
            continue
        end = (*is_higher, False).index(False, last_level + 1)
        heights = np.array([each.value - here.value for each in samples[last_level:end]])
        least = 100 * (here.error + samples[last_level].error)
        factor = min(1e4, math.sqrt(heights[heights < math.inf].max(initial=0) / least) / 2)
        if not factor > 50:
            continue
        levels = least * factor ** np.arange(3)
        brackets = [last_level + int(np.argmax(heights > level)) for level in levels]
        if around.radii[brackets[2]][0] > 100 * around.radii[brackets[0]][0]:
            continue
        near, middle, far = (
            _crossing(function, here, side, around.radii[index - 1], around.radii[index], level)
            for index, level in zip(brackets, levels, strict=True)
        )
        precision = (
            2.0 ** (2 - BISECTIONS) * (around.radii[brackets[0]] - around.radii[brackets[0] - 1])[0]
        )
        if middle - near > max(0.5 * (far - middle), precision, 1e-13 * near):
            return True
    return False


def _crossing(
    function: FormulaObjective,
    here: BoundedValue,
    side: int,
    inner: Floats,
    outer: Floats,
    height: float,
) -> float:
    """Return the radius at which a side of a box is `height` above its middle, by bisection."""
    for _ in range(BISECTIONS):
        radii = (inner + outer) / 2
        is_above = sides(function, here.x, radii).value[side] - here.value > height
        inner, outer = (inner, radii) if is_above else (radii, outer)
    return float(outer[0])
