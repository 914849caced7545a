"""This module draws a labelled curve for each multiplier of one run, on the loss plot."""

from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QColor, QPainter

from engine.common.arrays import Floats
from engine.running.decimation import Steps
from engine.running.run import Run
from engine.viewmodels import loss_curve as curves
from engine.viewmodels.landscape.region import printed
from gui.toolkit.theme import MARKERS, Badge, faded
from gui.views.base.labels import Label, LabelPlacer
from gui.views.base.marks import draw_markers
from gui.views.base.paths import dots_apart
from gui.views.base.step_plot import StepPlot
from gui.views.base.stroke import Stroke, anchors_on


class Curve(NamedTuple):
    constraint: int
    badge: Badge
    pixels: Floats
    stroke: Stroke


class MultiplierCurves:
    """MultiplierCurves have their run's colour, and are told apart by markers and by name."""

    def __init__(self, plot: StepPlot, run: Run, steps: Steps, colour: str) -> None:
        self._plot, self._run, self._numbers = plot, run, steps.numbers
        self.curves: list[Curve] = []
        for marker, (i, values) in zip(
            MARKERS, curves.multipliers(run, steps).items(), strict=False
        ):
            pixels = self._pixels(steps, values)
            stroke = Stroke(steps.numbers, pixels, plot.frame.rect, False)
            self.curves.append(Curve(i, Badge(colour, marker), pixels, stroke))

    def _pixels(self, steps: Steps, values: Floats) -> Floats:
        scales = self._plot.scales
        costs = curves.spent(self._run, steps, scales.against)
        return self._plot.frame.pixels(scales.places(costs, values))

    @property
    def heads(self) -> Floats:
        """The pixels of each multiplier at the cursor."""
        trace, step = self._run.trace, self._plot.workspace.step_of(self._run)
        steps = trace.between(step, step)
        values = trace.channel("multipliers", steps)
        return np.vstack([self._pixels(steps, values[:, each.constraint]) for each in self.curves])

    def draw_whole(self, painter: QPainter) -> None:
        for each in self.curves if not self._plot.workspace.scene.views.hides_ahead else ():
            each.stroke.draw(painter, faded(each.badge.colour, 0.4), 0.14 * self._plot.theme.em)

    def draw_so_far(self, painter: QPainter) -> None:
        step, em = self._plot.workspace.step_of(self._run), self._plot.theme.em
        for each, head in zip(self.curves, self.heads, strict=True):
            each.stroke.draw_to(painter, step, head, QColor(each.badge.colour), 0.14 * em)
            dots = dots_apart(each.pixels, em)
            draw_markers(
                painter, each.pixels[dots[self._numbers[dots] < step]], each.badge, 0.24 * em
            )

    def draw_heads(self, painter: QPainter) -> None:
        theme = self._plot.theme
        for each, head in zip(self.curves, self.heads, strict=True):
            draw_markers(painter, head[None], each.badge, 0.42 * theme.em, theme.card)

    def place_names(self) -> LabelPlacer:
        texts = self._run.problem.objective.constraints.labels
        named = [(printed(texts[e.constraint]), e.badge, e.stroke.along) for e in self.curves]
        labels = self._plot.labels(None, [points for *_, points in named])
        for text, (colour, marker), points in named:
            labels.place(Label(text, anchors_on(points), colour, True, 0.7, 0.9, marker=marker))
        return labels
