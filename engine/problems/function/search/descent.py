"""A pattern search follows a function down, box by box, to see what lies at the bottom."""

import math
from typing import Literal, NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.problems.function.objective import FormulaObjective
from engine.problems.function.search.probing import (
    BoundedValue,
    least_radii,
    sample,
    sides,
    slope_at,
)
from engine.problems.function.search.singularities import singularity_beside
from engine.problems.function.search.surroundings import (
    FINEST,
    Surroundings,
    is_asymptote,
    is_pole,
    surroundings,
)

Bottom = Literal["minimum", "valley", "infimum", "unbounded", "unknown"]
"""A minimum has higher ground all round it. A valley is a level floor that goes on."""

FARTHEST, DEEPEST = 1e150, -1e250
MAX_BOXES = 400


class Descent(NamedTuple):
    """A Descent records where a pattern search ended, and at what kind of bottom."""

    bottom: Bottom
    end: BoundedValue
    radii: Floats
    """At a minimum, those of the smallest box that is known to hold it."""
    singularity: Floats | None = None
    """An infimum that is not at infinity is the limit at this point."""


def descend(function: FormulaObjective, start: Floats, radii: Floats, centre: Floats) -> Descent:
    """Go to the lowest point of a box, widening it after a gain and narrowing it after none.

    The function's features are expected towards `centre`.
    """
    path, share, streak = [sample(function, start)], 1.0, 0
    units = np.maximum(radii, np.abs(start - centre).max())
    for _ in range(MAX_BOXES):
        here = path[-1]
        if np.abs(here.x).max() > FARTHEST or here.value < DEEPEST:
            return _bottom_at_infinity(path, units)
        best = sides(function, here.x, share * radii).lowest
        if best.is_below(here):
            path.append(best)
            share, streak = share * 2 ** min(streak, 4), streak + 1
        elif share > FINEST and (share * radii > least_radii(here.x)).any():
            share, streak = share / 16, 0
        else:
            around = surroundings(function, here, share * radii, centre)
            if around.verdict != "lower":
                if _falls_beyond_doubles(function, path, units, around):
                    return Descent("unbounded", here, radii)
                settled = _settled(function, here, radii, around)
                settled = _at_an_edge(function, settled, radii, centre) or settled
                return _as_a_limit(function, settled, centre)
            path.append(around.boxes[-1].lowest)
            share = float((around.radii[-1] / radii).max())
    return Descent("unknown", path[-1], radii)


def descend_locally(
    function: FormulaObjective, start: Floats, radii: Floats, centre: Floats
) -> Descent:
    """Descend in boxes that widen slowly at first, so as not to leap over a local minimum."""
    here, share = sample(function, start), 1.0
    for _ in range(120):
        if (best := sides(function, here.x, share * radii).lowest).is_below(here):
            here, share = best, 1.25 * share
        elif (share := share / 4) < 0.1:
            break
    return descend(function, here.x, radii, centre)


def _as_a_limit(function: FormulaObjective, descent: Descent, centre: Floats) -> Descent:
    """Turn a descent into one to an infimum if it has only come up against a singularity."""
    here = descent.end
    if function.singular_rows:  # within rounding of a jump, the error spans it
        beside = sides(function, here.x, 16 * least_radii(here.x)).lowest
        here = beside if here.error > 100 * beside.error and beside.value < math.inf else here
    if descent.bottom == "unbounded" or here.error == math.inf:
        return descent
    if (singularity := singularity_beside(function, here, centre)) is None:
        return descent
    if _falls_as_a_logarithm(function, here.x):
        return Descent("unbounded", here, descent.radii)
    distances = np.minimum(np.abs(here.x - singularity), np.abs(here.x))
    to_come = np.abs(slope_at(function, here.x).gradient) @ distances
    error = here.error + 10 * np.nan_to_num(to_come, posinf=0)
    return Descent("infimum", here._replace(error=error), descent.radii, singularity)


def _falls_as_a_logarithm(function: FormulaObjective, x: Floats) -> bool:
    """Return whether x has all but reached a 0, and the fall on the way there never slowed."""
    is_pressed = np.abs(x) < 1e-100
    powers = np.where(is_pressed, np.array([[1], [2], [3]]) / 3, 1)
    first, second, last = sample(function, np.sign(x) * np.abs(x) ** powers).value
    return function.lower_bound == -math.inf and bool(
        second - last > 0.9 * (first - second) > 1e-9 * abs(last)
    )


