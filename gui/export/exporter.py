"""Exports what the window has on show, one at a time, while the user goes on working."""

import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from engine.common.errors import InputError
from engine.common.progress import Cancelled
from engine.export.request import FILMS, ExportRequest
from engine.export.script import write_script
from engine.lessons.inputs import inputs_of, protect_inputs
from engine.scene.pipeline import Results
from gui.export.child import export_in_child
from gui.lessons.document import LessonDocument
from gui.lessons.session import LessonSession
from gui.state.worker import Task, as_input_error


class Exporter(QObject):
    changed = Signal()
    """Emitted when an export begins or ends."""
    _ended = Signal(str)

    def __init__(self, session: LessonSession) -> None:
        super().__init__(session)
        self.session, self.workspace = session, session.workspace
        self.worker = self.workspace.worker("export")
        self.outcome = ""
        """This sentence says how the last export ended."""
        self.worker.failed.connect(lambda error: self._end(str(error)))
        self._ended.connect(self._end)
        self.worker.idle.connect(self.changed)

    def current_request(self, path: Path) -> ExportRequest:
        """Return a request for the Scene as it is shown now: its step, phase, zoom and theme."""
        workspace, results = self.workspace, self._results
        playback, views = workspace.playback, results.scene.views
        is_whole = playback.is_at_the_end or path.suffix.lower() in FILMS
        return ExportRequest(
            path,
            results.scene,
            step=math.inf if is_whole else playback.step,
            stage=workspace.explainer.stage,
            guess=workspace.explainer.guess,
            explains=(views.page, views.panel, results.scene.show) == ("optimize", "step", ()),
            theme=workspace.theme.name.lower().replace(" ", "-"),
            stopped_at=None if results.finished or workspace.solving.task else results.last,
            lesson=self.session.lesson,
        )

    def save(self, request: ExportRequest) -> None:
        results, document = self._results, self.session.findChild(LessonDocument)
        inputs = inputs_of([request.scene]) | (document.inputs if document else {})
        protect_inputs(request.path, "export", inputs)

        def job(task: Task) -> None:
            outcome = f"Saved {request.path.name}."
            if request.format == ".py":
                outcome = write_script(results, request.path, task.progress)
            else:
                export_in_child(request, task.progress)
            self._ended.emit(outcome)  # even if Cancel came just too late

        self._submit(job, f"{request.path.name} was not saved.")

    def copy(self, request: ExportRequest) -> None:
        def job(task: Task) -> None:
            with TemporaryDirectory() as folder:
                path = Path(folder) / "figure.png"
                export_in_child(replace(request, path=path), task.progress)
                task.post(self._put_on_clipboard, QImage(str(path)))

        self._submit(job, "The picture was not copied.")

    def cancel(self) -> None:
        self.worker.cancel()
        self._end("Cancelled.")

    @property
    def _results(self) -> Results:
        if self.workspace.results is None:
            raise InputError("There is nothing to export yet.")
        return self.workspace.results

    def _submit(self, job: Callable[[Task], None], failure: str) -> None:
        """Start an export. Should it fail, `failure` is said before the cause."""

        def attempt(task: Task) -> None:
            try:
                job(task)
            except Cancelled:
                raise
            except Exception as error:
                raise InputError(f"{failure} {as_input_error(error)}") from error

        if self.worker.task:
            raise InputError("An export is under way. Wait for it, or cancel it.")
        self.worker.submit(attempt)
        self.changed.emit()

    def _put_on_clipboard(self, image: QImage) -> None:
        QApplication.clipboard().setImage(image)
        self._end("The picture is on the clipboard.")

    def _end(self, outcome: str) -> None:
        self.outcome = outcome
        self.changed.emit()
