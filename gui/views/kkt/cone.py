"""This module draws −∇f against the cone of the active gradients, over the feasible set."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPainterPath

from engine.common.arrays import Floats
from engine.common.formatting import typeset
from engine.core.vectors import length
from engine.scene.pipeline import Results
from engine.scene.view_settings import LandscapeSettings
from engine.viewmodels.kkt.conditions import KktPoint
from engine.viewmodels.kkt.picture import usual_bounds
from engine.viewmodels.kkt.words import downhill, numbered
from engine.viewmodels.landscape import framing, titles
from engine.viewmodels.landscape.plane import Plane
from gui.state.workspace import Workspace
from gui.toolkit.theme import Badge, faded
from gui.views.base.labels import Label
from gui.views.base.marks import draw_markers
from gui.views.base.plot import Plot
from gui.views.base.shapes import draw_arrow, draw_curve
from gui.views.landscape.contour_layer import ContourLayer
from gui.views.landscape.region_layer import RegionLayer, name_boundaries

NORMAL = 1.4
"""The constraints' gradients are drawn so many times as long as ∇f. Only their directions count."""
GRIP_EMS = 0.7
"""A dragged point is drawn to a corner, or to a stationary point, from so many ems away."""
MAX_NAMED = 4
ROOMY = 14
"""A picture needs so many ems of height for axes, and for the names of the boundaries."""


