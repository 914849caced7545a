"""This module explains the step at the cursor with a formula, a sentence and a graph."""

from dataclasses import replace

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.core.anatomy import Bars, Section
from engine.scene.pipeline import Results
from engine.viewmodels.landscape.framing import plane_axes
from engine.viewmodels.landscape.step_explanation import StepExplanation, describe_guess
from engine.viewmodels.step_layout import (
    BANNER_HEIGHT,
    MIN_INSET,
    TALL,
    Box,
    StepLayout,
    arrange,
    is_cramped,
    needs_banner,
    type_scale,
)
from engine.viewmodels.step_numbers import formula_sheet, scalars, without_names
from gui.state.workspace import Workspace
from gui.toolkit.exception_guard import Guarded
from gui.toolkit.theme import Theme
from gui.toolkit.widgets.export_mode import is_exporting
from gui.views.base.step_colours import tones_for
from gui.views.step.inset import draw_bars, draw_section
from gui.views.step.words import FOOT_LINE, draw_foot, draw_words
from gui.views.step.worksheet import HEAD, LINE, WorksheetWidget

# In ems.
SCROLL_BAR = 0.6
FINE_HEIGHT = 8.75
"""The panel is this high phase by phase, when its graph matters most."""
MAX_LINES = 3
"""A strip has room for this many parameters, and one more if its formula needs no "where"."""


