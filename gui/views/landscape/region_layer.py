"""This module shades what is infeasible, and draws and names the constraints' boundaries."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from engine.common.arrays import Floats
from engine.core.constraints import Constraints
from engine.running.stepper import X
from engine.viewmodels.landscape import region as regions
from engine.viewmodels.landscape.plane import Plane
from engine.viewmodels.landscape.region import Boundary, Region
from engine.viewmodels.segments import points_along
from gui.state.coalescing_worker import CoalescingWorker
from gui.toolkit.pyside_internals import draw_segments
from gui.toolkit.theme import Theme, faded
from gui.views.base.labels import Label, LabelPlacer
from gui.views.base.plot import Plot
from gui.views.base.stroke import anchors_on, corners

MAX_WHOLE = 12
"""Of more boundaries, only the region's own edges are drawn. No more than so many are named."""


def veil_colour(theme: Theme) -> QColor:
    """Return the translucent grey that lies over whatever is infeasible."""
    return faded("#0c0e12" if QColor(theme.card).lightnessF() < 0.5 else "#dfe0e3", 0.7)


def name_boundaries(
    labels: LabelPlacer, theme: Theme, constraints: Constraints, lines: Iterable[tuple[int, Floats]]
) -> None:
    """Label boundaries, each given by its constraint's place and some points along it."""
    for index, points in sorted(lines, key=lambda each: -len(each[1]))[:MAX_WHOLE]:
        text = regions.printed(constraints.labels[index])
        text = text if len(text) < 32 else f"{text[:30]}…"
        labels.place(Label(text, anchors_on(points), theme.ink, False, 0.75, 0.92))


