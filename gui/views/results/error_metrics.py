"""This module shows how far predicted counts or measurements are from those observed."""

from gui.views.results.evaluation import LiveEvaluation
from gui.views.results.parts import Line, TableCard, measure, term

MEASURES = {
    "counts": ("RMSE", "MAE", "mean deviance", "explained (D²)"),
    "numbers": ("RMSE", "MAE", "MSE", "R²"),
}


class ErrorMetricsView(TableCard):
    """An ErrorMetricsView shows RMSE, MAE and the like for the training and the test rows."""

    def __init__(self, source: LiveEvaluation) -> None:
        super().__init__(source.workspace, "Prediction errors", "Prediction errors")
        self._source = source
        source.changed.connect(self._show)

    def _show(self) -> None:
        evaluation = self._source.evaluation
        if not (evaluation and (names := MEASURES.get(evaluation.rows.family.predicts))):
            self.fill((), (), "")
            return
        errors = [score.errors for score in evaluation.scores if score.errors]
        lines: list[Line] = [
            (term(name), *(measure(value, 5) for value in values))
            for name, *values in zip(names, *errors, strict=True)
        ]
        headings = ("", term("training"), term("test"))[: 1 + len(errors)]
        self.fill(headings, lines, f"At step {evaluation.step:,}, in the target’s units")
