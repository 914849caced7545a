"""This module has the base class of every plot: two axes, and layers that paint in pixels.

A layer that doesn't change with the cursor is cached as a bitmap, so a frame of playback draws only
what has moved.
"""

from collections.abc import Callable, Iterable

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QFontMetrics,
    QMouseEvent,
    QPainter,
    QPen,
    QResizeEvent,
    QShowEvent,
)
from PySide6.QtWidgets import QGraphicsItem, QGraphicsView

from engine.common.arrays import Floats
from engine.common.values import Bounds
from gui.state.workspace import Workspace
from gui.toolkit.exception_guard import Guarded
from gui.toolkit.theme import Theme, faded
from gui.views.base.axis import Axis, Ticks
from gui.views.base.frame import Frame
from gui.views.base.labels import LabelPlacer, Side
from gui.views.base.layer import Layer
from gui.views.base.lettering import title_lines
from gui.views.base.margins import TITLE_LINE, Titles, draw_remarks, draw_ticks, draw_titles

REMARK_MARGIN = 1.4
"""The ems above a plot that makes remarks. They are always kept free, so that it never jumps."""


class Plot(Guarded, pg.GraphicsView):  # type: ignore[misc]
    """A Plot is a view with two axes, and layers that paint in its pixels.

    A subclass adds its layers, puts itself in a `card`, and follows the workspace's signals. Its
    name in `engine.scene.views.VIEWS` and `gui.views.catalog.DRAWERS` then offers it in the
    window, in lessons and in exports.

    Parameters
    ----------
    workspace : Workspace
        Holds the `results` to show, which are None at first, and the cursor.
    name : str
        What a screen reader calls the plot.

    Attributes
    ----------
    frame : Frame
        Converts the plot's coordinates to the pixels that a layer paints in.
    x_axis, y_axis : Axis
        Take a title, and optionally a ticker, through `mark_with`.
    theme : Theme
        Has the colours and fonts. Give sizes as multiples of `theme.em`, so that slides scale.

    Examples
    --------
    This view marks the first two parameters of the iterate at the cursor.

    >>> from PySide6.QtGui import QColor
    >>> from engine.running.stepper import X
    >>> from gui.toolkit.widgets.card import Card
    >>> class IteratePlot(Plot):
    ...     def __init__(self, workspace):
    ...         super().__init__(workspace, "Iterate")
    ...         self.card = Card("Iterate", self)
    ...         self.show_bounds(Bounds(-5, 5, -5, 5))
    ...         layer = self.layer(self.draw_iterate)
    ...         workspace.changed.connect(layer.update)
    ...         workspace.playback.moved.connect(layer.update)
    ...
    ...     def draw_iterate(self, painter):
    ...         if results := self.workspace.results:
    ...             x, y = self.workspace.row_of(results.focus)[X : X + 2]
    ...             painter.setBrush(QColor(self.theme.ink))
    ...             painter.drawEllipse(self.frame.point(x, y), self.theme.em, self.theme.em)
    """

    top_margin, bottom_margin = 0.6, 3.1
    right_margin = 1.0
    """The margins are in ems. A view that draws a colour bar there asks for more."""
    label_room = 1.6
    """The least ems for the labels on the left. A view that zooms by itself asks for more."""

    explains = True
    """Whether it draws its part of the step's anatomy, if it has one."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(background=None)
        self.setAccessibleName(name)
        self.setAcceptDrops(False)  # a file dropped on a plot is for the window
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.NoViewportUpdate)
        self.setOptimizationFlag(QGraphicsView.OptimizationFlag.DontAdjustForAntialiasing)
        self.workspace = workspace
        self.pointer: QPointF | None = None
        """Where the mouse is, in the view's pixels, while it is over the view."""
        self.x_axis, self.y_axis = Axis(3.4, side_by_side=True), Axis(2.0, side_by_side=False)
        self._layers: list[Layer] = []
        self._label_width, self._is_arranging = 0.0, False
        self._label_sides: dict[str, Side] = {}
        self.asked_bounds: Bounds | None = None
        """What `show_bounds` was last given. Equal scales may show more."""
        self.margins = Layer(self.draw_margins, True, self.viewport())
        self.remarks: dict[str, str] = {}
        """What each part of the plot has to say above it. The first to have spoken goes first."""
        self._remark_layer = Layer(self._draw_remarks, False, self.viewport())
        self.box = pg.ViewBox(enableMenu=False, enableMouse=False, defaultPadding=0)
        self.box.disableAutoRange()
        self.scene().addItem(self.margins)
        self.scene().addItem(self.box)
        self.scene().addItem(self._remark_layer)
        self.box.sigRangeChanged.connect(self._arrange)
        workspace.restyled.connect(self._restyle)
        self._restyle()

    @property
    def theme(self) -> Theme:
        return self.workspace.theme

    @property
    def frame(self) -> Frame:
        (left, right), (bottom, top) = self.box.viewRange()
        bounds = Bounds(float(left), float(right), float(bottom), float(top))
        return Frame(bounds, max(self.box.width(), 1.0), max(self.box.height(), 1.0))

    @property
    def x_ticks(self) -> Ticks:
        bounds, width, _ = self.frame
        return self.x_axis.ticks(bounds.left, bounds.right, width / self.theme.em)

    @property
    def y_ticks(self) -> Ticks:
        bounds, _, height = self.frame
        return self.y_axis.ticks(bounds.bottom, bounds.top, height / self.theme.em)

    def layer(self, draw: Callable[[QPainter], None], cached: bool = False) -> Layer:
        """Add a layer on top. A `cached` one is drawn again only after its `update()`."""
        layer = Layer(draw, cached, self.viewport())
        layer.setParentItem(self.box)
        self._layers.append(layer)
        return layer

    def labels(
        self, painter: QPainter | None, busy: Iterable[Floats], taken: Iterable[QRectF] = ()
    ) -> LabelPlacer:
        """Return a LabelPlacer whose labels keep their sides during a drag, and in playback."""
        if not (self.workspace.is_steering or self.workspace.playback.playing):
            self._label_sides.clear()
        return LabelPlacer(painter, self.theme, self.frame.rect, busy, taken, self._label_sides)

    def remark(self, text: str, source: str = "") -> None:
        """Say a few words above the data. The plot's `top_margin` must be `REMARK_MARGIN`."""
        if text != self.remarks.setdefault(source, ""):
            self.remarks[source] = text
            line = self._remark_layer.boundingRect().toRect()
            self.viewport().update(line.adjusted(0, 0, 2, -2))  # any lower would repaint the data

    def _draw_remarks(self, painter: QPainter) -> None:
        if texts := [*filter(None, self.remarks.values())]:
            draw_remarks(painter, self.theme, texts, self._remark_layer.boundingRect())

    def cover_layers(self) -> None:
        """Fit the layers to the view, and redraw them."""
        view, height = self.box.geometry(), self.theme.px(REMARK_MARGIN)
        left = max(view.left() - self._label_width, 0)
        self._remark_layer.cover(QRectF(left, 0, view.right() - left, height))
        for layer in self._layers:
            layer.cover(self.frame.rect)

    def show_bounds(self, bounds: Bounds) -> None:
        """Set the ranges of both axes, and redraw every layer."""
        self.asked_bounds = bounds
        self.box.setRange(xRange=(bounds.left, bounds.right), yRange=(bounds.bottom, bounds.top))
        self._arrange()

    def frame_afresh(self) -> None:
        """Forget the sizes that it has had, so that a figure doesn't depend on their order."""
        self._label_width = 0.0
        self.box.setGeometry(QRectF(self.rect()))
        for _ in range(2):  # the labels' width depends on the range, and the range on that width
            if self.asked_bounds:
                self.show_bounds(self.asked_bounds)
        self._arrange()

    def draw_directly(self) -> None:
        """Turn off the layers' bitmap caches, as a vector export needs."""
        for layer in (self.margins, *self._layers):
            layer.setCacheMode(QGraphicsItem.CacheMode.NoCache)

    def explain(self, on: bool) -> None:
        if on != self.explains:
            self.explains = on
            self.viewport().update()

    def reframed(self) -> None:
        """Respond to a new size or range, just before the redraw. Subclasses may override this."""

    def pointed(self) -> None:
        """Respond to the pointer's moving or leaving. Subclasses may override this."""

    def draw_margins(self, painter: QPainter) -> None:
        view, ticks = self.box.geometry(), (self.x_ticks, self.y_ticks)
        draw_ticks(painter, self.theme, self.frame, view.topLeft(), ticks, self.width())
        draw_titles(painter, self.theme, self._titles(), view.center(), self.size())

    def _titles(self) -> Titles:
        return (
            title_lines(self.theme, self.x_axis.title, self.width() - 2),
            title_lines(self.theme, self.y_axis.title, self.height() - 2),
        )

    def draw_grid(self, painter: QPainter) -> None:
        """Draw a faint horizontal line at each tick of the y axis."""
        for place, _ in self.y_ticks:
            self.draw_level(painter, place, QPen(faded(self.theme.rule, 0.8), self.theme.hair))

    def draw_level(self, painter: QPainter, height: float, pen: QPen) -> None:
        y = round(self.frame.point(self.frame.bounds.left, height).y()) + 0.5
        painter.setPen(pen)
        painter.drawLine(QLineF(0, y, self.frame.width, y))

    def in_view(self, event: QMouseEvent) -> QPointF:
        return QPointF(event.position() - self.box.pos())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._arrange()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        point = self.in_view(event)
        self.pointer = point if self.frame.rect.contains(point) and not event.buttons() else None
        self.pointed()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.pointer = None
        self.pointed()

    def _restyle(self) -> None:
        self.setBackground(self.theme.card)
        self._arrange()

    def _arrange(self) -> None:
        if not self.isVisible() or self._is_arranging:
            return
        self._is_arranging = True
        try:
            self._make_room_for_labels()
        finally:
            self._is_arranging = False
        self.margins.cover(QRectF(self.rect()))
        self.cover_layers()
        self.reframed()

    def _make_room_for_labels(self) -> None:
        """Widen the left margin for long labels, without following every small change in them.

        With equal scales its width changes the range, and so the labels. After that it may only
        widen, or it could go back and forth for ever.
        """
        self._place_box()
        slack = self.theme.px(2) if self.label_room == Plot.label_room else 0
        needed = self._needed_width()
        while not needed <= self._label_width <= needed + slack:
            self._label_width = needed
            self._place_box()
            needed = max(self._needed_width(), needed)

    def _needed_width(self) -> int:
        px, metrics = self.theme.px, QFontMetrics(self.theme.font(0.92))
        widths = (metrics.horizontalAdvance(text) for _, text in self.y_ticks)
        return max([px(self.label_room), *widths]) + px(0.5)

    def _place_box(self) -> None:
        px = self.theme.px
        below, beside = ((len(lines) - 1) * px(TITLE_LINE) for lines in self._titles())
        left, top = px(1.5) + beside + self._label_width, px(self.top_margin)
        width = self.width() - left - px(self.right_margin)
        height = self.height() - top - px(self.bottom_margin) - below
        self.box.setGeometry(QRectF(left, top, max(width, 1), max(height, 1)))
