"""How a file is read, for the user to see and to overrule."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QWidget

from engine.common.errors import AmbiguousTable, InputError, Interpretation
from engine.problems.tabular.model import preset_model
from engine.problems.tabular.spec import model_of
from engine.tables.datasets import path_of
from engine.tables.reading import SEPARATORS, Preview
from engine.tables.source import Source
from engine.viewmodels.exploration.importing import model_for, notes_by_severity, preview_source
from gui.panels.importing.column_types import Types
from gui.panels.importing.overrides import Overrides
from gui.panels.importing.raw_rows import RawRows
from gui.state.worker import Worker
from gui.state.workspace import Workspace
from gui.toolkit.widgets.banner import Banner
from gui.toolkit.widgets.basics import Caption, Panel, button, column, container, row
from gui.toolkit.widgets.card import Card
from gui.toolkit.widgets.dropdown import Dropdown, Menu
from gui.toolkit.widgets.keyboard import Dialog
from gui.toolkit.widgets.notes import Notes

OVERRIDES = {
    "sheet": ("Sheet", "The workbook’s sheet that holds the table"),
    "separator": ("Separator", "What stands between the cells of a row"),
    "decimal": ("Decimal mark", "What stands before a number’s decimals"),
    "header_row": ("Header", "The row that holds the columns’ names"),
    "encoding": ("Encoding", "Choose another if letters look wrong"),
}
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western",
    "mac_roman": "Western (Mac)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "shift_jis": "Japanese",
    "euc_kr": "Korean",
}
HEADERS_LISTED = 15
SIZE = (68, 42)
"""The dialog's width and height are in ems."""


