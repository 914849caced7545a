"""A button that shows the present choice, and a menu that is built when it is opened."""

import html
from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QPoint, QPointF, QSize, Qt
from PySide6.QtGui import (
    QAction,
    QActionGroup,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPalette,
)
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget, QWidgetAction

from gui.toolkit.exception_guard import Guarded
from gui.toolkit.widgets.basics import label, with_tooltip
from gui.toolkit.widgets.export_mode import is_on_a_slide
from gui.toolkit.widgets.focus_ring import has_focus_ring

T = TypeVar("T")


class Menu(Guarded, QMenu):
    """A Menu shows plain text, and stays open while its check boxes are toggled."""

    def __init__(self, parent: QWidget, title: str = "") -> None:
        super().__init__(_plain(title), parent)

    def command(self, text: str, act: Callable[[], object], enabled: bool = True) -> QAction:
        action = self.addAction(_plain(text))
        action.setEnabled(enabled)
        action.triggered.connect(lambda: act())
        return action

    def heading(self, text: str) -> None:
        self.addSeparator()
        self.addAction(_plain(text)).setEnabled(False)

    def section(self, title: str) -> None:
        """Add a heading that can't be mistaken for a disabled item."""
        self.addSeparator()
        heading = label(title.upper(), "section")
        heading.setContentsMargins(6, 2, 6, 2)
        action = QWidgetAction(self)
        action.setDefaultWidget(heading)
        action.setEnabled(False)
        self.addAction(action)

    def explain(self, action: QAction, tip: str) -> None:
        action.setToolTip(f"<qt>{html.escape(tip)}</qt>")
        self.setToolTipsVisible(True)

    def disable_with_reason(self, action: QAction, remark: str, reason: str) -> None:
        action.setEnabled(False)
        action.setText(f"{action.text()}\t{_plain(remark)}")
        self.explain(action, reason)

    def one_of(
        self, options: Mapping[T, str], chosen: T, choose: Callable[[T], object]
    ) -> list[QAction]:
        group = QActionGroup(self)
        for value, text in options.items():
            action = group.addAction(self.command(text, partial(choose, value)))
            action.setCheckable(True)
            action.setChecked(value == chosen)
        return group.actions()

    def some_of(
        self,
        options: Mapping[str, str],
        chosen: Callable[[], tuple[str, ...]],
        choose: Callable[[tuple[str, ...]], object],
        least: int = 0,
    ) -> None:
        """Add check boxes. `chosen` is called after each toggle, since a choice may be refused."""
        actions: dict[str, QAction] = {}

        def toggle(value: str) -> None:
            ticked = set(chosen()) ^ {value}
            if len(ticked) >= least:
                choose(tuple(each for each in options if each in ticked))
            show()

        def show() -> None:
            ticked = set(chosen())
            for value, action in actions.items():
                action.setChecked(value in ticked)

        for value, text in options.items():
            actions[value] = self.command(text, partial(toggle, value))
            actions[value].setCheckable(True)
        self.hovered.connect(show)
        show()

    def pair_of(
        self,
        options: Mapping[str, str],
        chosen: tuple[str, str],
        choose: Callable[[tuple[str, str]], object],
    ) -> None:
        """Add a submenu for each of two axes. Choosing the other axis's option swaps the two."""
        across, up = chosen
        self.submenu(f"Across: {options[across]}").one_of(
            options, across, lambda new: choose((new, across if new == up else up))
        )
        self.submenu(f"Up: {options[up]}").one_of(
            options, up, lambda new: choose((up if new == across else across, new))
        )

    def submenu(self, title: str) -> "Menu":
        menu = Menu(self, title)
        self.addMenu(menu)
        return menu

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not _toggle_check_box(self.actionAt(event.position().toPoint())):
            super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not (event.key() == Qt.Key.Key_Space and _toggle_check_box(self.activeAction())):
            super().keyPressEvent(event)


def _toggle_check_box(action: QAction | None) -> bool:
    """Toggle an action if it is a check box, and return whether it was one."""
    if action and action.isCheckable() and not action.actionGroup():
        action.trigger()
        return True
    return False


def _plain(text: str) -> str:
    return " ".join(text.replace("&", "&&").split())[:80]


class Dropdown(Guarded, QPushButton):
    """A Dropdown shows the present choice, and calls `fill` to build its menu at each opening."""

    def __init__(
        self, name: str, fill: Callable[[Menu], object], tip: str = "", style: str = ""
    ) -> None:
        super().__init__(autoDefault=False)
        self.setObjectName(style)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        with_tooltip(self, name, tip)
        self.shown = self._widest = ""
        self.tail = ""
        """The end of the text, which stays whole where the rest is cut short."""
        self._fill = fill
        self.clicked.connect(self.drop)

    def show_text(self, text: str, widest: str = "") -> None:
        """Set the text. If it changes during playback, `widest` keeps the button's width fixed."""
        if (widest or text) != self._widest:
            self._widest = widest or text
            self.updateGeometry()
        if text != self.shown:
            self.shown = text
            self.setAccessibleDescription(text)
            self.update()

    def drop(self) -> None:
        menu = Menu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.setMinimumWidth(self.width())
        self._fill(menu)
        menu.popup(self.mapToGlobal(QPoint(0, self.height())))
        if has_focus_ring(self):
            choices = [each for each in menu.actions() if each.isEnabled() and each.text()]
            choices = [each for each in choices if not each.menu()]  # or it would open
            if choices:
                menu.setActiveAction(max(choices, key=QAction.isChecked))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down:
            self.drop()
        else:
            super().keyPressEvent(event)

    def sizeHint(self) -> QSize:
        width = self.fontMetrics().horizontalAdvance(self._widest) + 2 * self._inset + self._em + 4
        return QSize(width, super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(QSize(3 * self._em, self.maximumHeight()))

    def paintEvent(self, event: QPaintEvent) -> None:
        em, room = self._em, self.rect().adjusted(self._inset, 0, -self._inset, 0)
        if not (is_bare := is_on_a_slide(self)):
            super().paintEvent(event)
            room.adjust(0, 0, -em, 0)
        text = self._elided(room.width())
        tip = QPointF(room.right() + 0.7 * em, self.height() / 2 + 0.22 * em)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(self.palette().color(QPalette.ColorRole.ButtonText))
            side = (
                Qt.AlignmentFlag.AlignRight
                if self.objectName() == "link"
                else Qt.AlignmentFlag.AlignLeft
            )
            painter.drawText(room, side | Qt.AlignmentFlag.AlignVCenter, text)
            if is_bare:
                return
            painter.setBrush(painter.pen().color())
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setOpacity(0.7)
            painter.drawPolygon(
                [tip, *(tip + QPointF(side * em, -0.38 * em) for side in (-0.25, 0.25))]
            )

    def _elided(self, width: int) -> str:
        metrics, right = self.fontMetrics(), Qt.TextElideMode.ElideRight
        room = max(width - metrics.horizontalAdvance(self.tail), min(width, 3 * self._em))
        head = metrics.elidedText(self.shown.removesuffix(self.tail), right, room)
        return metrics.elidedText(head + self.tail, right, width + 1)

    @property
    def _em(self) -> int:
        return self.font().pixelSize()

    @property
    def _inset(self) -> int:
        return round(self._em * (0.2 if self.objectName() else 0.5))
