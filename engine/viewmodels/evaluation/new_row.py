"""This module predicts a row that the user has typed, and shows the arithmetic."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.common.errors import InputError, join_names
from engine.common.formatting import denoised, figure, parse_number, typeset
from engine.problems.tabular.problem import TableProblem
from engine.problems.tabular.sample import Sample
from engine.problems.tabular.titles import class_title, column_title
from engine.tables.columns import level_code, on_rows, present, spelled
from engine.tables.table import Column, Labels, Numbers
from engine.viewmodels.evaluation.coefficients import coefficients_at
from engine.viewmodels.evaluation.predictions import typical_value

MEANS = {"logistic": "1 / (1 + exp(−z))", "probit": "Φ(z)", "poisson": "exp(z)", "linear": "z"}


class Prediction(NamedTuple):
    """A Prediction is what one set of coefficients says of a row, in the table's units."""

    coefficients: Floats
    products: Floats
    z: float
    mean: float
    """For classes, this is the probability of the positive one."""
    label: str | None
    """This is the predicted class, if there are classes."""


@dataclass(frozen=True, eq=False)
class NewRow:
    """A NewRow has a value for each of a model's features, and so for each of its terms."""

    problem: TableProblem
    texts: dict[str, str]
    """Each feature has its value as the table would hold it, before any dividing."""
    terms: Floats
    notes: tuple[str, ...]

    @property
    def mean_title(self) -> str:
        """Return what is predicted, and how z gives it."""
        sample = self.problem.sample
        formula, target = (
            MEANS.get(sample.family.name, "mean(z)"),
            column_title(sample, sample.predicted),
        )
        if positive := sample.response.positive:
            return f"P({class_title(sample, positive)}) = {formula}"
        return f"predicted {target} = {formula}"

    @np.errstate(all="ignore")
    def predict(self, x: Floats, cutoff: float) -> Prediction:
        design, sample = self.problem.design, self.problem.sample
        scaled, table = coefficients_at(self.problem, x)
        parts = scaled * (self.terms - design.shift) / design.spread  # these cancel less
        z = denoised(float(parts.sum()), float(np.abs(parts).sum()))
        mean, label = float(sample.family.mean(np.array([z]))[0]), None
        if sample.response.positive and not math.isnan(z):
            label = sample.response.class_names[not z > sample.family.link(cutoff)]
        return Prediction(table, table * self.terms + 0.0, z, mean, label)

    def sentence(self, prediction: Prediction) -> str:
        digits = 6 if prediction.label is None else 4
        said = f"{self.mean_title.rpartition(' = ')[0]} = {typeset(prediction.mean, digits)}"
        return said if prediction.label is None else f"{said}, so the class is {prediction.label}"


def new_row(problem: TableProblem, typed: Iterable[tuple[str, str | float]]) -> NewRow:
    """Return the row with these values. A feature that has none takes a typical one."""
    sample, given = problem.sample, dict[str, str]()
    for name, value in typed:
        text = value if isinstance(value, str) else spelled(value)
        if given.setdefault(name := sample.table.column(name).name, text) != text:
            raise InputError(f"{name} is given two different values. Give one.")
    texts = {each.name: given.get(each.name) or _typical(sample, each) for each in sample.features}
    values = {each: _value(sample, each, texts[each.name]) for each in sample.features}
    with np.errstate(all="ignore"):
        terms = [term.of(lambda each: np.array([values[each]]))[0] for term in problem.design.terms]
    return NewRow(problem, texts, np.array(terms), (*_notes(sample, given, texts, values),))


def trained_levels(sample: Sample, feature: Labels) -> list[str]:
    trained = on_rows(feature, sample.rows[: sample.train_count])
    assert isinstance(trained, Labels)
    return [feature.levels[code] for code in present(trained)]


def _typical(sample: Sample, feature: Column) -> str:
    value, level = typical_value(sample, feature)
    if isinstance(feature, Labels):
        return level
    return figure(value * sample.divisor(feature.name), 4).replace(",", "")


def _value(sample: Sample, feature: Column, text: str) -> float:
    """Return a level's code, or a number in the unit that it was divided into."""
    if isinstance(feature, Labels):
        code, known = level_code(feature, text), trained_levels(sample, feature)
        if feature.levels[code] not in known:
            raise InputError(
                f"No training row has {feature.name} = {text}. Choose from {join_names(known)}."
            )
        return code
    try:
        number = parse_number(text)
    except InputError as error:
        raise InputError(f"{feature.name}: {error}") from None
    if not math.isfinite(number):
        raise InputError(f"{feature.name} must be a finite number.")
    return number / sample.divisor(feature.name)


def _notes(
    sample: Sample, given: dict[str, str], texts: dict[str, str], values: dict[Column, float]
) -> Iterator[str]:
    if typical := [f"{name} = {text}" for name, text in texts.items() if not given.get(name)]:
        yield f"Not given, so the mean or commonest value: {join_names(typical, 3)}."
    if unused := [name for name in given if name not in texts]:
        yield f"Not among the features, so ignored: {join_names(unused, 3)}."
    outside = []
    for feature, value in values.items():
        name, divisor = feature.name, sample.divisor(feature.name)
        if divisor != 1:
            yield f"{name} is divided first: {texts[name]} ÷ {figure(divisor)} = {figure(value)}."
        trained = sample.values(feature)[: sample.train_count]
        if isinstance(feature, Numbers) and not trained.min() <= value <= trained.max():
            outside.append(name)
    if outside:
        yield f"An extrapolation, beyond the training rows in {join_names(outside, 3)}."