class ImportDialog(Dialog):
    def __init__(self, workspace: Workspace, source: Source, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"How {path_of(source).name} is read".replace("[*]", "[*][*]"))
        results = workspace.fitted
        on_show = results.scene if results and results.scene.table_name == source.name else None
        self.source = source
        self.preview: Preview | None = None
        self._workspace = workspace
        self._model = model_of(on_show.problem) if on_show else preset_model(source.name)
        self._target, self._categorical = self._model.target, self._model.categorical
        self._worker = Worker("preview", workspace)
        self._worker.failed.connect(self._refuse)
        workspace.workers.append(self._worker)  # in case the window closes first
        self.raw, self.types = RawRows(workspace), Types(workspace)
        self.notes = Notes("Notes on the reading", "What was guessed or set aside")
        self._banner, self.state = Banner(), Caption(style="quiet")
        self._banner.dismiss.hide()
        self.refusal = self._banner.text
        self._overrides = Overrides(self._reload, self._banner.say)
        self.target = Dropdown("Column to predict", self._fill_target, "The target")
        self.confirm = button("Open", self.accept, "primary", "Read the whole file in this way")
        self.confirm.setDefault(True)
        self._choices = {
            field: Dropdown(title, partial(self._fill, field), tip)
            for field, (title, tip) in OVERRIDES.items()
        }
        self._boxes = {f: _titled(OVERRIDES[f][0], each) for f, each in self._choices.items()}
        self._assemble()
        self.types.chosen.connect(self._choose_type)
        self.raw.verticalHeader().sectionClicked.connect(self._choose_header)
        self.finished.connect(self._dispose, Qt.ConnectionType.SingleShotConnection)
        self._reload()

    def _assemble(self) -> None:
        choices, body = Panel(gap=0.7), Panel("plain", margins=(0.7, 0.7), gap=0.7)
        boxes = (*self._boxes.values(), _titled("Target", self.target))
        more = Panel("plain", margins=(0, 0), gap=0.7)
        more.setLayout(row(*((_titled(*each), 1) for each in self._overrides.controls.items())))
        choices.setLayout(
            column(row(*((box, 5 if box is self._boxes["encoding"] else 4) for box in boxes)), more)
        )
        self._notes_card = Card("Notes", self.notes)
        left = column((Card(path_of(self.source).name, self.raw), 7), (self._notes_card, 3))
        middle = row((left, 5), (Card("Columns", self.types), 2))
        cancel = button("Cancel", self.reject, tip="Leave everything as it is")
        body.setLayout(
            column(choices, self._banner, (middle, 1), row((self.state, 1), cancel, self.confirm))
        )
        self.setLayout(column(body))
        wanted = QSize(*map(self._workspace.theme.px, SIZE))
        self.resize(wanted.boundedTo(self.screen().availableSize() * 0.94))

    def _reload(self, **overrides: Any) -> None:
        self.source = replace(self.source, **overrides)
        self._worker.compute(partial(preview_source, self.source), self._receive)
        self._show_choices()
        self._banner.hide()
        self.state.show_text("Reading…")
        self.confirm.setEnabled(False)

    def _answer(self, interpretation: Interpretation) -> None:
        self.source = self.source.interpreted(interpretation)
        self._reload()

    def _receive(self, preview: Preview) -> None:
        self.source = replace(self.source, numeric=preview.source.numeric)
        self._show(preview, preview.refusal)

    def _refuse(self, error: InputError) -> None:
        self._show(None, error)

    def _show(self, preview: Preview | None, refusal: InputError | None) -> None:
        self.preview = preview
        self.raw.show_preview(preview)
        self.types.show_columns(preview, self._categorical)
        self.notes.show_notes(notes_by_severity(preview) if preview else ())
        self._notes_card.setVisible(bool(preview and notes_by_severity(preview)))
        self._banner.hide()
        if isinstance(refusal, AmbiguousTable):
            ways = refusal.interpretations
            self._banner.say(refusal.cause, *((w.title, partial(self._answer, w)) for w in ways))
        elif refusal:
            self._banner.say(str(refusal))
        self.state.show_text(self._hint(preview) if preview else "")
        self.confirm.setEnabled(not refusal)
        self._show_choices()

    def _hint(self, preview: Preview) -> str:
        mixed = {name for name, kind in preview.columns if kind == "doubtful"}
        if mixed.difference(self._categorical):
            return "Click a mixed column to say whether it holds numbers or categories."
        return "The preview is of the file’s beginning."

    def _show_choices(self) -> None:
        self._overrides.show(self.source)
        for field, choice in self._choices.items():
            given = getattr(self.source, field)
            used = getattr(self.preview.source, field) if self.preview and given is None else given
            text = self._options(field).get(used, str(used))
            choice.show_text(f"{text} (guess)" if given is None and used is not None else text)
        is_workbook = bool(self.source.sheet or (self.preview and self.preview.sheets))
        self._boxes["sheet"].setVisible(is_workbook)
        for field in ("separator", "encoding"):
            self._boxes[field].setVisible(not is_workbook)
        self.target.show_text(self._targets().get(self._target, "Guess"))

    def _options(self, field: str) -> Mapping[Any, str]:
        sheets, rows = (self.preview.sheets, self.preview.rows) if self.preview else ((), ())
        headers = range(1, min(len(rows), HEADERS_LISTED) + 1)
        options: dict[str, Mapping[Any, str]] = {
            "sheet": {sheet: sheet for sheet in sheets},
            "separator": {mark: name.capitalize() for name, mark in SEPARATORS.items()},
            "decimal": {".": "Point", ",": "Comma"},
            "header_row": {0: "None"} | {number: f"Row {number}" for number in headers},
            "encoding": ENCODINGS,
        }
        return {None: "Guess", **options[field]}

    def _fill(self, field: str, menu: Menu) -> None:
        menu.one_of(self._options(field), getattr(self.source, field), partial(self._choose, field))

    def _choose(self, field: str, value: object) -> None:
        self._reload(**{field: value}, **{"header_row": None} if field == "sheet" else {})

    def _choose_header(self, place: int) -> None:
        self._reload(header_row=place + 1)

    def _targets(self) -> dict[str | None, str]:
        columns = self.preview.columns if self.preview else ()
        return {None: "Guess", **{name: name for name, _ in columns}}

    def _fill_target(self, menu: Menu) -> None:
        targets = self._targets()
        menu.one_of(targets, self._target if self._target in targets else None, self._choose_target)

    def _choose_target(self, name: str | None) -> None:
        self._target = name
        self._show_choices()

    def _choose_type(self, name: str, kind: str) -> None:
        def including(names: tuple[str, ...], wanted: bool) -> tuple[str, ...]:
            return (*(each for each in names if each != name), *[name] * wanted)

        self._categorical = including(self._categorical, kind == "category")
        self._reload(numeric=including(self.source.numeric, kind == "number"))

    def accept(self) -> None:
        self.setFocus()  # a field that is being typed in commits
        if self.preview:
            model = model_for(self.preview, self._model, self._target, self._categorical)
            self._workspace.open(self.source, model)
        super().accept()

    def _dispose(self) -> None:
        """Delete the dialog once its preview has ended, without making the window wait for it."""
        if self._worker.task:
            self._worker.idle.connect(self._dispose, Qt.ConnectionType.SingleShotConnection)
            return
        self._worker.close()
        self._workspace.workers.remove(self._worker)
        self._worker.deleteLater()
        self.deleteLater()


def _titled(title: str, control: QWidget) -> QWidget:
    return container(column(Caption(title, "quiet"), control, gap=2))
