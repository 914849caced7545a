"""The loss, or its height above the best, at each step. A click or a drag moves the cursor."""

import math
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QWheelEvent

from engine.arrays import Floats
from engine.pipeline import Results
from engine.running.loops import LOSS
from engine.running.outline import Steps
from engine.scene import Bounds
from engine.wording import power_of_ten
from gui.plots.axis import Marks, decade_marks, round_marks, whole_marks
from gui.plots.card import Card
from gui.plots.marks import Labels
from gui.plots.paths import Paths
from gui.plots.plot import Plot
from gui.theme import faded
from gui.widgets.dropdown import Dropdown, Menu
from gui.workspace import Workspace

LONG_RUN = 200
"""Beyond this many steps, they are spaced logarithmically unless the user says otherwise."""


class Scales(NamedTuple):
    gap: bool = True
    log_steps: bool = False
    best: float = 0.0

    @staticmethod
    def of(results: Results) -> "Scales":
        views = results.scene.views
        log_steps = shown_steps(results) > LONG_RUN if views.log_steps is None else views.log_steps
        return Scales(views.loss_gap, log_steps, results.problem.reference.loss)

    def across(self, steps: Floats) -> Floats:
        return np.log10(1 + steps) if self.log_steps else steps

    def step_at(self, x: float) -> int:
        return round(10**x - 1 if self.log_steps else x)

    def up(self, losses: Floats) -> Floats:
        """A gap that is lost in rounding is drawn at the size of that rounding."""
        if not self.gap:
            return losses
        return np.log10(np.maximum(losses - self.best, max(8 * math.ulp(self.best), 1e-30)))


def shown_steps(results: Results) -> int:
    return max(min(results.scene.views.first_steps or results.last, results.last), 1)


def log_step_marks(low: float, high: float, count: float) -> Marks:
    powers = range(0, math.floor(high) + 1, math.ceil(high / max(count, 2)) or 1)
    names = {power: f"{10**power:,}" if high < 4 else power_of_ten(power) for power in powers}
    marks = [(math.log10(1 + 10**power), name) for power, name in names.items()]
    return [(0.0, "0"), *marks[high > 0.6 * count :]]


class LossCurve(Plot):
    right_margin = 1.3

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Loss curve")
        self.scales = Scales()
        self.paths = Paths(self, self._project)
        self.layer(self._draw_whole, cached=True)
        live = self.layer(self._draw_cursor)
        self.layer(self._draw_names, cached=True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.choice = Dropdown("Loss curve's scales", self._fill_menu, style="link")
        self.card = Card("Loss", self, self.choice)
        workspace.changed.connect(self._rescale)
        workspace.grew.connect(self._rescale)
        workspace.playback.moved.connect(lambda: live.update())

    def reframed(self) -> None:
        self.paths.forget()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            frame, playback = self.frame, self.workspace.playback
            x = min(frame.place(self.in_view(event))[0], frame.bounds.right)
            playback.go_to(min(self.scales.step_at(x), playback.last))

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Zoom in on the first steps, where a zigzag is."""
        if (results := self.workspace.results) and event.angleDelta().y():
            count = max(round(shown_steps(results) * 2 ** (-event.angleDelta().y() / 120)), 4)
            self.workspace.change_views(first_steps=count if count < results.last else None)

    def _project(self, steps: Steps) -> Floats:
        across = self.scales.across(steps.numbers.astype(float))
        return np.column_stack([across, self.scales.up(steps.rows[:, LOSS])])

    def _rescale(self) -> None:
        if not (results := self.workspace.results):
            return
        self.scales = scales = Scales.of(results)
        best = "best loss" if results.problem.reference.exists else "infimum"
        self.card.title.show_text(f"Height above the {best}" if scales.gap else "Loss")
        spacing, last = "log steps" if scales.log_steps else "by step", shown_steps(results)
        self.choice.show_text(f"first {last:,}" if last < results.last else spacing)
        self.x_axis.mark_with("step", log_step_marks if scales.log_steps else whole_marks)
        summed = "summed loss" if results.scene.model.loss == "sum" else "mean loss"
        self.y_axis.mark_with(
            f"loss − {best}" if scales.gap else summed, decade_marks if scales.gap else round_marks
        )
        self.show_bounds(self._extent(results))

    def _extent(self, results: Results) -> Bounds:
        last, outlines = shown_steps(results), (run.trace.outline.steps for run in results.runs)
        losses = np.concatenate([rows[numbers <= last, LOSS] for numbers, rows in outlines])
        heights = self.scales.up(losses[np.abs(losses) < 1e300])
        low, high = float(heights.min(initial=np.inf)), float(heights.max(initial=-np.inf))
        if not self.scales.gap and last >= results.last:
            low = min(low, self.scales.best)
        right = float(self.scales.across(np.array(float(last))))
        room = max(0.07 * (high - low), 1e-9 * abs(high)) if high > low else 1.0
        return Bounds(-0.025 * right, 1.025 * right, low - room, high + room)

    def _fill_menu(self, menu: Menu) -> None:
        change, scales = self.workspace.change_views, self.scales
        heights = {True: "Height above the best, on a log scale", False: "The loss itself"}
        menu.one_of(heights, scales.gap, lambda gap: change(loss_gap=gap))
        menu.addSeparator()
        spacings = {False: "Linear steps", True: "Logarithmic steps"}
        menu.one_of(spacings, scales.log_steps, lambda log: change(log_steps=log))
        menu.addSeparator()
        counts = (
            count for count in (10_000, 1_000, 200, 30) if count < self.workspace.playback.last
        )
        spans = {None: "The whole run"} | {count: f"The first {count:,} steps" for count in counts}
        menu.one_of(spans, self.workspace.scene.views.first_steps, lambda n: change(first_steps=n))

    def _draw_whole(self, painter: QPainter) -> None:
        theme = self.theme
        for place, _ in self.y_marks:
            self._draw_level(painter, place, QPen(faded(theme.rule, 0.8), 1))
        if not self.scales.gap:
            dashes = QPen(QColor(theme.quiet), 1, Qt.PenStyle.DashLine)
            self._draw_level(painter, self.scales.best, dashes)
        self.paths.draw_whole(painter)

    def _draw_names(self, painter: QPainter) -> None:
        busy = (path.stroke.along for path in self.paths)
        labels = Labels(painter, self.theme, self.frame.rect, busy)
        for path in self.paths:
            labels.write(path.label, path.stroke.stations, path.badge.colour)

    def _draw_level(self, painter: QPainter, height: float, pen: QPen) -> None:
        y = round(self.frame.point(0, height).y()) + 0.5
        painter.setPen(pen)
        painter.drawLine(QLineF(0, y, self.frame.width, y))

    def _draw_cursor(self, painter: QPainter) -> None:
        if not self.workspace.results:
            return
        across = self.scales.across(np.array(float(self.workspace.playback.step)))
        x = round(self.frame.point(float(across), 0).x()) + 0.5
        painter.setPen(QPen(QColor(self.theme.ink), 1))
        painter.drawLine(QPointF(x, 0), QPointF(x, self.frame.height))
        self.paths.draw_so_far(painter)
        self.paths.draw_heads(painter)
