"""The loss, or its height above the best, at each step."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPen, QWheelEvent

from engine.pipeline import Results
from engine.running.loops import LOSS
from gui.plots.card import Card
from gui.plots.marks import Labels
from gui.plots.paths import Paths
from gui.plots.step_plot import StepPlot
from gui.widgets.dropdown import Dropdown, Menu
from gui.workspace import Workspace


def shown_steps(results: Results) -> int:
    return min(results.scene.views.first_steps or results.last, results.last)


class LossCurve(StepPlot):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Loss curve")
        self.paths = Paths(
            self, lambda steps: self.scales.places(steps.numbers, steps.rows[:, LOSS])
        )
        self.layer(self._draw_whole, cached=True)
        live = self.layer(self._draw_cursor)
        self.layer(self._draw_names, cached=True)
        self.choice = Dropdown("Loss curve's scales", self._fill_menu, style="link")
        self.card = Card("Loss", self, self.choice)
        workspace.changed.connect(self._follow)
        workspace.grew.connect(self._follow)
        workspace.playback.moved.connect(lambda: live.update())

    def reframed(self) -> None:
        self.paths.forget()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Zoom in on the first steps, where a zigzag is."""
        if (results := self.workspace.results) and event.angleDelta().y():
            count = max(round(shown_steps(results) * 2 ** (-event.angleDelta().y() / 120)), 4)
            self.workspace.change_views(first_steps=count if count < results.last else None)

    def _follow(self) -> None:
        if not (results := self.workspace.results):
            return
        reference, last = results.problem.reference, shown_steps(results)
        is_cut = last == results.scene.views.first_steps
        outlines = (run.trace.outline.steps for run in results.runs)
        losses = np.concatenate([rows[numbers <= last, LOSS] for numbers, rows in outlines])
        best = "best loss" if reference.exists else "infimum"
        if results.scene.views.curve == "gap":
            self.card.title.show_text(f"Height above the {best}")
            self.rescale(f"loss − {best}", last, losses, floor=reference.loss)
        else:
            self.card.title.show_text("Loss")
            title = "summed loss" if results.scene.model.loss == "sum" else "mean loss"
            heights = losses if is_cut else np.r_[losses, reference.loss]
            self.rescale(title, last, heights, floor=None)
        spacing = "log steps" if self.scales.log_steps else "by step"
        self.choice.show_text(f"first {last:,}" if is_cut else spacing)

    def _fill_menu(self, menu: Menu) -> None:
        change, views = self.workspace.change_views, self.workspace.scene.views
        heights = {"gap": "Height above the best, on a log scale", "loss": "The loss itself"}
        menu.one_of(heights, views.curve, lambda curve: change(curve=curve))
        menu.addSeparator()
        spacings = {False: "Linear steps", True: "Logarithmic steps"}
        menu.one_of(spacings, self.scales.log_steps, lambda log: change(log_steps=log))
        menu.addSeparator()
        counts = (n for n in (10_000, 1_000, 200, 30) if n < self.workspace.playback.last)
        spans = {None: "The whole run"} | {count: f"The first {count:,} steps" for count in counts}
        menu.one_of(spans, views.first_steps, lambda count: change(first_steps=count))

    def _draw_whole(self, painter: QPainter) -> None:
        self.draw_grid(painter)
        if self.scales.floor is None and (results := self.workspace.results):
            dashes = QPen(QColor(self.theme.quiet), 1, Qt.PenStyle.DashLine)
            self.draw_level(painter, results.problem.reference.loss, dashes)
        self.paths.draw_whole(painter)

    def _draw_cursor(self, painter: QPainter) -> None:
        self.draw_step(painter, self.workspace.playback.step)
        self.paths.draw_so_far(painter)
        self.paths.draw_heads(painter)

    def _draw_names(self, painter: QPainter) -> None:
        busy = (path.stroke.along for path in self.paths)
        labels = Labels(painter, self.theme, self.frame.rect, busy)
        for path in self.paths:
            labels.write(path.label, path.stroke.stations, path.badge.colour)
