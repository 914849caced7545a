"""The card around a view: its title, the choices that belong to it, and a line beneath."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from gui.toolkit.widgets.basics import Caption, Panel, Part, column, label, row
from gui.toolkit.widgets.dropdown import Dropdown, Menu
from gui.toolkit.widgets.export_mode import is_on_a_slide


class Card(Panel):
    """A Card frames a view, with a title and controls above it and a footnote below.

    Parameters
    ----------
    title
        The text at the top left.
    body
        The view, which takes all the spare room.
    *choices
        Controls for the top right.

    Examples
    --------
    >>> card = Card("Residuals", plot)
    >>> card.note("Each point is a row.")
    """

    def __init__(self, title: str, body: QWidget, *choices: Part) -> None:
        super().__init__(gap=0.2)
        self.title = Caption(title, "title")
        self.footnote = label(style="quiet", wrap=True)
        self.footnote.hide()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._head = row(self.title, None, *choices)
        self._others: Dropdown | None = None
        self._column = column(self._head, (body, 1), self.footnote)
        self.setLayout(self._column)

    def hasHeightForWidth(self) -> bool:
        """Return False, or a footnote that wraps would make Qt ignore the card's stretch."""
        return False

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest) and is_on_a_slide(self):
            self._fold_head()
        return super().event(event)

    def _fold_head(self) -> None:
        """Put the choices beneath the title if both don't fit, as a slide has no tooltips."""
        items = filter(None, map(self._head.itemAt, range(self._head.count())))
        widths = [
            item.sizeHint().width() + self._head.spacing() for item in items if not item.isEmpty()
        ]
        fits = (
            sum(widths) - self._head.spacing()
            <= self.width() - 2 * self._column.contentsMargins().left()
        )
        ways = QBoxLayout.Direction
        self._head.setDirection(ways.LeftToRight if fits else ways.TopToBottom)

    def offer(self, name: str, fill: Callable[[Menu], None]) -> None:
        """Add a menu beside the title, of the views that can take this one's place."""
        if self._others:
            self._others.hide()
            self._others.deleteLater()
        self._others = Dropdown(name, fill, "Show another view here", "link")
        self._others.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._head.insertWidget(1, self._others)
        self.title.setCursor(Qt.CursorShape.PointingHandCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._others and self.title.geometry().contains(event.position().toPoint()):
            self._others.drop()
        else:
            super().mousePressEvent(event)

    def underline(self, line: QWidget) -> None:
        """Insert a widget between the view and its footnote."""
        self._column.insertWidget(2, line)

    def note(self, text: str) -> None:
        self.footnote.setText(text)
        self.footnote.setVisible(bool(text))
