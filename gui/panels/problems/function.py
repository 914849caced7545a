"""A function's formula, typeset as it is typed."""

import math
from difflib import SequenceMatcher
from functools import partial

from PySide6.QtCore import QPointF, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.common.formatting import without_options
from engine.formulas.tokens import FormulaError
from engine.problems.function.gallery import GALLERY
from engine.problems.function.spec import FunctionSpec
from engine.problems.function.typed import TypedProblem, read
from engine.scene.changes import named_start, with_retyped_problem
from engine.scene.pipeline import Results
from engine.scene.scene import Scene
from engine.viewmodels.statement import Outlines, typeset_pieces
from engine.viewmodels.typesetting import uncached_outline
from gui.panels.form import Form
from gui.state.workspace import Workspace
from gui.toolkit.exception_guard import Guarded
from gui.toolkit.widgets.basics import column, label, with_tooltip
from gui.toolkit.widgets.formula_box import FormulaBox
from gui.views.readouts.formula_lines import FormulaLines

PAUSE_MS = 350
MIN_LIKENESS = 0.75
MATH_SIZE, MIN_HEIGHT = 1.15, 4.6
"""These are in ems. The height holds two lines or a message, so that typing moves nothing."""


class Typeset(Guarded, QWidget):
    """A Typeset widget draws a formula, over as many lines as it needs."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.outlines: Outlines = ()
        self.lines = FormulaLines((), 1, 1)
        self._workspace = workspace
        with_tooltip(self, "The formula, typeset", "How Talweg reads what you typed")
        workspace.restyled.connect(self._lay_out)

    def show_outlines(self, outlines: Outlines) -> None:
        self.outlines = outlines
        self._lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        theme = self._workspace.theme
        self.lines = FormulaLines(self.outlines, MATH_SIZE * theme.em, self.width())
        self.setMinimumHeight(max(math.ceil(self.lines.height), theme.px(MIN_HEIGHT)))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            corner = QPointF(0, (self.height() - self.lines.height) / 2)
            self.lines.draw(painter, corner, self._workspace.theme.ink)


class FunctionForm(Form):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.formula, self.typeset = FormulaBox(), Typeset(workspace)
        tip = "A formula in x, or in x and y, such as x^2 + 3sin(y). Other letters get sliders."
        with_tooltip(self.formula, "Formula", tip)
        self.error_label = label(style="alarm", wrap=True)
        self._beneath = QStackedWidget()
        self._beneath.addWidget(self.typeset)
        self._beneath.addWidget(self.error_label)
        self._worker = workspace.worker("formula")
        self._debounce = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._debounce.timeout.connect(self._submit)
        self.formula.edited.connect(self._on_edited)
        self.formula.entered.connect(self._submit)
        self._typeset_text = ""
        self._earlier_start: dict[str, float] = {}
        """This is the start from before the typing, which a half-typed formula may have lost."""
        self._parse_error: FormulaError | None = None
        self._is_draft = False
        """This is true if the user has typed in the box since the scene was opened."""
        self.box.addLayout(column(self.formula, self._beneath, gap=2))
        self.follow(self._show)
        workspace.replaced.connect(self._drop_draft)

    def begin_typing(self) -> None:
        self.formula.setFocus()
        self.formula.selectAll()

    def _show(self, results: Results) -> None:
        if isinstance(problem := results.problem, TypedProblem):
            if not self.formula.hasFocus():
                self._earlier_start = {}
            is_kept = self._is_draft and (self.formula.is_being_typed_in or not self._is_on_show)
            if not is_kept and self.formula.text != problem.objective.text:
                self.formula.show_text(problem.objective.text)
                self._parse()
            self._report()

    @property
    def _is_on_show(self) -> bool:
        results = self.workspace.results
        return results is not None and self._holds_function_of(results.scene)

    def _holds_function_of(self, scene: Scene) -> bool:
        """Return whether the box holds this Scene's function, by its name or spelt out."""
        if not isinstance(spec := scene.problem, FunctionSpec):
            return False
        known = GALLERY.get(spec.text.strip().lower())
        return self.formula.text in (spec.text, known and known.formula)

    def _drop_draft(self) -> None:
        self._is_draft, self._earlier_start = False, {}
        self._debounce.stop()

    def _on_edited(self) -> None:
        self._is_draft = True
        self.workspace.forget_edit()
        self._parse()
        self._debounce.start()
        self._report()

    def _parse(self) -> None:
        try:
            read(self.formula.text)
        except FormulaError as error:
            self._parse_error = error
            self.formula.point_at(error.start, error.end, self.workspace.theme.alarm)
        else:
            self._parse_error = None
            self.formula.point_at(0, 0, "")

    def _report(self) -> None:
        """Typeset the formula if it runs or is about to, or else say why it doesn't."""
        is_typing = self._debounce.isActive()
        if self._parse_error and is_typing:
            message = str(self._parse_error)
        elif is_typing or not self._is_draft or self._holds_function_of(self.workspace.scene):
            message = ""
            self._typeset(self.formula.text)
        else:
            cause = self._parse_error or self.workspace.edit_error or "This formula has not run."
            message = f"{without_options(str(cause))} The plots still show the last formula."
        self.error_label.setText(message)
        self._beneath.setCurrentWidget(self.error_label if message else self.typeset)

    def showEvent(self, event: QShowEvent) -> None:
        self._report()

    def _typeset(self, text: str) -> None:
        """Typeset a formula unless the form is hidden, where that would only slow a lesson."""
        if text != self._typeset_text and not self._parse_error and self.isVisible():
            self._typeset_text = text
            self._worker.compute(partial(_outlines_of, text), self.typeset.show_outlines)

    def _submit(self) -> None:
        self._debounce.stop()
        scene, text = self.workspace.scene, self.formula.text
        is_new = self._is_draft and not self._parse_error and not self._holds_function_of(scene)
        if is_new and isinstance(scene.problem, FunctionSpec):
            earlier = self._earlier_start | _built_in_start(scene.problem, text)
            self._earlier_start = earlier = earlier | named_start(scene)
            self.workspace.edit_problem(partial(_retyped, text, earlier))
        self._report()


def _retyped(text: str, earlier: dict[str, float], scene: Scene) -> Scene:
    assert isinstance(scene.problem, FunctionSpec)
    return with_retyped_problem(scene, scene.problem.retyped(text), earlier)


def _built_in_start(spec: FunctionSpec, text: str) -> dict[str, float]:
    """Return a built-in function's own start, if the text is only a small change to its formula."""
    known = spec.typed.known
    if known and SequenceMatcher(None, known.formula, text).ratio() > MIN_LIKENESS:
        return dict(zip(spec.variables, map(float, known.start), strict=False))
    return {}


def _outlines_of(text: str) -> Outlines:
    return typeset_pieces(read(text).formula.latex, uncached_outline)
