"""The choices that a lecture on a table starts with: the target, the features, the scaling."""

import math
import textwrap
from functools import partial

from msgspec.structs import asdict, replace

from engine.common.errors import pluralize
from engine.common.formatting import column_label, typeset, without_options
from engine.problems.tabular.model import Scale
from engine.problems.tabular.notes import amount
from engine.problems.tabular.sample import Sample
from engine.problems.tabular.titles import column_title
from engine.scene.changes import model_of
from engine.scene.pipeline import Results
from engine.viewmodels.exploration.choices import class_names
from gui.panels.form import Form
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import Caption, button, row, with_tooltip
from gui.toolkit.widgets.dropdown import Menu

SCALES: dict[Scale, str] = {
    "standard": "Standardized",
    "minmax": "From 0 to 1",
    "center": "Centred",
    "none": "None",
}
CONDITION = (
    "The ratio of the largest curvature at the optimum to the smallest. "
    "The larger it is, the more steps gradient descent needs."
)


class TableForm(Form):
    needs_a_table = True

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.rows = self.remark(_rows)
        self.reading = self.remark(_reading)
        self.target = self.menu(
            "Target",
            _target,
            self._fill_target,
            "The column that the model predicts, y, and its classes",
        )
        self.features = self.menu(
            "Features",
            _features,
            self._fill_features,
            "The columns that the model predicts from, x",
        )
        self.scale = self.choice(
            "Scaling",
            SCALES,
            lambda results: model_of(results.scene).scale,
            lambda scale: workspace.change_model(scale=scale),
            "How the columns are scaled before the solver sees them",
        )
        self.condition = Caption(style="quiet")
        self.remedy = button("Add a penalty", workspace.penalize, "link", "Give the loss a minimum")
        self.box.addLayout(row((self.condition, 1), self.remedy))
        self.remedy.hide()
        self.follow(self._show_table)
        self.follow(self._show_condition)

    def _show_condition(self, results: Results) -> None:
        problem = results.fit
        self.condition.show_text(_condition(results))
        self.condition.setMinimumHeight(self.remedy.sizeHint().height())
        with_tooltip(self.condition, "Condition number", problem.diagnosis or CONDITION)
        self.remedy.setVisible(not problem.reference.exists)

    def _show_table(self, results: Results) -> None:
        guess = " (a guess: check it)" * results.fit.sample.guessed
        self.titles["Target"].show_text(f"Target{guess}", steady=True)
        with_tooltip(self.reading, "How it was read", " ".join(results.fit.sample.table.notes))
        with_tooltip(self.rows, "Rows", " ".join(results.fit.notes))

    def _fill_target(self, menu: Menu, results: Results) -> None:
        sample = results.fit.sample
        columns = {column.name: _with_unit(sample, column.name) for column in sample.table.columns}
        classes = {name: name for name in class_names(sample)}
        if classes and sample.response.positive is not None:
            menu.section("Positive class")
            menu.one_of(classes, sample.response.positive, self._choose_positive)
        if len(classes) > 2 and sample.response.positive is not None:
            menu.section("Classes to keep")
            menu.some_of(classes, partial(self._kept, tuple(classes)), self._keep, least=2)
        menu.section("Target column")
        menu.one_of(columns, sample.target, self._predict)

    def _predict(self, name: str) -> None:
        model = model_of(self.workspace.scene)
        weights = None if model.weights == name else model.weights
        model = replace(model, trials=None, weights=weights)
        self.workspace.change_model(**asdict(model.predicting(name)))

    def _kept(self, classes: tuple[str, ...]) -> tuple[str, ...]:
        kept = model_of(self.workspace.scene).classes
        return classes if kept is None else kept

    def _choose_positive(self, name: str) -> None:
        kept = model_of(self.workspace.scene).classes
        if kept is None or name in kept:
            self.workspace.change_model(positive=name)
        else:  # it takes the place of the class that was positive
            others = (each for each in kept if each != model_of(self.workspace.scene).positive)
            self.workspace.change_model(positive=name, classes=(name, *others))

    def _keep(self, classes: tuple[str, ...]) -> None:
        positive = model_of(self.workspace.scene).positive
        self.workspace.change_model(
            classes=classes, positive=positive if positive in classes else None
        )

    def _fill_features(self, menu: Menu, results: Results) -> None:
        sample, workspace = results.fit.sample, self.workspace
        taken = sample.target, sample.model.weights
        names = {
            each.name: _with_unit(sample, each.name)
            for each in sample.table.columns
            if each.name not in taken
        }

        def choose(*features: str) -> None:
            workspace.change_model(features=features)

        def fill_only() -> None:
            only.clear()
            for name, title in names.items():
                only.command(title, partial(choose, name))

        menu.command("Every usable column", lambda: workspace.change_model(features=None))
        if len(sample.features) > 2:
            first_two = (feature.name for feature in sample.features[:2])
            menu.command("Only the first two", partial(choose, *first_two))
            only = menu.submenu("Start again from")
            only.aboutToShow.connect(fill_only)
        menu.addSeparator()
        menu.some_of(
            names,
            lambda: model_of(workspace.scene).features or (),
            lambda features: choose(*features),
            least=1,
        )


def _with_unit(sample: Sample, name: str) -> str:
    """Return a column's name as the table has it, unless dividing it has changed its unit."""
    return name if sample.divisor(name) == 1 else column_title(sample, name)


def _rows(results: Results) -> str:
    sample = results.fit.sample
    used, incomplete, unobserved = len(sample.used_rows), sample.incomplete, len(sample.unobserved)
    others = sample.table.row_count - used - incomplete - unobserved
    counts = {"incomplete": incomplete, "with a count of 0": unobserved, "of other classes": others}
    dropped = [f"{count:,} {why}" for why, count in counts.items() if count]
    if sample.model.weights or sample.model.trials:
        noun = "observations" if sample.response.trials is None else "trials"
        dropped.insert(0, f"{amount(sample.observations() + sample.observations(True))} {noun}")
    return "\n".join([" · ".join([f"{used:,} rows used", *dropped[:1]]), *dropped[1:]])


def _reading(results: Results) -> str:
    """Return the first note on how the table was read. The Data page has them all."""
    notes = results.fit.sample.table.notes
    first = textwrap.shorten(without_options(notes[0]), 110, placeholder="…") if notes else ""
    return f"{first} See Data for {pluralize(len(notes) - 1, 'more note')}." if notes[1:] else first


def _target(results: Results) -> str:
    sample = results.fit.sample
    if sample.response.positive is None:
        return f"{_with_unit(sample, sample.predicted)} ({sample.family.title})"
    return f"{sample.target}: {sample.response.positive} vs {sample.response.negative}"


def _features(results: Results) -> str:
    names = [column_label(feature.name, unit=False) for feature in results.fit.sample.features]
    return ", ".join(names) if len(names) <= 2 else f"{len(names)}: {', '.join(names)}"


def _condition(results: Results) -> str:
    number = results.fit.condition_number
    if number is None:
        return "No optimum"
    if math.isinf(number):
        return "Collinear columns"
    return f"Condition number {typeset(number, 2 if number < 10 else 3)}"
