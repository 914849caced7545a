"""This module shows the loss of a problem with one free parameter as a curve."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF
from PySide6.QtGui import QColor, QPainter, QPen

from engine.common.arrays import Floats, Integers
from engine.common.values import Bounds
from engine.core.anatomy import InsetCurve, Phase, Shape
from engine.running.stepper import LOSS, X
from engine.scene.pipeline import Results
from engine.scene.view_settings import LandscapeSettings, OverlayName
from engine.viewmodels.landscape import framing, titles
from engine.viewmodels.landscape.graph import (
    Graph,
    arcs,
    graph_bounds,
    graph_of,
    lifted,
    lowest_of_model,
    model_shapes,
    tangent,
)
from engine.viewmodels.landscape.plane import Plane
from engine.viewmodels.landscape.step_explanation import StepExplanation
from gui.state.coalescing_worker import CoalescingWorker
from gui.state.worker import Task
from gui.state.workspace import Workspace
from gui.views.base.paths import Paths
from gui.views.base.shapes import draw_curve, draw_start
from gui.views.base.stroke import Stroke
from gui.views.landscape.boundary_drag import BoundaryDrag
from gui.views.landscape.chord import ChordOverlay
from gui.views.landscape.menu import ON_A_CURVE
from gui.views.landscape.overlays import FieldOverlays
from gui.views.landscape.plane_plot import PlanePlot
from gui.views.landscape.region_layer import RegionLayer
from gui.views.landscape.step_shapes import StepShapes

ROOMY_STEP = 5
"""A step shorter than this many ems has no room for its model's minimum to be labelled."""


class GraphPlot(PlanePlot):
    """A GraphPlot shows a loss of one parameter. The old curve stays until a new one is ready."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.graph: Graph | None = None
        self.region = RegionLayer(self, self.names.forget)
        self.boundary_drag = BoundaryDrag(self, self.region)
        self.fields = FieldOverlays(self, self.names.forget)
        self.paths = ArcPaths(self, lambda _, steps: steps.rows[:, [X, LOSS]])
        self._whole = self.layer(self._draw_whole, cached=True)
        self.chord = ChordOverlay(self, self.card, self.names.forget)
        self._live = self.layer(self._draw_cursor)
        self.overlay = LineOverlay(self)
        self.layer(self._draw_names)
        self._curve = np.empty((0, 2))
        self._coalescing_worker = CoalescingWorker(workspace.worker("line"))

        workspace.playback.moved.connect(lambda: self._live.update())
        self._follow()

    @property
    def _overlays(self) -> tuple[OverlayName, ...]:
        chosen = self.workspace.scene.views[LandscapeSettings].overlays
        return tuple(name for name in chosen if name in ON_A_CURVE)

    def _follow(self) -> None:
        results, before = self.workspace.results, self.plane
        if not results or len(results.problem.free) != 1:
            self.plane = self.graph = None
            self._coalescing_worker.cancel()
            return
        self.plane = plane = framing.choose_plane(results, before)
        if plane is not before:
            self.pointed()
        if not before or before.identity != plane.identity:
            self._coalescing_worker.cancel()
            self.graph = None
        self.choice.show_text(titles.describe(plane, results.problem))
        self._show_titles(results, plane, self._overlays)
        self._frame(results, plane)
        self.reframed()

    def _frame(self, results: Results, plane: Plane) -> None:
        """Choose the bounds and request the curve. The axes keep still while a slider moves."""
        views, reference = results.scene.views, results.problem.reference
        if views.follow and results.focus.trace.last:
            self._frame_step(results, plane)
        elif bounds := views[LandscapeSettings].bounds:
            if bounds != self.frame.bounds:
                self.show_bounds(bounds)
            self._trace(plane, bounds, None)
        elif self.graph and self.workspace.is_steering:
            self._trace(plane, self.frame.bounds, None)
        else:
            shown = results.focus.trace.row(0)[LOSS], *[reference.loss] * reference.exists
            self._trace(plane, framing.usual_bounds(results, plane), shown)

    def _frame_step(self, results: Results, plane: Plane) -> None:
        """Zoom to the step, with its model's minimum unless that is to be predicted."""
        if not (bounds := self._step_bounds(results, plane)):
            return
        explainer, vertex = self.workspace.explainer, None
        if explainer.explanation and explainer.is_current and not results.scene.views.predict:
            vertex = lowest_of_model(explainer.explanation)
        shown = (
            (vertex[1],) if vertex is not None and bounds.left < vertex[0] < bounds.right else ()
        )
        self._trace(plane, bounds, shown)

    def _trace(self, plane: Plane, across: Bounds, shown: tuple[float, ...] | None) -> None:
        """Request the curve, and fit the view to it and to the heights `shown`, if given."""
        left, right = across.left, across.right

        def job(task: Task) -> None:
            graph = graph_of(plane, left, right)
            bounds = None if shown is None else graph_bounds(graph, left, right, shown)
            task.post(self._receive, (graph, bounds))

        self._coalescing_worker.request((plane, left, right, shown), job)

    def _receive(self, traced: tuple[Graph, Bounds | None]) -> None:
        (self.graph, bounds), views = traced, self.workspace.scene.views
        if results := self.workspace.results:
            words = results.problem.vocabulary
            name = f"{words.the_loss} {'is undefined' if words.is_symbolic else 'overflows'}"
            self.remark(f"{name} all over this view." * (self.graph.heights is None), "curve")
        if bounds and (views.follow or not views[LandscapeSettings].bounds):
            self.show_bounds(bounds)
        self.reframed()

    def reframed(self) -> None:
        super().reframed()
        self._whole.update()
        if self.plane and self.graph and self.isVisible():
            self.fields.show(self.plane, self._overlays)
            self.region.show(self.plane)
            self.chord.follow(self.plane)

    def _pixels(self, x: Floats) -> Floats:
        assert self.graph
        if self.plane and self.plane.objective.is_program:  # it may wiggle between the samples
            return self.frame.pixels(
                np.c_[np.ravel(x), self.plane.objective.at_each(np.reshape(x, (-1, 1)))[0]]
            )
        return self.frame.pixels(self.graph.lift(x))

    def _start_pixels(self, results: Results) -> Floats:
        return self.frame.pixels(results.focus.trace.row(0)[None, [X, LOSS]])

    def _path_bounds(self, results: Results, plane: Plane) -> Bounds:
        across = framing.path_bounds(results, plane)
        graph = graph_of(plane, across.left, across.right)
        return graph_bounds(graph, across.left, across.right, (results.focus.trace.row(0)[LOSS],))

    # The layers

    def _draw_background(self, painter: QPainter) -> None:
        frame = self.frame
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(QPen(QColor(self.theme.hover), self.theme.hair))
        for x in (frame.point(place, frame.bounds.top).x() for place, _ in self.x_ticks):
            painter.drawLine(QLineF(x, 0, x, frame.height))
        for y in (frame.point(frame.bounds.left, place).y() for place, _ in self.y_ticks):
            painter.drawLine(QLineF(0, y, frame.width, y))

    def _draw_whole(self, painter: QPainter) -> None:
        results, frame, theme = self.workspace.results, self.frame, self.theme
        if not (results and self.graph):
            return
        self._draw_background(painter)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        pixels = frame.pixels(self.graph.points)
        self._curve = draw_curve(painter, pixels, frame.rect, theme.ink, 0.14 * theme.em)
        self.paths.draw_whole(painter)

    def _draw_cursor(self, painter: QPainter) -> None:
        if (results := self.workspace.results) and self.graph:
            self.region.draw_active(painter)
            self.paths.draw_so_far(painter)
            draw_start(painter, self._start_pixels(results), self.theme)
            self._draw_simplices(painter)

    def _draw_names(self, painter: QPainter) -> None:
        if self.workspace.results and self.graph:
            super()._draw_names(painter)

    def _first_ways(self, results: Results) -> Floats:
        return np.array([[1.0, 0.0]])

    def _own_lines(self) -> list[Floats]:
        return [self._curve]


