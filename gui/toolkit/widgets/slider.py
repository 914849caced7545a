"""A slider that goes straight to a click, and can have labelled marks beneath it."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QSlider

from engine.viewmodels.solver_controls import Zone
from gui.toolkit.exception_guard import Guarded
from gui.toolkit.theme import LIGHT, Theme, faded

NOTCHES = 1_000_000


class Slider(Guarded, QSlider):
    """A Slider's position is a fraction from 0 to 1, which `slid` emits as the user moves it."""

    slid = Signal(float)

    def __init__(self, size: float = 1.0, marked: bool = False) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMaximum(NOTCHES)
        self.setSingleStep(NOTCHES // 100)
        self.setPageStep(NOTCHES // 10)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._theme, self._colour = LIGHT, LIGHT.ink
        self._size, self._marked = size, marked
        self._marks: Sequence[tuple[float, str]] = ()
        self.actionTriggered.connect(lambda: self.slid.emit(self.sliderPosition() / NOTCHES))

    def set_colours(self, theme: Theme, colour: str) -> None:
        if (theme, colour) != (self._theme, self._colour):
            self._theme, self._colour = theme, colour
            self.updateGeometry()
            self.update()

    def set_fraction(self, share: float, marks: Sequence[tuple[float, str]] = ()) -> None:
        self.setValue(round(share * NOTCHES))
        if marks != self._marks:
            self._marks = marks
            self.update()

    def place_of(self, share: float) -> QPointF:
        inset = self._radius + 2 + self._marked * self._theme.px(0.3)
        return QPointF(inset + share * (self.width() - 2 * inset), self._radius + 2)

    def sizeHint(self) -> QSize:
        return QSize(60, round(2 * self._radius + 4) + self._marked * self._theme.px(1.1))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.window().setFocus()
        self.setSliderDown(event.button() == Qt.MouseButton.LeftButton or self.isSliderDown())
        self.mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(False)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            left, right = self.place_of(0).x(), self.place_of(1).x()
            self.slid.emit(min(max((event.position().x() - left) / (right - left), 0.0), 1.0))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past a slider mustn't change it

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, knob = self._theme, self.place_of(self.value() / NOTCHES)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for colour, end in ((faded(theme.quiet, 0.28), self.place_of(1)), (self._colour, knob)):
                pen = QPen(QColor(colour), 0.6 * self._radius, c=Qt.PenCapStyle.RoundCap)
                painter.setPen(pen)
                painter.drawLine(QLineF(self.place_of(0), end))
            painter.setPen(QPen(QColor(self._colour), 0.27 * self._radius))
            painter.setBrush(QColor(self._colour if self.hasFocus() else theme.card))
            painter.drawEllipse(knob, self._radius, self._radius)
            self._paint_marks(painter)

    def _paint_marks(self, painter: QPainter) -> None:
        painter.setFont(self._theme.font(0.85))
        painter.setPen(QColor(self._theme.quiet))
        free_from = -1.0
        for share, text in self._marks:
            width = painter.fontMetrics().horizontalAdvance(text) + 2
            left = min(max(self.place_of(share).x() - width / 2, 0), self.width() - width)
            if left >= free_from:
                box = QRectF(left, 0, width, self.height())
                painter.drawText(box, Qt.AlignmentFlag.AlignBottom, text)
                free_from = left + width + self._theme.em

    @property
    def _radius(self) -> float:
        return 0.48 * self._size * self._theme.em


class ZonedSlider(Slider):
    """A ZonedSlider marks a safe range with a solid bar, and an unstable one with hatching.

    Each is named at its own end of the slider, so the names never meet, wherever the marks are.
    """

    def __init__(self, size: float = 1.0) -> None:
        super().__init__(size)
        self.safe: Zone | None = None
        self.unstable: Zone | None = None
        self._had_zones = False
        """The room for zones is kept when they go, so that what lies beneath stays put."""

    def show_zones(self, safe: Zone | None, unstable: Zone | None) -> None:
        if (safe, unstable) == (self.safe, self.unstable):
            return
        self.safe, self.unstable = safe, unstable
        if not self._had_zones:
            self._had_zones = True
            self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(0, self._theme.px(1.5) * self._had_zones)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(self._theme.font(0.85))
            zones = [zone for zone in (self.safe, self.unstable) if zone]
            needed = painter.fontMetrics().horizontalAdvance("  ".join(z.words for z in zones))
            if self.safe:
                words = self.safe.words if needed <= self.width() else self.safe.brief
                painter.fillRect(self._band(0, self.safe.edge), QColor(self._theme.quiet))
                self._mark(painter, self.safe, words, self._theme.quiet, Qt.AlignmentFlag.AlignLeft)
            if zone := self.unstable:
                self._hatch(painter, self._band(zone.edge, 1))
                self._mark(
                    painter, zone, zone.words, self._theme.alarm, Qt.AlignmentFlag.AlignRight
                )
        super().paintEvent(event)

    def _band(self, low: float, high: float) -> QRectF:
        left, right, em = self.place_of(low).x(), self.place_of(high).x(), self._theme.em
        height = (0.14 if low == 0 else 0.36) * em
        return QRectF(left, 2 * self._radius + 3 + 0.36 * em - height, right - left, height)

    def _hatch(self, painter: QPainter, band: QRectF) -> None:
        painter.save()
        painter.setClipRect(band)
        painter.setPen(QPen(QColor(self._theme.alarm), 0.11 * self._theme.em))
        for x in range(int(band.left() - band.height()), int(band.right()), self._theme.px(0.36)):
            painter.drawLine(QLineF(x, band.bottom(), x + band.height(), band.top()))
        painter.restore()

    def _mark(
        self, painter: QPainter, zone: Zone, words: str, colour: str, side: Qt.AlignmentFlag
    ) -> None:
        x, em = self.place_of(zone.edge).x(), self._theme.em
        painter.setPen(QPen(QColor(colour), 0.13 * em, c=Qt.PenCapStyle.FlatCap))
        painter.drawLine(QLineF(x, 2, x, self._band(0, 1).bottom()))
        painter.drawText(self.rect(), side | Qt.AlignmentFlag.AlignBottom, words)
