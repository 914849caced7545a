"""This module finds the saddles and maxima in a view, and keeps only those that it can verify."""

from typing import Literal, NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.common.formatting import typeset
from engine.common.progress import Progress, no_progress
from engine.common.values import Bounds
from engine.core.objective import Objective
from engine.viewmodels.landscape.contours import grid_places

Kind = Literal["saddle", "maximum", "inflection"]

STARTS = {1: 400, 2: 41}
"""Newton's method starts from this many places along each axis, by the number of axes."""
MAX_STEPS = 120
# These are shares of the view.
STRIDE, SETTLED, CLOSE, APART, RINGS = 0.1, 1e-11, 1e-8, 1e-4, (1e-3, 4e-3)
MAX_POINTS, MAX_DEGENERATE = 150, 6
"""More degenerate points than the second of these are taken for a level ridge, and left out."""


class StationaryPoint(NamedTuple):
    x: Floats
    kind: Kind
    eigenvalues: Floats

    @property
    def label(self) -> str:
        symbol = "λ" if len(self.x) > 1 else "f″"
        values = " and ".join(typeset(each + 0.0, 3) for each in self.eigenvalues.tolist())
        return f"{self.kind}, {symbol} = {values}"


@np.errstate(all="ignore")
def saddles_and_maxima(
    objective: Objective, bounds: Bounds, progress: Progress = no_progress
) -> list[StationaryPoint]:
    """Return those of a function of one or two variables, the broadest and most central first."""
    size = objective.size
    low, high = np.array(bounds.corners)[:, :size]
    starts = grid_places(bounds, STARTS[size])[: STARTS[size] ** size, :size]
    ends = _roots_of_gradient(objective, starts, high - low, progress)
    ends = ends[((low <= ends) & (ends <= high)).all(axis=1)]
    ends = ends[np.linalg.norm((ends - (low + high) / 2) / (high - low), axis=1).argsort()]
    found: list[StationaryPoint] = []
    for _ in range(3 * MAX_POINTS):
        if not len(ends) or len(found) == MAX_POINTS:
            break
        progress("Finding the saddles", None)
        if point := _verified(objective, ends[0], high - low):
            found.append(point)
        ends = ends[(np.abs(ends - ends[0]) > APART * (high - low)).any(axis=1)]
    found.sort(key=lambda point: np.ceil(np.log10(np.abs(point.eigenvalues).max()) / 2))
    regular = [point for point in found if point.eigenvalues.all()]
    return found if len(found) - len(regular) <= MAX_DEGENERATE else regular


def _roots_of_gradient(
    objective: Objective, x: Floats, spans: Floats, progress: Progress
) -> Floats:
    """Return the places at which Newton's method for ∇f = 0 comes to rest."""
    rested = []
    for _ in range(MAX_STEPS):
        progress("Finding the saddles", None)
        values, gradients, hessians = objective.at_each(x, derivatives=True)
        usable = np.isfinite(values + gradients.sum(axis=1) + hessians.sum(axis=(1, 2)))
        curvatures, axes = np.linalg.eigh(hessians[usable] * np.outer(spans, spans))
        slopes = np.einsum("nij,ni->nj", axes, gradients[usable] * spans)
        moves = np.where(slopes == 0, 0, -slopes / curvatures).clip(-STRIDE, STRIDE)
        x = x[usable] + np.einsum("nij,nj->ni", axes, moves) * spans
        is_at_rest = np.abs(moves).max(axis=1) < SETTLED
        rested.append(x[is_at_rest])
        if not len(x := x[~is_at_rest]):
            break
    ends = np.vstack(rested)
    return np.where(np.abs(ends) < 100 * SETTLED * spans, 0.0, ends)


def _verified(objective: Objective, x: Floats, spans: Floats) -> StationaryPoint | None:
    """Classify a point by its Hessian where that is conclusive, or else by the values round it."""
    size = len(x)
    nudges = CLOSE * np.vstack([np.zeros(size), np.eye(size), -np.eye(size)])
    values, gradients, hessians = objective.at_each(x + nudges * spans, derivatives=True)
    if not (np.isfinite(values).all() and np.isfinite(hessians).all()):
        return None
    scaled, eigenvalues = hessians * np.outer(spans, spans), np.linalg.eigvalsh(hessians[0])
    curvatures = np.linalg.eigvalsh(scaled[0])
    doubt = 100 * np.abs(scaled - scaled[0]).max() + 1e-13 * np.abs(curvatures).max()
    surprise = (gradients - gradients[0]) * spans - nudges @ scaled[0]
    if np.abs(surprise).max() > CLOSE * (doubt + 0.01 * np.abs(curvatures).max()):
        return None  # a kink, where the Hessian doesn't foretell the gradient
    if not (flat := int((np.abs(curvatures) <= doubt).sum())):
        if curvatures[0] > 0:
            return None
        return StationaryPoint(x, "maximum" if curvatures[-1] < 0 else "saddle", eigenvalues)
    eigenvalues[np.abs(eigenvalues).argsort()[:flat]] = 0
    kinds = {_kind_on_ring(objective, x, radius * spans) for radius in RINGS}
    return (
        StationaryPoint(x, kind, eigenvalues) if len(kinds) == 1 and (kind := kinds.pop()) else None
    )


def _kind_on_ring(objective: Objective, x: Floats, radii: Floats) -> Kind | None:
    """Return what the values on a ring show. Its peaks are refined, as a ridge may be narrow."""

    def rises(angles: Floats) -> Floats:
        ring = np.c_[np.cos(angles.ravel()), np.sin(angles.ravel())][:, : len(x)]
        return np.asarray(objective.at_each(x + radii * ring)[0].reshape(angles.shape) - middle)

    middle, angles = objective.value(x), np.linspace(0, 2 * np.pi, 64, endpoint=False)
    around, reach = rises(angles), angles[1]
    noise = 64 * np.spacing(abs(middle))
    if not (np.isfinite(around).all() and around.min() < -noise):
        return None
    peaks = angles[(around >= np.roll(around, 1)) & (around >= np.roll(around, -1))]
    for _ in range(8):
        tried = peaks[:, None] + reach * np.linspace(-1, 1, 17)
        peaks, reach = tried[np.arange(len(tried)), rises(tried).argmax(axis=1)], reach / 8
    if abs(top := rises(peaks).max()) <= noise:
        return None
    return "maximum" if top < 0 else "saddle" if len(x) > 1 else "inflection"