class ArcPaths(Paths):
    """ArcPaths draws the early steps of each run as arcs above the curve."""

    def _stroke(self, numbers: Integers, pixels: Floats) -> Stroke:
        return super()._stroke(*arcs(numbers, pixels, 1.6 * self._plot.theme.em))


class LineOverlay(StepShapes):
    """A LineOverlay draws the step's shapes on a GraphPlot."""

    def __init__(self, line: GraphPlot) -> None:
        super().__init__(line, lambda: line.plane if line.graph else None)
        self._line = line

    def _shapes(
        self, explanation: StepExplanation, phase: Phase, is_small: bool
    ) -> Sequence[Shape | InsetCurve]:
        (bounds, _, height), graph = self._line.frame, self._line.graph
        assert graph
        shapes = model_shapes(explanation, phase, bounds)
        spacing = 0.7 * self._line.theme.em / height
        if is_small:
            return shapes[:1]
        if np.ptp(self._pixels(explanation.waypoints)[:, 0]) < ROOMY_STEP * self._line.theme.em:
            shapes = shapes[:1]  # the vertex's name would cover the step
        return [*shapes, *lifted(explanation, phase, graph, spacing * (bounds.top - bounds.bottom))]

    def _standing_shapes(self, explanation: StepExplanation) -> Sequence[Shape | InsetCurve]:
        """Return the step's model, or just the tangent while the step is to be predicted."""
        bounds = self._line.frame.bounds
        if self._explainer.is_hidden:
            return [tangent(explanation, bounds)]
        return model_shapes(explanation, explanation.anatomy.phases[-1], bounds)[:1]

    def _pixels(self, x: Floats) -> Floats:
        """Convert places to pixels. One with no height gets the iterate's."""
        places, explanation = np.atleast_2d(x), self._explainer.explanation
        if places.shape[1] == 1 and explanation:
            places = np.c_[places, np.full(len(places), explanation.losses[0])]
        return self._line.frame.pixels(places)
