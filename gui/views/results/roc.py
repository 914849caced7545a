"""This module plots the ROC curve at the cursor. Its marker drags the cutoff."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QPolygonF

from engine.common.arrays import Floats
from engine.common.values import Bounds
from engine.viewmodels.evaluation.glossary import GLOSSARY
from engine.viewmodels.evaluation.ranking import Ranking
from gui.toolkit.theme import Badge, faded
from gui.toolkit.widgets.basics import Caption, with_tooltip
from gui.toolkit.widgets.card import Card
from gui.views.base.axis import Ticks
from gui.views.base.labels import LabelPlacer
from gui.views.base.marks import draw_markers
from gui.views.base.plot import Plot
from gui.views.base.step_colours import focus_badge
from gui.views.base.stroke import draw_line
from gui.views.results.evaluation import CUTOFFS, LiveEvaluation
from gui.views.results.parts import OVERFLOWED


def share_ticks(low: float, high: float, count: float) -> Ticks:
    return [(0, "0"), (0.5, "0.5"), (1, "1")]


class Roc(Plot):
    """A Roc plots the ROC curve, with a marker at the cutoff."""

    def __init__(self, source: LiveEvaluation) -> None:
        super().__init__(source.workspace, "ROC curve")
        self._source = source
        self._curve = self.layer(self._draw)
        self.area = Caption(style="strong")
        self.card = Card("ROC curve", self, self.area)
        with_tooltip(self.card.title, "ROC curve", GLOSSARY["ROC curve"])
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.x_axis.mark_with("false positive rate", share_ticks)
        self.y_axis.mark_with("true positive rate", share_ticks)
        self.show_bounds(Bounds(-0.06, 1.06, -0.07, 1.07))
        source.changed.connect(self._show)

    @property
    def _ranking(self) -> Ranking | None:
        ranking = self._source.evaluation.ranking if self._source.evaluation else None
        return ranking if ranking and ranking.has_both else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Drag the cutoff to the nearest corner. Of those that share it, the closest is taken."""
        if event.buttons() & Qt.MouseButton.LeftButton and (ranking := self._ranking):
            pixels = self.frame.pixels(ranking.rates(CUTOFFS))
            distances = np.hypot(*(pixels - self.in_view(event).toTuple()).T)
            nearest = [CUTOFFS[place] for place in np.flatnonzero(distances == distances.min())]
            self._source.cut_at(min(nearest, key=lambda each: abs(each - self._source.cutoff)))

    def _show(self) -> None:
        evaluation, ranking = self._source.evaluation, self._ranking
        self.area.show_text(f"AUC {ranking.area:.3f}" if ranking else "")
        with_tooltip(self.area, "AUC", GLOSSARY["AUC"])
        why = (
            "These rows are all of one class." if evaluation and evaluation.ranking else OVERFLOWED
        )
        self.card.note(why if evaluation and not ranking else "")
        self._curve.update()

    def _draw(self, painter: QPainter) -> None:
        evaluation = self._source.evaluation
        ranking = self._ranking
        frame = self.frame
        theme = self.theme
        painter.setPen(QPen(QColor(theme.rule), theme.hair))
        painter.drawRect(frame.box(Bounds(0, 1, 0, 1)).toRect())
        painter.setPen(QPen(QColor(theme.quiet), theme.hair, Qt.PenStyle.DashLine))
        painter.drawLine(frame.point(0, 0), frame.point(1, 1))
        if not (evaluation and ranking):
            return
        colour, pixels = focus_badge(theme, evaluation.results).colour, frame.pixels(ranking.curve)
        self._shade_under(painter, pixels, colour)
        draw_line(painter, pixels, frame.rect, QColor(colour), 0.17 * theme.em)
        knob = frame.pixels(ranking.rates([self._source.cutoff]))
        draw_markers(painter, knob, Badge(theme.card, "circle"), 0.42 * theme.em, theme.ink)
        chance = frame.pixels(np.linspace((0, 0), (1, 1), 100))
        LabelPlacer(painter, theme, frame.rect, [pixels, knob, chance]).write(
            f"{self._source.cutoff:.2f}", [QPointF(*knob[0].tolist())], theme.ink, False, gap=0.9
        )

    def _shade_under(self, painter: QPainter, pixels: Floats, colour: str) -> None:
        corners = [QPointF(x, y) for x, y in pixels[:: 1 + len(pixels) // 400].tolist()]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(colour, 0.1))
        painter.drawPolygon(QPolygonF([*corners, self.frame.point(1, 1), self.frame.point(1, 0)]))
