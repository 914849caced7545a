"""This module evaluates a model's prediction over one or two of its features."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import contourpy
import numpy as np

from engine.common.arrays import Floats, Integers
from engine.common.errors import join_names
from engine.common.formatting import denoised, typeset
from engine.problems.tabular.design import Design
from engine.problems.tabular.problem import TableProblem
from engine.problems.tabular.ranking import telling_terms
from engine.problems.tabular.sample import Sample
from engine.problems.tabular.titles import column_title
from engine.tables.table import Column, Labels

MAX_POINTS = 2_000
MAX_NAMED = 4
GRID = (240, 160)
CURVE = (600,)
LOG_ODDS, TABLE = 8.0, 2048
"""Probabilities are shaded from a table of this many log-odds, out to this far each way."""


class Extent(NamedTuple):
    """An Extent is an axis: numbers from `low` to `high`, or a whole number for each level."""

    title: str
    low: float
    high: float
    levels: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class PredictionGrid:
    """A PredictionGrid holds what is needed to predict quickly over one or two features."""

    problem: TableProblem
    features: tuple[Column, ...]
    extents: tuple[Extent, ...]
    held: tuple[str, ...]
    """Where each of the other features is held, such as "age 54.4"."""
    shown: Integers
    """The rows that are drawn, as places in the sample."""
    points: Floats
    """The drawn rows' coordinates have a row for each feature. Levels are jittered."""
    coordinates: tuple[Floats, ...]
    varying: Integers
    varying_values: Floats
    """The terms that change over the grid, and their values there as the solver sees them."""
    fixed_values: Floats
    values: dict[Column, Floats]
    """Each feature at the grid's points along its axis, or the one value at which it is held."""

    @property
    def response(self) -> Floats:
        return self.problem.sample.response.values[self.shown]

    def predictors(self, parameters: Floats) -> Floats:
        """Return z over the grid. With two features, its rows go up and its columns across."""
        with np.errstate(all="ignore"):
            z = np.einsum("j,jk", parameters[self.varying], self.varying_values)
            z += parameters @ self.fixed_values
        return np.asarray(z).reshape([len(axis) for axis in reversed(self.coordinates)])

    @cached_property
    def sizes(self) -> Floats:
        """Return each drawn row's relative radius, such that its area shows its weight."""
        weights = self.problem.sample.response.weights
        if weights is None or weights.min() == weights.max():
            return np.ones(len(self.shown))
        sizes: Floats = np.round(8 * np.sqrt(weights[self.shown] / weights.max())) / 4
        return np.maximum(sizes, 0.5)

    @cached_property
    def range(self) -> tuple[float, float]:
        """Return the range of predictions that the colours span, ignoring a few extreme rows."""
        low, high = np.quantile(self.response, [0.02, 0.98]).tolist()
        return (
            (0.0, 1.0) if self._has_classes else (low, high) if low < high else (low - 1, low + 1)
        )

    @property
    def heights(self) -> tuple[float, float]:
        """Return the range of a curve's y axis, with room for a straight line to leave 0 to 1."""
        if self._has_classes:
            return padded(np.array([0.0, 1.0]))
        return (-0.4, 1.4) if self.problem.sample.response.counted else padded(self.response)

    def shades_of(self, predictions: Floats) -> Floats:
        low, high = self.range
        return np.clip((predictions - low) / (high - low), 0, 1)

    def shades(self, predictors: Floats) -> Floats:
        """Return the prediction over the grid, from 0 to 1 across `range`."""
        if not self._has_classes:
            return self.shades_of(self._mean(predictors))
        index = (np.clip(predictors, -LOG_ODDS, LOG_ODDS) + LOG_ODDS) * (TABLE / (2 * LOG_ODDS))
        return self._probabilities.take((index + 0.5).astype(np.intp))

    def lines(self, predictors: Floats, cutoff: float) -> list[Floats]:
        """Return the prediction's curve over one feature, or the decision boundary over two."""
        if len(self.coordinates) == 1:
            return [np.column_stack([self.coordinates[0], self._mean(predictors)])]
        if not self._is_crossed(predictors, cutoff):
            return []
        terms = self.problem.design.terms
        straight = all(len(terms[j].factors) == 1 and terms[j].level is None for j in self.varying)
        up, across = (slice(None, None, size - 1 if straight else 1) for size in predictors.shape)
        grid = self.coordinates[0][across], self.coordinates[1][up], predictors[up, across]
        level = self.problem.sample.family.link(cutoff)
        return [np.asarray(line) for line in contourpy.contour_generator(*grid).lines(level)]

    def crossings(self, predictors: Floats, cutoff: float) -> list[float]:
        """Return the decision boundary over one feature: where the curve passes the cutoff."""
        if not self._is_crossed(predictors, cutoff):
            return []
        excess, places = predictors - self.problem.sample.family.link(cutoff), self.coordinates[0]
        before = np.flatnonzero((excess[:-1] > 0) != (excess[1:] > 0))
        shares = excess[before] / (excess[before] - excess[before + 1])
        return list(places[before] + shares * (places[1] - places[0]))

    @property
    def footnote(self) -> str:
        """Return a note on what the plot leaves out."""
        sample, parts = self.problem.sample, []
        if self.held:
            few = join_names(self.held, MAX_NAMED)
            rest = " at typical values" * (len(self.held) > MAX_NAMED)
            parts.append(f"Predicted for {few}{rest}, not each row’s own")
        if len(self.shown) < len(sample.rows):
            parts.insert(0, f"{len(self.shown):,} of {len(sample.rows):,} rows drawn")
        if (self.sizes != 1).any():
            parts.insert(0, "Larger points stand for more observations")
        if sample.train_count < len(sample.rows):
            shaded = len(self.coordinates) == 2 and sample.response.positive is None
            parts.insert(0, f"Test rows are {'square' if shaded else 'hollow'}")
        return " · ".join(parts)

    @property
    def _has_classes(self) -> bool:
        return self.problem.sample.family.predicts == "classes"

    @cached_property
    def _probabilities(self) -> Floats:
        return self._mean(np.linspace(-LOG_ODDS, LOG_ODDS, TABLE + 1))

    def _mean(self, predictors: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return self.problem.sample.family.mean(predictors)

    def _is_crossed(self, predictors: Floats, cutoff: float) -> bool:
        if not self._has_classes:
            return False
        level = self.problem.sample.family.link(cutoff)
        return bool(-1e300 < predictors.min() < level < predictors.max() < 1e300)


def plotted_features(problem: TableProblem, wanted: tuple[str, ...] | None) -> tuple[Column, ...]:
    """Return the features asked for, or else the two most informative."""
    features = {feature.name: feature for feature in problem.sample.features}
    if wanted and set(wanted) <= set(features):
        return tuple(features[name] for name in wanted)
    terms = (problem.design.terms[j] for j in telling_terms(problem))
    ranked = dict.fromkeys(
        [*(factor for term in terms for factor in term.factors), *features.values()]
    )
    return tuple(feature for feature in features.values() if feature in [*ranked][:2])


def prediction_grid(problem: TableProblem, features: tuple[Column, ...]) -> PredictionGrid:
    """Build the grid over these features. Others are held at their means or commonest levels."""
    design, sample = problem.design, problem.sample
    random = np.random.default_rng(0)
    shown = np.sort(random.choice(len(sample.rows), min(len(sample.rows), MAX_POINTS), False))
    sizes = GRID if len(features) == 2 else CURVE
    extents, points, grid, at, held = [], [], [], {}, []
    for feature, size in zip(features, sizes, strict=True):
        extent, places, values = _axis(problem, feature, size)
        extents.append(extent)
        grid.append(np.linspace(extent.low, extent.high, size))
        points.append(places[shown] + bool(extent.levels) * random.uniform(-0.3, 0.3, len(shown)))
        at[feature] = values
    meshes = dict(zip(features, map(np.ravel, np.meshgrid(*at.values())), strict=True))
    for feature in sample.features:
        if feature not in features:
            value, words = typical_value(sample, feature)
            at[feature] = np.array([value])
            held.append(f"{column_title(sample, feature.name)} = {words}")
    varying, varying_values, fixed = _terms_over(design, at | meshes, int(np.prod(sizes)))
    return PredictionGrid(
        problem,
        features,
        tuple(extents),
        tuple(held),
        shown,
        np.array(points),
        tuple(grid),
        varying,
        varying_values,
        fixed,
        at,
    )


def _axis(problem: TableProblem, feature: Column, size: int) -> tuple[Extent, Floats, Floats]:
    """Return the extent, each row's position, and the feature's value at `size` even positions."""
    title, values = column_title(problem.sample, feature.name), problem.sample.values(feature)
    if isinstance(feature, Labels):
        codes, places = np.unique(values, return_inverse=True)
        extent = Extent(title, -0.5, len(codes) - 0.5, tuple(feature.levels[int(c)] for c in codes))
        return extent, places.astype(float), codes[np.arange(size) * len(codes) // size]
    low, high = padded(values)
    return Extent(title, low, high, ()), values, np.linspace(low, high, size)


def padded(values: Floats) -> tuple[float, float]:
    """Return a range with a little room around these values."""
    low, high = float(values.min()), float(values.max())
    room = 0.06 * (high - low) or 0.5 * abs(low) or 1.0
    return low - room, high + room


def typical_value(sample: Sample, feature: Column) -> tuple[float, str]:
    """Return a feature's mean or commonest level in the training rows, and how it is written."""
    values, weights = sample.values(feature)[: sample.train_count], sample.weights()
    if isinstance(feature, Labels):
        commonest = int(np.bincount(values.astype(int), weights).argmax())
        return commonest, feature.levels[commonest]
    mean = denoised(float(np.average(values, weights=weights)), float(np.abs(values).max()))
    return mean, typeset(mean)


def _terms_over(
    design: Design, at: dict[Column, Floats], count: int
) -> tuple[Integers, Floats, Floats]:
    fixed, varying = np.zeros(len(design.terms)), {}
    for j, term in enumerate(design.terms):
        values = (term.of(at.__getitem__) - design.shift[j]) / design.spread[j]
        if len(values) == count:
            varying[j] = values
        else:
            fixed[j] = values[0]
    return (
        np.array([*varying], dtype=np.int64),
        np.array([*varying.values()]).reshape(-1, count),
        fixed,
    )
