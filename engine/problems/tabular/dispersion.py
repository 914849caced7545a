"""How much more than a model allows its counts vary, and the errors that allow for that."""

import math
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, weights_of
from engine.common.formatting import figure
from engine.problems.tabular.problem import TableProblem

NOTEWORTHY = 3
"""The standard deviations above 1 beyond which a dispersion is no longer put down to chance."""


class Dispersion(NamedTuple):
    value: float
    """Pearson's χ² over its degrees of freedom, or NaN if the fit has no standard errors."""
    freedom: float
    std_errors: Floats

    @property
    def sentence(self) -> str:
        if math.isnan(self.value):
            return ""
        opening = f"The dispersion is {figure(self.value, 3)}, where the model assumes 1"
        if self.value <= 1 + NOTEWORTHY * math.sqrt(2 / self.freedom):
            return f"{opening}. The quasi errors allow for it."
        return (
            f"{opening}, so its errors, p-values and intervals overstate the evidence. "
            f"The quasi errors, {figure(math.sqrt(self.value), 3)} times as large, allow for it."
        )


def dispersion_of(problem: TableProblem) -> Dispersion | None:
    """Return the dispersion of counts or proportions, as R's quasi families estimate it."""
    sample, objective, family = problem.sample, problem.objective, problem.sample.family
    if family.predicts != "counts" and sample.response.trials is None:
        return None
    repeats = weights_of(sample.response.repeats, sample.part(test=False))
    groups = sample.train_count if repeats is None else float(repeats.sum())
    freedom, value = groups - problem.estimated, math.nan
    if freedom > 0 and not problem.is_shrunk:
        z = problem.best_predictors
        with np.errstate(all="ignore"):
            misses = objective.response - family.mean(z)
            squares = objective.weighted(np.where(misses == 0, 0, misses**2 / family.variance(z)))
        if problem.reference.separated is not None:
            squares = squares[~problem.reference.separated]
        value = float(squares.sum()) / freedom
    return Dispersion(value, freedom, problem.std_errors * math.sqrt(value))
