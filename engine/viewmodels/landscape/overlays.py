"""This module computes a landscape's overlays, as segments: rows of x₁, y₁, x₂, y₂."""

from typing import NamedTuple

import contourpy
import numpy as np

from engine.common.arrays import Floats
from engine.common.progress import Progress, no_progress
from engine.common.values import Bounds
from engine.scene.view_settings import OverlayName
from engine.viewmodels.landscape import chord, derivatives
from engine.viewmodels.landscape.plane import Plane
from engine.viewmodels.landscape.stationary import MAX_POINTS, StationaryPoint, saddles_and_maxima

# In ems.
SPACING, ARROW, BARB, ARM, HATCH = 3.0, 1.6, 0.36, 1.0, 0.75
GRID = 257
NOTHING = np.empty((0, 4))

LEGENDS: dict[OverlayName, str] = {
    "gradient": "Small arrows: −∇f.",
    "hessian": "Hessian’s eigenvectors: longer for larger |λ|, dashed if λ < 0.",
    "nonconvex": "Hatched: not convex.",
    "chord": chord.LEGEND,
}


class OverlayGrid(NamedTuple):
    """An OverlayGrid is a view with its size in ems, measured from its bottom left corner."""

    bounds: Bounds
    width: float
    height: float

    @property
    def scale(self) -> Floats:
        return np.asarray(np.ptp(self.bounds.corners, axis=0) / (self.width, self.height))

    def places(self, ems: Floats) -> Floats:
        return np.asarray(ems * self.scale + (self.bounds.left, self.bounds.bottom))

    def segments(self, starts: Floats, ends: Floats) -> Floats:
        segments = np.hstack([self.places(starts), self.places(ends)])
        return np.asarray(segments[np.isfinite(segments).all(axis=1)])

    def lattice(self, shift: float) -> Floats:
        counts = (max(round(side / SPACING), 2) for side in (self.width, self.height))
        across, up = (np.arange(shift, count - 0.25) / count for count in counts)
        shares = np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)
        return np.asarray(shares * (self.width, self.height))

    def directions(self, vectors: Floats) -> Floats:
        """Return how vectors of the plane point on the screen, each one em long."""
        seen = vectors / self.scale
        return np.asarray(seen / np.hypot(*seen.T)[:, None])


class OverlayMarks(NamedTuple):
    """OverlayMarks are the line segments of each overlay, with a remark on convexity."""

    arrows: Floats = NOTHING
    upward: Floats = NOTHING
    downward: Floats = NOTHING
    """The Hessian's axes, by the way in which the surface curves along them."""
    hatching: Floats = NOTHING
    boundary: Floats = NOTHING
    remark: str = ""
    points: tuple[StationaryPoint, ...] = ()

    @property
    def has_lines(self) -> bool:
        return any(
            map(len, (self.arrows, self.upward, self.downward, self.hatching, self.boundary))
        )


def legend(names: tuple[OverlayName, ...], is_convex: bool) -> str:
    shown = set(names) - {"nonconvex"} if is_convex else names
    return " ".join(words for name, words in LEGENDS.items() if name in shown)


def lay_out(
    plane: Plane,
    grid: OverlayGrid,
    names: tuple[OverlayName, ...],
    progress: Progress = no_progress,
) -> OverlayMarks:
    """Return the marks of these overlays. A convex loss has convex slices and profiles."""
    is_convex = plane.objective.is_convex
    marks = OverlayMarks()
    with np.errstate(all="ignore"):
        if "nonconvex" in names:
            marks = (
                OverlayMarks(remark="Convex everywhere.") if is_convex else _hatched(plane, grid)
            )
        if "saddles" in names:
            points, remark = _stationary_points(plane, grid, progress)
            marks = marks._replace(points=points, remark=marks.remark or remark)
        if "gradient" in names:
            marks = marks._replace(arrows=_arrows(plane, grid, progress))
        if "hessian" in names:
            upward, downward = _crosses(plane, grid, progress)
            marks = marks._replace(upward=upward, downward=downward)
    return marks


