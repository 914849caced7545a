"""A slider that goes straight to a click, and can have labelled marks beneath it."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QSlider

from gui.theme import LIGHT, Theme

NOTCHES = 1_000_000


class Slider(QSlider):
    """Its position is a share from 0 to 1."""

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

    def dress(self, theme: Theme, colour: str) -> None:
        if (theme, colour) != (self._theme, self._colour):
            self._theme, self._colour = theme, colour
            self.updateGeometry()
            self.update()

    def show_share(self, share: float, marks: Sequence[tuple[float, str]] = ()) -> None:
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
        self.mouseMoveEvent(event)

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
            for colour, end in ((theme.rule, self.place_of(1)), (self._colour, knob)):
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
