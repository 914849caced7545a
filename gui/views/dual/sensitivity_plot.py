"""This module plots the optimum against a change in a right side, with the shadow price's line."""

import math

import numpy as np
from PySide6.QtGui import QPainter

from engine.common.arrays import Floats
from engine.common.formatting import typeset
from engine.common.values import Bounds
from engine.core.problem import Problem
from engine.viewmodels.duality.dual_function import tolerance
from engine.viewmodels.duality.sensitivity import Sensitivity
from engine.viewmodels.kkt.words import constraint_name
from gui.state.workspace import Workspace
from gui.toolkit.theme import Badge
from gui.views.base.labels import Label
from gui.views.base.marks import draw_markers
from gui.views.base.plot import Plot
from gui.views.base.shading import shade_across
from gui.views.base.shapes import draw_curve
from gui.views.base.stroke import anchors_on


class SensitivityPlot(Plot):
    """A SensitivityPlot has the tangent, or else the bound that a multiplier gives."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "The optimum against a right side")
        self._shown: tuple[Problem, Sensitivity] | None = None
        self._bound: tuple[float, float] | None = None
        self._layer = self.layer(self._draw, cached=True)

    def show_curve(self, problem: Problem, curve: Sensitivity | None) -> None:
        if curve is None:
            self._shown = None
            self._layer.update()
            return
        self._shown, name = (problem, curve), constraint_name(problem, curve.constraint)
        self.x_axis.mark_with(f"added to the right side of {name}")
        self.y_axis.mark_with("optimum f*")
        known = problem.vocabulary.sign * curve.values[np.isfinite(curve.values)]
        low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
        pad = 0.16 * (high - low) if high - low > tolerance(problem) else max(abs(high), 1.0)
        left, right = curve.changes[[0, -1]].tolist()
        self.show_bounds(Bounds(left, right, low - pad, high + pad))

    def show_bound(self, bound: tuple[float, float] | None) -> None:
        """Show the line of a multiplier λ, given with g(λ), in place of the tangent."""
        if bound != self._bound:
            self._bound = bound
            self._layer.update()

    def _draw(self, painter: QPainter) -> None:
        if not self._shown:
            return
        (problem, curve), frame, theme = self._shown, self.frame, self.theme
        sign, colour, ends = problem.vocabulary.sign, theme.series[0], curve.changes[[0, -1]]

        def pixels(changes: Floats, losses: Floats) -> Floats:
            heights = np.where(np.isfinite(losses), sign * losses, np.nan)
            return frame.pixels(np.column_stack([changes, heights]))

        self.draw_grid(painter)
        across, taken = pixels(curve.changes, 0 * curve.changes)[:, 0], []
        for value, name in ((math.inf, "infeasible"), (-math.inf, "unbounded")):
            taken += shade_across(self, painter, across, curve.values == value, name)
        is_unknown = np.isnan(curve.values)
        if is_unknown.sum() > 1:  # one alone is a feasible set that has shrunk to a point
            taken += shade_across(self, painter, across, is_unknown, "unknown")
        points, busy = pixels(curve.changes, curve.values), []
        here, slope, name = points[curve.changes == 0], curve.price, "slope"
        height = curve.values[curve.changes == 0][0]
        if self._bound:
            multiplier, height = self._bound
            slope = multiplier * problem.objective.constraints.signs[curve.constraint]
            name = "bound, with slope"
        if slope is not None and math.isfinite(height):
            line = pixels(ends, height + slope * ends)
            busy.append(draw_curve(painter, line, frame.rect, colour, 0.1 * theme.em, True))
        busy.append(draw_curve(painter, points, frame.rect, theme.positive.colour, 0.17 * theme.em))
        draw_markers(painter, here, Badge(theme.ink, "circle"), 0.34 * theme.em, theme.card)
        labels = self.labels(painter, busy, taken)
        labels.keep_clear(here, 0.5)
        if slope is not None and len(busy) > 1:
            text = f"{name} {typeset(sign * slope + 0.0, 3)}"
            labels.place(Label(text, anchors_on(busy[0]), colour, gap=0.5))
