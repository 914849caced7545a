"""This module plots each run's error against the step, and the ratio of successive errors."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from engine.common.arrays import Floats, Integers
from engine.viewmodels.loss_curve import horizon
from engine.viewmodels.rates import Errors
from gui.state.workspace import Workspace
from gui.toolkit.theme import Badge, faded
from gui.views.base.labels import Label
from gui.views.base.marks import draw_markers
from gui.views.base.shapes import draw_curve
from gui.views.base.step_plot import StepPlot
from gui.views.base.stroke import Stroke, anchors_on

MAX_DOTS = 40
"""A run of more steps than this is drawn as a line alone."""
MAX_PAIRS = 300
"""About this many pairs of ratios are drawn across a plot."""
MAX_SPREAD = 30
"""If one run is over this many times as long as another, the steps may have a log scale."""
MAX_NAMED = 2
"""With more runs than this, only the theory of the one in focus is drawn."""


class Measured(NamedTuple):
    """A Measured is a run's errors, with its name and its badge."""

    errors: Errors
    label: str
    badge: Badge
    is_focus: bool


class RatePlot(StepPlot):
    """A RatePlot draws a series for each run, and dashes what theory says of it."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(workspace, name)
        self.runs: list[Measured] = []
        self._last = 0
        self.layer(self._draw, cached=True)
        workspace.playback.moved.connect(self.layer(self._draw_cursor).update)

    def series(self, errors: Errors) -> tuple[Integers, Floats]:
        """Return a run's steps and values."""
        raise NotImplementedError

    def theory(self, errors: Errors, steps: Floats) -> tuple[Floats | None, str]:
        """Return theory's values at these steps if it has any, and their name."""
        raise NotImplementedError

    def y_scale(self, letter: str, values: Floats) -> tuple[str, Floats, float | None]:
        """Return the axis's title, the values that it must span, and 0 if it is logarithmic."""
        raise NotImplementedError

    def show_runs(self, runs: list[Measured], letter: str) -> None:
        self.runs, self._last = runs, max(int(each.errors.steps[-1]) for each in runs)
        if self.workspace.scene.views.hides_ahead:
            self._last = horizon(self.workspace.playback.step)
        title, values, floor = self.y_scale(
            letter, np.concatenate([self._seen(each)[1] for each in runs])
        )
        shortest = max(min(int(each.errors.steps[-1]) for each in runs), 1)
        is_spread = self._last > MAX_SPREAD * shortest
        self.rescale(title, self._last if is_spread else 1, values, floor, cost=self._last)

    def _seen(self, run: Measured) -> tuple[Integers, Floats]:
        steps, values = self.series(run.errors)
        is_hidden = self.workspace.scene.views.hides_ahead
        seen = steps <= (self.workspace.playback.step if is_hidden else np.inf)
        return steps[seen], values[seen]

    def _pixels(self, steps: Floats | Integers, values: Floats) -> Floats:
        return self.frame.pixels(self.scales.places(steps, values))

    def _draw_cursor(self, painter: QPainter) -> None:
        step, theme = self.workspace.playback.step, self.theme
        self.draw_step(painter, step)
        for run in self.runs:
            steps, values = self.series(run.errors)
            pixels = self._pixels(steps[steps == step], values[steps == step])
            draw_markers(painter, pixels, run.badge, 0.42 * theme.em, theme.card)

    def draw_backdrop(self, painter: QPainter) -> list[QRectF]:
        """Draw what lies beneath the curves, and return the boxes that labels must avoid."""
        self.draw_grid(painter)
        return []

    def draw_series(
        self, painter: QPainter, steps: Integers, pixels: Floats, badge: Badge
    ) -> Floats:
        """Draw a run's values, and return the points that they cover."""
        stroke = Stroke(steps, pixels, self.frame.rect)
        stroke.draw(painter, QColor(badge.colour), 0.16 * self.theme.em)
        if len(steps) <= MAX_DOTS:
            draw_markers(painter, pixels, badge, 0.24 * self.theme.em)
        return np.vstack([stroke.along, pixels[:1]])

    def _draw(self, painter: QPainter) -> None:
        frame, em, taken = self.frame, self.theme.em, self.draw_backdrop(painter)
        across = np.linspace(0, float(self.scales.across(self._last)), 100)
        everywhere = np.array([self.scales.cost_at(x) for x in across.tolist()])
        names: list[tuple[str, Floats, str, bool]] = []
        for run in sorted(self.runs, key=lambda each: each.is_focus):
            (steps, values), colour = self._seen(run), run.badge.colour
            points = self.draw_series(painter, steps, self._pixels(steps, values), run.badge)
            names.insert(0, (run.label, points, colour, True))
            values_in_theory, name = self.theory(run.errors, everywhere)
            if values_in_theory is not None and (run.is_focus or len(self.runs) <= MAX_NAMED):
                pixels = self._pixels(everywhere, values_in_theory)
                points = draw_curve(painter, pixels, frame.rect, colour, 0.1 * em, dashed=True)
                names.append((name, points, colour, False))
        labels = self.labels(painter, [points for _, points, _, _ in names], taken)
        for text, points, colour, is_bold in names:
            labels.place(Label(text, anchors_on(points), colour, is_bold, 0.5, if_room=True))


