"""A step's shapes on a landscape. They are drawn without asking which solver made them."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QEasingCurve, QPointF, QRectF, Qt, QVariantAnimation
from PySide6.QtGui import QColor, QPainter, QPen

from engine.arrays import Floats
from engine.pictures.telling import shadow
from engine.solvers.anatomy import Arrow, Ellipse, Phase, Polygon, Shape, Spot, Track
from gui.plots.labels import Labels
from gui.plots.marks import draw_remark
from gui.plots.plot import Plot
from gui.plots.shapes import draw_arrow, draw_curve, draw_polygon, draw_spot
from gui.plots.tones import focus_badge, tones_for
from gui.widgets.paper import is_on_paper

MORPH_MS = 400
ORDER = (Polygon, Ellipse, Track, Arrow, Spot)
"""From the bottom up."""


class Overlay:
    """`axes` are the parameters that the plot shows, and `pixels` places points of all of them."""

    def __init__(
        self,
        plot: Plot,
        axes: Callable[[], tuple[int, ...]],
        pixels: Callable[[Floats], Floats],
    ) -> None:
        self.taken: Sequence[QRectF] = ()
        """Where the plot has written its own labels."""
        self._plot, self._axes, self._pixels = plot, axes, pixels
        self._explainer = plot.workspace.explainer
        self._shown: object = None
        self._layer = plot.layer(self._draw)
        self.morph = QVariantAnimation(plot, startValue=0.0, endValue=1.0, duration=MORPH_MS)
        self.morph.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self.morph.valueChanged.connect(lambda: self._layer.update())
        self._explainer.changed.connect(self._follow)

    def _follow(self) -> None:
        explainer = self._explainer
        phase, told = explainer.drawn, explainer.told
        shown = phase and told and (told.step, explainer.phase_number)
        if shown != self._shown:
            self.morph.stop()
            if phase and any(isinstance(shape, Polygon) for shape in phase.shapes):
                self.morph.start()
        if shown or self._shown or explainer.is_hidden or explainer.guess:
            self._layer.update()
        self._shown = shown

    def _draw(self, painter: QPainter) -> None:
        plot, explainer, results = self._plot, self._explainer, self._plot.workspace.results
        if not (results and self._axes()):
            return
        painter.save()
        painter.setClipRect(plot.frame.rect, Qt.ClipOperation.IntersectClip)
        remarks, phase = [], explainer.drawn if plot.explains else None
        if phase and phase.shapes and explainer.told:
            if explainer.told.is_across(self._axes()):
                remarks.append("This step is at right angles to the plane.")
            elif self._reach() < 1.2 * plot.theme.em and not results.scene.views.follow:
                if not is_on_paper(plot):
                    remarks.append("The step is too small to see: Z zooms to it.")
            else:
                self._draw_phase(painter, phase)
                if len(results.problem.free) > 2:
                    remarks.append("Arrows and ellipses are projections onto this plane.")
        self._draw_guess(painter)
        draw_remark(painter, plot.theme, " ".join(remarks), plot.frame.rect)
        painter.restore()

    def _reach(self) -> float:
        """The size of the step's picture, in pixels."""
        assert self._explainer.told
        places = self._explainer.told.surroundings(self._axes())
        with np.errstate(all="ignore"):
            return float(
                np.ptp(
                    self._plot.frame.pixels(places[:, [0, -1]])[:, : len(self._axes())], axis=0
                ).max()
            )

    def _draw_phase(self, painter: QPainter, phase: Phase) -> None:
        plot, results = self._plot, self._plot.workspace.results
        assert results
        shapes = sorted(phase.shapes, key=lambda shape: ORDER.index(type(shape)))
        stations = [self._draw_shape(painter, shape) for shape in shapes]
        labels = Labels(painter, plot.theme, plot.frame.rect, stations, self.taken)
        tones = tones_for(plot.theme, results)
        for shape, points in reversed([*zip(shapes, stations, strict=True)]):
            if isinstance(shape, Polygon) or not (shape.label and len(points)):
                continue
            if isinstance(shape, Spot) or np.ptp(points, axis=0).max() > 0.9 * plot.theme.em:
                picks = (len(points) * np.array([0.55, 0.8, 0.3, 0.1, 0.95])).astype(int)
                near = [QPointF(*point) for point in points[picks].tolist()]
                labels.write(shape.label, near, tones[shape.tone], size=0.9, if_room=True)

    def _draw_shape(self, painter: QPainter, shape: Shape) -> Floats:
        """Returns points on it, for labels to go beside and keep clear of."""
        plot, results = self._plot, self._plot.workspace.results
        assert results
        theme, view, tones = plot.theme, plot.frame.rect, tones_for(plot.theme, results)
        match shape:
            case Arrow(start, end, _, tone, is_part):
                ends = self._pixels(np.array([start, end]))
                width = (0.24 if is_part else 0.12) * theme.em
                draw_arrow(painter, ends, view, tones[tone], width, theme)
                return np.linspace(ends[0], ends[1], 24)
            case Spot(place, _, tone, refused):
                draw_spot(painter, self._pixels(place)[0], tones[tone], refused, theme)
                return self._pixels(place)
            case Track(places, _, tone):
                draw_curve(painter, self._pixels(places), view, tones[tone], 0.09 * theme.em, True)
            case Ellipse(_, _, _, tone, dashed) if len(self._axes()) == 2:
                pixels = plot.frame.pixels(shadow(shape, self._axes()))
                return draw_curve(painter, pixels, view, tones[tone], 0.11 * theme.em, dashed)
            case Polygon(corners, was) if was is not None:
                running = self.morph.state() == QVariantAnimation.State.Running
                share = self.morph.currentValue() if running else 1.0
                pixels = self._pixels(was + share * (corners - was))
                draw_polygon(painter, pixels, view, focus_badge(theme, results), theme)
        return np.empty((0, 2))

    def _draw_guess(self, painter: QPainter) -> None:
        plot, theme, explainer = self._plot, self._plot.theme, self._explainer
        if not (explainer.guess and explainer.told):
            return
        landing = explainer.told.course[-1]
        guess = landing.copy()
        guess[list(self._axes())] = explainer.guess
        pixels = self._pixels(np.array([guess, landing]))
        if explainer.drawn and explainer.drawn is explainer.told.anatomy.phases[-1]:
            draw_curve(painter, pixels, plot.frame.rect, theme.ink, 0.1 * theme.em, dashed=True)
        middle, radius = QPointF(*pixels[0].tolist()), 0.62 * theme.em
        if plot.frame.rect.contains(middle):
            painter.setPen(QPen(QColor(theme.card), 0.12 * theme.em))
            painter.setBrush(QColor(theme.ink))
            painter.drawEllipse(middle, radius, radius)
            painter.setFont(theme.font(0.95, bold=True))
            box = QRectF(middle, middle).adjusted(-radius, -radius, radius, radius)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, "?")
