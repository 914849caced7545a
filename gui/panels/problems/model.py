"""The rarer choices of the model: its family, its loss, its terms, its units and the split."""

from functools import partial
from typing import Any

from engine.common.formatting import whole_number
from engine.core.settings import rounded
from engine.problems.tabular.families.catalog import FAMILIES
from engine.problems.tabular.model import NORMS, Model
from engine.problems.tabular.spec import model_of
from engine.problems.tabular.target import family_of
from engine.scene.pipeline import Results
from engine.tables.table import Labels, Numbers
from gui.panels.form import Form, Rebuilt
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import label
from gui.toolkit.widgets.dropdown import Menu

MAX_LISTED = 60
PREDICTS = {
    "classes": "Predicts the probability of one of two classes",
    "counts": "Predicts a count: 0, 1, 2 and so on",
    "numbers": "Predicts a number, by least squares",
}
REGIONS = {None: "None", "l1": "L1 ball", "l2": "L2 ball", "nonnegative": "Non-negative"}
REGION_TIPS: dict[str | None, str] = {
    "l1": "The sum of the coefficients’ sizes is at most R: the lasso’s diamond",
    "l2": "The root of the sum of their squares is at most R: ridge regression’s disc",
    "nonnegative": "No coefficient is below 0",
}


class ModelForm(Form):
    needs_a_table = True

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        families = {name: name.capitalize() for name in FAMILIES}
        self.choice(
            "Family",
            families,
            partial(_of_model, "family"),
            self._choose_family,
            "The kind of regression, which decides the loss",
            beside=True,
            tips={name: PREDICTS[each.predicts] for name, each in FAMILIES.items()},
        )
        self._counts(
            "Weights", "weights", "The column that says how many observations each row stands for"
        )
        self._counts(
            "Trials",
            "trials",
            "The column that says how many trials the target's successes are out of",
        )
        self._option(
            "Loss",
            "loss",
            {"mean": "Mean", "sum": "Sum"},
            "The mean of the rows’ losses, or their sum, which needs steps n times smaller",
        )
        self._number(
            "L2 penalty",
            "l2",
            "Ridge: adds λ₂/2 times the sum of the squared coefficients, which shrinks them",
        )
        self._number(
            "L1 penalty",
            "l1",
            "Lasso: adds λ₁ times the sum of the absolute coefficients, which sets some to 0",
        )
        self.choice(
            "Region",
            REGIONS,
            partial(_of_model, "region"),
            self._choose_region,
            "A constraint on the coefficients, bar the intercept, in the solver’s units",
            beside=True,
            tips=REGION_TIPS,
        )
        self._number(
            "Degree",
            "degree",
            "The polynomial degree: above 1, it adds powers and products of the features",
            whole=True,
        )
        self.box.addWidget(
            self.switch(
                "Intercept",
                partial(_of_model, "intercept"),
                partial(self._set, "intercept"),
                "Whether the model has a constant term, β₀",
            )
        )
        self.menu(
            "Categories",
            _categorical,
            self._fill_categorical,
            "Which features are categorical. Text always is, and a column of number codes can be",
            beside=True,
        )
        self._option(
            "Dummies",
            "dummies",
            {"drop-first": "Drop first", "all": "All"},
            "Dummy variables are a 0 or 1 column for each category. The first is usually left out",
        )
        self._number(
            "Test size",
            "test_size",
            "The share of rows kept out of training to test the model on, such as 0.2",
        )
        self._number("Seed", "seed", "The random seed, which decides the test rows", whole=True)
        self._option(
            "Scale on",
            "scale_on",
            {"train": "Training", "all": "All rows"},
            "The rows that give the scaling its constants, such as the mean and the SD",
        )
        self.box.addWidget(Rebuilt(workspace, _divisible, self._units, needs_a_table=True))

    def _set(self, field: str, value: object) -> None:
        self.workspace.change_model(**{field: value})

    def _option(self, title: str, field: str, options: dict[str, str], tip: str) -> None:
        self.choice(
            title, options, partial(_of_model, field), partial(self._set, field), tip, beside=True
        )

    def _number(self, title: str, field: str, tip: str, whole: bool = False) -> None:
        kind = whole_number if whole else float
        self.number(
            title, partial(_of_model, field), lambda value: self._set(field, kind(value)), tip
        )

    def _counts(self, title: str, field: str, tip: str) -> None:
        def fill(menu: Menu, results: Results) -> None:
            sample = results.fit.sample
            chosen = _of_model(field, results)
            taken = {sample.target, sample.model.weights, sample.model.trials} - {chosen}
            numbers = (each.name for each in sample.table.columns if isinstance(each, Numbers))
            names = {None: "None"} | {name: name for name in numbers if name not in taken}
            menu.one_of(names, chosen, partial(self._count_by, field))

        self.menu(
            title, lambda results: _of_model(field, results) or "None", fill, tip, beside=True
        )

    def _count_by(self, field: str, name: str | None) -> None:
        """Use a column as weights or trials. It stops being a feature, and trials clear classes."""
        model = model_of(self.workspace.scene.problem)
        features = tuple(each for each in model.features or () if each != name)
        changes: dict[str, object] = {field: name, "features": features or None}
        if field == "trials" and name != model.trials:
            family = model.family if name and family_of(model).predicts == "classes" else None
            changes |= {"family": family, "positive": None, "classes": None}
        self.workspace.change_model(**changes)

    def _choose_region(self, region: str | None) -> None:
        """Confine the model. A first ball is half as large as the optimum needs, so it binds."""
        radius, model = Model().radius, model_of(self.workspace.scene.problem)
        if region in NORMS and model.region in NORMS:
            radius = model.radius
        elif region in NORMS and (results := self.workspace.fitted):
            radius = rounded(results.fit.binding_radius(1 if region == "l1" else 2) / 2)
        self.workspace.change_model(region=region, radius=radius)

    def _choose_family(self, family: str) -> None:
        results = self.workspace.fitted
        target = results and results.fit.sample.table.column(results.fit.sample.target)
        if FAMILIES[family].predicts == "classes" or isinstance(target, Labels):
            self._set("family", family)
        else:
            self.workspace.change_model(family=family, positive=None, classes=None, trials=None)

    def _fill_categorical(self, menu: Menu, results: Results) -> None:
        sample = results.fit.sample
        columns = (sample.table.column(feature.name) for feature in sample.features)
        names = {column.name: column.name for column in columns if isinstance(column, Numbers)}
        menu.heading("Treat as categories" if names else "No feature holds numbers")
        chosen = partial(self._set, "categorical")
        menu.some_of(names, lambda: model_of(self.workspace.scene.problem).categorical, chosen)

    def _units(self, results: Results) -> Form:
        form = Form(self.workspace)
        form.needs_a_table = True
        if names := _divisible(results):
            form.box.addWidget(label("Units: divide a column by", "quiet"))
        for name in names:
            form.number(
                name,
                partial(_divisor, name),
                partial(self._divide, name),
                f"Change the unit of {name}: 1000 turns grams into kilograms",
            )
        return form

    def _divide(self, name: str, divisor: float) -> None:
        divisors = dict(model_of(self.workspace.scene.problem).divide) | {name: divisor}
        self._set("divide", tuple(pair for pair in divisors.items() if pair[1] != 1))


def _of_model(field: str, results: Results) -> Any:
    return getattr(model_of(results.scene.problem), field)


def _divisor(name: str, results: Results) -> float:
    return results.fit.sample.divisor(name)


def _divisible(results: Results) -> list[str]:
    sample = results.fit.sample
    target = sample.table.column(sample.target)
    has_unit = sample.family.predicts == "numbers" or sample.divisor(sample.target) != 1
    columns = (*sample.features[:MAX_LISTED], *[target] * has_unit)
    return [column.name for column in columns if isinstance(column, Numbers)]


def _categorical(results: Results) -> str:
    return ", ".join(model_of(results.scene.problem).categorical) or "Text only"
