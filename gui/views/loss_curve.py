"""This module plots the loss, its gap, the gradient, a parameter or a channel along each run."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QWheelEvent

from engine.common.arrays import Floats
from engine.running.decimation import Steps
from engine.running.run import Run
from engine.running.stepper import LOSS
from engine.scene.pipeline import Results
from engine.scene.view_settings import Cost, LossSettings
from engine.viewmodels import loss_curve as curves
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import with_tooltip
from gui.toolkit.widgets.card import Card
from gui.toolkit.widgets.dropdown import Dropdown, Menu
from gui.views.base.key import RaceKey
from gui.views.base.labels import LabelPlacer
from gui.views.base.names import Names
from gui.views.base.paths import Paths, name_paths
from gui.views.base.step_plot import StepPlot
from gui.views.base.stroke import Stroke
from gui.views.multiplier_curves import MultiplierCurves

QUANTITIES = {
    "loss": "Objective value, f",
    "gradient": "Gradient norm, ‖∇f‖",
}
COSTS: dict[Cost, str] = {"steps": "steps", "evaluations": "evaluations", "seconds": "time"}
CROWDED = 60
"""With fewer square ems than this for each run, names are brief and small."""


def shown_steps(results: Results) -> int:
    return min(results.scene.views[LossSettings].first_steps or results.last, results.last)


class LossCurve(StepPlot):
    """A LossCurve plots one quantity of every run against steps, evaluations or time."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Loss curve")
        self.measure = curves.Measure("Loss", "", LOSS)
        self.paths = Paths(self, self.places, is_map=False)
        self._multipliers: MultiplierCurves | None = None
        self._held: Run | None = None
        self.layer(self._draw_whole, cached=True)
        self._live = self.layer(self._draw_cursor)
        self.names = Names(self, self._place_names)
        self.layer(self._draw_names)
        self.choice = Dropdown(
            "Loss curve's scales", self._fill_menu, "What is plotted, and against what", "link"
        )
        self.card = Card("Loss", self, self.choice)
        self.key = RaceKey(workspace)
        self.card.underline(self.key)
        workspace.changed.connect(self._follow)
        workspace.runs_advanced.connect(self._follow)
        workspace.playback.moved.connect(self._follow_cursor)

    def places(self, run: Run, steps: Steps) -> Floats:
        costs = curves.spent(run, steps, self.scales.against)
        return self.scales.places(costs, self.measure.of(run, steps))

    @property
    def drawn(self) -> Paths | MultiplierCurves:
        """A curve for each run, or for each multiplier of the run in focus."""
        results = self.workspace.results
        if not (results and self._has_multipliers):
            return self.paths
        if not self._multipliers:
            run, views = results.focus, results.scene.views
            last = self.workspace.playback.step if views.hides_ahead else run.trace.last
            colour = self.theme.badges(results.scene.solvers)[results.focus_place].colour
            self._multipliers = MultiplierCurves(self, run, curves.steps_until(run, last), colour)
        return self._multipliers

    @property
    def _has_multipliers(self) -> bool:
        return self.measure is curves.CONSTRAINED_CHANNELS["multipliers"]

    def reframed(self) -> None:
        self._multipliers = None
        self.paths.forget()
        self.names.forget()
        self.key.follow()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Zoom in on the first steps, where a zigzag is."""
        if (results := self.workspace.results) and event.angleDelta().y():
            count = max(round(shown_steps(results) * 2 ** (-event.angleDelta().y() / 120)), 4)
            self.workspace.change_views(first_steps=count if count < results.last else None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Grab the nearest curve, since runs reach the same cost at different steps."""
        spot = self.in_view(event).toTuple()
        distances = {
            path.run: np.hypot(*(path.stroke.along - spot).T).min(initial=np.inf)
            for path in reversed([*self.paths])
        }
        self._held = min(distances, key=distances.__getitem__, default=None)
        super().mousePressEvent(event)

    def step_at(self, x: float) -> int:
        if self.scales.against == "steps" or self._held is None:
            return super().step_at(x)
        return curves.step_costing(self._held, self.scales.cost_at(x), self.scales.against)

    def _follow_cursor(self) -> None:
        if self.workspace.scene.views.hides_ahead and not self.is_dragged:
            self._follow()
        self._live.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self._follow_cursor()

    def _follow(self) -> None:
        """Rescale the axes. While the rest is hidden, they fit only what has been seen."""
        if not (results := self.workspace.results):
            return
        views, cursor = results.scene.views, self.workspace.playback.step
        settings = views[LossSettings]
        against = settings.against
        last = cursor if views.hides_ahead else shown_steps(results)
        is_cut = last == settings.first_steps and not views.hides_ahead
        before, measure = self.measure, curves.measure(results)
        self.measure = measure
        shown = {run: curves.steps_until(run, last) for run in results.runs}
        if self._has_multipliers:
            shown = {results.focus: shown[results.focus]}
            last = last if views.hides_ahead else min(last, results.focus.trace.last)
            values = [
                np.zeros(1),
                *curves.multipliers(results.focus, shown[results.focus]).values(),
            ]
        else:
            values = curves.in_range(measure, shown)
        if measure.best is not None and not is_cut:
            values.append(np.array([measure.best]))
        costs = (float(curves.spent(run, steps, against)[-1]) for run, steps in shown.items())
        cost = last if against == "steps" else max(costs)
        if views.hides_ahead:
            last, cost = curves.horizon(last), curves.horizon(int(cost))
        if measure.title != self.card.title.text or measure.tip != before.tip:
            self.card.title.show_text(measure.title)
            with_tooltip(self.card.title, measure.title, measure.tip)
        axis = measure.axis_title
        if self._has_multipliers and results.runs[1:]:
            axis += f" of {results.brief_labels[results.focus_place]}"
        self.rescale(axis, last, np.concatenate(values), measure.floor, against, cost)
        spacing = f"{'log' if self.scales.log_steps else 'by'} {COSTS[against]}"
        self.choice.show_text(
            f"first {last:,}" if is_cut else spacing.replace("by steps", "by step")
        )

    def _fill_menu(self, menu: Menu) -> None:
        change, views = self.workspace.change_views, self.workspace.scene.views
        settings = views[LossSettings]
        if not (results := self.workspace.results):
            return
        curve: str = "" if self.measure.channel else settings.curve
        gap = {"gap": f"Optimality gap, {curves.gap_symbols(results.problem)}"}
        menu.one_of(gap | QUANTITIES, curve, lambda curve: change(curve=curve, channel=None))
        titles = curves.channel_titles(results)
        menu.one_of(titles, self.measure.channel, lambda name: change(channel=name))
        shown = results.problem.names[curves.parameter_shown(results)]
        menu.submenu("A parameter").one_of(
            curves.parameter_names(results),
            shown if curve == "parameter" else "",
            lambda name: change(curve="parameter", curve_parameter=name, channel=None),
        )
        menu.addSeparator()
        costs = {cost: f"Against {words}" for cost, words in COSTS.items()}
        menu.one_of(costs, settings.against, lambda cost: change(against=cost))
        menu.addSeparator()
        across = COSTS[settings.against]
        spacings = {False: f"Linear {across}", True: f"Logarithmic {across}"}
        menu.one_of(spacings, self.scales.log_steps, lambda log: change(log_steps=log))
        if not views.hides_ahead:
            menu.addSeparator()
            counts = (n for n in (10_000, 1_000, 200, 30) if n < self.workspace.playback.last)
            spans = {None: "The whole run"} | {n: f"The first {n:,} steps" for n in counts}
            menu.one_of(spans, settings.first_steps, lambda count: change(first_steps=count))

    def _draw_whole(self, painter: QPainter) -> None:
        self.draw_grid(painter)
        if self.measure.best is not None:
            dashes = QPen(QColor(self.theme.quiet), self.theme.hair, Qt.PenStyle.DashLine)
            self.draw_level(painter, self.measure.best, dashes)
        self.drawn.draw_whole(painter)

    def _draw_cursor(self, painter: QPainter) -> None:
        if self.scales.against == "steps":
            self.draw_step(painter, self.workspace.playback.step)
        self.drawn.draw_so_far(painter)

    def _draw_names(self, painter: QPainter) -> None:
        if self.workspace.results:
            self.names.draw(painter, self.drawn.heads)
            self.drawn.draw_heads(painter)

    def _place_names(self) -> LabelPlacer:
        if isinstance(drawn := self.drawn, MultiplierCurves):
            return drawn.place_names()
        results, frame, paths = self.workspace.results, self.frame, [*self.paths][::-1]
        assert results
        is_hidden = results.scene.views.hides_ahead
        lines = [self._seen(path.run) if is_hidden else path.stroke.along for path in paths]
        labels = self.labels(None, lines)
        is_crowded = len(paths) * CROWDED * self.theme.em**2 > frame.width * frame.height
        brief = dict(zip(results.runs, results.brief_labels, strict=True))
        named = [
            (brief[path.run] if is_crowded else path.label, path.badge, line)
            for path, line in zip(paths, lines, strict=True)
        ]
        heads = self.paths.heads[::-1] if is_hidden else None
        name_paths(labels, named, self.theme.em, 0.85 if is_crowded else 1.0, heads)
        if self.measure.best is not None and self.measure.column != LOSS:
            level = frame.point(0, self.measure.best).y()
            near = [QPointF(share * frame.width, level) for share in (0.1, 0.3, 0.9)]
            labels.write("optimum", near, self.theme.quiet, bold=False, gap=0.2)
        return labels

    def _seen(self, run: Run) -> Floats:
        steps = curves.steps_until(run, self.workspace.playback.step)
        pixels = self.frame.pixels(self.places(run, steps))
        return Stroke(steps.numbers, pixels, self.frame.rect).along
