"""The loss per row on the training and the test rows. A click or a drag moves the cursor."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from engine.arrays import Floats
from engine.judging.learning import Curve, Learning
from engine.pictures.chart import padded
from engine.scene import Bounds
from engine.wording import typeset
from gui.judge.judge import Judge
from gui.judge.parts import SteadyCard, badge_in_focus
from gui.plots.axis import decade_marks, round_marks, whole_marks
from gui.plots.loss_curve import LONG_RUN, Scales, log_step_marks
from gui.plots.marks import Labels, draw_markers
from gui.plots.plot import Plot
from gui.plots.stroke import Stroke
from gui.theme import Badge, faded

NAMES = ("training", "test")
WIDE_RANGE = 20
"""Losses that span more than this factor are put on a logarithmic axis."""


class Line(NamedTuple):
    name: str
    badge: Badge
    stroke: Stroke


class LearningCurves(Plot):
    right_margin = 1.3

    def __init__(self, judge: Judge) -> None:
        super().__init__(judge.workspace, "Training and test loss")
        self.scales = Scales(gap=False)
        self._judge = judge
        self._strokes: list[Stroke] | None = None
        self._shown: object = None
        self._whole = self.layer(self._draw_whole, cached=True)
        self._live = self.layer(self._draw_cursor)
        self._names = self.layer(self._draw_names, cached=True)
        self.card = SteadyCard("Loss per row", self)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        judge.learnt.connect(self._show)
        judge.changed.connect(self._show)

    @property
    def _learning(self) -> Learning | None:
        """The curves come separately, and may still be those of another run."""
        learning, judgement = self._judge.learning, self._judge.judgement
        return (
            learning if learning and judgement and learning.run is judgement.results.focus else None
        )

    def reframed(self) -> None:
        self._strokes = None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton and (learning := self._learning):
            x = min(self.frame.place(self.in_view(event))[0], self.frame.bounds.right)
            self.workspace.playback.go_to(min(self.scales.step_at(x), learning.run.trace.last))

    def _show(self) -> None:
        learning, judgement = self._learning, self._judge.judgement
        log_steps = self.workspace.scene.views.log_steps
        if self._shown != (shown := (learning, log_steps)):
            self._shown = shown
            if learning:
                self._rescale(learning, log_steps)
            for layer in (self.margins, self._whole, self._names):
                layer.update()
        self._live.update()
        if not judgement:
            self.card.note("")
            return
        losses = (
            f"{name} {typeset(score.loss_per_row)}"
            for name, score in zip(NAMES, judgement.scores, strict=False)
        )
        self.card.note(f"Step {judgement.step:,}: {', '.join(losses)}")

    def _rescale(self, learning: Learning, log_steps: bool | None) -> None:
        losses = np.concatenate([curve.losses for curve in learning.curves])
        losses = losses[np.abs(losses) < 1e300]
        last = int(learning.curves[0].steps[-1])
        is_wide = bool(losses.max() / WIDE_RANGE > losses.min() > 0)
        self.scales = scales = Scales(is_wide, last > LONG_RUN if log_steps is None else log_steps)
        self.x_axis.mark_with("step", log_step_marks if scales.log_steps else whole_marks)
        is_squared = learning.run.problem.sample.family.predicts == "numbers"
        self.y_axis.mark_with(
            "½ MSE" if is_squared else "loss", decade_marks if is_wide else round_marks
        )
        low, high = padded(scales.up(losses))
        right = float(scales.across(np.array(max(last, 1.0))))
        self.show_bounds(Bounds(-0.025 * right, 1.025 * right, low - 0.16 * (high - low), high))

    def _pixels(self, curve: Curve) -> Floats:
        across = self.scales.across(curve.steps.astype(float))
        return self.frame.pixels(np.column_stack([across, self.scales.up(curve.losses)]))

    def _lines(self) -> Iterator[Line]:
        learning, judgement = self._learning, self._judge.judgement
        if not (learning and judgement):
            return
        if self._strokes is None:
            view = self.frame.rect
            self._strokes = [Stroke(c.steps, self._pixels(c), view) for c in learning.curves]
        badges = badge_in_focus(judgement, self.theme), Badge(self.theme.ink, "star")
        yield from map(Line, NAMES, badges, self._strokes)

    def draw_margins(self, painter: QPainter) -> None:
        if self._learning:
            super().draw_margins(painter)

    def _draw_whole(self, painter: QPainter) -> None:
        frame, theme, lines = self.frame, self.theme, [*self._lines()]
        painter.setPen(QPen(faded(theme.rule, 0.8), 1))
        for place, _ in self.y_marks if lines else ():
            y = round(frame.point(0, place).y()) + 0.5
            painter.drawLine(QLineF(0, y, frame.width, y))
        for line in lines:
            line.stroke.draw(painter, faded(line.badge.colour, 0.36), 0.14 * theme.em)

    def _draw_names(self, painter: QPainter) -> None:
        lines = [*self._lines()]
        labels = Labels(painter, self.theme, self.frame.rect, (line.stroke.along for line in lines))
        for line in lines:
            labels.write(line.name, line.stroke.stations, line.badge.colour)

    def _draw_cursor(self, painter: QPainter) -> None:
        judgement, theme = self._judge.judgement, self.theme
        if not (judgement and self._learning):
            return
        losses = np.array([score.loss_per_row for score in judgement.scores])
        heads = self._pixels(Curve(np.full(len(losses), judgement.step), losses))
        across = self.scales.across(np.array(float(judgement.step)))
        x = round(self.frame.point(float(across), self.frame.bounds.top).x()) + 0.5
        painter.setPen(QPen(QColor(theme.ink), 1))
        painter.drawLine(QLineF(x, 0, x, self.frame.height))
        for (_, badge, stroke), head in zip(self._lines(), heads, strict=True):
            stroke.draw_to(painter, judgement.step, head, QColor(badge.colour), 0.17 * theme.em)
            draw_markers(painter, head[None], badge, 0.38 * theme.em, theme.card)
