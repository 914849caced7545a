"""The foot of a projected slide: its sliders, the data's credit, the step and the pen."""

import re
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QBoxLayout

from engine.common.errors import join_names
from engine.common.formatting import typeset
from engine.export.credit import data_credit
from engine.lessons.sliders import ExposedSlider, exposed
from engine.scene.pipeline import Results
from gui.lessons.session import LessonSession
from gui.panels.form import Form, Rebuilt
from gui.panels.number_slider import steered_slider
from gui.presenting.pen import Pen, pen_buttons
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import Caption, Panel, column, row


class Footer(Panel):
    def __init__(self, workspace: Workspace, session: LessonSession, pen: Pen) -> None:
        super().__init__("plain", margins=(0.5, 0), gap=0.6)
        self._workspace, self._session = workspace, session
        self.place, self.error_label = Caption(style="quiet", right=True), Caption(style="alarm")
        sliders = Rebuilt(workspace, exposed, partial(Sliders, workspace))
        self.credit, self.left_out = Caption(style="quiet"), Caption(style="quiet")
        self.pen_buttons = pen_buttons(pen)
        line = row((column(sliders, self.credit, gap=0), 1))
        for each in (self.error_label, self.left_out, self.place, self.pen_buttons):
            line.addWidget(each, 0, Qt.AlignmentFlag.AlignBottom)
        self.setLayout(line)
        self.error_label.hide()
        for signal in (workspace.playback.moved, workspace.restyled, session.changed):
            signal.connect(self._show_place)
        workspace.refused.connect(lambda error, _: self._show_error(str(error)))
        workspace.accepted.connect(self.error_label.hide)
        workspace.changed.connect(self._show_left_out)
        workspace.changed.connect(self._show_credit)
        self._show_credit()
        self._show_place()
        self._show_left_out()

    def _show_credit(self) -> None:
        if results := self._workspace.results:
            self.credit.show_text(data_credit(results.scene))
            self.credit.setVisible(bool(self.credit.text))

    def _show_left_out(self) -> None:
        """Name the solver files that the lecturer chose to present without."""
        runs = self._workspace.results.runs if self._workspace.results else ()
        names = [
            run.solver.title for run in runs if run.outcome and run.outcome.status == "not_run"
        ]
        self.left_out.show_text(f"Not run: {join_names(dict.fromkeys(names), 3)}")
        self.left_out.setVisible(bool(names))

    def _show_error(self, sentence: str) -> None:
        self.error_label.show_text(sentence)
        self.error_label.setVisible(not self._session.failure)  # the slide says that

    def _show_place(self) -> None:
        """Say where the lecture is, in a width that the run's last step would fit."""
        playback, theme = self._workspace.playback, self._workspace.theme
        widest = re.sub(r"\d", "0", self._place_at(max(playback.last, 999)))
        width = QFontMetrics(theme.font(0.9)).horizontalAdvance(widest) + theme.px(0.5)
        self.place.setFixedWidth(max(width, self.place.width() * self._workspace.is_steering))
        for words in (self.credit, self.place):  # so that they are level with the buttons
            words.setFixedHeight(self.pen_buttons.sizeHint().height())
        self.place.show_text(self._place_at(playback.step), steady=True)

    def _place_at(self, step: int) -> str:
        session, parts = self._session, []
        scene = self._workspace.scene
        if scene.views.page not in ("tables", "plots") and not scene.is_words_alone:
            parts.append(f"Step {step:,}")
        if session.place is not None:
            parts.append(f"{session.place + 1} / {len(session.lesson.scenes)}")
        return "    ".join(parts)


class Sliders(Form):
    def __init__(self, workspace: Workspace, results: Results) -> None:
        super().__init__(workspace)
        line = row()
        for number in exposed(results):
            self._add(line, number)
        line.addStretch(1)
        self.box.addLayout(line)

    def _add(self, line: QBoxLayout, number: ExposedSlider) -> None:
        title, slider = Caption(), steered_slider(self, number)
        line.addWidget(title, 0, Qt.AlignmentFlag.AlignTop)
        line.addWidget(slider, 9)

        def show(results: Results) -> None:
            value, theme = number.value(results), self.workspace.theme
            figure = f"{value:,.0f}" if number.usual.is_whole else typeset(value)
            title.show_text(f"{number.title} = {figure}", steady=True)
            if not slider.isSliderDown():
                title.setFixedWidth(theme.px(4.8 + 0.55 * len(number.title)))
                slider.setMaximumWidth(theme.px(26))

        self.follow(show)
