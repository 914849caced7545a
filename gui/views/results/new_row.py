"""This module lets the user type a row, and works out its prediction."""

from functools import partial

from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFormLayout, QHeaderView, QSizePolicy

from engine.common.arrays import Floats
from engine.common.errors import InputError
from engine.common.formatting import typeset
from engine.problems.tabular.problem import TableProblem
from engine.problems.tabular.sample import Sample
from engine.scene.view_settings import PredictionSettings
from engine.tables.table import Column, Labels, folded
from engine.viewmodels.evaluation.evaluator import Evaluation
from engine.viewmodels.evaluation.new_row import NewRow, Prediction, trained_levels
from gui.toolkit.widgets.basics import Caption, column, container, label, row, scroll_area
from gui.toolkit.widgets.card import Card
from gui.toolkit.widgets.dropdown import Dropdown, Menu
from gui.toolkit.widgets.field import Field
from gui.toolkit.widgets.grid import Cell, TextTableModel
from gui.views.base.step_colours import focus_badge
from gui.views.data.columns import spread_rows
from gui.views.results.evaluation import LiveEvaluation
from gui.views.results.parts import FigureTable, Line, measure, number, set_type_size

TIP = "Type a value as the table would hold it, and press Enter"


class NewRowView(Card):
    """A NewRowView has a box for each feature, beside the sum that predicts that row."""

    def __init__(self, source: LiveEvaluation) -> None:
        self.grid = FigureTable("Arithmetic of the prediction", TextTableModel())
        self.answers = [Caption(style="strong"), Caption(style="strong")]
        self.inputs: dict[str, Field | Dropdown] = {}
        self._area = scroll_area(container(QFormLayout()))
        self.remarks = label(style="quiet", wrap=True)
        right = column(*self.answers, (self.grid, 1), self.remarks, gap=3)
        body = container(row((self._area, 2), (right, 9), gap=16))
        units = Caption("in the table’s units", "quiet")
        super().__init__("Prediction for a new row", body, units, self.grid.copy_button)
        self._source, self._workspace = source, source.workspace
        self._problem: TableProblem | None = None
        self._laid_out: object = None
        self.grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        source.changed.connect(self._show)

    @property
    def _typed(self) -> dict[str, str | float]:
        return dict(self._workspace.scene.views[PredictionSettings].new_row or ())

    def take_keys(self) -> None:
        """Put the cursor in the first box, so that a value can be typed at once."""
        if self.isVisible() and isinstance(first := next(iter(self.inputs.values()), None), Field):
            first.setFocus()
            first.selectAll()

    def _show(self) -> None:
        if not ((evaluation := self._source.evaluation) and self.isVisible()):
            return
        if (problem := evaluation.results.fit) is not self._problem:
            self._problem = problem
            self._build_inputs(problem.sample)
        if isinstance(typed := evaluation.new_row, InputError):
            self._say(["", ""], str(typed), "alarm")
            self.grid.strings.show((), ())
            return
        for name, text in typed.texts.items():
            self.inputs[name].show_text(text)
        models, cutoff = _models(evaluation), self._source.cutoff
        predictions = {title: typed.predict(x, cutoff) for title, x in models.items()}
        said = [f"{title}: {typed.sentence(each)}" for title, each in predictions.items()]
        self._say([*said, ""][:2], " ".join(typed.notes), "quiet")
        colours = focus_badge(self._workspace.theme, evaluation.results).colour, None
        headings = ["\nterm", "\nvalue x"]
        for title in (f"step {evaluation.step:,}", [*predictions][-1].split(", ")[-1])[
            : len(models)
        ]:
            headings += [f"{title}\nβ", f"{title}\nβ × x"]
        self.grid.strings.show(headings, _lines(typed, [*predictions.values()], colours, cutoff))
        self._fit()

    def _say(self, answers: list[str], remark: str, style: str) -> None:
        for caption, text in zip(self.answers, answers, strict=True):
            caption.show_text(text)
        self.remarks.setText(remark)
        if style != self.remarks.objectName():
            self.remarks.setObjectName(style)
            self.remarks.style().polish(self.remarks)

    def _fit(self) -> None:
        grid, theme = self.grid, self._workspace.theme
        names = [line[0].text for line in grid.strings.rows if isinstance(line[0], Cell)]
        if names and self._laid_out != (layout := (theme, names, grid.size())):
            self._laid_out = layout
            room = min(grid.height() / (2 * len(names) + 5), grid.width() / 44) / theme.em
            metrics = set_type_size(grid, theme, min(max(room, 0.9), 1.5))
            count = len(self._problem.all_names) if self._problem else 0
            widest = max(map(metrics.horizontalAdvance, names[:count])) + theme.em
            grid.clearSpans()
            for place in range(count, len(names)):
                grid.setSpan(place, 0, 1, 3)
            grid.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Fixed)
            grid.setColumnWidth(0, min(widest, grid.width() // 3))
            spread_rows(grid, metrics.height())

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _build_inputs(self, sample: Sample) -> None:
        form = QFormLayout(rowWrapPolicy=QFormLayout.RowWrapPolicy.WrapAllRows, verticalSpacing=2)
        form.setContentsMargins(0, 0, 4, 0)
        self.inputs = {each.name: self._input(sample, each) for each in sample.features}
        for name, control in self.inputs.items():
            form.addRow(Caption(name, "quiet"), control)
        page = container(form)
        page.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._area.setWidget(page)

    def _input(self, sample: Sample, feature: Column) -> Field | Dropdown:
        name, commit = f"New row’s {feature.name}", partial(self._commit, feature.name)
        if not isinstance(feature, Labels):
            return Field(name, commit, TIP)

        def fill(menu: Menu) -> None:
            levels = {level: level for level in trained_levels(sample, feature)}
            menu.one_of(levels, dropdown.shown, commit)

        dropdown = Dropdown(name, fill, "Choose a category")
        return dropdown

    def _commit(self, name: str, text: str) -> None:
        """Set a feature's value, and forget those of columns that are no longer features."""
        names = {folded(each): each for each in self.inputs}
        kept = {names[folded(k)]: each for k, each in self._typed.items() if folded(k) in names}
        typed = tuple(pair for pair in (kept | {name: text}).items() if pair[1] != "")
        self._workspace.change_views(new_row=typed)


def _models(evaluation: Evaluation) -> dict[str, Floats]:
    """Return the points that predict, by their titles: the step on show, and the fitted model."""
    results, run = evaluation.results, evaluation.results.focus
    models = {f"{results.focus_label}, step {evaluation.step:,}": evaluation.x}
    if results.fit.reference.exists:
        models["Fitted model, optimum"] = results.fit.reference.parameters
    elif evaluation.step < (last := run.trace.last):
        models[f"No optimum exists. Last, step {last:,}"] = run.trace.end.state.point.x
    return models


def _lines(
    typed: NewRow, predictions: list[Prediction], colours: tuple[str, None], cutoff: float
) -> list[Line]:
    problem, columns = typed.problem, [*zip(predictions, colours, strict=False)]
    lines: list[Line] = []
    for j, name in enumerate(problem.all_names):
        cells = (
            measure(values[j], 5, colour)
            for each, colour in columns
            for values in (each.coefficients, each.products)
        )
        lines.append([Cell(problem.label(name)), number(typed.terms[j]), *cells])
    totals = {
        "z, the sum": [number(each.z, colour=colour) for each, colour in columns],
        typed.mean_title: [number(each.mean, colour=colour) for each, colour in columns],
    }
    if problem.sample.response.positive:
        labels = [Cell(each.label or "", colour=colour) for each, colour in columns]
        totals[f"class, at the cutoff {typeset(cutoff)}"] = labels
    for title, answers in totals.items():
        lines.append([Cell(title), "", *(cell for each in answers for cell in ("", each))])
    return lines
