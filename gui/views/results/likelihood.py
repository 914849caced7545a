"""This module shows the likelihood of the training rows at the cursor and at the optimum."""

from gui.views.base.step_colours import focus_badge
from gui.views.results.evaluation import LiveEvaluation
from gui.views.results.parts import Line, TableCard, measure, rows_words, term

MEASURES = ("log-likelihood", "deviance", "null deviance", "AIC")


class LikelihoodView(TableCard):
    """A LikelihoodView compares the likelihood at the cursor with the optimum's."""

    def __init__(self, source: LiveEvaluation) -> None:
        super().__init__(source.workspace, "Likelihood", "Likelihood")
        self._source = source
        source.changed.connect(self._show)

    def _show(self) -> None:
        if not (evaluation := self._source.evaluation):
            self.fill((), (), "")
            return
        colour = focus_badge(self._source.workspace.theme, evaluation.results).colour
        lines: list[Line] = [
            (term(name), measure(now, colour=colour), measure(best))
            for name, now, best in zip(
                MEASURES, evaluation.likelihood, evaluation.best, strict=True
            )
        ]
        train = evaluation.scores[0].rows
        goal = "Optimum" if train.problem.reference.exists else "Limit"
        penalty = ", without the penalty" if train.problem.objective.is_penalized else ""
        self.fill(
            ("", f"step {evaluation.step:,}", goal), lines, f"Of {rows_words(train)}{penalty}"
        )
