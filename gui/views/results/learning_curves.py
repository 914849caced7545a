"""This module plots the loss per row on the training and the test rows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QColor, QPainter

from engine.common.arrays import Floats
from engine.common.formatting import typeset
from engine.scene.view_settings import LossSettings
from engine.viewmodels.evaluation.learning_curves import LearningCurve, LearningCurves
from gui.toolkit.theme import Badge, faded
from gui.views.base.marks import draw_markers
from gui.views.base.step_colours import focus_badge
from gui.views.base.step_plot import StepPlot
from gui.views.base.stroke import Stroke
from gui.views.results.evaluation import LiveEvaluation
from gui.views.results.parts import SteadyCard

NAMES = ("training", "test")
WIDE_RANGE = 20
"""Losses that span more than this factor are put on a logarithmic axis."""


class CurveLine(NamedTuple):
    name: str
    badge: Badge
    stroke: Stroke


class LearningCurvesPlot(StepPlot):
    """A LearningCurvesPlot shows the loss per row on the training and the test rows."""

    def __init__(self, source: LiveEvaluation) -> None:
        super().__init__(source.workspace, "Training and test loss")
        self._source = source
        self._strokes: list[Stroke] | None = None
        self._shown: object = None
        self._whole = self.layer(self._draw_whole, cached=True)
        self._live = self.layer(self._draw_cursor)
        self._names = self.layer(self._draw_names, cached=True)
        self.card = SteadyCard("Loss per row", self)
        source.curves_changed.connect(self._show)
        source.changed.connect(self._show)

    @property
    def _learning(self) -> LearningCurves | None:
        """Return the learning curves, unless they are still those of another run."""
        learning, evaluation = self._source.learning, self._source.evaluation
        is_current = learning and evaluation and learning.run is evaluation.results.focus
        return learning if is_current else None

    def reframed(self) -> None:
        self._strokes = None

    def _show(self) -> None:
        learning, evaluation = self._learning, self._source.evaluation
        log_steps = self.workspace.scene.views[LossSettings].log_steps
        if self._shown != (shown := (learning, log_steps)):
            self._shown = shown
            if learning:
                self._fit(learning)
            for layer in (self.margins, self._whole, self._names):
                layer.update()
        self._live.update()
        if not evaluation:
            self.card.note("")
            return
        unit = "row" if evaluation.rows.weights is None else "observation"
        self.card.name(f"Loss per {unit}", "loss")
        losses = (
            f"{name} {typeset(score.loss_per_row)}"
            for name, score in zip(NAMES, evaluation.scores, strict=False)
        )
        self.card.note(f"Step {evaluation.step:,}: {', '.join(losses)}")

    def _fit(self, learning: LearningCurves) -> None:
        losses = np.concatenate([curve.losses for curve in learning.curves])
        is_wide = np.nanmax(losses) / WIDE_RANGE > np.nanmin(losses) > 0
        title = "½ MSE" if learning.fit.sample.family.predicts == "numbers" else "loss"
        self.rescale(title, int(learning.curves[0].steps[-1]), losses, 0.0 if is_wide else None)

    def _pixels(self, curve: LearningCurve) -> Floats:
        return self.frame.pixels(self.scales.places(*curve))

    def _lines(self) -> Iterator[CurveLine]:
        learning, evaluation = self._learning, self._source.evaluation
        if not (learning and evaluation):
            return
        if self._strokes is None:
            view = self.frame.rect
            self._strokes = [Stroke(c.steps, self._pixels(c), view) for c in learning.curves]
        badges = focus_badge(self.theme, evaluation.results), Badge(self.theme.ink, "star")
        yield from map(CurveLine, NAMES, badges, self._strokes)

    def draw_margins(self, painter: QPainter) -> None:
        if self._learning:
            super().draw_margins(painter)

    def _draw_whole(self, painter: QPainter) -> None:
        if self._learning:
            self.draw_grid(painter)
        for line in self._lines():
            line.stroke.draw(painter, faded(line.badge.colour, 0.36), 0.14 * self.theme.em)

    def _draw_names(self, painter: QPainter) -> None:
        lines = [*self._lines()]
        labels = self.labels(painter, (line.stroke.along for line in lines))
        for line in lines:
            labels.write(line.name, line.stroke.label_positions, line.badge.colour)

    def _draw_cursor(self, painter: QPainter) -> None:
        evaluation, theme = self._source.evaluation, self.theme
        if not (evaluation and self._learning):
            return
        losses = np.array([score.loss_per_row for score in evaluation.scores])
        heads = self._pixels(LearningCurve(np.full(len(losses), evaluation.step), losses))
        self.draw_step(painter, evaluation.step)
        for (_, badge, stroke), head in zip(self._lines(), heads, strict=True):
            stroke.draw_to(painter, evaluation.step, head, QColor(badge.colour), 0.17 * theme.em)
            draw_markers(painter, head[None], badge, 0.38 * theme.em, theme.card)
