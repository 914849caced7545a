"""This module plots the dual function: a curve for one multiplier, and contours for two."""

import math

import contourpy
import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath

from engine.common.arrays import Floats
from engine.common.formatting import typeset
from engine.common.values import Bounds
from engine.core.problem import Problem
from engine.viewmodels.duality.dual_function import DualFunction, tolerance
from engine.viewmodels.duality.words import value_words
from engine.viewmodels.kkt.words import constraint_name, numbered
from engine.viewmodels.landscape.chord import rounded_to_view
from engine.viewmodels.landscape.domain import extended
from gui.state.workspace import Workspace
from gui.toolkit.theme import Badge, faded
from gui.views.base.axis import round_ticks
from gui.views.base.labels import Label
from gui.views.base.marks import draw_markers, ramp
from gui.views.base.plot import Plot
from gui.views.base.shading import shade_across
from gui.views.base.shapes import draw_curve, draw_optimum
from gui.views.base.stroke import anchors_on

GRIP_EMS = 0.5
"""A dragged multiplier is drawn to the best one from so many ems away."""


class DualPlot(Plot):
    """A DualPlot shows g in the objective's own sign. A press marks other multipliers."""

    dragged = Signal(object)
    released = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "The dual function")
        self._shown: tuple[Problem, DualFunction] | None = None
        self._marked: tuple[Floats, float] | None = None
        self._busy: list[Floats] = []
        self._names: list[Label] = []
        self._function, self._mark = (
            self.layer(self._draw, cached=True),
            self.layer(self._draw_mark),
        )
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_function(self, problem: Problem, dual: DualFunction | None) -> None:
        if dual is None:
            self._shown = None
            self.cover_layers()
            return
        self._shown = problem, dual
        titles = [f"{numbered('λ', i)}, for {constraint_name(problem, i)}" for i in dual.priced]
        self.x_axis.mark_with(titles[0])
        self.y_axis.mark_with([*titles, "dual function g"][1])
        ends = dual.ticks[:, [0, -1]].ravel().tolist()
        if len(dual.priced) == 1:
            known = np.r_[
                dual.values, problem.reference.loss if problem.reference.exists else np.nan
            ]
            known = known[np.isfinite(known)] if np.isfinite(known).any() else np.zeros(1)
            high = known.max()
            low = max(known.min(), high - 3 * (high - np.median(known)) or -np.inf)
            low = low if low < high - tolerance(problem) else known.min()
            span = high - low if high - low > tolerance(problem) else max(abs(high), 1.0)
            sign = problem.vocabulary.sign
            ends += sorted(map(float, (sign * (low - 0.08 * span), sign * (high + 0.2 * span))))
        self.show_bounds(Bounds(*ends))

    def show_mark(self, marked: tuple[Floats, float] | None) -> None:
        self._marked = marked
        self._mark.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton and self._shown:
            dual, point, frame = self._shown[1], self.in_view(event), self.frame
            count = len(dual.priced)
            place = rounded_to_view(np.array([frame.place(point)[:count]]), frame.bounds)[0]
            away = (frame.pixels(np.resize(dual.peak, 2)) - point.toTuple())[:count]
            is_at_peak = np.abs(away).max() < GRIP_EMS * self.theme.em and math.isfinite(dual.best)
            self.dragged.emit(None if is_at_peak else place.clip(*dual.ticks[:, [0, -1]].T))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.released.emit()

    def _draw(self, painter: QPainter) -> None:
        self._busy, self._names = [], []
        if self._shown:
            draw = self._draw_curve if len(self._shown[1].priced) == 1 else self._draw_contours
            draw(painter, *self._shown)

    def _draw_curve(self, painter: QPainter, problem: Problem, dual: DualFunction) -> None:
        frame, theme, sign = self.frame, self.theme, problem.vocabulary.sign
        self.draw_grid(painter)
        heights = np.where(np.isfinite(dual.values), sign * dual.values, np.nan)
        across = frame.pixels(np.column_stack([dual.ticks[0], 0 * dual.ticks[0]]))[:, 0]
        endless = f"g = {value_words(problem, -math.inf)}"
        shade_across(self, painter, across, dual.values == -np.inf, endless)
        shade_across(self, painter, across, np.isnan(dual.values), "unknown")
        if problem.reference.exists:
            optimum = problem.reference.loss
            ends = frame.pixels(np.column_stack([dual.ticks[0, [0, -1]], [sign * optimum] * 2]))
            self._busy.append(
                draw_curve(painter, ends, frame.rect, theme.ink, 0.08 * theme.em, True)
            )
            near = ends[0] + np.outer([0.85, 0.15], ends[1] - ends[0])
            text = f"f* = {value_words(problem, optimum)}"
            self._names.append(Label(text, near, theme.ink, False, 0.3))
        pixels = frame.pixels(np.column_stack([dual.ticks[0], heights]))
        colour = theme.positive.colour
        self._busy.append(draw_curve(painter, pixels, frame.rect, colour, 0.17 * theme.em))

    def _draw_contours(self, painter: QPainter, problem: Problem, dual: DualFunction) -> None:
        frame, theme, is_finite = self.frame, self.theme, np.isfinite(dual.values)
        painter.fillRect(frame.rect, faded(theme.quiet, 0.14))
        if (is_endless := dual.values == -np.inf).mean() > 0.05:
            places = np.stack(np.meshgrid(*dual.ticks, indexing="ij"), axis=-1)[is_endless]
            middle = places[
                np.abs((places - places.mean(axis=0)) / np.ptp(dual.ticks, axis=1)).sum(1).argmin()
            ]
            text = f"g = {value_words(problem, -math.inf)}"
            self._names.append(Label(text, frame.pixels(middle[None]), theme.quiet, False, 0.1))
        if not is_finite.any():
            return
        values = dual.values[is_finite]
        low, high = float(np.quantile(values, 0.1)), float(values.max())
        is_varied = high - low > tolerance(problem)
        levels = (
            [e for e, _ in round_ticks(low, high, 11) if e < high - 1e-3 * (high - low)]
            if is_varied
            else []
        )
        self._fill_bands(painter, dual, levels)
        grid = np.ma.array(dual.values.T, mask=~is_finite.T)
        tracer = contourpy.contour_generator(dual.ticks[0], dual.ticks[1], grid)
        for place, level in enumerate(reversed(levels)):
            for line in tracer.lines(level):
                pixels = frame.pixels(np.asarray(line))
                along = draw_curve(painter, pixels, frame.rect, theme.contour, 0.05 * theme.em)
                text = value_words(problem, level) * (place % 2 == 0 and len(along) > 8)
                self._names += (
                    [Label(text, anchors_on(along), theme.ink, False, 0, 0.9)] if text else []
                )

    def _fill_bands(self, painter: QPainter, dual: DualFunction, levels: list[float]) -> None:
        """Colour the bands between levels, as far as the edge of where g is finite."""
        frame, theme, finite = self.frame, self.theme, QPainterPath()
        finite.addPolygon([QPointF(*each) for each in frame.pixels(dual.outline).tolist()])
        finite.closeSubpath()
        known = np.where(np.isfinite(dual.values), dual.values, np.nan).T
        grid = np.nan_to_num(extended(known), nan=float(np.nanmin(known)))
        tracer = contourpy.contour_generator(
            dual.ticks[0], dual.ticks[1], grid, fill_type="OuterOffset"
        )
        colours = ramp(theme.heights, len(levels) + 2)[-2::-1].tolist()
        painter.fillPath(finite, QColor(colours[0]))
        for level, colour in zip(levels, colours[1:], strict=True):
            path = QPainterPath()
            for points, ends in zip(*tracer.filled(level, np.inf), strict=True):
                for ring in np.split(frame.pixels(points), ends[1:-1]):
                    path.addPolygon([QPointF(*each) for each in ring.tolist()])
            painter.fillPath(path.intersected(finite), QColor(colour))
        for edge in np.stack([dual.outline, np.roll(dual.outline, 1, axis=0)], axis=1):
            if not (edge[..., None] == dual.ticks[:, [0, -1]]).all(axis=0).any():  # the view's own
                draw_curve(painter, frame.pixels(edge), frame.rect, theme.ink, 0.1 * theme.em)

    def _draw_mark(self, painter: QPainter) -> None:
        """Mark the multipliers, with the gap that they leave, and write every label."""
        if not self._shown:
            return
        (problem, dual), frame, theme = self._shown, self.frame, self.theme
        (place, value), sign = self._marked or (dual.peak, dual.best), problem.vocabulary.sign
        labels, colour = self.labels(painter, self._busy), theme.series[0]
        gap = problem.reference.loss - value if problem.reference.exists else math.nan
        text = f"g = {value_words(problem, value)}"
        if len(place) == 2:
            point = frame.pixels(place)
            if math.isfinite(dual.best) and self._marked:
                draw_optimum(painter, frame.point(*dual.peak), theme)
                labels.keep_clear(frame.pixels(dual.peak[None]), 0.7)
        else:
            bounds = frame.bounds
            height = np.clip(
                np.nan_to_num(sign * value, nan=bounds.bottom), bounds.bottom, bounds.top
            )
            point = frame.pixels(np.array([place[0], height]))
            if gap > tolerance(problem) and (self._marked or math.isfinite(value)):
                ends = np.array(
                    [point, frame.pixels(np.array([place[0], sign * problem.reference.loss]))]
                )
                bar = draw_curve(painter, ends, frame.rect, colour, 0.15 * theme.em)
                labels = self.labels(painter, [*self._busy, bar])
                labels.keep_clear(point[None], 0.5)
                near = ends[0] + np.outer([0.5, 0.7, 0.85], ends[1] - ends[0])
                labels.place(Label(f"gap {typeset(gap, 3)}", near, colour, gap=0.4))
                text = ""
        if self._marked or math.isfinite(value):
            draw_markers(painter, point[None], Badge(colour, "circle"), 0.38 * theme.em, theme.card)
            labels.keep_clear(point[None], 0.5)
            labels.place(Label(text, point[None], colour))
        for name in self._names:
            labels.place(name)
