"""This module names the model that the Results page shows, and any penalty or region."""

import math
from functools import partial

from engine.scene.view_settings import PredictionSettings
from engine.viewmodels.evaluation.coefficients import penalty_words, region_words
from engine.viewmodels.evaluation.glossary import GLOSSARY
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import Caption, Panel, button, row, with_tooltip


class ResultsStatus(Panel):
    """A ResultsStatus says which step is judged, and has the page's two commands."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("plain", margins=(0.1, 0), gap=0.8)
        self._workspace = workspace
        self.shown, self.penalty = Caption(style="strong"), Caption(style="strong")
        to_the_end = partial(workspace.playback.go_to, math.inf)
        self.last = button(
            "Show the last step", to_the_end, "remedy", "Judge the finished run (End)"
        )
        self.predict = button(
            "Predict a row", self._toggle, "mode", "Type a row, and get its prediction"
        )
        self.predict.setCheckable(True)
        self.setLayout(row((self.shown, 1), self.last, self.penalty, self.predict))
        for signal in (workspace.changed, workspace.playback.moved, workspace.runs_advanced):
            signal.connect(self._show)
        self._show()

    def _toggle(self) -> None:
        is_open = self._workspace.scene.views[PredictionSettings].new_row is not None
        self._workspace.change_views(new_row=None if is_open else ())
        self._show()

    def _show(self) -> None:
        workspace = self._workspace
        if not (results := workspace.fitted):
            return
        run, name = results.focus, results.focus_label
        step, last, status = workspace.step_of(run), run.trace.last, workspace.status_of(run)
        if step < last:
            said = f"Not fitted yet: {name} at step {step:,} of {last:,}"
        elif run.outcome and run.outcome.status == "converged":
            said = f"Fitted model: {name}, converged at step {step:,}"
        else:
            said = f"Last iterate: {name} at step {step:,} ({status})"
        self.shown.show_text(said, steady=True)
        self.last.setVisible(step < last)
        penalty, region = penalty_words(results.fit), region_words(results.fit)
        if (words := ", ".join(filter(None, [penalty, region]))) != self.penalty.text:
            self.penalty.show_text(words)
            key = "region" if region else "penalty"
            with_tooltip(self.penalty, key.capitalize(), GLOSSARY[key])
        self.predict.setChecked(workspace.scene.views[PredictionSettings].new_row is not None)