class StepPanel(Guarded, QWidget):
    """A StepPanel explains the step at the cursor, in whatever room it is given."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._explainer = workspace, workspace.explainer
        self._shown: object = None
        self._theme = workspace.theme
        """This is the workspace's theme, with larger type where there is room for it."""
        self._layout: StepLayout | None = None
        self._has_banner = False
        self._height = self._wanted_height()
        self.table = WorksheetWidget("The step’s numbers")
        self.table.setParent(self)
        self.table.hide()
        self.setAccessibleName("The step at the cursor")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._explainer.changed.connect(self._follow)
        workspace.restyled.connect(self._follow)

    def sizeHint(self) -> QSize:
        return QSize(0, self._height)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def _wanted_height(self) -> int:
        results = self._workspace.results
        lines = min(max(len(results.problem.free), 2), MAX_LINES) if results else MAX_LINES
        ems = HEAD + lines * LINE + 2 * FOOT_LINE + 0.2 + BANNER_HEIGHT * self._has_banner
        return self._workspace.theme.px(max(ems, FINE_HEIGHT * self._workspace.scene.views.fine))

    @property
    def title(self) -> str:
        results, explainer = self._workspace.results, self._explainer
        if not (results and explainer.explanation):
            return ""
        if explainer.is_too_fast:
            return results.focus_label
        step = explainer.explanation.step
        return f"{results.focus_label}, step {step:,} to {step + 1:,}"

    @property
    def remark(self) -> str:
        results, explainer = self._workspace.results, self._explainer
        if not (results and explainer.explanation and explainer.phase):
            return ""
        number, count = explainer.phase_number + 1, len(explainer.explanation.anatomy.phases)
        parts = [explainer.explanation.change_of_loss] * (number == count)
        if explainer.is_past_the_end:
            parts.append("its last step" if results.focus.outcome else "its latest step")
        elif results.scene.views.fine:
            parts.insert(0, f"phase {number} of {count}")
        return " · ".join(parts)

    @property
    def sentence(self) -> str:
        results, explainer = self._workspace.results, self._explainer
        if not (results and explainer.explanation):
            return "No step has been taken." if results and not results.focus.trace.last else ""
        if explainer.phase is None and is_exporting(self):
            return "" if explainer.is_too_fast else "Where will it land?"
        if explainer.is_too_fast:
            return "Pause, or slow down, to see why each step is taken."
        if explainer.phase is None:
            return "Where will it land? Click the landscape there, then press → to reveal it."
        is_whole = explainer.phase is explainer.explanation.anatomy.phases[-1]
        if explainer.guess and explainer.guessed_on and is_whole:
            miss = describe_guess(explainer.explanation, explainer.guessed_on, explainer.guess)
            return f"{miss} {explainer.phase.sentence}"
        return explainer.phase.sentence

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        results, explanation = self._workspace.results, self._explainer.explanation
        words, look = (self.title, self.remark, self.sentence), (self._workspace.theme, self.size())
        shown = id(explanation), id(self._explainer.phase), words, self._workspace.scene.views, look
        if shown != self._shown and not self.isHidden():
            self._shown, self._layout, self._theme = shown, None, self._workspace.theme
            if results and explanation:
                self._lay_out(results, explanation)
            self.table.setVisible(self._shows_formula)
            self.setAccessibleDescription(f"{self.title}. {self.sentence}")
            self.update()
        if (height := self._wanted_height()) != self._height:
            self._height = height
            self.updateGeometry()

    @property
    def _is_whole(self) -> bool:
        explanation = self._explainer.explanation
        return explanation is not None and self._explainer.phase is explanation.anatomy.phases[-1]

    @property
    def _shows_formula(self) -> bool:
        """Return False if there is no formula, or if it would give a hidden step's kind away."""
        explanation = self._explainer.explanation
        return bool(explanation and (self._explainer.phase or not explanation.anatomy.move))

    def _lay_out(self, results: Results, explanation: StepExplanation) -> None:
        theme, problem, table = self._workspace.theme, explanation.run.problem, self.table
        foot = FOOT_LINE * (1 + bool(explanation.formula.where))
        is_cut = HEAD + LINE * len(problem.free) + foot > self.height() / theme.em
        first = explanation.quoted(plane_axes(results)) if is_cut else ()
        sheet = formula_sheet(explanation.formula, problem, first, self._is_whole)
        if self._explainer.is_too_fast:
            sheet = sheet._replace(lines=[line._replace(values=()) for line in sheet.lines])
        table.outlines = explanation.outlines

        def measured(theme: Theme) -> tuple[float, float, Box]:
            size = table.size_of(sheet, theme)
            numbers = Box(0, 0, size.width() + SCROLL_BAR * is_cut, size.height() + foot)
            return self.width() / theme.em, self.height() / theme.em, numbers

        width, height, numbers = measured(theme)
        if height < TALL and is_cramped(width, numbers) and len(problem.free) <= MAX_LINES:
            sheet = without_names(sheet)
        self._theme = theme = replace(theme, em=int(theme.em * type_scale(*measured(theme))))
        width, height, numbers = measured(theme)
        self._has_banner = needs_banner(width, numbers)
        self._layout = arrange(width, height, numbers)
        box = self._layout.numbers
        box = box._replace(height=min(box.height, numbers.height + SCROLL_BAR) - foot)
        table.setGeometry(self._pixels(box).toAlignedRect())
        table.show_sheet(sheet, theme, tones_for(theme, results))

    def _pixels(self, box: Box) -> QRectF:
        return QRectF(*(self._theme.em * each for each in box))

    def paintEvent(self, event: QPaintEvent) -> None:
        results, explanation = self._workspace.results, self._explainer.explanation
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            box = self._pixels(layout.words) if (layout := self._layout) else QRectF(self.rect())
            draw_words(painter, box, self._theme, self.title, self.remark, self.sentence)
            if not (results and explanation and layout):
                return
            if self._shows_formula:
                numbers = ",  ".join(scalars(explanation.formula) if self._is_whole else ())
                text = "  ·  ".join(filter(None, [numbers, self.table.omission]))
                where = explanation.outlines.get(explanation.formula.where)
                draw_foot(painter, QRectF(self.table.geometry()), self._theme, text, where)
            if layout.inset.width >= MIN_INSET:
                self._draw_inset(painter, results, self._pixels(layout.inset))

    def _draw_inset(self, painter: QPainter, results: Results, box: QRectF) -> None:
        theme, phase = self._theme, self._explainer.phase
        inset, tones = phase and phase.inset, tones_for(theme, results)
        if isinstance(inset, Section):
            draw_section(painter, box, theme, tones, inset)
        elif isinstance(inset, Bars):
            draw_bars(painter, box, theme, tones, inset, results.problem.symbols)
