"""This module draws the points that a problem separates, with the margin of its current w and b."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from engine.common.formatting import typeset
from engine.common.values import Bounds
from engine.core.vectors import length
from engine.viewmodels.kkt.conditions import KktPoint
from engine.viewmodels.kkt.margin import Margin
from engine.viewmodels.kkt.words import numbered
from gui.state.workspace import Workspace
from gui.toolkit.theme import faded
from gui.views.base.labels import Label
from gui.views.base.marks import draw_markers
from gui.views.base.plot import Plot
from gui.views.base.shapes import draw_curve

MAX_NAMED = 12


class MarginPlot(Plot):
    """A MarginPlot rings each point whose constraint is active, and gives its multiplier."""

    right_margin = 0.3

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "The points and their margin")
        self._shown: tuple[Margin, KktPoint] | None = None
        self._layer = self.layer(self._draw)
        self.box.setAspectLocked(True)
        self.x_axis.mark_with("p₁")
        self.y_axis.mark_with("p₂")

    def show_point(self, margin: Margin, at: KktPoint | None) -> None:
        self._shown = (margin, at) if at else None
        pad = 0.15 * float(np.ptp(margin.points, axis=0).max()) or 1.0
        low, high = margin.points.min(axis=0) - pad, margin.points.max(axis=0) + pad
        bounds = Bounds(*np.column_stack([low, high]).ravel().tolist())
        if bounds != self.asked_bounds:
            self.show_bounds(bounds)
        self._layer.update()

    def _draw(self, painter: QPainter) -> None:
        if not self._shown:
            return
        (margin, at), frame, theme = self._shown, self.frame, self.theme
        (w, b), pixels = margin.line(at.point.x), frame.pixels(margin.points)
        busy, names, em = [], [], theme.em
        span = length(np.subtract(*frame.bounds.corners))
        if length(w) * span > 1e-3:
            centre, along = np.mean(frame.bounds.corners, axis=0), w[::-1] * (1, -1) / length(w)
            feet = (centre + (level - b - w @ centre) * w / (w @ w) for level in (-1, 0, 1))
            lines = [frame.pixels(foot + np.outer([-span, span], along)) for foot in feet]
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(faded(theme.quiet, 0.13))
            painter.drawPolygon(
                [QPointF(*e) for e in (*lines[0].tolist(), *lines[2][::-1].tolist())]
            )
            colours = theme.negative.colour, theme.ink, theme.positive.colour
            for line, colour, is_edge in zip(lines, colours, (True, False, True), strict=True):
                width = (0.09 if is_edge else 0.13) * em
                busy.append(draw_curve(painter, line, frame.rect, colour, width, is_edge))
            if len(along := busy[1]) > 8:
                near = along[[len(along) // 8, -len(along) // 8]]
                names.append(Label(f"width {typeset(2 / length(w), 3)}", near, theme.ink, gap=0.4))
        for i, pixel in enumerate(pixels):
            badge = theme.positive if margin.classes[i] > 0 else theme.negative
            is_wrong = at.is_broken[i] or at.is_negative[i]
            if at.is_binding[i]:
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.setPen(QPen(QColor(theme.alarm if is_wrong else theme.ink), 0.1 * em))
                painter.drawEllipse(QPointF(*pixel.tolist()), 0.85 * em, 0.85 * em)
                text = f"{numbered('λ', i)} = {typeset(at.multipliers[i] + 0.0, 3)}"
                colour = theme.alarm if is_wrong else badge.colour
                names += [Label(text, pixel[None], colour, gap=1.1)] * (len(names) < MAX_NAMED)
            draw_markers(painter, pixel[None], badge, 0.46 * em, theme.card)
        labels = self.labels(painter, busy)
        labels.keep_clear(pixels, 0.85)
        for name in reversed(names):
            labels.place(name)
