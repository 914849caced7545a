"""This module draws the floor and the far walls behind a surface, and its three axes."""

import math
import re
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen, QTransform

from engine.viewmodels.render3d.box import Box, Edge
from engine.viewmodels.render3d.heights import Heights
from engine.viewmodels.render3d.shading import Rendering
from gui.toolkit.pyside_internals import draw_segments
from gui.toolkit.theme import Theme, faded
from gui.views.base.axis import Ticks, decade_ticks, round_ticks
from gui.views.base.plot import REMARK_MARGIN

MAX_TICKS = 7
SHORTEST_AXIS = 1.5
"""An axis shorter than this many ems is seen end on, and has no labels."""
TICK, GAP = 0.3, 0.25


def room_for_box(
    size: tuple[int, int], angles: tuple[float, float], em: int, has_remark: bool
) -> tuple[float, float, float, float]:
    """Return the left, top, width and height that the axes' words leave for the box.

    A floor that is turned has room for them beside its near corner, and needs less beneath it.
    """
    (width, height), (turn, tilt) = size, np.radians(angles).tolist()
    left, top = 4.6 * em, (REMARK_MARGIN if has_remark else 0.5) * em
    right = em * float(np.interp((angles[0] + 15) % 90, [0, 12, 65, 90], [1, 4, 4, 1]))
    bottom = max(1.5 * em, 3.2 * em - 0.13 * height * abs(math.sin(2 * turn)) * math.sin(tilt))
    return left, top, max(width - left - right, em), max(height - top - bottom, em)


class Axis3d(NamedTuple):
    edge: Edge
    title: str
    ticks: Ticks
    """The ticks are placed at shares of the way along the edge."""


class Axes3d:
    """Axes3d draws the box around a rendered surface, with its ticks and titles."""

    def __init__(self, rendering: Rendering, titles: tuple[str, str, str], theme: Theme) -> None:
        self._box, self._theme = Box(rendering), theme
        bounds, (across, along, up) = rendering.mesh.contours.bounds, self._box.edges
        ticks = (
            _even_ticks(bounds.left, bounds.right, across.length / theme.px(3)),
            _even_ticks(bounds.bottom, bounds.top, along.length / theme.px(3)),
            _height_ticks(rendering.mesh.heights, up.length / theme.px(1.8)),
        )
        self._axes = [*map(Axis3d, (across, along, up), titles, ticks)]
        self._taken: list[QRectF] = []

    def draw_walls(self, painter: QPainter) -> None:
        theme, shares = self._theme, ([share for share, _ in each.ticks] for each in self._axes)
        painter.setPen(QPen(QColor(theme.rule), 0))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawPolygon([QPointF(*corner) for corner in self._box.floor.tolist()])
        draw_segments(painter, self._box.grid(*shares))
        painter.setPen(QPen(faded(theme.quiet, 0.8), max(0.06 * theme.em, 1.05)))
        for edge, _, ticks in self._axes:
            painter.drawLine(QLineF(*edge.start, *edge.end))
            for base in (edge.at(share) for share, _ in ticks):
                painter.drawLine(QLineF(*base, *(base + TICK * theme.em * edge.outward)))

    def draw_words(self, painter: QPainter, view: QRectF) -> list[QRectF]:
        """Draw the labels and titles, and return the rectangles that they take."""
        for axis in reversed(self._axes):
            if axis.edge.length > SHORTEST_AXIS * self._theme.em:
                self._draw_title(painter, axis, self._draw_ticks(painter, axis, view), view)
        return self._taken

    def _draw_ticks(self, painter: QPainter, axis: Axis3d, view: QRectF) -> float:
        """Draw the tick labels that have room, and return how far out from the edge they reach."""
        em, outward = self._theme.em, axis.edge.outward
        painter.setFont(self._theme.font(0.92))
        painter.setPen(QColor(self._theme.quiet))
        metrics, reach = QFontMetricsF(painter.font()), 0.0
        for share, text in axis.ticks:
            box = QRectF(0, 0, metrics.horizontalAdvance(text), metrics.capHeight())
            depth = abs(outward[0]) * box.width() + abs(outward[1]) * box.height()
            middle = axis.edge.at(share) + ((TICK + GAP) * em + depth / 2) * outward
            box.moveCenter(QPointF(*middle))
            if view.contains(box) and not any(map(box.intersects, self._taken)):
                painter.drawText(box.bottomLeft(), text)
                self._taken.append(box.adjusted(-0.4 * em, -0.3 * em, 0.4 * em, 0.3 * em))
                reach = max(reach, depth)
        return (TICK + GAP) * em + reach

    def _draw_title(self, painter: QPainter, axis: Axis3d, reach: float, view: QRectF) -> None:
        """Draw the title along its edge, unless it is a lone letter, and keep it in view."""
        edge, em = axis.edge, self._theme.em
        painter.setFont(self._theme.font())
        painter.setPen(QColor(self._theme.ink))
        metrics, is_upright = QFontMetricsF(painter.font()), edge.outward[1] == 0
        room = view.height() if is_upright else edge.length + 4 * em
        text = axis.title
        if metrics.horizontalAdvance(text) > room:
            text = re.split(r" \(|, ", text)[0]
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)
        box = QRectF(0, 0, metrics.horizontalAdvance(text) + 2, metrics.height())
        box.moveCenter(QPointF())
        turn = QTransform().rotate(edge.slant if len(text) > 1 else 0)
        middle = edge.at(0.5) + (reach + 0.85 * em) * edge.outward
        covered = turn.mapRect(box)
        x = min(max(middle[0], -covered.left()), view.right() - covered.right())
        y = min(max(middle[1], -covered.top()), view.bottom() - covered.bottom())
        painter.save()
        painter.setTransform(turn * QTransform.fromTranslate(x, y), combine=True)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
        painter.restore()
        for along in np.linspace(box.left() + em / 2, box.right() - em / 2, len(text) // 2 + 1):
            letter = QRectF(0, 0, em, em)
            letter.moveCenter(turn.map(QPointF(along, 0)) + QPointF(x, y))
            self._taken.append(letter)


def _even_ticks(low: float, high: float, count: float) -> Ticks:
    """Return linear ticks. A grid just misses a peak, so one a little beyond an end counts."""
    slack = 0.005 * (high - low)
    ticks = round_ticks(low - slack, high + slack, min(count, MAX_TICKS))
    if len(ticks) < 2:  # one alone gives no scale
        ticks = round_ticks(low - slack, high + slack, MAX_TICKS - 2)
    return [((place - low) / (high - low), text) for place, text in ticks]


def _height_ticks(heights: Heights, count: float) -> Ticks:
    if heights.scale == "linear":
        return _even_ticks(heights.low, heights.high, count)
    ticks = decade_ticks(*heights.decades, min(count, MAX_TICKS))
    return [(0.0, "0")] * heights.reaches_base + [
        (heights.share_of_decade(place), text) for place, text in ticks
    ]
