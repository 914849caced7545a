"""This module draws the gradients of a problem in one variable, as arrows on the graph of f."""

import numpy as np
from PySide6.QtGui import QPainter

from engine.common.arrays import Floats
from engine.common.values import Bounds
from engine.scene.pipeline import Results
from engine.viewmodels.kkt.conditions import KktPoint
from engine.viewmodels.landscape.plane import Plane
from gui.views.base.shading import shade_across
from gui.views.base.shapes import draw_curve
from gui.views.kkt.cone import ConePlot


class IntervalPlot(ConePlot):
    """An IntervalPlot has the graph of the objective. Its arrows are level, as they lie along x."""

    def _add_backdrop(self) -> None:
        self.graph = np.empty((0, 3))
        """Rows of x, the objective's own value, and the violation."""
        self._backdrop = self.layer(self._draw_graph, cached=True)

    def _frame_for(self, results: Results, plane: Plane) -> bool:
        problem, (across, heights, _) = results.problem, self.graph.T
        heights = heights[np.isfinite(heights)]
        low, high = (heights.min(), np.quantile(heights, 0.9)) if len(heights) else (0, 0)
        if problem.vocabulary.sign < 0 and len(heights):
            low, high = np.quantile(heights, 0.1), heights.max()
        pad = 0.2 * (high - low) or 1.0
        bounds = Bounds(*map(float, (across[0], across[-1], low - pad, high + pad)))
        self.x_axis.mark_with(problem.axis_title(0))
        self.y_axis.mark_with(problem.vocabulary.loss.lstrip("−"))
        if is_new := bounds != self.asked_bounds:
            self.show_bounds(bounds)
        return is_new

    def reframed(self) -> None:
        self._backdrop.update()

    def _place(self, at: KktPoint) -> Floats:
        sign = results.problem.vocabulary.sign if (results := self.workspace.results) else 1
        return self.frame.pixels(np.array([at.point.x[0], sign * at.point.loss]))

    def _boundaries(self) -> list[tuple[int, Floats]]:
        return []

    def _way(self, vectors: Floats) -> Floats:
        return vectors * (1, 0)

    def _draw_graph(self, painter: QPainter) -> None:
        frame, theme = self.frame, self.theme
        pixels = frame.pixels(self.graph[:, :2])
        shade_across(self, painter, pixels[:, 0], self.graph[:, 2] > 0, "infeasible")
        draw_curve(painter, pixels, frame.rect, theme.contour, 0.12 * theme.em)