class RegionLayer:
    """A RegionLayer shows a plane's constraints, and marks those that are active at the cursor."""

    def __init__(self, plot: Plot, relabel: Callable[[], object], is_veiled: bool = True) -> None:
        """Set up a layer that calls `relabel` when the boundaries have moved."""
        self.region: Region | None = None
        self._plot, self._relabel, self._is_veiled = plot, relabel, is_veiled
        self._finder = CoalescingWorker(plot.workspace.worker("region"))
        self._wanted: object = None
        self.layer = plot.layer(self._draw, cached=True)
        self.layer.hide()  # even an empty bitmap would be copied in every frame

    def show(self, plane: Plane | None) -> None:
        """Find the region: at once if that is quick, so that it moves in step with the paths."""
        bounds = self._plot.frame.bounds
        wanted = plane and (plane.objective, plane.basis.tobytes(), plane.anchor.tobytes(), bounds)
        if self._wanted == wanted:
            return
        self._wanted = wanted
        if not (plane and len(plane.objective.constraints)):
            self._finder.cancel()
            self._receive(None)
        elif regions.is_quick_to_find(plane):
            self._finder.cancel()
            self._receive(regions.find_region(plane, bounds))
        else:
            if self.region and self.region.plane.identity != plane.identity:
                self._receive(None)
            find = partial(regions.find_region, plane, bounds)
            self._finder.request(wanted, lambda task: task.post(self._receive, find(task.progress)))

    def _receive(self, region: Region | None) -> None:
        if region or self.region:
            self.region = region
            self._relabel()
            self.layer.update()
            self.layer.setVisible(region is not None)
            self._plot.remark("", "constraints")

    def pixels(self, shares: Floats) -> Floats:
        """Convert points or segments from shares of the region's view to pixels."""
        assert self.region
        box = self._plot.frame.box(self.region.bounds)
        pixels = shares.reshape(-1, 2) * (box.width(), -box.height()) + box.bottomLeft().toTuple()
        return np.asarray(pixels.reshape(shares.shape).clip(-1e6, 1e6))

    @property
    def shown(self) -> list[tuple[Boundary, Floats]]:
        """The boundaries that are drawn, each with the pixels of the part that matters most."""
        if not (region := self.region):
            return []
        is_few = len(region.boundaries) <= MAX_WHOLE or not region.has_edges
        return [
            (each, self.pixels(each.edge if len(each.edge) else each.whole))
            for each in region.boundaries
            if is_few or len(each.edge)
        ]

    @property
    def lines(self) -> list[tuple[int, Floats]]:
        """Points along each boundary, with its constraint's place."""
        return [(each.constraint, points_along(segments)) for each, segments in self.shown]

    def _draw(self, painter: QPainter) -> None:
        if not (region := self.region):
            return
        theme, shown = self._plot.theme, self.shown
        painter.setClipRect(self._plot.frame.rect, Qt.ClipOperation.IntersectClip)
        if self._is_veiled:
            painter.fillPath(self._infeasible(region), veil_colour(theme))
        painter.setPen(QPen(faded(theme.ink, 0.45), max(0.06 * theme.em, 1.05)))
        for each, _ in shown if len(region.boundaries) <= MAX_WHOLE else ():
            draw_segments(painter, _joined(self.pixels(each.whole)))
        for each, segments in shown:
            if len(each.edge) or not region.has_edges:
                is_equality = region.constraints.is_equality[each.constraint]
                width = (0.17 if is_equality else 0.12) * theme.em
                painter.setPen(QPen(QColor(theme.ink), width, c=Qt.PenCapStyle.RoundCap))
                draw_segments(painter, _joined(segments))
                if not is_equality:
                    painter.setPen(QPen(faded(theme.ink, 0.55), theme.hair))
                    draw_segments(painter, _hatches(segments, theme.em))

    def _infeasible(self, region: Region) -> QPainterPath:
        feasible: QPainterPath | None = None
        for rings in region.shapes:
            shape = QPainterPath()
            for pixels in map(self.pixels, rings):
                shape.addPolygon([QPointF(*point) for point in pixels[corners(pixels)].tolist()])
                shape.closeSubpath()
            feasible = shape if feasible is None else feasible.intersected(shape)
        assert feasible is not None
        feasible.setFillRule(Qt.FillRule.OddEvenFill)
        feasible.addRect(self._plot.frame.box(region.bounds).adjusted(-1, -1, 1, 1))
        return feasible

    def draw_active(self, painter: QPainter) -> None:
        """Light up the boundaries that the iterate in focus is on, and say which they are."""
        workspace, theme = self._plot.workspace, self._plot.theme
        if not (self.region and (results := workspace.results)):
            return
        constraints = results.problem.objective.constraints
        if len(constraints) != len(self.region.constraints):  # its own region is on the way
            return
        active, broken = regions.standing_at(constraints, workspace.row_of(results.focus)[X:])
        self._plot.remark(regions.standing_words(constraints, active, broken), "constraints")
        colour = theme.badges(results.scene.solvers)[results.focus_place].colour
        glow = QPen(faded(colour, 0.26), 0.62 * theme.em, c=Qt.PenCapStyle.FlatCap)
        glow.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setPen(glow)
        for each, segments in self.shown if active.any() else ():
            for line in _lines(segments) if active[each.constraint] else ():
                painter.drawPolyline([QPointF(*point) for point in line.tolist()])


def _lines(segments: Floats) -> list[Floats]:
    """Join short segments into lines, with only the corners that can be seen."""
    breaks = np.flatnonzero(np.abs(segments[1:, :2] - segments[:-1, 2:]).sum(axis=1) > 0.01) + 1
    lines = (np.vstack([run[:1, :2], run[:, 2:]]) for run in np.split(segments, breaks))
    return [line[corners(line)] for line in lines]


def _joined(segments: Floats) -> Floats:
    return np.vstack([np.hstack([line[:-1], line[1:]]) for line in _lines(segments)])


def _hatches(segments: Floats, em: float) -> Floats:
    """Return short slanting strokes on a boundary's infeasible side, as textbooks draw them."""
    moves = segments[:, 2:] - segments[:, :2]
    lengths = np.hypot(*moves.T) + 1e-9
    reached = np.cumsum(lengths)
    distances = np.arange(0.4 * em, reached[-1], max(0.65 * em, reached[-1] / 1_000))
    index = reached.searchsorted(distances)
    along = moves[index] / lengths[index, None]
    feet = segments[index, 2:] - (reached[index] - distances)[:, None] * along
    return np.hstack([feet, feet + 0.36 * em * (along + along[:, ::-1] * (1, -1))])