def _at_an_edge(
    function: FormulaObjective, settled: Descent, radii: Floats, centre: Floats
) -> Descent | None:
    """Go on with finer boxes if the end is pressed against a 0 that is outside the domain."""
    here = settled.end
    is_pressed = (here.x != 0) & (np.abs(here.x) < 1e3 * FINEST * radii)
    is_open = is_pressed.any() and sample(function, here.x * ~is_pressed).value == math.inf
    if settled.bottom == "unbounded" or not is_open or radii.min() < 1e-100:
        return None
    finer = descend(function, here.x, np.where(is_pressed, np.abs(here.x), FINEST * radii), centre)
    if not finer.end.is_below(here):
        return None
    outer = sides(function, here.x, radii).value
    fall, earlier = (
        here.value - finer.end.value,
        outer[outer < math.inf].max(initial=float(here.value)) - here.value,
    )
    return finer._replace(bottom="unbounded" if fall > earlier else "infimum")


def _settled(
    function: FormulaObjective, here: BoundedValue, radii: Floats, around: Surroundings
) -> Descent:
    """Name the bottom where nothing lower can be seen, which may only be for want of digits."""
    is_blurred = here.error > 0.1 * abs(here.value)  # as by a coordinate with few digits to spare
    blur = np.full(function.size, least_radii(here.x).max() / FINEST)
    if is_pole(function, here.x, radii) or (is_blurred and is_pole(function, here.x, blur)):
        return Descent("unbounded", here, radii)
    if here.error == math.inf:
        return Descent("unknown", here, radii)
    if around.verdict == "higher":
        radii = np.maximum(around.radii[-1], least_radii(here.x))
        return Descent("minimum", rounded_point(function, here, 10 * radii), radii)
    slope = slope_at(function, here.x)
    if slope.is_saturated and np.isinf(slope.gradient).any():  # underflow cuts a slope short
        return Descent("unknown", here, radii)
    here = rounded_point(function, here, 1e-7 * radii)
    return Descent("infimum" if is_asymptote(function, here, around) else "valley", here, radii)


def _falls_beyond_doubles(
    function: FormulaObjective, path: list[BoundedValue], units: Floats, around: Surroundings
) -> bool:
    """Return whether a path fell ever faster, until rounding or overflow hid the rest."""
    first, last = path[0], path[-1]
    earlier, later = _late_falls(path, units)
    has_fallen = any(
        first.value - each.value > 8 * each.error + 1e9 * first.error for each in path[4:]
    )
    if (
        function.lower_bound > -math.inf
        or around.verdict == "higher"
        or not (has_fallen and later > 0.9 * earlier > 0)
    ):
        return False
    travel = np.abs((last.x - first.x) / units).max()
    if travel < 100:
        return False
    for radii, box in zip(around.radii, around.boxes, strict=True):
        share = min((radii / units).max() / travel, 1.0)
        if last.error + box.error[~last.is_below(box)].max() < 1e-6 * share * later:
            return False
    return True


def _bottom_at_infinity(path: list[BoundedValue], units: Floats) -> Descent:
    (earlier, later), last = _late_falls(path, units), path[-1]
    if later > 0.9 * earlier > 0 or last.value < DEEPEST:
        return Descent("unbounded", last, units)
    if later <= 1e-9 * (path[0].value - last.value):  # less than that is still to come
        return Descent("infimum", last._replace(error=last.error + later), units)
    return Descent("unknown", last, units)


def _late_falls(path: list[BoundedValue], units: Floats) -> tuple[float, float]:
    """Return how far a path falls in the middle and the last third of its logarithmic length.

    On a logarithm, the slowest of the usual ways to fall without bound, the two are equal.
    """
    distances = np.maximum.accumulate([np.abs((each.x - path[0].x) / units).max() for each in path])
    reach = np.log1p(distances)
    first, second, last = np.interp(
        reach[-1] * np.array([1, 2, 3]) / 3, reach, [each.value for each in path]
    )
    return first - second, second - last


def rounded_point(function: FormulaObjective, here: BoundedValue, radii: Floats) -> BoundedValue:
    """Return a point of far fewer digits within the radii if it is as low, such as an exact 0."""
    digits = (-np.ceil(np.log10(1e3 * radii))).astype(int).tolist()
    rounded = np.array([*map(round, here.x.tolist(), digits)]) + 0.0
    there = sample(function, np.where(np.abs(rounded - here.x) <= radii, rounded, here.x))
    return there if there.value < math.inf and not here.is_below(there) else here
