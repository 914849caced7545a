"""Finds text that overlaps or is cut off, by having a window paint itself on a device that listens.

Qt hands every run of glyphs to the paint engine, whoever draws it. So the engine sees a label, a
table's cell and a plot's tick alike, each where it lands and with the clip that is in force.
"""

import re
from collections import defaultdict
from itertools import combinations
from typing import NamedTuple
from unittest.mock import patch

from PySide6.QtCore import QAbstractAnimation, QLineF, QPoint, QRect, QRectF, Qt
from PySide6.QtGui import (
    QFontMetricsF,
    QPaintDevice,
    QPaintEngine,
    QPainter,
    QPen,
    QPolygonF,
)
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractScrollArea, QGraphicsView, QLabel

from gui.views.base.plot import Plot

TOLERANCE_PX = 1.0
"""Ink that strays no further than this is lost in the antialiasing."""
ELIDED = re.compile(r"(?<![,+] )…|…(?![, ])")
"""An ellipsis stands for lost words, unless it is inside a list or a sum."""
MARK_EMS = (0.5, 1.6)
MAX_MARKS = 4
"""A mark is a small dot, ring or arm of a cross, of which a view has few. More of them are data."""
DRAW_TEXT, DRAW_SVG = QPainter.drawText, QSvgRenderer.render


class Text(NamedTuple):
    words: str
    ink: QPolygonF
    """The box around the glyphs, in the window's pixels. It is askew if the text is."""
    box: QRectF
    clip: QRectF
    halo: float
    """How far it blots out what is around its glyphs."""


class Fault(NamedTuple):
    sentence: str
    box: QRectF


class Recorder(QPaintEngine):
    """A Recorder paints nothing, and notes where each text and each formula would have gone."""

    def __init__(self):
        super().__init__(QPaintEngine.PaintEngineFeature.AllFeatures)
        self.texts, self.faults = [], []
        self.shapes = defaultdict(list)
        """The boxes of the lines and the filled paths, grouped by widget, size and colour."""
        self._formula, self._stroked = None, (QRectF(), 0.0)

    def type(self):
        return QPaintEngine.Type.User

    def succeed(self, *_):
        return True

    def ignore(self, *_):
        pass

    begin = end = succeed
    updateState = drawPixmap = drawTiledPixmap = drawImage = drawPolygon = ignore
    drawRects = drawEllipse = drawPoints = ignore

    def drawTextItem(self, origin, item):
        if words := item.text().strip():
            ink = QFontMetricsF(item.font()).tightBoundingRect(item.text()).translated(origin)
            if item.font().italic():  # only the box of a slanted letter overhangs the next
                ink &= QRectF(origin.x(), ink.top(), item.width(), ink.height())
            self._add(words, ink, self.painter().deviceTransform())

    def drawPath(self, path):
        painter, box = self.painter(), path.boundingRect()
        if self._formula is not None:
            self._formula |= painter.deviceTransform().mapRect(box)
        elif painter.brush().style() == Qt.BrushStyle.NoBrush:
            self._stroked = box, painter.pen().widthF() / 2
        elif painter.brush().isOpaque() and 0.7 * box.height() < box.width() < 1.4 * box.height():
            self._add_shape(box, painter.brush().color())

    def drawLines(self, lines):
        pen, line = self.painter().pen(), QLineF(lines[0])
        if len(lines) == 1 and pen.widthF() > 1 and pen.color().alpha() == 255:
            box, half = QRectF(line.p1(), line.p2()).normalized(), pen.widthF() / 2
            self._add_shape(box.adjusted(-half, -half, half, half), pen.color())

    def draw_formula(self, renderer, painter, *where):
        """Typeset mathematics arrives as outlines, which together count as one text."""
        self._formula = QRectF()
        DRAW_SVG(renderer, painter, *where)
        ink, self._formula = self._formula, None
        if not ink.isEmpty():
            self._add("a formula", ink)

    def draw_text(self, painter, *arguments):
        """Qt leaves out the lines that fall below a text's box, so the engine never sees them."""
        box, flags, words = (*arguments, None, None)[:3]
        if isinstance(box, QRect | QRectF) and isinstance(words, str) and self._owns(painter):
            needed = painter.boundingRect(QRectF(box), int(flags), words).height()
            is_clipped = not int(flags) & Qt.TextFlag.TextDontClip
            if is_clipped and needed - box.height() > painter.fontMetrics().height() / 2:
                box = painter.deviceTransform().mapRect(QRectF(box))
                self.faults.append(Fault(f"“{words}” has more lines than fit", box))
        return DRAW_TEXT(painter, *arguments)

    def _owns(self, painter):
        return painter.paintEngine().type() == self.type()

    def _add_shape(self, box, colour):
        box, widget = (
            self.painter().deviceTransform().mapRect(box),
            self.systemClip().boundingRect(),
        )
        size = round(max(box.width(), box.height()))
        if box.intersects(QRectF(widget)):
            self.shapes[widget.getRect(), size, colour.rgb()].append(box)

    def _add(self, words, ink, transform=None):
        painter, clip = self.painter(), QRectF(self.systemClip().boundingRect())
        if painter.hasClipping():
            clip &= painter.deviceTransform().mapRect(painter.clipBoundingRect())
        stroked, reach = self._stroked
        is_haloed = (
            stroked.adjusted(-2, -2, 2, 2).contains(ink)
            and stroked.height() < 9 * reach + ink.height()
        )
        ink = ink.adjusted(TOLERANCE_PX / 2, TOLERANCE_PX / 2, -TOLERANCE_PX / 2, -TOLERANCE_PX / 2)
        polygon = transform.map(QPolygonF(ink)) if transform else QPolygonF(ink)
        self.texts.append(Text(words, polygon, polygon.boundingRect(), clip, reach * is_haloed))


