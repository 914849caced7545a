"""A function and its constraints, typed as on a blackboard."""

from difflib import SequenceMatcher
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget

from engine.common.formatting import without_options
from engine.core.config import SolverConfig
from engine.formulas.board import read_board, with_verb
from engine.formulas.tokens import FormulaError
from engine.problems.function.spec import FunctionSpec
from engine.problems.function.typed import Typed
from engine.scene.changes import named_start, with_retyped_problem
from engine.scene.pipeline import Results
from engine.scene.scene import Scene
from gui.panels.form import Form
from gui.panels.problems.typeset import Typeset, typeset_rows
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import column, label, row, with_tooltip
from gui.toolkit.widgets.dropdown import Dropdown, Menu
from gui.toolkit.widgets.formula_box import FormulaBox

Solvers = tuple[SolverConfig, ...]

PAUSE_MS = 350
MIN_LIKENESS = 0.75
VERBS = {False: "Minimize", True: "Maximize"}
TIP = (
    "A formula, such as x^2 + 3sin(y), and then a constraint on each line, such as x + y <= 4. "
    "Letters other than x, y, z, x1, x2 and so on get sliders."
)


class FunctionForm(Form):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.formula, self.typeset = FormulaBox(), Typeset(workspace)
        with_tooltip(self.formula, "Formula", TIP)
        tip = "Whether the function is made as small or as large as it can be"
        self.verb = Dropdown("Minimize or maximize", self._offer_verbs, tip, "strong")
        tip = "Add a constraint, or say which names are the variables"
        self.more = Dropdown("Add a line", self._offer_lines, tip, "link")
        self.more.show_text("Add a line")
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
        self._earlier_solvers: Solvers = ()
        """These are from before the typing, since a half-typed problem may have lost them."""
        self._submitted: FunctionSpec | None = None
        self._typed: Typed | None = None
        self._parse_error = ""
        self._is_draft = False
        """This is true if the user has typed in the box since the scene was opened."""
        heading = row(self.verb, None, self.more)
        self.box.addLayout(column(heading, self.formula, self._beneath, gap=2))
        self.follow(self._show)
        workspace.replaced.connect(self._drop_draft)
        workspace.runs_advanced.connect(self._report)  # as it is at the end of a drag
        workspace.scene_requested.connect(self._on_requested)

    def begin_typing(self) -> None:
        self.formula.setFocus()
        self.formula.selectAll()

    def _offer_verbs(self, menu: Menu) -> None:
        menu.one_of(VERBS, read_board(self.formula.text).is_maximized, self._set_verb)

    def _set_verb(self, is_maximized: bool) -> None:
        self.formula.setPlainText(with_verb(self.formula.text, is_maximized))
        self._submit()

    def _offer_lines(self, menu: Menu) -> None:
        names = self._typed.formula.variables if self._typed else ("x", "y")
        example = f"{' + '.join(names[:2])} <= 1"
        action = menu.command("A constraint", partial(self.formula.add_line, "", example))
        menu.explain(action, "Such as x + y <= 4, or 0 <= x <= 1, or labour: 2x + y <= 8")
        declare = partial(self.formula.add_line, "variables ", ", ".join(names))
        action = menu.command("The variables", declare, not read_board(self.formula.text).variables)
        menu.explain(action, "Name exactly which are the variables, such as chairs, tables")

    def _show(self, results: Results) -> None:
        if isinstance(spec := results.scene.problem, FunctionSpec):
            if not self.formula.hasFocus():
                self._earlier_start = {}
            if not self._is_draft and self.formula.text != spec.board_text:
                self.formula.show_text(spec.board_text)
                self._parse(spec)
            elif self._typed and self._typed.formula.counts and self._holds(spec):
                self._typed, self._typeset_text = spec.typed, ""  # n may have added constraints
            self._report()

    def _holds(self, spec: object) -> bool:
        """Return whether the box holds this problem, by its name or spelt out."""
        if not isinstance(spec, FunctionSpec):
            return False
        typed, own, spelt_out = (
            FunctionSpec.from_board(read_board(self.formula.text)),
            replace(spec, values=()),
            FunctionSpec.from_board(read_board(spec.board_text)),
        )
        return typed in (own, spelt_out)

    def _drop_draft(self) -> None:
        self._is_draft, self._earlier_start, self._earlier_solvers = False, {}, ()
        self._debounce.stop()

    def _on_requested(self, scene: Scene) -> None:
        """Drop the draft if the problem is rewritten elsewhere, as when a constraint is dragged."""
        self._earlier_solvers, old, new = (), self.workspace.scene.problem, scene.problem
        if self._is_draft and isinstance(old, FunctionSpec) and isinstance(new, FunctionSpec):
            self._is_draft = old.board_text == new.board_text or self._holds(new)

    def _on_edited(self) -> None:
        self._is_draft = True
        if FunctionSpec.from_board(read_board(self.formula.text)) != self._submitted:
            self.workspace.forget_edit()
        self._parse(self.workspace.scene.problem)
        self._debounce.start()
        self._report()

    def _parse(self, spec: object) -> None:
        board = read_board(text := self.formula.text)
        self.verb.show_text(VERBS[board.is_maximized], widest=VERBS[True])
        try:
            old = spec if isinstance(spec, FunctionSpec) else FunctionSpec.from_board(board)
            self._typed = (old.retyped(text) if self._is_draft else old).typed
        except FormulaError as error:
            start, end = board.span_of(error)
            place = f"Line {text.count(chr(10), 0, start) + 1}: " * ("\n" in text.strip())
            self._parse_error = place + str(error)
            self.formula.point_at(start, end, self.workspace.theme.alarm)
        else:
            self._parse_error = ""
            self.formula.point_at(0, 0, "")

    def _report(self) -> None:
        """Typeset the problem if it runs or is about to, or else say why it doesn't."""
        is_typing = self._debounce.isActive()
        if self._parse_error and is_typing:
            message = without_options(self._parse_error)
        elif is_typing or not self._is_draft or self._holds(self.workspace.scene.problem):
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
        """Typeset a problem unless the form is hidden, where that would only slow a lesson."""
        is_due = text != self._typeset_text and not self._parse_error and self.isVisible()
        if is_due and self._typed and not self.workspace.is_steering:  # it would slow a drag
            self._typeset_text = text
            self._worker.compute(partial(typeset_rows, self._typed), self.typeset.show_rows)

    def _submit(self) -> None:
        self._debounce.stop()
        scene, text = self.workspace.scene, self.formula.text
        is_new = self._is_draft and not self._parse_error and not self._holds(scene.problem)
        if is_new and isinstance(scene.problem, FunctionSpec):
            earlier = self._earlier_start | _built_in_start(scene.problem, text)
            self._earlier_start = earlier = earlier | named_start(scene)
            solvers = self._earlier_solvers or scene.solvers
            self.workspace.edit_problem(partial(_retyped, text, earlier, scene.solvers, solvers))
            self._earlier_solvers = solvers
            self._submitted = FunctionSpec.from_board(read_board(text))
        self._report()


def _retyped(
    text: str, start: dict[str, float], present: Solvers, wanted: Solvers, scene: Scene
) -> Scene:
    assert isinstance(scene.problem, FunctionSpec)
    if (spec := scene.problem.retyped(text)) != scene.problem and scene.solvers == present:
        scene = replace(scene, solvers=wanted)
    return with_retyped_problem(scene, spec, start)


def _built_in_start(spec: FunctionSpec, text: str) -> dict[str, float]:
    """Return a built-in problem's own start, if the text changes its objective only a little."""
    known, objective = spec.typed.known, read_board(text).objective.text
    if known and SequenceMatcher(None, known.formula, objective).ratio() > MIN_LIKENESS:
        return dict(zip(spec.variables, known.start_in(len(spec.variables)).tolist(), strict=True))
    return {}
