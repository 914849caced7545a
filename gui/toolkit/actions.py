"""One table of commands, which feeds the menus, the shortcuts and the list of keys."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QFormLayout, QMenuBar, QWidget

from gui.toolkit.widgets.basics import Panel, button, column, label, row
from gui.toolkit.widgets.dropdown import Menu
from gui.toolkit.widgets.keyboard import Dialog

MAX_LINES = 24
TAB_HELP = (
    "Tab and Shift+Tab go from control to control. The one with the ring takes Space, Enter "
    "or the arrows, until Esc or a click gives them back to playback. While presenting, "
    "the arrows go from stop to stop, as on a clicker, and Shift with an arrow takes one step."
)
SUBMENUS = {"Play": "View", "Present": "View"}
"""Menus that lie within another, since the header has room for five."""


class Command(NamedTuple):
    menu: str
    title: str
    """A command with no title has a shortcut but no menu item."""
    keys: str | Callable[[], str]
    """The shortcuts, separated by |, or a function that returns them for the present state."""
    act: Callable[[], object]
    is_possible: Callable[[], bool] = lambda: True
    begins_group: bool = False
    tip: str = ""

    @property
    def sequences(self) -> list[QKeySequence]:
        keys = self.keys() if callable(self.keys) else self.keys
        return [QKeySequence(each) for each in keys.split("|") if each]

    def add_to(self, menu: Menu) -> QAction:
        action = menu.command(self.title, self.act)
        if self.tip:
            menu.explain(action, self.tip)
        return action


class Actions:
    def __init__(self, commands: Sequence[Command], window: QWidget, bar: QMenuBar) -> None:
        self.menus: dict[str, Menu] = {}
        self._window = window
        self._actions: list[tuple[Command, QAction]] = []
        for command in commands:
            if command.menu not in self.menus:
                self.menus[command.menu] = Menu(bar, command.menu)
                self.menus[command.menu].aboutToShow.connect(self.refresh)
            if command.begins_group:
                self.menus[command.menu].addSeparator()
            action = command.add_to(self.menus[command.menu])
            action.setShortcuts(command.sequences)
            if not command.title:
                self.menus[command.menu].removeAction(action)
            window.addAction(action)
            self._actions.append((command, action))
        for name in {*SUBMENUS.values()}:
            self.menus[name].addSeparator()
        for name, menu in self.menus.items():
            (self.menus[SUBMENUS[name]] if name in SUBMENUS else bar).addMenu(menu)
        self.refresh()

    def of(self, *names: str) -> list[QAction]:
        """Return the actions that have one of these titles, or are in one of these menus."""
        return [action for each, action in self._actions if {each.menu, each.title} & {*names}]

    def refresh(self) -> None:
        """Enable the commands that are possible. The others leave their keys to the controls."""
        for command, action in self._actions:
            action.setEnabled(command.is_possible())
            if callable(command.keys):
                action.setShortcuts(command.sequences)

    def show_keys(self) -> None:
        dialog = Dialog(self._window)
        dialog.setWindowTitle("Talweg's keys")
        em = self._window.font().pixelSize()
        columns, form = row(gap=2 * em), None
        keyed = (command for command, _ in self._actions if command.keys and command.title)
        for menu, group in groupby(keyed, key=lambda command: command.menu):
            commands = list(group)
            if form is None or form.rowCount() + len(commands) > MAX_LINES:
                columns.addLayout(
                    form := QFormLayout(horizontalSpacing=em, verticalSpacing=em // 4)
                )
            form.addRow(label(menu.upper(), "section"))
            for command in commands:
                keys = command.sequences[0].toString(QKeySequence.SequenceFormat.NativeText)
                form.addRow(label(keys, "strong"), label(command.title.rstrip("…")))
        close, panel = button("Close", dialog.reject, tip="Esc"), Panel("plain", (1, 1), gap=0.8)
        panel.setLayout(column(columns, row((label(TAB_HELP, "quiet", wrap=True), 1), close)))
        dialog.setLayout(column(panel))
        dialog.finished.connect(dialog.deleteLater)
        dialog.show()
