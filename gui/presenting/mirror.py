"""A picture of the projected slide on the laptop, for the pen to draw on."""

from PySide6.QtCore import QEvent, QObject, QRect, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gui.presenting.deck import Deck
from gui.presenting.ink import InkLayer
from gui.presenting.pen import Pen
from gui.toolkit.exception_guard import Guarded

REFRESH_MS = 200
"""The picture is taken at most this often, to leave the processor to the projector."""


class Mirror(Guarded, QWidget):
    def __init__(self, deck: Deck, pen: Pen) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.ink = InkLayer(pen, self)
        self._deck, self._picture = deck, QPixmap()
        self._timer = QTimer(self, singleShot=True, interval=REFRESH_MS)
        self._timer.timeout.connect(self._take_picture)
        deck.window().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_repainted = event.type() == QEvent.Type.UpdateRequest
        if is_repainted and self.isVisible() and not self._timer.isActive():
            self._timer.start()
        return False

    def _take_picture(self) -> None:
        if self.ink.is_drawing:
            self._timer.start()
            return
        slide = self._deck.page.slide
        size = slide.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
        box = QRect(self.rect().topLeft(), size)
        box.moveCenter(self.rect().center())
        self.ink.setGeometry(box)
        picture = QPixmap(slide.size())
        picture.fill(self._deck.theme.page)
        slide.render(picture, renderFlags=QWidget.RenderFlag.DrawChildren)
        self._picture = picture.scaled(
            size * self.devicePixelRatio(), mode=Qt.TransformationMode.SmoothTransformation
        )
        self.update()

    def showEvent(self, event: QShowEvent) -> None:
        self._take_picture()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._take_picture()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawPixmap(self.ink.geometry(), self._picture)
