"""This module shows how the run in focus ended and why, with each remedy as a button."""

import re
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent

from engine.core.assessment import Remedy
from engine.scene.changes import remedied
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import Panel, button, container, row, with_tooltip
from gui.toolkit.widgets.text_box import draw_fitted_text

MAX_REMEDIES = 2


class OutcomeView(Panel):
    """An OutcomeView says how the run in focus ended, and offers remedies."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("verdict", margins=(0, 0.15))
        self._workspace = workspace
        self._offered: tuple[Remedy, ...] = ()
        self.text = ""
        self._room = container(row())
        self.remedies = [
            button("", partial(self._apply, place), "remedy") for place in range(MAX_REMEDIES)
        ]
        self.setLayout(row((self._room, 1), *self.remedies))
        for signal in (workspace.changed, workspace.runs_advanced, workspace.restyled):
            signal.connect(self._show)
        workspace.playback.moved.connect(self._follow_cursor)

    def _follow_cursor(self) -> None:
        if self._workspace.scene.views.hides_ahead:
            self._show()

    def _apply(self, place: int) -> None:
        if (results := self._workspace.results) and place < len(self._offered):
            self._workspace.request_scene(
                remedied(results.scene, self._offered[place], results.focus_place)
            )

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            box = QRectF(self._room.geometry())
            draw_fitted_text(painter, self._workspace.theme, self.text, box, 0.93, centred=True)

    def _show(self) -> None:
        if not (results := self._workspace.results):
            return
        run, outcome = results.focus, results.focus.outcome
        if results.scene.views.hides_ahead and not self._workspace.explainer.is_past_the_end:
            text, outcome = "How the run ends is hidden until you get there.", None
        elif outcome:
            text = f"{outcome.account} {outcome.advice.cause}"
        else:
            status = self._workspace.status_of(run).capitalize()
            text = f"{status} at step {run.trace.last:,}. {results.problem.diagnosis or ''}"
        text = re.sub(r"((?<=[ (])|(?<=\de))-(?=\d)", "−", text)
        name, theme = results.focus_label, self._workspace.theme
        self.text = (text if text.startswith(f"{name},") else f"{name}: {text}").strip()
        lines = 2 if theme.em > 15 else 3
        with_tooltip(self._room, self.text).setFixedHeight(theme.px(0.3 + lines))
        self.update()
        self._offered = outcome.advice.remedies if outcome else ()
        for place, control in enumerate(self.remedies):
            control.setVisible(place < len(self._offered))
            if place < len(self._offered):
                title = self._offered[place].title
                with_tooltip(control, title).setText(title)
