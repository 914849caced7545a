"""This module frames a worksheet of the run in focus with a caption, and lets it be copied."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from engine.core.worksheet import Worksheet
from engine.export.worksheets import for_pasting
from engine.scene.pipeline import Results
from gui.state.coalescing_worker import CoalescingWorker
from gui.state.worker import Task
from gui.state.workspace import Workspace
from gui.toolkit.theme import Theme
from gui.toolkit.widgets.basics import Caption, Panel, button, column, label, row
from gui.toolkit.widgets.export_mode import is_on_a_slide
from gui.views.base.step_colours import tones_for
from gui.views.step.worksheet import WorksheetWidget


class WorksheetView(Panel):
    """A WorksheetView follows the cursor with a worksheet that is computed in the background.

    A subclass gives `request`, which passes its sheet to `receive`, and `copy`.
    """

    height_in_ems = 12.0

    def __init__(self, workspace: Workspace, name: str, copy_tip: str, *controls: QWidget) -> None:
        super().__init__("plain", margins=(0, 0), gap=0.15)
        self.workspace, self.worker = workspace, CoalescingWorker(workspace.worker(name.lower()))
        self._copier = workspace.worker("copying")
        self._note = ""
        """What was copied is said until the sheet changes."""
        self.table = WorksheetWidget(name)
        self.caption, self.status = label(style="quiet", wrap=True), Caption(style="quiet")
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.copy_button = button("Copy", self.copy, "link", f"{copy_tip} (Ctrl+C)")
        self.copy_button.setAccessibleName(f"Copy {name.lower()}")
        head = row((self.caption, 1), self.status, *controls, self.copy_button)
        self.setLayout(column(head, (self.table, 1)))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        QShortcut(QKeySequence.StandardKey.Copy, self, self.copy).activatedAmbiguously.connect(
            self.copy
        )
        self.table.scrolled.connect(lambda: self.receive(self.table.sheet))
        workspace.changed.connect(self.follow)
        workspace.playback.moved.connect(self.follow)
        workspace.restyled.connect(self._restyle)

    def request(self, results: Results) -> None:
        raise NotImplementedError

    def copy(self) -> None:
        raise NotImplementedError

    def sizeHint(self) -> QSize:
        return QSize(0, self.workspace.theme.px(self.height_in_ems))

    def hasHeightForWidth(self) -> bool:
        return False

    def showEvent(self, event: QShowEvent) -> None:
        self.copy_button.setHidden(is_on_a_slide(self))
        self.follow()

    def follow(self) -> None:
        if self.isVisible() and (results := self.workspace.results):
            self.request(results)

    def receive(self, sheet: Worksheet) -> None:
        if results := self.workspace.results:
            theme = self.workspace.theme
            self._note = self._note if sheet is self.table.sheet else ""
            self.caption.setText(sheet.caption)
            self.table.show_sheet(sheet, self.sheet_theme(sheet), tones_for(theme, results))
            self.status.show_text(self._note or self.table.omission)

    def sheet_theme(self, sheet: Worksheet) -> Theme:
        return self.workspace.theme

    def put_on_clipboard(self, make: Callable[[Task], Worksheet], units: str, what: str) -> None:
        """Make a worksheet and spell it out in the background, and then say what was copied."""

        def put(text: str) -> None:
            QApplication.clipboard().setText(text)
            self._say(f"Copied {what}".strip())

        self._say("Copying…")
        self._copier.submit(lambda task: task.post(put, for_pasting(make(task), units)))

    def _say(self, note: str) -> None:
        self._note = note
        self.status.show_text(note)

    def _restyle(self) -> None:
        self.updateGeometry()
        self.receive(self.table.sheet)
