"""This module writes what stands round a plot's data: its ticks, its titles and its remarks."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter

from gui.toolkit.theme import Theme
from gui.views.base.axis import Ticks
from gui.views.base.frame import Frame

TITLE_LINE = 1.15
"""The ems that a title's second line takes."""

Titles = tuple[tuple[str, ...], tuple[str, ...]]
"""The lines of each axis's title."""


def draw_ticks(
    painter: QPainter,
    theme: Theme,
    frame: Frame,
    origin: QPointF,
    ticks: tuple[Ticks, Ticks],
    right: int,
) -> None:
    """Label the ticks of a view whose top left is at `origin`, but none beyond `right`."""
    painter.setFont(theme.font(0.92))
    painter.setPen(QColor(theme.quiet))
    metrics, (across, up) = painter.fontMetrics(), ticks
    for place, text in across:
        x = origin.x() + frame.point(place, frame.bounds.top).x()
        width = metrics.horizontalAdvance(text)
        left = min(x - width / 2, right - width)
        painter.drawText(QPointF(left, origin.y() + frame.height + 1.2 * theme.em), text)
    for place, text in up:
        y = origin.y() + frame.point(frame.bounds.left, place).y() + metrics.capHeight() / 2
        left = origin.x() - 0.4 * theme.em - metrics.horizontalAdvance(text)
        painter.drawText(QPointF(left, y), text)


def draw_titles(
    painter: QPainter, theme: Theme, titles: Titles, middle: QPointF, size: QSize
) -> None:
    """Write the titles along a widget's edges, centred on the view's `middle` if they can be."""

    def draw(lines: tuple[str, ...], centre: float, top: float, extent: int) -> None:
        for number, text in enumerate(lines):
            width = painter.fontMetrics().horizontalAdvance(text) + 2
            left = min(max(centre - width / 2, min(extent, 0)), max(extent, 0) - width)
            box = QRectF(left, top + number * theme.px(TITLE_LINE), width, theme.px(1.4))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    across, up = titles
    painter.setFont(theme.font())
    painter.setPen(QColor(theme.ink))
    top = size.height() - theme.px(1.4) - (len(across) - 1) * theme.px(TITLE_LINE)
    draw(across, middle.x(), top, size.width())
    painter.save()
    painter.rotate(-90)
    draw(up, -middle.y(), 0, -size.height())
    painter.restore()


def draw_remarks(painter: QPainter, theme: Theme, texts: list[str], room: QRectF) -> None:
    """Write remarks on one line, or just the first if they don't all fit."""
    painter.setFont(theme.figures(0.88))
    painter.setPen(QColor(theme.quiet))
    metrics, text = painter.fontMetrics(), "   ".join(texts)
    if metrics.horizontalAdvance(text) > room.width():
        text = metrics.elidedText(texts[0], Qt.TextElideMode.ElideRight, int(room.width()))
    painter.drawText(room, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignTop, text)
