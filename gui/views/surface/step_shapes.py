"""This module lays a step's arrows, points and ellipses on the surface."""

from collections.abc import Callable

import numpy as np

from engine.common.arrays import Floats
from engine.viewmodels.landscape.plane import Plane
from engine.viewmodels.landscape.step_explanation import StepExplanation
from engine.viewmodels.render3d.shading import Rendering
from gui.views.base.plot import Plot
from gui.views.landscape.step_shapes import StepShapes

PIECES = 32
"""A straight line follows the surface in this many pieces."""


class SurfaceShapes(StepShapes):
    """SurfaceShapes draws the explained step on a surface. What is off the surface is left out."""

    zooms = False

    def __init__(self, plot: Plot, rendering: Callable[[], Rendering | None]) -> None:
        super().__init__(plot, lambda: it.mesh.contours.plane if (it := rendering()) else None)
        self._rendering = rendering

    def _from_plane(self, places: Floats) -> Floats:
        rendering = self._rendering()
        assert rendering
        points, _, is_there = rendering.mesh.raised(rendering.mesh.on_floor(places))
        return np.where(is_there[:, None], rendering.camera.project(points)[:, :2], np.nan)

    def _line_through(self, x: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return self._pixels(np.vstack([*np.linspace(x[:-1], x[1:], PIECES, axis=1)]))

    def _reach(self, explanation: StepExplanation, plane: Plane) -> float:
        pixels = self._from_plane(explanation.surroundings(plane))
        return np.inf if np.isnan(pixels).any() else float(np.ptp(pixels, axis=0).max())
