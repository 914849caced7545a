"""What to export, how large and in which format, and how far the export has come."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QProgressBar, QWidget

from engine.common.errors import InputError
from engine.common.formatting import parse_number
from engine.export.request import FIGURES, FILMS, FORMATS, ExportRequest, parse_size
from engine.scene.views import VIEWS, ViewName
from gui.export.exporter import Exporter
from gui.lessons.document import LessonDocument
from gui.lessons.folder import usual_folder
from gui.toolkit.widgets.basics import button, column, container, label, row, with_tooltip
from gui.toolkit.widgets.dropdown import Dropdown, Menu
from gui.toolkit.widgets.files import ask_to_save
from gui.toolkit.widgets.keyboard import Dialog

HANDOUT, LONG_HANDOUT = HANDOUTS = "handout.pdf", "every-stop.pdf"
KINDS = {
    ".png": "PNG picture",
    ".svg": "SVG drawing",
    ".pdf": "PDF drawing",
    ".mp4": "MP4 film of the run",
    ".gif": "GIF film of the run",
    HANDOUT: "PDF handout of the lesson",
    LONG_HANDOUT: "PDF handout with every stop",
    ".csv": "CSV of every step",
    ".py": "Python script, with its data",
}
ENDINGS = {".csv": "steps.csv", ".py": "fit.py"} | {kind: kind for kind in HANDOUTS}
SIZES = ("800x600", "1280x720", "1600x1200", "1920x1080", "3840x2160")
WHOLE = "All of the slide"
POLL_MS = 80


class ExportDialog(Dialog):
    """An ExportDialog sets up an export. It isn't modal, and closing it cancels nothing."""

    def __init__(self, exporter: Exporter, document: LessonDocument, window: QWidget) -> None:
        super().__init__(window)
        self._document = document
        self.setWindowTitle("Export from Talweg")
        self.exporter = exporter
        self.kind = ".png"
        self.view: ViewName | None = None
        self._folder: Path | None = None
        self.kinds = Dropdown("Format", self._fill_kinds, "The kind of file to write")
        self.views = Dropdown("View", self._fill_views, "The whole slide, or one view alone")
        self.size_field = with_tooltip(QLineEdit("1920x1080"), "Size", "Width x height, in pixels")
        self.sizes = Dropdown("Usual sizes", self._fill_sizes, style="link")
        self.sizes.show_text("usual sizes")
        self.seconds = with_tooltip(
            QLineEdit(placeholderText="as it plays"), "Seconds", "The film’s length"
        )
        self.bare = with_tooltip(
            QCheckBox("The plot alone"), "Bare", "No card, title or footer, as for a Beamer slide"
        )
        self.status, self.bar = label(style="quiet", wrap=True), QProgressBar(textVisible=False)
        self.copy_button = button("Copy", self.copy, tip="Put the picture on the clipboard")
        self.cancel_button = button("Cancel", exporter.cancel, tip="Stop the export")
        self.save_button = button("Save…", self._browse, "primary", "Choose where to write it")
        self.save_button.setDefault(True)
        self._form = QFormLayout()
        self._size_row = container(row((self.size_field, 1), self.sizes))
        self._form.addRow("Format", self.kinds)
        self._form.addRow("View", self.views)
        self._form.addRow("Size", self._size_row)
        self._form.addRow("Seconds", self.seconds)
        self._form.addRow("Bare", self.bare)
        close = button("Close", self.reject, tip="An export under way goes on (Esc)")
        buttons = row(close, None, self.cancel_button, self.copy_button, self.save_button)
        self.setLayout(box := column(self._form, None, self.status, self.bar, buttons))
        self._box = box
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._show_progress)
        exporter.changed.connect(self._show_progress)

    def offer(self, kind: str) -> None:
        self._choose(kind, self.view)
        self.show()
        self.raise_()
        self.activateWindow()
        if kind not in (*FIGURES, *FILMS):  # there is nothing to choose but the file's name
            self.save_button.click()

    def copy(self) -> None:
        self._attempt(lambda: self.exporter.copy(self._request(Path("clipboard.png"))))

    def showEvent(self, event: QShowEvent) -> None:
        px = self.exporter.workspace.theme.px
        self._box.setContentsMargins(*[px(1)] * 4)
        self._box.setSpacing(px(0.5))
        self.status.setMinimumHeight(px(2.4))
        self.setMinimumSize(px(26), px(19))
        super().showEvent(event)

    def _choose(self, kind: str, view: ViewName | None) -> None:
        self.kind, self.view = kind, view
        self.kinds.show_text(KINDS[kind])
        self.views.show_text(VIEWS[view].title if view else WHOLE)
        for each in (self.views, self._size_row, self.bare):
            self._form.setRowVisible(each, kind in (*FIGURES, *FILMS))
        self._form.setRowVisible(self.seconds, kind in FILMS)
        self._show_progress()

    def _fill_kinds(self, menu: Menu) -> None:
        actions = menu.one_of(KINDS, self.kind, lambda kind: self._choose(kind, self.view))
        if not self.exporter.session.lesson.scenes:
            for action in (actions[[*KINDS].index(kind)] for kind in HANDOUTS):
                menu.disable_with_reason(action, "no lesson", "Open or make one first.")

    def _fill_views(self, menu: Menu) -> None:
        titles: dict[ViewName | None, str] = {None: WHOLE}
        titles |= {name: view.title for name, view in VIEWS.items()}
        menu.one_of(titles, self.view, partial(self._choose, self.kind))

    def _fill_sizes(self, menu: Menu) -> None:
        menu.one_of({size: size for size in SIZES}, self.size_field.text(), self.size_field.setText)

    def _request(self, path: Path) -> ExportRequest:
        request = self.exporter.current_request(path)
        if self.kind in HANDOUTS and request.format == ".pdf":
            if not (request.lesson and request.lesson.scenes):
                raise InputError("A handout needs a lesson. Open or make one first.")
            return ExportRequest(
                path,
                request.scene,
                lesson=request.lesson,
                is_handout=True,
                has_every_stop=self.kind == LONG_HANDOUT,
            )
        if request.format in FILMS and (seconds := self.seconds.text().strip()):
            request = replace(request, seconds=parse_number(seconds))
        if request.format in (*FIGURES, *FILMS):
            size, is_bare = parse_size(self.size_field.text()), self.bare.isChecked()
            request = replace(request, view=self.view, size=size, is_bare=is_bare)
        return request

    def _browse(self) -> None:
        scene, lesson = self.exporter.workspace.scene, self.exporter.session.lesson
        lesson_title = lesson.title or Path(self._document.name).stem
        title = lesson_title if self.kind in HANDOUTS else scene.title
        words = re.findall(r"\w+", title or scene.problem.subject)[:8]
        ending = ENDINGS.get(self.kind)
        name = "-".join([*words, ending or f"{self.view or 'slide'}{self.kind}"]).lower()[-80:]
        path = (self._folder or usual_folder(self.exporter.session)) / name
        if self._attempt(lambda: self._request(path)):  # report a mistake before asking for a name
            kinds = f"{KINDS[self.kind]} (*{path.suffix})"
            ask_to_save(self, "Export", path, kinds, self._save, FORMATS)

    def _save(self, name: str) -> None:
        self._folder = Path(name).parent
        failure = f"{Path(name).name} was not saved. "
        self._attempt(lambda: self.exporter.save(self._request(Path(name))), failure)

    def _attempt(self, act: Callable[[], object], failure: str = "") -> bool:
        try:
            act()
        except InputError as error:
            self.status.setText(f"{failure}{error}")
            self.exporter.workspace.refused.emit(InputError(self.status.text()), None)
            return False
        self.exporter.workspace.accepted.emit()
        return True

    def _show_progress(self) -> None:
        task = self.exporter.worker.task
        activity, share = task.activity if task else (self.exporter.outcome, 0.0)
        self.status.setText(activity)
        self.bar.setRange(0, 0 if share is None else 1000)
        self.bar.setValue(round(1000 * (share or 0)))
        self.bar.setVisible(bool(task))
        self.cancel_button.setVisible(bool(task))
        self.copy_button.setVisible(not task and self.kind in FIGURES)
        self.save_button.setEnabled(not task)
        if task:
            self._timer.start()
        else:
            self._timer.stop()
