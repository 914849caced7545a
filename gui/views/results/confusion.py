"""This module shows the accuracy and the confusion matrix, with a slider for the cutoff."""

from PySide6.QtGui import QResizeEvent

from engine.problems.tabular.notes import amount
from engine.problems.tabular.target import Response
from engine.viewmodels.evaluation.ranking import ConfusionMatrix
from gui.toolkit.theme import Theme
from gui.toolkit.widgets.basics import label, row, with_tooltip
from gui.toolkit.widgets.grid import Cell
from gui.toolkit.widgets.slider import Slider
from gui.views.results.evaluation import LiveEvaluation
from gui.views.results.parts import OVERFLOWED, Line, TableCard, percent, rows_words, term

PREDICTED = "The class that the model gives a row, at the cutoff"
ACTUAL = "The class that the row has in the table"


class ConfusionMatrixView(TableCard):
    """A ConfusionMatrixView shows the accuracy and the confusion matrix at the cutoff."""

    def __init__(self, source: LiveEvaluation) -> None:
        self.cutoff, self.slider = label(style="small"), Slider(0.85)
        with_tooltip(
            self.slider, "Cutoff", "Rows with a probability above this are predicted to be positive"
        )
        super().__init__(
            source.workspace,
            "Confusion matrix",
            "Confusion matrix",
            row(self.cutoff, (self.slider, 999), None),
        )
        self._source = source
        self.slider.slid.connect(source.cut_at)
        source.changed.connect(self._show)

    def _show(self) -> None:
        evaluation, theme = self._source.evaluation, self._source.workspace.theme
        self._show_cutoff(theme)
        if not (evaluation and evaluation.ranking):
            self.name("Confusion matrix", "accuracy")
            self.fill((), (), OVERFLOWED if evaluation else "")
            return
        rows, confusion = evaluation.rows, evaluation.ranking.confusion(self._source.cutoff)
        response = rows.problem.sample.response
        note = f"{amount(confusion.correct)} of {rows_words(rows)} at step {evaluation.step:,}"
        one_class = "" if evaluation.ranking.has_both else ", one class only"
        self.name(f"Accuracy {percent(confusion.accuracy)}{one_class}", "accuracy")
        wanted, room = self.widths_for([f"actual {name}" for name in response.class_names], 4)
        has_room = wanted <= room
        corner = "" if has_room else Cell("\nactual", tip=ACTUAL)
        lines = _lines(confusion, response, theme, "actual " * has_room)
        self.fill([corner, *self._headings(response)], lines, note)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._show()  # the classes' names may fit now

    def _headings(self, response: Response) -> Line:
        names = response.class_names
        if max(map(self.fontMetrics().horizontalAdvance, names)) > self.width() / 4.4:
            names = "positive", "negative"
        return [
            *(Cell(f"predicted\n{name}", tip=PREDICTED) for name in names),
            term("\nrecall"),
        ]

    def _show_cutoff(self, theme: Theme) -> None:
        self.cutoff.setText(f"Cutoff {self._source.cutoff:.2f}")
        self.cutoff.setFixedWidth(theme.px(5.4))
        self.slider.set_colours(theme, theme.ink)
        self.slider.set_fraction(self._source.cutoff)


def _lines(confusion: ConfusionMatrix, response: Response, theme: Theme, prefix: str) -> list[Line]:
    true_positives, false_negatives, false_positives, true_negatives = map(amount, confusion)
    positive, negative = (prefix + name for name in response.class_names)
    return [
        (
            Cell(positive, colour=theme.positive.colour, tip=ACTUAL),
            Cell(true_positives, tip="True positives: positive, and predicted so"),
            Cell(false_negatives, None, theme.alarm, "False negatives: positive, but missed"),
            term(percent(confusion.sensitivity), "sensitivity"),
        ),
        (
            Cell(negative, colour=theme.negative.colour, tip=ACTUAL),
            Cell(
                false_positives,
                None,
                theme.alarm,
                "False positives: negative, but predicted positive",
            ),
            Cell(true_negatives, tip="True negatives: negative, and predicted so"),
            term(percent(confusion.specificity), "specificity"),
        ),
        ("total", *map(amount, confusion.predicted), term(percent(confusion.accuracy), "accuracy")),
    ]
