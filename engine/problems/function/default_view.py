"""A formula's default view, start and step size come from the part of it that is on show."""

from itertools import chain

import numpy as np

from engine.common.arrays import Floats, Mask
from engine.common.errors import InputError
from engine.core.vectors import length
from engine.problems.function.objective import FormulaObjective
from engine.problems.function.search.minima import MinimaSearchResult
from engine.problems.function.search.scales import Scales, scales_at
from engine.problems.function.search.starts import grid

STARTS = ((-0.6, 0.7), (0.7, 0.6), (0.9, -0.6), (-0.9, -0.7))
"""Where a typed formula may usually start, as shares of the way from its view's middle."""
CROWD = 5
"""More minima than this may be crowding towards a point, as those of sin(1/x) do."""
SOARING = 6
"""A function that rises faster than this power of the distance is taken to be exponential."""


def default_view(objective: FormulaObjective, found: MinimaSearchResult, scales: Scales) -> Floats:
    """Return the corners of the first view. Of a crowd of minima, it shows the broadest."""
    view = _view_around(objective, found, scales)
    rivals = found.minima[: found.lowest_count or None]
    if np.ptp(view, axis=0).min() < 1 and len(broad := broadest(objective, rivals)) < len(rivals):
        found = found._replace(minima=broad, centre=broad[0])
        return _view_around(objective, found, scales_at(objective.without_constant, broad[0]))
    return view


def broadest(objective: FormulaObjective, minima: Floats) -> Floats:
    """Return the minima, or of a crowd only those that curve about as little as any."""
    if len(minima) <= CROWD:
        return minima
    hessians = np.nan_to_num(objective.at_each(minima, derivatives=True)[2], nan=np.inf)
    curvatures = np.abs(hessians).max(axis=(1, 2))
    is_broad = curvatures / 20 <= curvatures.min()
    if is_broad.all() or not curvatures.min():
        return minima
    return minima[np.argsort(curvatures, kind="stable")[: is_broad.sum()]]


def _view_around(objective: FormulaObjective, found: MinimaSearchResult, scales: Scales) -> Floats:
    """Return the corners of a view round 0 and the minima near it, or else round the best.

    It closes in on a function whose features are far smaller than that, on a well in a plain, and
    on a minimum at the foot of an exponential wall.
    """
    distances, size = np.abs(found.minima).max(axis=1, initial=0), len(found.centre)
    is_tail = found.minimum == "infimum" and not len(found.minima)
    if np.abs(found.centre).max() > (2 if is_tail else 8):
        middle, reach = found.centre, 2.5 * max(1, round(distances[:1].sum() / 10))
    else:
        farthest = distances[:4][distances[:4] <= 8].max(initial=0)
        middle, reach = (
            np.zeros(size),
            next(each for each in (2.5, 5, 10) if each >= 1.2 * farthest),
        )
    is_fine = (scales.features < reach / 100) & ~scales.is_bowl
    view = np.array([middle - reach, middle + reach])
    if found.minimum == "attained" and (soars := _soars(scales, reach)).any():
        return _view_beneath_a_wall(found, scales, soars)
    if found.minimum == "attained" and not is_fine.any():
        start = default_start(objective, view, [], found.minima)
        is_fine = _is_on_a_plain(objective, start, found.centre, scales)
    if not is_fine.any():
        return view
    axis = int(np.argmin(np.where(is_fine, scales.features, np.inf)))
    reaches = 5 * scales.features
    for j in np.flatnonzero(reaches < np.inf).tolist():  # a well isn't shown far beyond its rim
        rim = scales.distances_to(0.95 * scales.change_within(j, reaches[j]))[j]
        reaches[j] = min(reaches[j], rim)
    alike = scales.distances_to(scales.change_within(axis, reaches[axis]))
    reaches = np.where(reaches < np.inf, reaches, np.where(alike < np.inf, alike, reaches[axis]))
    return _around_minima(found, reaches)


def _around_minima(found: MinimaSearchResult, reaches: Floats) -> Floats:
    is_near = (np.abs(found.minima[:4] - found.centre) < 2 * reaches).all(axis=1)
    shown = np.vstack([found.centre, found.minima[:4][is_near]])
    return np.array([shown.min(axis=0) - reaches, shown.max(axis=0) + reaches])


def _soars(scales: Scales, reach: float) -> Mask:
    """Return, for each axis, whether an exponential wall would fill a view of this reach."""
    rises = (
        (scales.change_within(j, 10 * feature), scales.change_within(j, 5 * feature))
        for j, feature in enumerate(scales.features.tolist())
    )
    is_steep = np.array([far > 2**SOARING * near > 0 for far, near in rises])
    return np.asarray(is_steep & (10 * scales.features < reach))


def _view_beneath_a_wall(found: MinimaSearchResult, scales: Scales, soars: Mask) -> Floats:
    """Return a view that goes a little way up the wall, and as high along any other axis."""
    axis = int(np.argmin(np.where(soars, scales.features, np.inf)))
    alike = scales.distances_to(scales.change_within(axis, 0.7 * scales.features[axis]))
    reaches = np.where(soars, 1.5 * scales.features, np.minimum(alike, 5 * scales.features))
    return _around_minima(found, np.where(reaches < np.inf, reaches, reaches[axis]))


