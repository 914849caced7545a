"""This module turns sampled contours into a grid of points with their normals."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Floats, Mask
from engine.core.problem import Problem
from engine.scene.view_settings import HeightScale
from engine.viewmodels.landscape.contours import Contours
from engine.viewmodels.landscape.framing import share_a_unit
from engine.viewmodels.landscape.region import Region, find_region, outside_grid
from engine.viewmodels.render3d.camera import HEIGHT
from engine.viewmodels.render3d.heights import Heights, choose_heights

MAX_ASPECT = 2.0


@dataclass(frozen=True, eq=False)
class Mesh:
    """A Mesh is the surface of the loss, as a square grid of points in the box."""

    contours: Contours
    heights: Heights
    half: Floats
    """The floor reaches so far each way along the two axes."""
    levels: Floats
    """From 0 on the floor to 1 at the lid, and NaN in a hole. Row 0 is the second axis's start."""
    region: Region | None = None

    @property
    def remark(self) -> str:
        return "Undefined all over this view" if self.contours.blank.all() else self.heights.remark

    @cached_property
    def points(self) -> Floats:
        across, along = (np.linspace(-each, each, len(self.levels)) for each in self.half)
        return np.dstack([*np.meshgrid(across, along), HEIGHT * self.levels])

    @cached_property
    def normals(self) -> Floats:
        spacing = 2 * self.half[::-1] / (len(self.levels) - 1)
        along, across = np.nan_to_num(np.gradient(HEIGHT * self.levels, *spacing))
        length = np.sqrt(1 + across**2 + along**2)
        return np.dstack([-across / length, -along / length, 1 / length])

    @cached_property
    def inside(self) -> Floats:
        """Return a grid that is positive within the box, and 0 where the surface leaves it."""
        inward = 1 - np.abs(np.linspace(-1, 1, len(self.levels)))
        inside: Floats = 100 * np.minimum.outer(inward, inward)
        if self.contours.blank.any():
            inside = np.minimum(inside, self.contours.defined - 0.5)
        for is_cut, room in zip(self.heights.is_cut, (self.levels, 1 - self.levels), strict=True):
            inside = np.minimum(inside, room) if is_cut else inside
        return inside

    @cached_property
    def outside(self) -> Floats | None:
        """Return a grid that is positive where an inequality is broken, if there are any."""
        plane, bounds = self.contours.plane, self.contours.bounds
        if plane.objective.constraints.is_equality.all():
            return None
        return outside_grid(plane, bounds, len(self.levels))

    def on_floor(self, places: Floats) -> Floats:
        """Convert rows of the plane's coordinates to rows of the box's."""
        low, high = np.array(self.contours.bounds.corners)
        with np.errstate(all="ignore"):
            spots = (2 * (places - low) / (high - low) - 1) * self.half
            return np.asarray(spots / np.maximum(np.abs(spots).max(axis=1, keepdims=True) / 1e9, 1))

    def raised(self, spots: Floats) -> tuple[Floats, Floats, Mask]:
        """Return the surface's points above these on the floor, its normals, and where it exists.

        A spot beyond the box, or where the surface is cut off, is put on the nearest wall or lid.
        """
        last, within = len(self.levels) - 1, np.nan_to_num(spots).clip(-self.half, self.half)
        cells = (within / self.half + 1) / 2 * last
        corners = np.minimum(cells.astype(int), last - 1)
        (j, i), (s, t), z = corners.T, (cells - corners).T, self.levels
        levels = (1 - t) * ((1 - s) * z[i, j] + s * z[i, j + 1])
        levels += t * ((1 - s) * z[i + 1, j] + s * z[i + 1, j + 1])
        is_there = (np.abs(spots - within) < 1e-9).all(axis=1) & (np.abs(levels - 0.5) < 0.51)
        points = np.column_stack([within, HEIGHT * np.nan_to_num(levels).clip(0, 1)])
        return points, self.normals[i + (t > 0.5), j + (s > 0.5)], is_there


def build_mesh(contours: Contours, problem: Problem, scale: HeightScale | None) -> Mesh:
    """Build the mesh. Its floor is square, unless its axes share a unit."""
    if not problem.may_soar:
        scale = scale or "linear"
    values, bounds = contours.values, contours.bounds
    usual = problem.objective.value(problem.start(None))
    heights = choose_heights(contours.losses, problem.reference.loss, usual, scale)
    to_scale = share_a_unit(problem, contours.plane)
    aspect = (bounds.right - bounds.left) / (bounds.top - bounds.bottom) if to_scale else 1.0
    half = min(max(aspect, 1 / MAX_ASPECT), MAX_ASPECT) ** np.array([0.5, -0.5])
    below, above = heights.is_cut
    levels = heights.shares(values).clip(-1.0 * below, 1.0 + above)
    region = find_region(contours.plane, bounds) if len(problem.objective.constraints) else None
    return Mesh(contours, heights, half, levels, region)
