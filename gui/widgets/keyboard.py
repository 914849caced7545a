"""Working the controls without a mouse.

Space, the arrows, Home and End belong to playback. A control takes them only while it wears the
ring that Tab gives it, and any click takes the ring away.
"""

from collections.abc import Iterator

from PySide6.QtCore import QEvent, QObject, QRectF, Qt, QTimer
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QDialog,
    QLayout,
    QListView,
    QMenuBar,
    QSlider,
    QTableView,
    QWidget,
)

from gui.widgets.basics import reveal

Key = Qt.Key
ENTER = {Key.Key_Return, Key.Key_Enter}
PRESSING = {Key.Key_Space, *ENTER}
MOVING = {Key.Key_Left, Key.Key_Right, Key.Key_Home, Key.Key_End}
PAGING = {Key.Key_PageUp, Key.Key_PageDown}
UP_AND_DOWN: dict[int, int] = {Key.Key_Up: -1, Key.Key_Down: 1}
LEAVES_KEYS = "leavesKeys"
"""A property of a control for which the window's keys already do the right thing."""
PASSING = Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason
"""The focus comes back by itself after these."""


class Ring(QWidget):
    """It lies inside its control, so it moves and goes with it."""

    def __init__(self, control: QWidget) -> None:
        super().__init__(control)
        self._control = control
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(control.size())
        self.show()
        for part in (control, *control.findChildren(QWidget)):
            part.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self.isHidden():
            return False
        is_left = isinstance(event, QFocusEvent) and event.lostFocus()
        if event.type() == QEvent.Type.MouseButtonPress or (
            is_left and event.reason() not in PASSING  # type: ignore[attr-defined]
        ):
            self.hide()
            self.deleteLater()
        elif event.type() == QEvent.Type.Resize:
            self.resize(self._control.size())
        elif isinstance(event, QKeyEvent) and watched is self._control:
            return self._take(event)
        return False

    def _take(self, event: QKeyEvent) -> bool:
        control = self._control
        is_bar = isinstance(control, QMenuBar)
        if is_bar and (event.type(), event.key()) == (QEvent.Type.KeyPress, Key.Key_Escape):
            control.window().setFocus()  # a menu bar never passes Esc on
        if event.key() not in _keys_of(control):
            return False
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        if event.type() == QEvent.Type.KeyPress and isinstance(control, QAbstractButton):
            control.click()
        elif event.type() == QEvent.Type.KeyPress and isinstance(control, QMenuBar):
            control.setActiveAction(control.actions()[0])
        return is_bar or isinstance(control, QAbstractButton)

    def paintEvent(self, event: QPaintEvent) -> None:
        """In two colours, so that it shows on a light control and on a dark one."""
        root: QWidget = self
        while parent := root.parentWidget():  # a style sheet keeps palettes from being inherited
            root = parent
        palette, width = root.palette(), max(2, round(root.font().pixelSize() / 8))
        box = QRectF(self.rect()).adjusted(width / 2, width / 2, -width / 2, -width / 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for brush, share in ((palette.base(), 2), (palette.link(), 1)):
                painter.setPen(QPen(brush, share * width))
                painter.drawRoundedRect(box, 2 * width, 2 * width)


def wears_ring(control: QWidget) -> bool:
    return any(not ring.isHidden() for ring in control.findChildren(Ring))


def _keys_of(control: QWidget) -> set[Qt.Key]:
    if control.property(LEAVES_KEYS) or isinstance(control, QListView):
        return set()
    if isinstance(control, QAbstractButton | QMenuBar):
        return PRESSING
    if isinstance(control, QTableView):
        return MOVING | PAGING
    return MOVING if isinstance(control, QSlider | QAbstractScrollArea) else set()


class TabOrder:
    """The order of the layout. Qt's is that of creation, and most controls are made late."""

    def __init__(self, window: QWidget) -> None:
        self._window = window
        self._last: QWidget | None = None
        self._place = -1

    def move(self, forward: bool) -> bool:
        """Qt asks for this on Tab, and also when the control in focus is hidden or disabled."""
        window, focus = self._window, self._window.focusWidget()
        if focus and not (focus.isVisible() and focus.isEnabled()):
            if wears_ring(focus):
                QTimer.singleShot(1, window, self._take_its_place)  # after any rebuilding
            window.setFocus()
            return True
        controls = [*controls_in(window)]
        if here := next((each for each in (focus, self._last) if each in controls), None):
            self._go(controls, controls.index(here) + (1 if forward else -1))
        else:
            self._go(controls, max(self._place, 0) - (not forward))
        return True

    def _take_its_place(self) -> None:
        if self._window.hasFocus():
            self._go([*controls_in(self._window)], self._place)

    def _go(self, controls: list[QWidget], place: int) -> None:
        if controls:
            self._place = place % len(controls)
            self._last = control = controls[self._place]
            control.setFocus(Qt.FocusReason.TabFocusReason)
            reveal(control)
            if not wears_ring(control):
                Ring(control)


def controls_in(widget: QWidget) -> Iterator[QWidget]:
    children = (each for each in widget.children() if isinstance(each, QWidget))
    from_the_top = sorted(children, key=lambda each: (each.y(), each.x()))
    for child in dict.fromkeys([*_laid_out(widget.layout()), *from_the_top]):
        if child.isWindow() or not (child.isVisible() and child.isEnabled()):
            continue
        if child.focusPolicy() & Qt.FocusPolicy.TabFocus and not child.focusProxy():
            yield child
        else:
            yield from controls_in(child)


def _laid_out(layout: QLayout | None) -> Iterator[QWidget]:
    for item in map(layout.itemAt, range(layout.count())) if layout else ():
        if item and (widget := item.widget()):
            yield widget
        elif item:
            yield from _laid_out(item.layout())


class Dialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._tabs = TabOrder(self)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return self._tabs.move(forward)
