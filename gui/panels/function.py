"""A function's formula, typeset as it is typed, with a slider for each of its other letters."""

from functools import partial

from PySide6.QtCore import QPointF, QSize, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.errors import InputError
from engine.formulas.tokens import Mistake
from engine.function import FunctionProblem, formula_of
from engine.functions.gallery import Slider as Letter
from engine.pipeline import Results
from engine.scene import Function
from engine.typesetting import Outline, passing_outline
from gui.panels.form import Form, Rebuilt
from gui.plots.mathematics import draw_outline
from gui.widgets.basics import Caption, column, explained, label, row
from gui.widgets.formula_box import FormulaBox
from gui.widgets.slider import Slider
from gui.workspace import Workspace

PAUSE_MS = 350


class Typeset(QWidget):
    """Scaled down to fit."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.outline: Outline | None = None
        self._workspace = workspace
        self.setAccessibleName("The formula, typeset")
        workspace.restyled.connect(self.updateGeometry)

    def show_outline(self, outline: Outline | None) -> None:
        self.outline = outline
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, self._workspace.theme.px(2.4))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        if outline := self.outline:
            theme, height = self._workspace.theme, outline.ascent + outline.descent
            size = min(1.2 * theme.em, self.width() / outline.width, self.height() / height)
            origin = QPointF(0, (self.height() - size * height) / 2 + size * outline.ascent)
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                draw_outline(painter, outline, origin, size, theme.ink)


class FunctionForm(Form):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.formula, self.typeset = FormulaBox(), Typeset(workspace)
        tip = "A formula in x, or in x and y, such as x^2 + 3sin(y). Other letters get sliders."
        explained(self.formula, "Formula", tip)
        self.mistake = label(style="alarm", wrap=True)
        self.mistake.hide()
        self._worker = workspace.worker("formula")
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._ask_unless_gone)
        self._typed_over: Function | None = None
        self.formula.edited.connect(self._read)
        self.formula.entered.connect(self._ask)
        self._shown = ""
        letters = Rebuilt(workspace, _letters, self._sliders)
        self.box.addLayout(column(self.formula, self.mistake, self.typeset, letters, gap=2))
        self.follow(self._show)

    def _show(self, results: Results) -> None:
        problem = results.problem
        if isinstance(problem, FunctionProblem) and problem.objective.text != self._shown:
            self._shown = problem.objective.text
            if not self.formula.is_being_typed_in:
                self.formula.show_text(self._shown)
                self._read()
                self._pause.stop()

    def _read(self) -> None:
        try:
            latex = formula_of(self.formula.text)[0].latex
        except Mistake as mistake:
            self._pause.stop()
            self.mistake.setText(str(mistake))
            self.formula.point_at(mistake.start, mistake.end, self.workspace.theme.alarm)
            self.mistake.show()
        else:
            self.mistake.hide()
            self.formula.point_at(0, 0, "")
            self._worker.compute(partial(_typeset, latex), self.typeset.show_outline)
            self._typed_over = self.workspace.scene.function
            self._pause.start()

    def _ask_unless_gone(self) -> None:
        """Another scene may have come during the pause."""
        if self.workspace.scene.function == self._typed_over:
            self._ask()

    def _ask(self) -> None:
        self._pause.stop()
        is_new = self.mistake.isHidden() and self.formula.text != self._shown
        if is_new and self.workspace.scene.function:
            self.workspace.retype(self.formula.text)

    def _sliders(self, results: Results) -> Form:
        form = Form(self.workspace)
        for name, letter in _letters(results).items():
            self._add_slider(form, name, letter)
        self.workspace.restyled.connect(form.refresh)
        return form

    def _add_slider(self, form: Form, name: str, letter: Letter) -> None:
        def value(results: Results) -> float:
            function = results.scene.function
            return dict(function.values if function else ()).get(name, letter.default)

        def show(results: Results) -> None:
            slider.dress(self.workspace.theme, self.workspace.theme.ink)
            if not slider.isSliderDown():
                slider.show_share(letter.share(value(results)))

        def slide(share: float) -> None:
            slider.show_share(share)
            choose(letter.at(share))

        choose = partial(self.workspace.set_letter, name)
        slider = explained(Slider(size=0.85), f"{letter.title} slider")
        field = form.field(letter.title, value, choose, f"The value of {letter.title}", "inline")
        form.box.addLayout(
            column(row((Caption(letter.title, "quiet"), 1), field, gap=0), slider, gap=0)
        )
        form.follow(show)
        slider.slid.connect(slide)


def _letters(results: Results) -> dict[str, Letter]:
    return results.problem.sliders if isinstance(results.problem, FunctionProblem) else {}


def _typeset(latex: str) -> Outline | None:
    try:
        return passing_outline(latex)
    except InputError:  # it is too long to be worth showing
        return None