class ErrorPlot(RatePlot):
    """An ErrorPlot has ‖x⁽ᵏ⁾ − x*‖ on a log axis, where a linear rate is a straight line."""

    def series(self, errors: Errors) -> tuple[Integers, Floats]:
        return errors.steps, errors.distances

    def theory(self, errors: Errors, steps: Floats) -> tuple[Floats | None, str]:
        values = errors.in_theory(steps)
        if values is not None:
            values = np.where(values >= errors.limit.floor, values, np.nan)
        return values, "bound" if errors.bound else "asymptote"

    def y_scale(self, letter: str, values: Floats) -> tuple[str, Floats, float | None]:
        bounds = [e.bound.constant * e.distances[0] for e, *_ in self.runs if e.bound]
        return f"eₖ = ‖{letter}⁽ᵏ⁾ − {letter}*‖", np.r_[values, bounds], 0.0

    def draw_backdrop(self, painter: QPainter) -> list[QRectF]:
        """Shade the distances that are lost in rounding, if a run gets there."""
        self.draw_grid(painter)
        floor = min((each.errors.limit.floor for each in self.runs), default=0.0)
        if not any((self._seen(each)[1] <= floor).any() for each in self.runs):
            return []
        top = self._pixels(np.zeros(1), np.array([floor]))[0, 1]
        band = QRectF(QPointF(0, top), self.frame.rect.bottomRight())
        painter.fillRect(band, faded(self.theme.quiet, 0.12))
        near = [QPointF(share * band.width(), top) for share in (0.12, 0.5, 0.85)]
        ends = [self._pixels(*self._seen(each))[-1:] for each in self.runs]
        labels = self.labels(painter, ends)
        labels.write("rounding", near, self.theme.quiet, bold=False, gap=0.15, size=0.85)
        return [each.box for each in labels.placed]


class RatioPlot(RatePlot):
    """A RatioPlot has each error over the one before: level if linear, and 0 if superlinear."""

    def series(self, errors: Errors) -> tuple[Integers, Floats]:
        return errors.ratios

    def draw_series(
        self, painter: QPainter, steps: Integers, pixels: Floats, badge: Badge
    ) -> Floats:
        """Draw many ratios as dots, as they may leap. Thinning them in pairs keeps a zigzag."""
        if len(steps) <= MAX_DOTS:
            return super().draw_series(painter, steps, pixels, badge)
        pixels = pixels[pixels[:, 1] > 0]
        columns = np.unique(
            np.rint(pixels[:, 0] * MAX_PAIRS / self.frame.width), return_index=True
        )[1]
        pixels = pixels[np.union1d(columns, columns[1:] - 1)]
        draw_markers(painter, pixels, badge._replace(marker="circle"), 0.14 * self.theme.em)
        return pixels

    def theory(self, errors: Errors, steps: Floats) -> tuple[Floats | None, str]:
        """A bound on the error doesn't bound each ratio, so only an asymptotic rate is drawn."""
        rate = errors.asymptotic
        if not (rate and rate.figure) or rate.is_bound:
            return None, ""
        return np.full(len(steps), rate.figure), "asymptotic rate"

    def y_scale(self, letter: str, values: Floats) -> tuple[str, Floats, float | None]:
        highest = min(float(values.max(initial=1.0)), max(1.5, np.median(np.r_[values, 0]) * 1.1))
        return "ratio eₖ / eₖ₋₁", np.array([0.0, highest]), None
