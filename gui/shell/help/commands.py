"""The Help menu's commands. The manual is imported when it is first opened."""

import platform
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, qVersion
from PySide6.QtWidgets import QWidget

from engine import __version__
from engine.tables.datasets import DATASETS
from gui.state.workspace import Workspace
from gui.toolkit.actions import Command
from gui.toolkit.widgets.basics import Panel, button, column, label, row
from gui.toolkit.widgets.keyboard import Dialog

if TYPE_CHECKING:
    from gui.shell.help.manual import Manual

Act = Callable[[], object]


def help_commands(
    workspace: Workspace, window: QWidget, welcome: Act, show_keys: Act, open_menus: Act
) -> list[Command]:
    @cache
    def manual() -> "Manual":
        from gui.shell.help.manual import Manual

        return Manual(workspace, window)

    def open_manual() -> None:
        manual().show()
        manual().raise_()
        manual().activateWindow()

    return [
        Command("Help", "Manual", "F1", open_manual, tip="Read and search it, with no network"),
        Command("Help", "Where to begin", "", welcome, tip="A lesson, your table or a formula"),
        Command("Help", "Show the keys", "?", show_keys, tip="Every keyboard shortcut"),
        Command("Help", "Open the menus", "F10", open_menus, tip="Reach them without a mouse"),
        Command(
            "Help",
            "About Talweg",
            "",
            lambda: _show_about(workspace, window),
            begins_group=True,
            tip="Its version, its licence and its credits",
        ),
    ]


def _show_about(workspace: Workspace, window: QWidget) -> None:
    dialog, panel = Dialog(window), Panel("plain", margins=(1.4, 1.2), gap=0.7)
    dialog.setWindowTitle("About Talweg")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    purpose = (
        "An application for teaching optimization. A talweg is the line along a valley’s floor."
    )
    credits = [f"{each.title}: {each.credit}" for each in DATASETS.values()]
    notes = [
        f"Talweg is under the MIT licence, and the Inter font under the SIL Open Font License. "
        f"This copy runs on Python {platform.python_version()} and Qt {qVersion()}.",
        *credits,
    ]
    panel.setLayout(
        column(
            label(f"Talweg {__version__}", "name"),
            label(purpose, wrap=True),
            *(label(each, "quiet", wrap=True) for each in notes),
            row(None, button("Close", dialog.reject, tip="Esc")),
        )
    )
    dialog.setLayout(column(panel))
    dialog.resize(width := workspace.theme.px(34), dialog.heightForWidth(width))
    dialog.show()
