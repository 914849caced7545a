"""One table of commands, which feeds the menus, the shortcuts and the list of keys."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QFormLayout, QMenuBar, QWidget

from gui.widgets.basics import label
from gui.widgets.dropdown import Menu


class Command(NamedTuple):
    menu: str
    title: str
    keys: str
    act: Callable[[], object]


def install(commands: Sequence[Command], window: QWidget, bar: QMenuBar) -> dict[str, Menu]:
    menus: dict[str, Menu] = {}
    for command in commands:
        if command.menu not in menus:
            menus[command.menu] = Menu(bar, command.menu)
            bar.addMenu(menus[command.menu])
        action = menus[command.menu].command(command.title, command.act)
        action.setShortcut(QKeySequence(command.keys))
        window.addAction(action)
    return menus


def show_keys(commands: Sequence[Command], window: QWidget) -> None:
    dialog = QDialog(window)
    dialog.setWindowTitle("Talweg's keys")
    form = QFormLayout(dialog, horizontalSpacing=24)
    for command in commands:
        if command.keys:
            keys = QKeySequence(command.keys).toString(QKeySequence.SequenceFormat.NativeText)
            form.addRow(label(keys, "strong"), label(command.title.rstrip("…")))
    dialog.finished.connect(dialog.deleteLater)
    dialog.show()