class ConePlot(Plot):
    """A ConePlot has equal scales, so that its angles are true. A press moves the point."""

    dragged = Signal(object, float)
    """Emitted with the point under the mouse, and the distance that a grip spans there."""
    released = Signal()
    right_margin = 0.3

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "The gradients at the point")
        self.plane: Plane | None = None
        self.at: KktPoint | None = None
        self._edges, self._badge = np.empty((0, 2)), Badge("", "")
        self._add_backdrop()
        self._arrows = self.layer(self._draw)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def _add_backdrop(self) -> None:
        self.box.setAspectLocked(True)
        self._contours = ContourLayer(self, lambda: None)
        self._region = RegionLayer(self, self.viewport().update)

    def show_point(
        self, results: Results, plane: Plane, at: KktPoint | None, edges: Floats, badge: Badge
    ) -> None:
        is_new = plane is not self.plane
        self.plane, self.at, self._edges, self._badge = plane, at, edges, badge
        if self._frame_for(results, plane) or is_new:
            self.reframed()
        self._arrows.update()

    def _frame_for(self, results: Results, plane: Plane) -> bool:
        """Show what the landscape does, and return whether that has changed."""
        is_same = framing.plane_axes(results) == plane.axes and not framing.wants_principal(results)
        chosen = results.scene.views[LandscapeSettings].bounds if is_same else None
        bounds = chosen or usual_bounds(results, plane)
        names = titles.axis_titles(plane, results.problem)
        if (bounds, *names) == (self.asked_bounds, self.x_axis.title, self.y_axis.title):
            return False
        self.x_axis.mark_with(names[0])
        self.y_axis.mark_with(names[1])
        self.show_bounds(bounds)
        return True

    @property
    def _has_axes(self) -> bool:
        """Whether there is room for axes. A small picture gives that to the arrows."""
        return bool(min(self.width(), self.height()) > ROOMY * self.theme.em)

    def _place_box(self) -> None:
        if self._has_axes:
            super()._place_box()
        else:
            self.box.setGeometry(QRectF(self.rect()))

    def draw_margins(self, painter: QPainter) -> None:
        if self._has_axes:
            super().draw_margins(painter)

    def reframed(self) -> None:
        if self.plane and (results := self.workspace.results) and self.isVisible():
            self._contours.show(self.plane, results.problem.reference, False)
            self._region.show(self.plane)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton and (plane := self.plane):
            frame = self.frame
            place = np.array(frame.place(self.in_view(event))[: len(plane.axes)])
            em = (frame.bounds.right - frame.bounds.left) * self.theme.em / frame.width
            self.dragged.emit(plane.moved(plane.anchor, place), GRIP_EMS * em)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.released.emit()

    def _place(self, at: KktPoint) -> Floats:
        assert self.plane
        return self.frame.pixels(self.plane.project(at.point.x))

    def _way(self, vectors: Floats) -> Floats:
        """Return vectors of the whole space as they lie on the screen, whose y grows downwards."""
        assert self.plane
        return np.asarray(self.plane.project(vectors) * (1, -1))

    def _boundaries(self) -> list[tuple[int, Floats]]:
        """Return points along each boundary, with its constraint's place."""
        return self._region.lines

    def _draw(self, painter: QPainter) -> None:
        if not ((at := self.at) and (results := self.workspace.results)):
            return
        theme, view, middle = self.theme, self.frame.rect, self._place(at)
        boundaries = self._boundaries()
        busy, names = [points for _, points in boundaries], list[Label]()
        if view.contains(*middle.tolist()):
            lines, names = self._draw_vectors(painter, at, middle, downhill(results.problem))
            busy += lines
            draw_markers(painter, middle[None], self._badge, 0.4 * theme.em, theme.card)
        else:
            corner = np.array([[view.width() / 2, theme.em]])
            names.insert(0, Label("The point is out of view.", corner, theme.ink, False, 0))
        labels = self.labels(painter, busy)
        labels.keep_clear(middle[None], 0.55)
        for name in names:
            labels.place(name)
        if self.plane and view.height() > ROOMY * theme.em:
            name_boundaries(labels, theme, self.plane.objective.constraints, boundaries)

    def _draw_vectors(
        self, painter: QPainter, at: KktPoint, middle: Floats, name: str
    ) -> tuple[list[Floats], list[Label]]:
        """Draw the cone and the arrows, and return the points on them and their labels."""
        theme, view, em = self.theme, self.frame.rect, self.theme.em
        rows = [i for i in np.flatnonzero(at.is_binding).tolist() if at.linear.jacobian[i].any()]
        normals, down = self._way(at.linear.jacobian[rows]), self._way(-at.point.gradient)
        units, parts = normals / np.hypot(*normals.T)[:, None], at.multipliers[rows, None] * normals
        longest = np.hypot(*np.vstack([down, parts]).T).max()
        size = 0.0 if at.is_level or not longest else 1 / max(length(down), longest / NORMAL)
        reach = self._reach(middle, np.vstack([NORMAL * units, size * down, size * parts]))
        tip, total = middle + reach * size * down, middle + reach * size * parts.sum(axis=0)
        blue, busy, names = theme.positive.colour, list[Floats](), list[Label]()

        def arrow(end: Floats, colour: str, width: float, text: str) -> None:
            busy.append(
                draw_arrow(painter, np.array([middle, end]), view, colour, width * em, theme)
            )
            near = np.array([end, 0.3 * middle + 0.7 * end])
            names.append(Label(text * (length(end - middle) > 3), near, colour, gap=0.4))

        def dashes(start: Floats, end: Floats, colour: str) -> Floats:
            if not length(end - start) > 3:
                return np.empty((0, 2))
            busy.append(draw_curve(painter, np.array([start, end]), view, colour, 0.08 * em, True))
            return busy[-1]

        self._draw_cone(painter, middle, 0.9 * NORMAL * reach)
        for i, unit, part in zip(rows, units, parts, strict=True):
            is_named = len(rows) <= MAX_NAMED or bool(at.multipliers[i])
            arrow(middle + NORMAL * reach * unit, blue, 0.11, numbered("∇c", i) * is_named)
            end, text = middle + reach * size * part, numbered("λ", i)
            if at.multipliers[i] < 0:
                colour = theme.alarm if at.is_negative[i] else blue
                arrow(end, colour, 0.11, f"{text} = {typeset(at.multipliers[i], 3)}")
            if at.multipliers[i]:
                dashes(end, total, blue)
        if len(left := dashes(total, tip, theme.alarm) if rows else np.empty((0, 2))):
            near = np.array([(total + tip) / 2])
            names.append(Label("left over" * (len(left) > 3), near, theme.alarm, False, 0.4))
        arrow(tip, theme.series[0], 0.19, name)
        return busy, [names[-1], *names[:-1]]

    def _reach(self, middle: Floats, arrows: Floats) -> float:
        """Return the pixels for an arrow of length 1, with which all stay in view if they can."""
        (_, width, height), em = self.frame, self.theme.em
        room = np.where(arrows > 0, (width, height) - middle, middle) - 0.4 * em
        fits = (room / np.abs(arrows).clip(1e-9)).min(where=np.abs(arrows) > 0.05, initial=np.inf)
        return float(max(min(0.24 * min(width, height), fits), 1.8 * em))

    def _draw_cone(self, painter: QPainter, middle: Floats, radius: float) -> None:
        """Shade each wedge between neighbouring edges that spans less than half a turn."""
        angles = np.sort(np.degrees(np.arctan2(self._edges[:, -1], self._edges[:, 0])))
        centre, cone = QPointF(*middle.tolist()), QPainterPath()
        box = QRectF(centre - QPointF(radius, radius), centre + QPointF(radius, radius))
        sweeps = np.diff(angles, append=angles[:1] + 360) * (self._edges.shape[1] > 1)
        for angle, sweep in zip(angles.tolist(), sweeps.tolist(), strict=True):
            if 1e-6 < sweep < 180 - 1e-6:
                cone.moveTo(centre)
                cone.arcTo(box, angle, sweep)
                cone.closeSubpath()
        painter.fillPath(cone, faded(self.theme.positive.colour, 0.24))
