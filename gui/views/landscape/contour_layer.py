"""This module samples and paints the contours beneath the paths, in a thread."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen

from engine.core.reference import Reference
from engine.viewmodels.landscape.contours import BANDS, Contours, sample_contours
from engine.viewmodels.landscape.plane import Plane
from gui.state.worker import Task
from gui.toolkit.theme import Theme, faded
from gui.toolkit.widgets.export_mode import can_use_bitmaps, is_exporting
from gui.views.base.frame import Frame
from gui.views.base.labels import Label, LabelPlacer, PlacedLabel
from gui.views.base.marks import draw_shades, ramp
from gui.views.base.plot import Plot
from gui.views.base.stroke import corners
from gui.views.landscape.contour_values import SIZE, Value, contour_values

DRAG_PAUSE_SECONDS = 0.08
"""In a drag, sharper contours wait this long, since the next move would discard them."""


class ContourRequest(NamedTuple):
    plane: Plane
    reference: Reference
    frame: Frame
    theme: Theme
    pixel_ratio: float
    has_values: bool


class ContourImage(NamedTuple):
    request: ContourRequest
    contours: Contours
    image: QImage
    values: list[Value]


class ContourLayer:
    """A ContourLayer paints a plane's contours in a thread, moving the old image meanwhile."""

    def __init__(self, plot: Plot, relabel: Callable[[], object]) -> None:
        """Set up a layer that calls `relabel` when the contours' values have changed."""
        self._relabel = relabel
        self.rendered: ContourImage | None = None
        self.sampler = plot.workspace.worker("landscape")
        self._layer = plot.layer(self._draw)
        self._plot = plot
        self._wanted: ContourRequest | None = None
        self._awaited = False
        self._written: tuple[object, object, list[PlacedLabel]] = None, None, []

    def show(self, plane: Plane, reference: Reference, has_values: bool) -> None:
        """Request contours. Work on the same plane goes on until it has a first image."""
        plot = self._plot
        if self._wanted and plane.differs_only_in_constraints(self._wanted.plane):
            plane, reference = self._wanted.plane, self._wanted.reference
        request = ContourRequest(
            plane, reference, plot.frame, plot.theme, plot.devicePixelRatioF(), has_values
        )
        if request == self._wanted:
            return
        if self._wanted is None or self._wanted.plane.identity != plane.identity:
            self.rendered, self._awaited = None, False
        elif self.rendered is None and self._wanted.frame.rect != request.frame.rect:
            self._awaited = False  # the layout is still settling
        self._wanted = request
        self._layer.update()
        if not (self._awaited and self.sampler.task):
            self._begin(request)

    def _begin(self, request: ContourRequest) -> None:
        pause = DRAG_PAUSE_SECONDS * self._plot.workspace.is_steering

        def job(task: Task) -> None:
            best, exists = request.reference.loss, request.reference.exists
            for contours in sample_contours(
                request.plane, request.frame.bounds, best, exists, task.progress
            ):
                shown = contours.with_round_levels() if request.has_values else contours
                values = contour_values(shown, request.frame, request.theme.em)
                task.post(
                    self._receive, ContourImage(request, shown, _painted(request, shown), values)
                )
                task.wait(pause)

        self._awaited = True
        self.sampler.submit(job)

    def _receive(self, rendered: ContourImage) -> None:
        if rendered.values or (self.rendered and self.rendered.values):
            self._relabel()
        self.rendered, self._awaited = rendered, False
        self._layer.update()
        if self._wanted and self._wanted != rendered.request:
            self._begin(self._wanted)

    def write_values(self, labels: LabelPlacer, is_dragged: bool) -> None:
        """Add the contours' values. A drag leaves them where they are, or hides them."""
        frame, rendered, ink = self._plot.frame, self.rendered, self._plot.theme.ink
        if is_dragged and self._written[0] is rendered and self._written[1] == frame:
            labels.add(labels.clear_ones(self._written[2]))
            return
        count = len(labels.placed)
        for text, places, reach in rendered.values if rendered else ():
            labels.place(
                Label(text, frame.pixels(places), ink, False, 0, SIZE, True, doubts=reach.copy)
            )
        self._written = rendered, frame, labels.placed[count:]

    def _draw(self, painter: QPainter) -> None:
        frame, theme, rendered = self._plot.frame, self._plot.theme, self.rendered
        if rendered and is_exporting(self._plot) and not can_use_bitmaps(painter):
            painter.setClipRect(frame.rect, Qt.ClipOperation.IntersectClip)
            draw_contours(painter, frame, theme, rendered.contours)
        elif rendered and rendered.request.frame == frame:
            painter.drawImage(QPointF(), rendered.image)
        elif self._wanted:
            painter.fillRect(frame.rect, QColor(theme.heights[2]))
            if (
                rendered
                and (box := frame.box(rendered.contours.bounds)).width() < 100 * frame.width
            ):
                painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
                painter.drawImage(box, rendered.image)
        self._plot.remark(self.words(), "contours")

    def words(self) -> str:
        if self.rendered is None:
            return "Computing…" if self._wanted else ""
        name = (
            results.problem.vocabulary.the_loss if (results := self._plot.workspace.results) else ""
        )
        if self.rendered.contours.blank.all():
            return f"{name} is undefined all over this view."
        if self.rendered.contours.flat:
            where = "where defined" if self.rendered.contours.blank.any() else "all over this view"
            return f"{name} is constant {where}."
        return "Sharpening…" if self.rendered.contours.slow and self.sampler.task else ""


def _painted(request: ContourRequest, contours: Contours) -> QImage:
    size = (request.frame.rect.size() * request.pixel_ratio).toSize()
    image = QImage(size, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(request.pixel_ratio)
    with QPainter(image) as painter:
        draw_contours(painter, request.frame, request.theme, contours)
    return image


def draw_contours(painter: QPainter, frame: Frame, theme: Theme, contours: Contours) -> None:
    shares = (contours.bands - 0.5) / (BANDS - 1)  # the nearest colour is then the band's own
    draw_shades(painter, frame.rect, shares, ramp(theme.heights, BANDS))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    # Qt draws a line of one pixel or less by a quick method that looks ragged on curves.
    painter.setPen(QPen(faded(theme.contour, 0.42), max(0.06 * theme.em, 1.05)))
    for line in contours.lines:
        pixels = frame.pixels(line)
        painter.drawPolyline([QPointF(*point) for point in pixels[corners(pixels)].tolist()])
    holes = QPainterPath()
    for outline in contours.holes:
        holes.addPolygon([QPointF(*point) for point in frame.pixels(outline).tolist()])
        holes.closeSubpath()
    painter.fillPath(holes, QColor(theme.card))
