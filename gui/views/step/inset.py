"""This module draws the graph beside the formula: the loss along a line, or a bar chart."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from engine.common.formatting import typeset
from engine.common.values import Bounds
from engine.core.anatomy import Bars, Section
from engine.viewmodels.landscape.step_explanation import section_bounds
from gui.toolkit.theme import Theme, faded
from gui.views.base.axis import Axis
from gui.views.base.frame import Frame
from gui.views.base.labels import LabelPlacer
from gui.views.base.shapes import draw_curve, draw_spot
from gui.views.base.step_colours import Tones

SMALL = 0.8
TALL = 10
"""A graph of this many ems has room for a scale of the loss."""
SPOT_REACH = 0.4
"""Labels stay this many ems from the middle of a spot."""
MAX_BARS = 60


def draw_section(
    painter: QPainter, box: QRectF, theme: Theme, tones: Tones, graph: Section
) -> None:
    if not (bounds := section_bounds(graph)):
        return
    box = box.adjusted(0, 0, 0, -1.1 * theme.em)
    if box.height() > TALL * theme.em and np.ptp(graph.curves[0].points[:, 1]):
        box.setLeft(_draw_y_axis(painter, box, theme, bounds))
    frame = Frame(bounds, box.width(), box.height())
    painter.save()
    painter.translate(box.topLeft())
    _draw_x_axis(painter, frame, theme, graph.across)
    lines = [
        draw_curve(
            painter,
            frame.pixels(curve.points),
            frame.rect,
            tones[curve.tone],
            (0.09 if curve.dashed else 0.12) * theme.em,
            curve.dashed,
        )
        for curve in graph.curves
    ]
    # A trial above the graph is marked at its top.
    spots = [frame.pixels(np.fmin(spot.place, (np.inf, bounds.top))) for spot in graph.spots]
    spots = [pixels.clip((0, 0.3 * theme.em), (frame.width, frame.height)) for pixels in spots]
    for spot, pixels in zip(graph.spots, spots, strict=True):
        draw_spot(painter, pixels, tones[spot.tone], spot.refused, theme, 0.9)
    reach = SPOT_REACH * theme.em
    marks = [QRectF(x - reach, y - reach, 2 * reach, 2 * reach) for x, y in spots]
    labels = LabelPlacer(painter, theme, frame.rect, lines, marks)
    for spot, pixels in reversed([*zip(graph.spots, spots, strict=True)]):
        near = [QPointF(*pixels.tolist())]
        label = f"{spot.label} ↑".strip() if spot.place[1] > bounds.top else spot.label
        labels.write(label, near, tones[spot.tone], gap=0.75, size=SMALL, if_room=True)
    for curve, line in zip(graph.curves, lines, strict=True):
        picks = (len(line) * np.array([0.9, 0.7, 0.5, 0.25])).astype(int)[: 4 * bool(len(line))]
        near = [QPointF(*point) for point in line[picks].tolist()]
        labels.write(curve.label, near, tones[curve.tone], False, 0.35, SMALL, if_room=True)
    painter.restore()


def _draw_y_axis(painter: QPainter, box: QRectF, theme: Theme, bounds: Bounds) -> float:
    """Draw ticks with their grid lines, and return where the graph begins to their right."""
    painter.setFont(theme.figures(SMALL))
    metrics, frame = painter.fontMetrics(), Frame(bounds, box.width(), box.height())
    ticks = Axis(3.0, False).ticks(bounds.bottom, bounds.top, box.height() / theme.em)
    width = max((metrics.horizontalAdvance(text) for _, text in ticks), default=0)
    left = box.left() + width + 0.5 * theme.em
    for place, text in ticks:
        y = box.top() + frame.point(bounds.left, place).y()
        if box.top() + 0.6 * theme.em < y < box.bottom() - 0.6 * theme.em:
            painter.fillRect(QRectF(left, round(y), box.right() - left, 1), faded(theme.rule, 0.6))
            painter.setPen(QColor(theme.quiet))
            cell = QRectF(box.left(), y - theme.em, width + 1, 2 * theme.em)
            painter.drawText(
                cell, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, text
            )
    return left


def _draw_x_axis(painter: QPainter, frame: Frame, theme: Theme, title: str) -> None:
    painter.setPen(QPen(QColor(theme.rule), theme.hair))
    painter.drawLine(QLineF(0, frame.height, frame.width, frame.height))
    painter.setFont(theme.font(SMALL))
    painter.setPen(QColor(theme.quiet))
    metrics, baseline = painter.fontMetrics(), frame.height + 0.9 * theme.em
    end = frame.width - metrics.horizontalAdvance(title)
    painter.drawText(QPointF(end, baseline), title)
    bounds, free_from = frame.bounds, 0.0
    for place, text in Axis(3.5, True).ticks(bounds.left, bounds.right, frame.width / theme.em):
        x, width = frame.point(place, bounds.top).x(), metrics.horizontalAdvance(text)
        left = max(x - width / 2, 0)
        if free_from <= left < end - width - 0.5 * theme.em:
            painter.drawText(QPointF(left, baseline), text)
            free_from = left + width + 0.5 * theme.em


def draw_bars(
    painter: QPainter, box: QRectF, theme: Theme, tones: Tones, bars: Bars, names: Sequence[str]
) -> None:
    """Draw a bar for each parameter, with an outline of its earlier value if there is one."""
    values = bars.values[:MAX_BARS]
    before = values if bars.before is None else bars.before[:MAX_BARS]
    low, high = min(values.min(), before.min(), 0), max(values.max(), before.max(), 0)
    if not 0 < high - low < np.inf:
        return
    painter.setFont(theme.figures(SMALL))
    line, pitch = painter.fontMetrics().lineSpacing(), box.width() / len(values)
    painter.setPen(QColor(theme.quiet))
    part = f" (the first {MAX_BARS})" * (len(bars.values) > MAX_BARS)
    flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
    title = painter.boundingRect(box, flags, bars.title + part)
    painter.drawText(box, flags, bars.title + part)
    figures = [typeset(value, 3) for value in values.tolist()]
    advance = painter.fontMetrics().horizontalAdvance
    has_figures = pitch - 0.3 * theme.em > max(3.3 * theme.em, *map(advance, figures))
    if bars.names:
        names = bars.names if max(map(advance, bars.names)) + theme.em < pitch else bars.symbols
    stride = math.ceil((max(map(advance, names[:MAX_BARS])) + 0.3 * theme.em) / pitch)
    room = box.adjusted(0, title.height() + 0.2 * line, 0, -line * (1 + has_figures) - 1)

    def bar(j: int, value: float) -> QRectF:
        top, bottom = (room.top() + room.height() * (high - y) / (high - low) for y in (value, 0))
        width = min(0.7 * pitch, max(2.2 * theme.em, 0.3 * room.height()))
        return QRectF(box.left() + (j + 0.5) * pitch - width / 2, top, width, bottom - top)

    painter.fillRect(QRectF(box.left(), bar(0, 0).top(), box.width(), 1), QColor(theme.rule))
    colour = tones["other" if bars.before is None else "own"]
    for j, (value, was) in enumerate(zip(values.tolist(), before.tolist(), strict=True)):
        painter.fillRect(bar(j, value).normalized(), faded(colour, 0.85))
        if bars.before is not None:
            painter.setPen(QPen(QColor(theme.ink), theme.hair))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(bar(j, was).normalized())
        if j % stride == stride // 2 and j + stride // 2 < len(values):
            painter.setPen(QColor(theme.ink))
            left = box.left() + (j + 0.5 - stride / 2) * pitch
            cell = QRectF(left, room.bottom(), stride * pitch, box.bottom() - room.bottom())
            text = names[j] + f"\n{figures[j]}" * has_figures
            painter.drawText(cell, Qt.AlignmentFlag.AlignHCenter, text)
