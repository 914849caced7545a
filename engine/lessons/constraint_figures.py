"""This module works out the figures that a caption can quote of a problem's constraints."""

import math
from functools import lru_cache

import numpy as np

from engine.common.errors import unknown
from engine.core.problem import Problem
from engine.scene.pipeline import Results
from engine.scene.views import VIEWS
from engine.viewmodels.duality.dual_function import (
    dual_value,
    marked_multipliers,
    optimal_multipliers,
    priced_constraints,
)
from engine.viewmodels.duality.words import value_words


def multiplier(problem: Problem, name: str, as_price: bool = False) -> float | None:
    """Return the optimum's multiplier, or shadow price, of a constraint by its name or number."""
    constraints = problem.objective.constraints
    places = {str(i + 1): i for i in range(len(constraints))}
    places |= {label: i for i, label in enumerate(constraints.labels)}
    if (i := places.get(name or "1")) is None:
        raise unknown("constraint", name, places)
    value = float(optimal_multipliers(problem)[i])
    factor = problem.vocabulary.sign * float(constraints.signs[i]) if as_price else 1
    return None if math.isnan(value) else factor * value + 0.0


def dual_figure(results: Results) -> str | None:
    """Return g at the multipliers that the Scene marks, or else at the optimum's."""
    if not VIEWS["dual"].suits(problem := results.problem):
        return None
    priced = priced_constraints(results)
    marked = marked_multipliers(results, priced)
    place = optimal_multipliers(problem)[list(priced)] if marked is None else marked
    return None if np.isnan(place).any() else _dual_figure(problem, priced, tuple(place.tolist()))


@lru_cache(maxsize=2)
def _dual_figure(problem: Problem, priced: tuple[int, ...], place: tuple[float, ...]) -> str | None:
    value = dual_value(problem, priced, np.array(place))
    return None if math.isnan(value) else value_words(problem, value)