class Device(QPaintDevice):
    def __init__(self, window):
        super().__init__()
        self.window, self.recorder = window, Recorder()

    def paintEngine(self):
        return self.recorder

    def metric(self, metric):
        return self.window.metric(metric)


def record(window):
    """Return a Recorder on which the window has painted itself, with no bitmap of any text."""
    for plot in window.findChildren(Plot):
        plot.draw_directly()
    for animation in window.findChildren(QAbstractAnimation):
        animation.stop()
    device = Device(window)
    recorder = device.recorder
    with (
        patch.object(QPainter, "drawText", lambda *given: recorder.draw_text(*given)),
        patch.object(QSvgRenderer, "render", lambda *given: recorder.draw_formula(*given)),
        QPainter(device) as painter,
    ):
        window.render(painter, QPoint())
    return recorder


def faults_in(window, em, may_scroll=()):
    """Return all that can't be read in a window. Widgets in `may_scroll` may have more to show."""
    recorder = record(window)
    scrolling = [_box_of(widget, window) for widget in may_scroll]
    faults = [*recorder.faults, *_hidden_by_widgets(window)]
    for text in recorder.texts:
        slack = [-TOLERANCE_PX] * 2 + [TOLERANCE_PX] * 2
        if not text.clip.adjusted(*slack).contains(text.box):
            faults.append(Fault(f"“{text.words}” is cut off", text.box))
    faults = [each for each in faults if not any(map(each.box.intersects, scrolling))]
    shown = [text for text in recorder.texts if text.clip.intersects(text.box)]
    for text in shown:
        if ELIDED.search(text.words):
            faults.append(Fault(f"“{text.words}” is elided", text.box))
    for mark in _marks(recorder, em):
        for text in shown:
            common = text.box.adjusted(*[-text.halo] * 2, *[text.halo] * 2) & mark & text.clip
            if min(common.width(), common.height()) > TOLERANCE_PX and not mark.contains(text.box):
                faults.append(Fault(f"“{text.words}” overlaps a mark", text.box | mark))
    for a, b in combinations(shown, 2):
        if a.box.intersects(b.box) and _overlap(a, b):
            faults.append(Fault(f"“{a.words}” overlaps “{b.words}”", a.box | b.box))
    return [*{fault.sentence: fault for fault in faults}.values()]


def marked(window, faults):
    """Return a picture of the window with a red box around each fault."""
    picture = window.grab()
    with QPainter(picture) as painter:
        painter.setPen(QPen(Qt.GlobalColor.red, 2))
        painter.drawRects([fault.box.adjusted(-3, -3, 3, 3) for fault in faults])
    return picture


def _marks(recorder, em):
    for (_, size, _), boxes in recorder.shapes.items():
        if MARK_EMS[0] <= size / em <= MARK_EMS[1] and len(boxes) <= MAX_MARKS:
            yield from boxes


def _overlap(a, b):
    """A halo is the same words drawn again close by, and a clip may hide the common part."""
    offset = (a.box.center() - b.box.center()).manhattanLength()
    if a.words == b.words and offset < 0.4 * min(a.box.height(), a.box.width()):
        return False
    common = a.ink.intersected(b.ink).boundingRect() & a.clip & b.clip
    return min(common.width(), common.height()) > TOLERANCE_PX


def _hidden_by_widgets(window):
    """Yield the labels and the lists that keep some of their text from being painted at all."""
    for label in window.findChildren(QLabel):
        wraps = _is_in_sight(label, window) and label.wordWrap() and label.text()
        if wraps and label.heightForWidth(label.width()) > label.height() + TOLERANCE_PX:
            yield Fault(f"“{label.text()}” has more lines than fit", _box_of(label, window))
    for area in window.findChildren(QAbstractScrollArea):
        bars = area.horizontalScrollBar(), area.verticalScrollBar()
        is_list = _is_in_sight(area, window) and not isinstance(area, QGraphicsView)
        if is_list and any(bar.maximum() > bar.minimum() for bar in bars):
            yield Fault(f"a {type(area).__name__} has to be scrolled", _box_of(area, window))


def _is_in_sight(widget, window):
    return widget.isVisible() and _box_of(widget, window).intersects(window.rect())


def _box_of(widget, window):
    return QRectF(QRect(widget.mapTo(window, QPoint()), widget.size()))
