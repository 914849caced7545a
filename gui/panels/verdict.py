"""How the run in focus ended and why, with each remedy as a button."""

from functools import partial

from PySide6.QtCore import Qt

from engine.running.advice import Remedy
from gui.widgets.basics import Panel, button, explained, label, row
from gui.workspace import Workspace

MOST_REMEDIES = 2


class Verdict(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("verdict", margins=(0, 0.25))
        self._workspace = workspace
        self._offered: tuple[Remedy, ...] = ()
        self.text = label(style="small", wrap=True)
        self.text.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self.remedies = [
            button("", partial(self._apply, place), "remedy") for place in range(MOST_REMEDIES)
        ]
        self.setLayout(row((self.text, 1), *self.remedies))
        for signal in (workspace.changed, workspace.grew, workspace.restyled):
            signal.connect(self._show)

    def _apply(self, place: int) -> None:
        if (results := self._workspace.results) and place < len(self._offered):
            self._workspace.adopt(self._offered[place].applied(results.scene, results.focus_place))

    def _show(self) -> None:
        if not (results := self._workspace.results):
            return
        run, outcome = results.focus, results.focus.outcome
        if results.scene.views.predict:
            text, outcome = "How the run ends is hidden while the class predicts.", None
        elif outcome:
            text = f"{outcome.account} {outcome.advice.cause}"
        else:
            status = self._workspace.status_of(run).capitalize()
            text = f"{status} at step {run.trace.last:,}. {results.problem.diagnosis or ''}"
        text = f"{results.focus_label}: {text}".strip()
        self.text.setText(text)
        # Its height stays the same, so that the plots don't move as a slider does.
        explained(self.text, "Outcome", text).setFixedHeight(self._workspace.theme.px(2.3))
        self._offered = outcome.advice.remedies if outcome else ()
        for place, control in enumerate(self.remedies):
            control.setVisible(place < len(self._offered))
            if place < len(self._offered):
                explained(control, self._offered[place].title).setText(self._offered[place].title)