def _is_on_a_plain(
    objective: FormulaObjective, start: Floats, minimum: Floats, scales: Scales
) -> Mask:
    """Return, for each axis, whether the function has levelled off on its way out to a start."""
    away = start - minimum
    slopes = objective.at_each(minimum + np.outer([0.9, 1, 1.1], away), derivatives=True)[1]
    near, far = (
        np.array([scales.change_within(j, times * length(away)) for j in range(len(away))])
        for times in (1, 100)
    )
    is_level = np.abs(slopes).max(axis=0) * length(away) < 0.02 * near
    return np.asarray(is_level & (far < 10 * near) & (scales.features < np.inf))


def shown_minima(minima: Floats, view: Floats, most: int | None = 8) -> Floats:
    """Return the first few minima within a view. Those far outside it must not set defaults."""
    is_shown = ((view[0] <= minima) & (minima <= view[1])).all(axis=1)
    return minima[is_shown][:most] if is_shown.any() else minima[:1]


def default_start(
    objective: FormulaObjective, view: Floats, usual: list[Floats], minima: Floats
) -> Floats:
    """Return the first of some places where the function slopes, with those near a minimum last."""
    middle, reach = view.mean(axis=0), np.ptp(view, axis=0) / 2
    corners = middle + reach * np.array(STARTS)[:, : objective.size]
    apart = np.linalg.norm((corners[:, None] - minima[:8]) / reach, axis=2)
    corners = corners[np.argsort(apart.min(axis=1, initial=np.inf) < 0.25, kind="stable")]
    scales = (1, 100, *(10.0 ** (sign * power) for power in range(4, 16, 2) for sign in (1, -1)))
    grids = (grid(middle - scale * reach, middle + scale * reach) for scale in scales)
    for places in chain([np.vstack([*usual, corners])], grids):
        places = places.reshape(-1, objective.size)
        values, gradients, _ = objective.at_each(places, derivatives=True)
        usable = np.flatnonzero(np.isfinite(values) & np.isfinite((gradients**2).sum(axis=1)))
        if len(usable):
            sloping = [*usable[gradients[usable].any(axis=1)], *usable]
            return np.asarray(places[sloping[0 if len(places) < 9 else len(sloping) // 8]])
    raise InputError("The formula is undefined wherever it was tried.")


def curvature_bound(
    objective: FormulaObjective,
    view: Floats,
    start: Floats,
    minima: Floats,
    units: Floats,
) -> tuple[float, bool]:
    """Return the largest curvature on the way down, and whether the Hessian is constant.

    The way down is the points no higher than the start, and not much farther from a minimum.
    """
    places = np.vstack([start, minima, grid(*view).reshape(-1, objective.size)])
    values, gradients, hessians = objective.at_each(places, derivatives=True)
    reach = np.linalg.norm(places[:, None] - minima, axis=2).min(axis=1, initial=np.inf)
    usable = np.isfinite(values) & np.isfinite(hessians).all(axis=(1, 2))
    likely = usable & (values <= values[0]) & (reach <= 1.25 * reach[0])
    curvatures = np.abs(np.linalg.eigvalsh(hessians[likely])).max(axis=1, initial=0)
    # A pole or a cusp would make the very largest absurd.
    most = min(
        curvatures.max(initial=0), 4 * np.quantile(np.r_[curvatures, curvatures[:1], 0], 0.9)
    )
    is_quadratic = bool(usable.all() and (hessians == hessians[0]).all() and most > 0)
    at_minima = np.abs(
        np.linalg.eigvalsh(np.nan_to_num(hessians[1 : 1 + len(minima)], posinf=0, neginf=0))
    )
    most = max(
        most,
        at_minima[[is_bowl_shaped(objective, x, units) for x in minima]].max(initial=0),
    )
    # With no curvature, a step should cross a tenth of the view.
    bound = most or 10 * length(gradients[0]) / float(np.ptp(view, axis=0).max())
    return float(bound) if 0 < bound < np.inf else 1.0, is_quadratic


@np.errstate(all="ignore")
def is_bowl_shaped(objective: FormulaObjective, x: Floats, units: Floats) -> bool:
    """Return whether the Hessian at a minimum is positive, and predicts the gradient round it."""
    units = np.maximum(units, 1e-11 * np.abs(x))
    hessian = objective.hessian(x) * np.outer(units, units)
    if not np.isfinite(hessian).all():
        return False
    curvatures, axes = np.linalg.eigh(hessian)
    reach = 3e-4
    ahead, behind = (
        objective.at_each(x + sign * reach * axes.T * units, True)[1] * units for sign in (1, -1)
    )
    measured = np.einsum("ij,ji->i", ahead - behind, axes) / (2 * reach)
    is_predicted = (np.abs(measured - curvatures) < 0.05 * np.abs(measured)).all()
    return bool(curvatures[0] > 1e-12 * curvatures[-1] > 0 and is_predicted)
