"""This module lets a linear constraint's boundary be dragged, which rewrites its right side."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QPointF

from engine.scene.pipeline import Results
from engine.viewmodels.landscape.plane import Plane
from gui.views.base.plot import Plot
from gui.views.landscape.region_layer import RegionLayer

REACH_EMS = 0.5


class Grip(NamedTuple):
    """A Grip is a constraint as it was when it was taken hold of, and where that was."""

    results: Results
    plane: Plane
    constraint: int
    point: QPointF


class BoundaryDrag:
    """A BoundaryDrag follows the mouse from a press on a boundary until its release."""

    def __init__(self, plot: Plot, layer: RegionLayer) -> None:
        self._plot, self._layer = plot, layer
        self.grip: Grip | None = None

    def under(self, point: QPointF) -> Grip | None:
        """Return a grip on the nearest boundary that can be moved, if one is within reach."""
        region, results = self._layer.region, self._plot.workspace.results
        if not (region and results and region.plane.objective is results.problem.objective):
            return None
        spot, nearest, least = complex(*point.toTuple()), None, REACH_EMS * self._plot.theme.em
        for each, _ in self._layer.shown:
            if region.constraints.is_linear[each.constraint]:
                ends = self._layer.pixels(each.whole)
                first, last = complex(*ends[0, :2]), complex(*ends[-1, 2:])
                away = abs(((spot - first) / (last - first or 1)).imag * abs(last - first))
                if away < least and results.problem.shifted(each.constraint, 0.0, 1.0) is not None:
                    nearest, least = Grip(results, region.plane, each.constraint, point), away
        return nearest

    def drag(self, point: QPointF) -> None:
        """Move the boundary as far as the pointer has moved."""
        if not self.grip:
            return
        (results, plane, index, first), workspace = self.grip, self._plot.workspace
        problem, spots = (
            results.problem,
            (first, point, first + QPointF(1, 0), first + QPointF(0, 1)),
        )
        places = np.array([self._plot.frame.place(each)[: len(plane.axes)] for each in spots])
        constraints = problem.objective.constraints
        values = constraints.at_each(plane.moved(plane.anchor, places))[:, index]
        amount, *per_pixel = ((values[0] - values[1:]) / constraints.signs[index]).tolist()
        if fields := problem.shifted(index, amount, float(np.hypot(*per_pixel))):
            scene = replace(workspace.scene, problem=results.scene.problem.changed(**fields))
            if scene.start is None:  # or the moved problem would choose another
                scene = scene.started_at(problem.parameters(results.focus.start))
            workspace.request_scene(scene)