def _stationary_points(
    plane: Plane, grid: OverlayGrid, progress: Progress
) -> tuple[tuple[StationaryPoint, ...], str]:
    """Return the saddles and maxima, or else a remark on why there are none."""
    if plane.objective.is_convex:
        return (), "Convex, so no saddle or maximum."
    if plane.objective.size > 2:
        return (), "To mark saddles, hold all but two."
    in_order = plane.restriction
    found = saddles_and_maxima(in_order, grid.bounds, progress)
    points = tuple(each._replace(x=plane.moved(plane.anchor, each.x)) for each in found)
    if len(points) == MAX_POINTS:
        return points, f"Only {MAX_POINTS} of them are marked."
    return points, "" if points else "No saddle or maximum found here."


def _arrows(plane: Plane, grid: OverlayGrid, progress: Progress) -> Floats:
    """Return the gradient field's arrows. Slopes span decades, so lengths go by their roots."""
    middles = grid.lattice(0.5)
    slopes = derivatives.gradients(plane, grid.places(middles), progress)
    sizes = np.hypot(*slopes.T)
    if not (sloping := (sizes > 0) & (sizes < np.inf)).any():
        return NOTHING
    middles, along, sizes = middles[sloping], grid.directions(-slopes[sloping]), sizes[sloping]
    halves = ARROW / 2 * np.sqrt(sizes / np.quantile(sizes, 0.9)).clip(0.35, 1)[:, None] * along
    tips, aside = middles + halves, 0.5 * along[:, ::-1] * (1, -1)
    tails = [middles - halves, tips - BARB * (along + aside), tips - BARB * (along - aside)]
    return grid.segments(np.vstack(tails), np.tile(tips, (3, 1)))


def _crosses(plane: Plane, grid: OverlayGrid, progress: Progress) -> tuple[Floats, Floats]:
    """Return the Hessian's axes that curve up, and those that curve down, between the arrows."""
    middles = grid.lattice(1.0)
    hessians = derivatives.hessians(plane, grid.places(middles), progress)
    curvatures, axes = np.linalg.eigh(np.nan_to_num(hessians))
    shares = (curvatures / np.abs(curvatures).max(axis=1, keepdims=True)).ravel()
    along = grid.directions(axes.transpose(0, 2, 1).reshape(-1, 2))
    arms = ARM * (0.45 + 0.55 * np.sqrt(np.abs(shares)))[:, None] * along
    middles, up, down = middles.repeat(2, axis=0), shares > 1e-12, shares < -1e-7
    dashes = [
        grid.segments((middles + first * arms)[down], (middles + (first + 0.4) * arms)[down])
        for first in (-1, -0.2, 0.6)
    ]
    return grid.segments((middles - arms)[up], (middles + arms)[up]), np.vstack(dashes)


def _hatched(plane: Plane, grid: OverlayGrid) -> OverlayMarks:
    shares = derivatives.convexity(plane, grid.bounds, GRID)
    if not (shares < 0).any():
        return OverlayMarks(remark="" if np.isnan(shares).all() else "No non-convex point in view.")
    across, up = np.linspace(0, grid.width, GRID), np.linspace(0, grid.height, GRID)
    tracer = contourpy.contour_generator(across, up, np.ma.masked_invalid(shares))
    boundaries = (grid.segments(line[:-1], line[1:]) for line in map(np.asarray, tracer.lines(0)))
    return OverlayMarks(
        hatching=_hatching(shares, grid), boundary=np.vstack([NOTHING, *boundaries])
    )


def _hatching(shares: Floats, grid: OverlayGrid) -> Floats:
    """Return diagonal lines, cut to where the shares are negative."""
    up = np.linspace(0, grid.height, 2 * GRID)
    across = np.arange(-grid.height, grid.width, HATCH)[:, None] + up
    columns = np.rint(across / grid.width * (GRID - 1)).astype(int).clip(0, GRID - 1)
    rows = np.rint(up / grid.height * (GRID - 1)).astype(int)
    inside = (shares[rows, columns] < 0) & (across >= 0) & (across <= grid.width)
    changes = np.diff(inside.astype(int), prepend=0, append=0)
    (lines, firsts), (_, ends) = np.nonzero(changes > 0), np.nonzero(changes < 0)
    return grid.segments(*(np.c_[across[lines, at], up[at]] for at in (firsts, ends - 1)))
