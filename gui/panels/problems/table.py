"""The choices that a lecture on a table starts with: the target, the features, the scaling."""

import math
import textwrap
from collections.abc import Callable
from functools import partial

from msgspec.structs import asdict, replace
from PySide6.QtWidgets import QPushButton

from engine.common.errors import pluralize
from engine.common.formatting import column_label, typeset, without_options
from engine.problems.regression.statement import scaling_formula
from engine.problems.tabular.model import Scale
from engine.problems.tabular.notes import amount
from engine.problems.tabular.sample import Sample
from engine.problems.tabular.spec import model_of
from engine.problems.tabular.titles import column_title
from engine.scene.pipeline import Results
from engine.viewmodels.evaluation.coefficients import region_words
from engine.viewmodels.exploration.choices import class_names
from gui.panels.form import Form
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import Caption, button, row, with_tooltip
from gui.toolkit.widgets.dropdown import Menu

SCALES: dict[Scale, str] = {
    "standard": "Standardized",
    "minmax": "Min-max",
    "center": "Centred",
    "none": "None",
}
SCALE_TIPS: dict[Scale, str] = {
    "standard": "Z-scores. The standard deviation, SD, divides by n and not by n − 1",
    "minmax": "Each column runs from 0 to 1",
    "center": "Each column has its mean subtracted",
    "none": "The solver sees the table’s own numbers",
}
CONSTANTS = "Symbols, above the plots, has each column’s constants."
PENALTY = (
    "Regularization: a term added to the loss to keep coefficients small. See Model and units."
)
UNSCALE = "Turn off", "Use the table’s own numbers, as a calculation by hand does"
STANDARDIZE = "Standardize", "Subtract each column’s mean, and divide by its standard deviation"
PENALIZE = "Add a penalty", "Give the loss a minimum"
UNPENALIZE = "Remove", "Minimize the loss alone, with no penalty"
REGION = "Whether it binds", "A region binds if the optimum would be elsewhere without it."
CONDITION = (
    "The ratio of the largest curvature at the optimum to the smallest. "
    "The larger it is, the more steps gradient descent needs."
)


class TableForm(Form):
    needs_a_table = True

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.rows = Caption(style="quiet")
        self.box.addWidget(self.rows)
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
            lambda results: model_of(results.scene.problem).scale,
            lambda scale: workspace.change_model(scale=scale),
            "How the columns are scaled before the solver sees them",
            tips=SCALE_TIPS,
        )
        self.formula, self.scaling_switch = self._line("Turn off", self._switch_scaling)
        self.penalty, self.penalty_switch = self._line("Add a penalty", self._switch_penalty)
        self.condition = Caption(style="quiet")
        self.box.addWidget(self.condition)
        for show in (self._show_table, self._show_scaling, self._show_penalty):
            self.follow(show)

    def _line(self, title: str, act: Callable[[], object]) -> tuple[Caption, QPushButton]:
        """Add a line of text with a link at its end, which is as high without the link."""
        text, link = Caption(style="quiet"), button(title, act, "link")
        self.box.addLayout(row((text, 1), link, gap=0))
        (policy := link.sizePolicy()).setRetainSizeWhenHidden(True)
        link.setSizePolicy(policy)
        return text, link

    def _show_table(self, results: Results) -> None:
        problem, sample = results.fit, results.fit.sample
        self.titles["Target"].show_text("Target" + " (a guess: check it)" * sample.guessed, True)
        self.rows.show_text(_rows(results))
        self.condition.show_text(_condition(results))
        with_tooltip(self.reading, "How it was read", " ".join(sample.table.notes))
        with_tooltip(self.rows, "Rows", " ".join(problem.notes))
        title, tip = REGION if sample.model.region else ("Condition number", CONDITION)
        with_tooltip(self.condition, title, problem.diagnosis or tip)

    def _show_scaling(self, results: Results) -> None:
        model = model_of(results.scene.problem)
        self.formula.show_text(scaling_formula(model))
        with_tooltip(
            self.formula, "The scaling’s formula", f"{SCALE_TIPS[model.scale]}. {CONSTANTS}"
        )
        title, tip = STANDARDIZE if model.scale == "none" else UNSCALE
        with_tooltip(self.scaling_switch, title, tip).setText(title)

    def _switch_scaling(self) -> None:
        is_off = model_of(self.workspace.scene.problem).scale == "none"
        self.workspace.change_model(scale="standard" if is_off else "none")

    def _show_penalty(self, results: Results) -> None:
        penalties = model_of(results.scene.problem).penalties.items()
        text = ", ".join(f"{name} {typeset(size, 3)}" for name, size in penalties if size)
        self.penalty.show_text(f"Penalty: {text}" if text else "No penalty")
        with_tooltip(self.penalty, "Penalty", PENALTY)
        title, tip = UNPENALIZE if text else PENALIZE
        with_tooltip(self.penalty_switch, title, tip).setText(title)
        self.penalty_switch.setVisible(bool(text) or not results.fit.reference.exists)

    def _switch_penalty(self) -> None:
        if any(model_of(self.workspace.scene.problem).penalties.values()):
            self.workspace.change_model(l2=0.0, l1=0.0)
        else:
            self.workspace.penalize()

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
        model = model_of(self.workspace.scene.problem)
        weights = None if model.weights == name else model.weights
        model = replace(model, trials=None, weights=weights)
        self.workspace.change_model(**asdict(model.predicting(name)))

    def _kept(self, classes: tuple[str, ...]) -> tuple[str, ...]:
        kept = model_of(self.workspace.scene.problem).classes
        return classes if kept is None else kept

    def _choose_positive(self, name: str) -> None:
        kept = model_of(self.workspace.scene.problem).classes
        if kept is None or name in kept:
            self.workspace.change_model(positive=name)
        else:  # it takes the place of the class that was positive
            others = (
                each for each in kept if each != model_of(self.workspace.scene.problem).positive
            )
            self.workspace.change_model(positive=name, classes=(name, *others))

    def _keep(self, classes: tuple[str, ...]) -> None:
        positive = model_of(self.workspace.scene.problem).positive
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
            only = menu.submenu("Keep only")
            only.aboutToShow.connect(fill_only)
        menu.addSeparator()
        menu.some_of(
            names,
            lambda: model_of(workspace.scene.problem).features or (),
            lambda features: choose(*features),
            least=1,
        )


def _with_unit(sample: Sample, name: str) -> str:
    """Return a column's name as the table has it, unless dividing it has changed its unit."""
    return name if sample.divisor(name) == 1 else column_title(sample, name)


def _rows(results: Results) -> str:
    sample = results.fit.sample
    used, count = len(sample.used_rows), sample.table.row_count
    text = f"{used:,} of {count:,} rows used" if used < count else f"{pluralize(used, 'row')} used"
    if not (sample.model.weights or sample.model.trials):
        return text
    noun = "observations" if sample.response.trials is None else "trials"
    total = amount(sample.observations() + sample.observations(True))
    return f"{text.removesuffix(' used')} · {total} {noun}"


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
    if results.fit.sample.model.region and results.fit.reference.exists:
        verb = "binds" if results.fit.is_held_back else "doesn’t bind"
        return f"{region_words(results.fit, units=False)} {verb}"
    number = results.fit.condition_number
    if number is None:
        return "No optimum"
    if math.isinf(number):
        return "Collinear columns"
    return f"Condition number {typeset(number, 2 if number < 10 else 3)}"
