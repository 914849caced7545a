"""The table that is being typed or edited, with its undo history."""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

from msgspec.structs import asdict, replace
from PySide6.QtCore import QObject, Signal

from engine.common.errors import InputError, Interpretation
from engine.lessons.app_data import is_pasted, keep_pasted
from engine.problems.catalog import spec_for_table
from engine.problems.tabular.spec import TableSpec, model_of
from engine.scene.changes import with_other_problem
from engine.scene.scene import Scene
from engine.tables.sheet import Sheet, TableEdit
from engine.viewmodels.exploration.editing import TYPED, SheetFit, fit_sheet, sheet_source
from gui.state.history import History
from gui.state.io_queue import IoQueue
from gui.state.workspace import Workspace

EDITED = " (edited)"


class TableEditor(QObject):
    """A TableEditor holds a Sheet, and shows each version of it that can be fitted.

    Each such version is a new file in Talweg's own folder, so a Scene's table never changes under
    it, and the user's file is never written.
    """

    changed = Signal()
    opened = Signal()
    """Emitted when the sheet is brought on show, and should take the keys."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.name, self.is_open = "", False
        self.history = History(Sheet(), self)
        self.outcome: SheetFit | InputError | None = None
        """This is the sheet's fit, or the reason that it has none. It is None before any edit."""
        self._workspace, self._io_queue = workspace, IoQueue("sheet", workspace)
        self._chosen = spec_for_table(TYPED)
        """These are the user's choices. Its table is the version that was last shown."""
        self._names: tuple[str, ...] = ()
        self._saved = {Sheet()}
        self._versions: dict[str, Sheet] = {}
        self._choices: dict[str, TableSpec] = {}
        """Each version of the sheet, and the choices for it, are listed by its file."""
        self._shown = workspace.scene
        workspace.scene_requested.connect(self._note_choices)
        workspace.changed.connect(self._follow_scene)

    @staticmethod
    def of(workspace: Workspace) -> "TableEditor":
        return workspace.findChild(TableEditor) or TableEditor(workspace)

    @property
    def sheet(self) -> Sheet:
        return self.history.present

    @property
    def is_fitted(self) -> bool:
        """Return whether the Scene's table is a version of the sheet."""
        return self._workspace.scene.table_name in self._versions

    @property
    def is_latest(self) -> bool:
        """Return whether the Scene's table is the last version of the sheet that was fitted."""
        return self.is_fitted and self._workspace.scene.table_name == self._chosen.source.name

    def unsaved(self, lesson_tables: Collection[str] = ()) -> TableEdit | None:
        """Return the sheet, unless it is saved, or is one of these tables that a lesson keeps."""
        if self.sheet in self._saved or self.sheet in map(self._versions.get, lesson_tables):
            return None
        return TableEdit(self.name, self.sheet, self._chosen.source)

    def mark_saved(self, sheet: Sheet) -> None:
        self._saved.add(sheet)
        self.changed.emit()

    def mark_kept(self, lesson_tables: Collection[str]) -> None:
        """Note that a lesson with these tables has been saved."""
        self._saved |= {self._versions[name] for name in lesson_tables if name in self._versions}

    def begin_typing(self) -> None:
        self._begin("Typed table", Sheet(), spec_for_table(TYPED))

    def begin_editing(self) -> None:
        """Open a copy of the table on show."""
        if not (results := self._workspace.fitted):
            return
        spec, sample = results.scene.problem, results.fit.sample
        assert isinstance(spec, TableSpec)
        path, sheet = Path(spec.source.name), Sheet.from_table(sample.table)
        name = path.stem if is_pasted(path) else path.stem.removesuffix(EDITED) + EDITED
        if sample.guessed_features:
            spec = spec.changed(features=None)
        source = replace(spec.source, decimal=".", numeric=(), fill_down=())
        self._begin(name, sheet, spec.with_table(source))

    def restore(self, edit: TableEdit) -> None:
        spec = self._workspace.scene.problem
        is_shown = isinstance(spec, TableSpec) and spec.source.name == edit.source.name
        model = model_of(self._workspace.scene.problem) if is_shown else None
        self._begin(edit.name, edit.sheet, spec_for_table(edit.source, model))
        self._saved = {Sheet()}
        self._fit()

    def reopen(self) -> None:
        """Show the sheet again, as it was left."""
        self._open()
        if self.sheet not in self._saved or self.outcome:
            self._fit()

    def close(self) -> None:
        self.is_open = False
        self.changed.emit()

    def edit(self, change: Callable[[Sheet], Sheet]) -> None:
        before = self.sheet
        self._workspace.attempt(lambda: self.history.record(change(before)))
        if self.sheet != before:
            self._fit()

    def undo(self) -> None:
        self.history.undo()
        self._fit()

    def redo(self) -> None:
        self.history.redo()
        self._fit()

    def answer(self, interpretation: Interpretation) -> None:
        self._chosen = self._chosen.interpreted(interpretation)
        self._fit()

    def after_fitting(self, then: Callable[[], object]) -> None:
        """Call `then` once the latest edit has reached the Scene."""
        if self._io_queue.pending:
            self._io_queue.run(lambda: None, lambda _: then())
        else:
            then()

    def _begin(self, name: str, sheet: Sheet, spec: TableSpec) -> None:
        self.history.deleteLater()
        self.name, self.history, self.outcome = name, History(sheet, self), None
        self._chosen, self._names, self._saved = spec, sheet.names, {Sheet(), sheet}
        self._versions = {spec.source.name: sheet} if spec.source.name else {}
        self._choices = {spec.source.name: spec}
        self._open()

    def _open(self) -> None:
        self.is_open, self._shown = True, self._workspace.scene
        if self._workspace.scene.table_name:
            self._workspace.change_views(page="tables")
        self.changed.emit()
        self.opened.emit()

    def _fit(self) -> None:
        sheet, chosen, names, name = self.sheet, self._chosen, self._names, self.name

        def work() -> SheetFit | InputError | None:
            if sheet is not self.sheet:
                return None  # a later edit is waiting
            source = sheet_source(str(keep_pasted(sheet.text, name)), chosen.source)
            try:
                return fit_sheet(sheet, chosen.with_table(source), names)
            except InputError as error:
                return error

        self._io_queue.run(work, partial(self._receive, sheet))
        self.changed.emit()

    def _receive(self, sheet: Sheet, outcome: SheetFit | InputError | None) -> None:
        if sheet is not self.sheet or outcome is None:
            return
        self.outcome, workspace = outcome, self._workspace
        if isinstance(outcome, SheetFit):
            if self.is_fitted and workspace.fitted:
                scene = outcome.in_place_of(workspace.scene, workspace.fitted.problem.all_names)
            else:
                scene = with_other_problem(workspace.scene, outcome.spec)
                page = workspace.scene.views.page if workspace.scene.table_name else "tables"
                scene = replace(scene, views=scene.views.changed(page=page))
            step = None if self.is_fitted else 0
            self._versions[scene.table_name], self._shown = sheet, scene
            self._choices[scene.table_name] = outcome.chosen
            workspace.scene_requested.emit(scene)
            self._chosen, self._names = outcome.chosen, sheet.names
            workspace.go_to(scene, step)
        self.changed.emit()

    def _note_choices(self, scene: Scene) -> None:
        """Remember what the user changes in the model, so that an edit doesn't guess it again."""
        before = self._workspace.scene
        if scene.table_name and scene.table_name == before.table_name == self._chosen.source.name:
            old, new = asdict(model_of(before.problem)), asdict(model_of(scene.problem))
            self._chosen = self._chosen.changed(**{k: new[k] for k in new if new[k] != old[k]})
            if (source := scene.problem.table) and source != before.problem.table:
                self._chosen = self._chosen.with_table(source)

    def _follow_scene(self) -> None:
        """Follow the window's undo to another version. Any other table closes the sheet."""
        scene, before = self._workspace.scene, self._shown
        if not self.is_open or _subject_of(scene) == _subject_of(before):
            return
        if self.is_fitted and (scene.title, scene.caption) == (before.title, before.caption):
            self.history.record(sheet := self._versions[scene.table_name])
            self._chosen, self._names = self._choices[scene.table_name], sheet.names
            self._shown, self.outcome = scene, None
            self.changed.emit()
        else:
            self.close()


def _subject_of(scene: Scene) -> tuple[str, str]:
    return scene.problem.subject, scene.table_name
