"""Where to look at a function, where to start on it, and how curved it is on the way."""

import numpy as np

from engine.arrays import Floats
from engine.errors import InputError
from engine.functions.minima import Found, grid
from engine.objectives.primitives import length
from engine.objectives.surface import Surface

STARTS = ((-0.6, 0.7), (0.7, 0.6), (0.9, -0.6), (-0.9, -0.7))
"""Where a typed formula may usually start, as shares of the way from its view's middle."""


def home_of(found: Found, size: int) -> Floats:
    """Around 0 and the minima near it, in a few fixed sizes, or else around the best minimum."""
    distances = np.abs(found.minima).max(axis=1, initial=0)
    if len(distances) and distances[0] > 8:
        middle, reach = found.minima[0], 2.5 * max(1, round(distances[0] / 10))
    else:
        farthest = distances[:4][distances[:4] <= 8].max(initial=0)
        middle, reach = (
            np.zeros(size),
            next(each for each in (2.5, 5, 10) if each >= 1.2 * farthest),
        )
    return np.array([middle - reach, middle + reach])


def usual_start(objective: Surface, home: Floats, usual: list[Floats], minima: Floats) -> Floats:
    """The first of some places where the function has a slope, with those near a minimum last."""
    middle, reach = home.mean(axis=0), np.ptp(home, axis=0) / 2
    corners = middle + reach * np.array(STARTS)[:, : objective.size]
    apart = np.linalg.norm(corners[:, None] - minima[:8], axis=2).min(axis=1, initial=np.inf)
    corners = corners[np.argsort(apart < 0.25 * reach.max(), kind="stable")]
    grids = [grid(middle - scale * reach, middle + scale * reach) for scale in (1, 100)]
    for places in (
        np.vstack([*usual, corners]),
        *(each.reshape(-1, objective.size) for each in grids),
    ):
        values, gradients, _ = objective.at_each(places, derivatives=True)
        usable = np.flatnonzero(np.isfinite(values) & np.isfinite(gradients).all(axis=1))
        if len(usable):
            sloping = [*usable[gradients[usable].any(axis=1)], *usable]
            return np.asarray(places[sloping[0 if len(places) < 9 else len(sloping) // 8]])
    raise InputError("The formula is undefined wherever it was tried.")


def curvature_bound(
    objective: Surface, home: Floats, start: Floats, found: Found
) -> tuple[float, bool]:
    """The most among points no higher than the start, and not much farther than it from a minimum.

    Also whether the Hessian is the same everywhere.
    """
    places = np.vstack([start, found.minima[:8], grid(*home).reshape(-1, objective.size)])
    values, gradients, hessians = objective.at_each(places, derivatives=True)
    reach = np.linalg.norm(places[:, None] - found.minima[:8], axis=2).min(axis=1, initial=np.inf)
    usable = np.isfinite(values) & np.isfinite(hessians).all(axis=(1, 2))
    likely = usable & (values <= values[0]) & (reach <= 1.25 * reach[0])
    curvatures = np.abs(np.linalg.eigvalsh(hessians[likely])).max(axis=1, initial=0)
    # A pole or a cusp would make the very largest absurd.
    most = min(
        curvatures.max(initial=0), 4 * np.quantile(np.r_[curvatures, curvatures[:1], 0], 0.9)
    )
    is_quadratic = bool(usable.all() and (hessians == hessians[0]).all() and most > 0)
    at_minima = np.abs(
        np.linalg.eigvalsh(
            np.nan_to_num(hessians[1 : 1 + len(found.minima[:8])], posinf=0, neginf=0)
        )
    )
    most = max(
        most, at_minima[[is_bowl_shaped(objective, x) for x in found.minima[:8]]].max(initial=0)
    )
    # With no curvature, a step should cross a tenth of the view.
    bound = most or 10 * length(gradients[0]) / float(np.ptp(home, axis=0).max())
    return float(bound) if 0 < bound < np.inf else 1.0, is_quadratic


@np.errstate(all="ignore")
def is_bowl_shaped(objective: Surface, x: Floats) -> bool:
    """Whether the Hessian at a minimum is positive, and tells how the gradient grows around it."""
    hessian = objective.hessian(x)
    if not np.isfinite(hessian).all():
        return False
    curvatures, axes = np.linalg.eigh(hessian)
    reach = 3e-4 * (1 + length(x))
    ahead, behind = (objective.at_each(x + sign * reach * axes.T, True)[1] for sign in (1, -1))
    measured = np.einsum("ij,ji->i", ahead - behind, axes) / (2 * reach)
    is_foretold = (np.abs(measured - curvatures) < 0.05 * np.abs(measured)).all()
    return bool(curvatures[0] > 1e-12 * curvatures[-1] > 0 and is_foretold)
