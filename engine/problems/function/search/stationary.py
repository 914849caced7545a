"""These tests tell a minimum from a saddle, a maximum, flat ground or a slope."""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.core.assessment import PointKind
from engine.core.curvature import diagonalize
from engine.problems.function.objective import FormulaObjective
from engine.problems.function.search.descent import MAX_BOXES, descend
from engine.problems.function.search.probing import (
    BoundedValue,
    least_radii,
    sample,
    sides,
    slope_at,
)
from engine.problems.function.search.surroundings import FINEST, is_asymptote, is_pole, surroundings

WIDE = 500
"""Level ground that reaches this many tolerances is a floor, and no accident of rounding."""


class Classified(NamedTuple):
    kind: PointKind
    x: Floats
    """At a minimum, this is nearer to it than the point that was asked about, if that matters."""


@np.errstate(all="ignore")
def classify(
    function: FormulaObjective, x: Floats, tolerance: Floats, reach: Floats, centre: Floats
) -> Classified:
    """Return the kind of the point that lies within the tolerance of x along each axis.

    A minimum that is only within `reach` counts too, if rounding hides the gain of going there.
    The function's features are expected towards `centre`.
    """
    varying, tolerance = function.without_constant, np.maximum(tolerance, 16 * least_radii(x))
    here = sample(varying, x)
    if not here.value + here.error < np.inf:
        return Classified("slope", x)
    found = _classified(varying, here, tolerance, centre)
    if found.kind in ("slope", "flat") and here.is_below(sides(varying, x, reach)).all():
        bottom = descend(varying, x, tolerance, centre)
        gain, rounding = here.value - bottom.end.value, sample(function, x).error
        if bottom.bottom == "minimum" and gain <= 8 * rounding:
            return Classified("minimum", bottom.end.x)
    may_be_a_limit = found.kind == "minimum" and varying.singular_rows
    if may_be_a_limit and descend(varying, found.x, tolerance, centre).singularity is not None:
        return Classified("slope", x)
    return found


def _classified(
    function: FormulaObjective, here: BoundedValue, tolerance: Floats, centre: Floats
) -> Classified:
    is_curved = np.linalg.eigvalsh(np.nan_to_num(function.hessian(here.x)))[0] > 0
    is_enclosed = here.is_below(sides(function, here.x, tolerance)).all()
    if is_curved and is_enclosed and _is_stationary(function, here.x, tolerance):
        return Classified("minimum", here.x)
    floor = _floor_near(function, here, tolerance)
    if floor is None:
        return Classified(_downhill_kind(function, here, tolerance, tolerance), here.x)
    around = surroundings(function, floor, tolerance, centre)
    radii, fall = around.radii[-1], floor.value - around.boxes[-1].lowest.value
    # From a local floor, lower ground comes into view late, and all at once.
    is_sudden = (radii > WIDE * tolerance).all() and fall > 1e6 * around.boxes[-1].lowest.error
    if around.verdict == "lower" and not is_sudden:
        return Classified(_downhill_kind(function, here, tolerance, radii), here.x)
    if is_pole(function, floor.x, tolerance):
        return Classified("slope", here.x)
    if around.verdict == "higher" and len(around.boxes) == 1:
        return Classified("minimum", floor.x)
    is_floor = _is_stationary(function, floor.x, tolerance, at_corners=True)
    if is_floor and around.verdict != "higher":
        closely = surroundings(
            function, floor, np.maximum(1e-9 * tolerance, least_radii(floor.x)), centre
        )
        is_floor = not is_asymptote(function, floor, closely)
    return Classified("minimum" if is_floor else "flat", floor.x)


def _floor_near(
    function: FormulaObjective, here: BoundedValue, tolerance: Floats
) -> BoundedValue | None:
    """Return where going downhill ends, such as on a crease close by, unless that is far."""
    floor, radii = here, tolerance
    for _ in range(MAX_BOXES):
        if (lower := sides(function, floor.x, radii).lowest).is_below(floor):
            floor = lower
            if (np.abs(floor.x - here.x) > 2.5 * tolerance).any():
                return None
        elif (radii <= np.maximum(FINEST * tolerance, least_radii(floor.x))).all():
            return floor
        else:
            radii = radii / 4
    return None


def _is_stationary(
    function: FormulaObjective, x: Floats, tolerance: Floats, at_corners: bool = False
) -> bool:
    """Return whether the gradient is lost in rounding, or Newton's step is within tolerance.

    With `at_corners`, any slope between those on the two sides of a corner will do.
    """
    slope, hessian = slope_at(function, x), function.hessian(x)
    if slope.is_at_a_corner and not at_corners:
        return not slope.gradient.any()
    if not np.isfinite(slope.gradient).all():  # on the edge of the domain
        return at_corners
    if slope.vanishes or not np.isfinite(hessian).all():
        return slope.vanishes
    axes, curvatures = diagonalize(hessian)
    noise = np.abs(axes.T) @ (4 * slope.error + 1e-15 * np.abs(slope.gradient))
    slopes = np.maximum(np.abs(axes.T @ slope.gradient) - noise, 0)
    moves = np.where(slopes > 0, slopes / np.abs(curvatures), 0)
    return bool((np.abs(axes) @ np.minimum(moves, 1e300) <= tolerance).all() and curvatures.any())


def _downhill_kind(
    function: FormulaObjective, here: BoundedValue, tolerance: Floats, radii: Floats
) -> PointKind:
    """Return the kind of a point that has lower ground within the radii."""
    if slope_at(function, here.x).is_saturated and (radii > WIDE * tolerance).all():
        return "flat"
    if not _is_stationary(function, here.x, tolerance):
        return "slope"
    near, far = (
        here.value - sides(function, here.x, each * radii).lowest.value for each in (4, 32)
    )
    if not (far > 20 * near > 0 or not function.at(here.x).gradient.any()):
        return "slope"
    angles = np.linspace(0, 2 * np.pi, 64 if function.size > 1 else 2, endpoint=False)
    ring = np.c_[np.cos(angles), np.sin(angles)][:, : function.size]
    is_top = sample(function, here.x + 4 * radii * ring).is_below(here).all()
    return "maximum" if is_top else "saddle"
