"""Taking from a page what a picture has no use for: its controls, and if it is bare its cards."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractScrollArea, QBoxLayout, QLayoutItem, QPushButton, QWidget

from gui.toolkit.widgets.card import Card
from gui.toolkit.widgets.dropdown import Dropdown
from gui.toolkit.widgets.slider import Slider


def hide_controls(page: QWidget) -> None:
    for button in page.findChildren(QPushButton):
        if not isinstance(button, Dropdown):  # which says what the view shows
            button.hide()
    for slider in page.findChildren(Slider):
        slider.hide()
    for area in page.findChildren(QAbstractScrollArea):
        area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)


def strip_card(card: QWidget) -> None:
    """Leave only the view in a card, without its border, its margins, its title and its notes."""
    box = card.layout()
    assert isinstance(box, QBoxLayout)
    box.setContentsMargins(0, 0, 0, 0)
    if isinstance(card, Card):
        for place in reversed(range(box.count())):
            if not box.stretch(place):
                _collapse(box.takeAt(place))


def _collapse(item: QLayoutItem | None) -> None:
    """Give an item's widgets no size. Merely hidden, a note would show itself at the next step."""
    if item and (widget := item.widget()):
        widget.setFixedSize(0, 0)
    elif item and (layout := item.layout()):
        for place in range(layout.count()):
            _collapse(layout.itemAt(place))
