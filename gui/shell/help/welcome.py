"""The strip that offers a place to begin: a lesson, a table or a formula."""

from collections.abc import Callable
from functools import partial

from engine.common.files import atomic_path
from engine.common.folders import app_data_path
from engine.problems.catalog import KINDS
from gui.panels.opening import Opener
from gui.state.io_queue import IoQueue
from gui.state.table_editor import TableEditor
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import Caption, Panel, button, label, row
from gui.toolkit.widgets.dropdown import Dropdown, Menu

MARKER = "welcomed"
"""Once Talweg's folder has a file of this name, a launch no longer offers the strip."""


class Welcome(Panel):
    """The Welcome stays above the example until something else is opened, or it is closed."""

    def __init__(
        self, workspace: Workspace, opener: Opener, show_lessons: Callable[[], object]
    ) -> None:
        super().__init__("notice", margins=(0.8, 0.3), gap=0.6)
        self._io_queue = IoQueue("welcome", workspace)
        lesson = button("A lesson", show_lessons, tip="Read a built-in lesson, scene by scene")
        table = Dropdown(
            "Your table", partial(_offer_tables, opener), "Fit a model to data of your own"
        )
        table.show_text("Your table")
        typed = (
            button(
                starter.summary,
                partial(opener.begin_typing, starter.spec),
                tip=starter.detail,
            )
            for kind in KINDS.values()
            if (starter := kind.starter())
        )
        hint = Caption("or press Space to play this example.", "quiet")
        close = button("Close", self._dismiss, "flat", "Help ▸ Where to begin brings this back")
        self.setLayout(row(label("Begin with", "strong"), lesson, table, *typed, (hint, 1), close))
        self.hide()
        for signal in (workspace.replaced, opener.typing_wanted, TableEditor.of(workspace).changed):
            signal.connect(self._dismiss)

    def offer_at_first_launch(self) -> None:
        if not app_data_path(MARKER).exists():
            self.show()

    def _dismiss(self) -> None:
        if not self.isHidden():
            self.hide()
            self._io_queue.run(_write_marker, fail=lambda _: None)


def _offer_tables(opener: Opener, menu: Menu) -> None:
    for command in opener.commands()[:-1]:
        command.add_to(menu)


def _write_marker() -> None:
    with atomic_path(app_data_path(MARKER), make_folder=True) as path:
        path.touch()
