"""This module draws a step's shapes on a landscape, whichever solver made them."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QEasingCurve, QObject, QPointF, QRectF, Qt, QVariantAnimation
from PySide6.QtGui import QColor, QPainter, QPen

from engine.common.arrays import Floats
from engine.core.anatomy import (
    Arrow,
    Curve,
    Ellipse,
    InsetCurve,
    Marker,
    Phase,
    Polygon,
    Polyline,
    Shape,
)
from engine.scene.view_settings import LandscapeSettings
from engine.viewmodels.landscape.plane import Plane
from engine.viewmodels.landscape.step_explanation import StepExplanation, project_ellipse
from gui.toolkit.widgets.export_mode import is_exporting
from gui.views.base.labels import Label
from gui.views.base.names import Annotations
from gui.views.base.plot import Plot
from gui.views.base.shapes import draw_arrow, draw_curve, draw_polygon, draw_spot
from gui.views.base.step_colours import focus_badge, tones_for

ANIMATION_MS = 400
ORDER = (Curve, Polygon, Ellipse, Polyline, InsetCurve, Arrow, Marker)
"""Shapes are drawn in this order, from the bottom up."""
MIDDLE_FIRST = 0.55, 0.8, 0.3, 0.42, 0.68, 0.1, 0.95
ENDS_FIRST = 0.95, 0.05, 0.85, 0.15, 0.7, 0.3
"""Where along a shape its label may go."""


class StepShapes(QObject):
    """StepShapes draws the explained step on a plot. `plane` returns what the plot shows."""

    zooms = True
    """Whether the plot can zoom to the step."""

    def __init__(self, plot: Plot, plane: Callable[[], Plane | None]) -> None:
        super().__init__(plot)
        self.annotations = Annotations()
        """What was last drawn, for the layer above to label."""
        self._plot, self._plane = plot, plane
        self._explainer = plot.workspace.explainer
        self._shown: object = None
        self._layer = plot.layer(self._draw)
        self.animation = QVariantAnimation(
            plot, startValue=0.0, endValue=1.0, duration=ANIMATION_MS
        )
        self.animation.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self.animation.valueChanged.connect(lambda: self._layer.update())
        self._explainer.changed.connect(self._follow)

    def _follow(self) -> None:
        explainer = self._explainer
        phase, explanation = explainer.drawn, explainer.explanation
        shown = phase and explanation and (explanation.step, explainer.phase_number)
        if shown != self._shown:
            self.animation.stop()
            if phase and any(isinstance(shape, Polygon) for shape in phase.shapes):
                self.animation.start()
        if shown or self._shown or explainer.is_hidden or explainer.guess:
            self._layer.update()
        self._shown = shown

    def _draw(self, painter: QPainter) -> None:
        plot, explainer, results = self._plot, self._explainer, self._plot.workspace.results
        self.annotations = Annotations()
        if not (results and (plane := self._plane())):
            return
        painter.save()
        painter.setClipRect(plot.frame.rect, Qt.ClipOperation.IntersectClip)
        remark = ""
        phase = explainer.drawn if plot.explains else None
        explanation = explainer.explanation
        views = results.scene.views
        is_moving = views[LandscapeSettings].plane == "iterate" and plane.objective.size > 2
        if is_moving and explainer.is_past_the_end:
            phase = None  # the last step began on another slice
        if phase and phase.shapes and explanation:
            is_zoomed = views.follow and self.zooms
            is_small = not is_zoomed and self._reach(explanation, plane) < 1.2 * plot.theme.em
            if plane.directions is None and explanation.is_across(plane.axes):
                remark = "The step is normal to this plane."
            elif shapes := self._shapes(explanation, phase, is_small):
                self._draw_shapes(painter, shapes)
                if len(results.problem.free) > 2:
                    remark = "Arrows are projections."
            if is_small and not (remark or is_exporting(plot) or explainer.is_past_the_end):
                remark = "Z zooms to this tiny step."
        elif explanation and explainer.is_current and not explainer.is_past_the_end:
            self._draw_shapes(painter, self._standing_shapes(explanation))
        self._draw_guess(painter)
        painter.restore()
        is_awaited = not (
            explainer.is_current or plot.workspace.playback.playing or explainer.is_too_fast
        )
        # While the next step is awaited the remark stays, or it would blink.
        if self.zooms and not (is_awaited and explanation and explanation.run is results.focus):
            plot.remark(remark, "step")

    def _shapes(
        self, explanation: StepExplanation, phase: Phase, is_small: bool
    ) -> Sequence[Shape | InsetCurve]:
        return [shape for shape in phase.shapes if isinstance(shape, Curve) or not is_small]

    def _standing_shapes(self, explanation: StepExplanation) -> Sequence[Shape | InsetCurve]:
        """Return what is drawn at the iterate even while its step isn't explained."""
        return ()

    def _pixels(self, x: Floats) -> Floats:
        """Convert one or more of a shape's places to pixels."""
        plane = self._plane()
        assert plane
        return self._from_plane(plane.project(np.atleast_2d(x)))

    def _from_plane(self, places: Floats) -> Floats:
        return self._plot.frame.pixels(places)

    def _line_through(self, x: Floats) -> Floats:
        """Return the pixels of the straight line from each of a shape's places to the next."""
        return self._pixels(x)

    def _reach(self, explanation: StepExplanation, plane: Plane) -> float:
        """Return the size of the step's shapes, in pixels."""
        with np.errstate(all="ignore"):
            pixels = self._from_plane(explanation.surroundings(plane)[:, [0, -1]])
            return float(np.ptp(pixels[:, : len(plane.axes)], axis=0).max())

    def _draw_shapes(self, painter: QPainter, shapes: Sequence[Shape | InsetCurve]) -> None:
        plot, results = self._plot, self._plot.workspace.results
        if not (results and shapes):
            return
        shapes = sorted(shapes, key=lambda shape: ORDER.index(type(shape)))
        drawn = [(shape, self._draw_shape(painter, shape)) for shape in shapes][::-1]
        tones, labels = tones_for(plot.theme, results), []
        for shape, points in drawn:
            if isinstance(shape, Polygon) or not (shape.label and len(points)):
                continue
            if isinstance(shape, Marker):
                labels.append(Label(shape.label, points, tones[shape.tone], size=0.9))
            elif np.ptp(points, axis=0).max() > 0.9 * plot.theme.em:
                shares = ENDS_FIRST if isinstance(shape, InsetCurve | Curve) else MIDDLE_FIRST
                near = points[(len(points) * np.array(shares)).astype(int)]
                labels.append(Label(shape.label, near, tones[shape.tone], gap=0.5, size=0.9))
        spots = [points[0] for shape, points in drawn if isinstance(shape, Marker)]
        self.annotations = Annotations(labels, [points for _, points in drawn], spots)

    def _draw_shape(self, painter: QPainter, shape: Shape | InsetCurve) -> Floats:
        """Draw a shape, and return points on it for labels to go beside and keep clear of."""
        plot, results = self._plot, self._plot.workspace.results
        assert results
        theme, view, tones = plot.theme, plot.frame.rect, tones_for(plot.theme, results)
        match shape:
            case Arrow(start, end, _, tone, is_part):
                line = self._line_through(np.array([start, end]))
                width = (0.24 if is_part else 0.12) * theme.em
                if np.isnan(line).any():  # part of it is off a surface
                    return draw_curve(painter, line, view, tones[tone], width)
                return draw_arrow(painter, line, view, tones[tone], width, theme)
            case Marker(place, _, tone, refused):
                draw_spot(painter, self._pixels(place)[0], tones[tone], refused, theme)
                return self._pixels(place)
            case Polyline(places, _, tone):
                line = self._line_through(places)
                return draw_curve(painter, line, view, tones[tone], 0.09 * theme.em, True)
            case Curve(places, _, tone, dashed):
                pixels = self._pixels(places)
                return draw_curve(painter, pixels, view, tones[tone], 0.11 * theme.em, dashed)
            case InsetCurve(points, _, tone, dashed):
                pixels = plot.frame.pixels(points)
                return draw_curve(painter, pixels, view, tones[tone], 0.12 * theme.em, dashed)
            case Ellipse(_, _, _, tone, dashed) if plane := self._plane():
                pixels = self._from_plane(project_ellipse(shape, plane))
                return draw_curve(painter, pixels, view, tones[tone], 0.11 * theme.em, dashed)
            case Polygon(corners, was) if was is not None:
                running = self.animation.state() == QVariantAnimation.State.Running
                share = self.animation.currentValue() if running else 1.0
                pixels = self._pixels(was + share * (corners - was))
                draw_polygon(painter, pixels, view, focus_badge(theme, results), theme)
        return np.empty((0, 2))

    def _draw_guess(self, painter: QPainter) -> None:
        plot, theme, explainer = self._plot, self._plot.theme, self._explainer
        if not (explainer.guess and explainer.guessed_on and explainer.explanation):
            return
        arrival = explainer.explanation.waypoints[-1]
        guess = explainer.guessed_on.moved(arrival, np.array(explainer.guess))
        pixels = self._pixels(np.array([guess, arrival]))
        if explainer.drawn and explainer.drawn is explainer.explanation.anatomy.phases[-1]:
            draw_curve(painter, pixels, plot.frame.rect, theme.ink, 0.1 * theme.em, dashed=True)
        middle, radius = QPointF(*pixels[0].tolist()), 0.62 * theme.em
        if plot.frame.rect.contains(middle):
            painter.setPen(QPen(QColor(theme.card), 0.12 * theme.em))
            painter.setBrush(QColor(theme.ink))
            painter.drawEllipse(middle, radius, radius)
            painter.setFont(theme.font(0.95, bold=True))
            box = QRectF(middle, middle).adjusted(-radius, -radius, radius, radius)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, "?")
            corners = pixels[0] + 0.3 * theme.em * np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)])
            self.annotations = self.annotations._replace(spots=[*self.annotations.spots, *corners])
