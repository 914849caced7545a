"""A scrolling column that stays put while its controls come and go."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QWidget

from gui.toolkit.exception_guard import Guarded
from gui.toolkit.widgets.basics import container, row


class SteadyArea(Guarded, QScrollArea):
    """A SteadyArea scrolls only when it is asked to, and keeps its controls at one width.

    Qt would scroll back whenever the column got shorter, even for the instant in which a list is
    rebuilt. Here blank space takes the place of what goes, until it is scrolled out of sight.
    The scroll bar lies over the controls' margin.
    """

    def __init__(self, controls: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self._controls, self._strut = controls, QWidget()
        self._strut.setFixedWidth(0)
        controls.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Minimum)
        self.setWidget(container(row(controls, self._strut, gap=0)))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.viewport().setObjectName("plain")
        self.horizontalScrollBar().rangeChanged.connect(self._forbid_sideways)
        self.verticalScrollBar().valueChanged.connect(self._hold)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._controls.setFixedWidth(self.width())
        self._hold(self.verticalScrollBar().value())
        super().resizeEvent(event)

    def _hold(self, top: int) -> None:
        self._strut.setMinimumHeight(top + self.viewport().height() if top else 0)

    def _forbid_sideways(self) -> None:
        self.horizontalScrollBar().setRange(0, 0)
