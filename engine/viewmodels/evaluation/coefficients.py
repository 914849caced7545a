"""This module gives coefficients as views show them: in both units, with rounding noise as 0."""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.common.formatting import SUBSCRIPTS, denoised, typeset
from engine.core.problem import Problem
from engine.problems.tabular.model import NORMS
from engine.problems.tabular.problem import TableProblem

IN_TABLE_UNITS = "table’s units"


class Coefficients(NamedTuple):
    """Coefficients holds every parameter of one point, in two systems of units."""

    scaled: Floats
    """These are the numbers that the solver works with."""
    table: Floats


def scaled_title(problem: Problem) -> str:
    """Return a column heading for the solver's units, or "" if they are the table's."""
    return "" if problem.unscaling is None else problem.solver_units.removesuffix(" units")


@np.errstate(all="ignore")
def coefficients_at(problem: Problem, x: Floats) -> Coefficients:
    """Return a point's coefficients. A model's is 0 if its effect is lost in rounding."""
    scaled = problem.parameters(x)
    if isinstance(problem, TableProblem):
        sizes, aim = problem.design.magnitudes
        scaled = denoised(scaled, max(float(np.abs(scaled * sizes).max()), aim) / sizes)
    if (matrix := problem.unscaling) is None:
        return Coefficients(scaled, scaled)
    return Coefficients(scaled, denoised(matrix @ scaled, np.abs(matrix) @ np.abs(scaled)))


def best_coefficients(problem: Problem) -> Coefficients:
    """Return the optimum's coefficients, with NaN for any that has no one finite best value."""
    best, reference = problem.best_coefficients, problem.reference
    if not isinstance(problem, TableProblem):
        best = denoised(best, np.abs(problem.coefficients(problem.start(None))))
        return Coefficients(best, best)
    scaled, table = coefficients_at(problem, reference.parameters)
    # A scaled intercept depends on the slopes, so it may run away though the table's doesn't.
    is_missing = np.isnan(best) & ~problem.infinite
    is_missing[problem.free] |= problem.reference.infinite(np.eye(len(problem.free)))
    return Coefficients(np.where(is_missing, np.nan, scaled), best * (table != 0) + 0.0)


def shown_loss(problem: Problem, loss: float) -> float:
    """Return a loss, as 0 if it is that of a model whose residuals are all rounding noise."""
    return 0.0 if isinstance(problem, TableProblem) and problem.is_exact_fit(loss) else float(loss)


def penalty_words(problem: TableProblem) -> str:
    """Return the penalties in force, such as "L2 penalty λ₂ = 0.1", or "" if there are none."""
    return " and ".join(
        f"{name} penalty λ{name[1].translate(SUBSCRIPTS)} = {typeset(strength, 6)}"
        for name, strength in problem.sample.model.penalties.items()
        if strength
    )


def region_words(problem: TableProblem, units: bool = True) -> str:
    """Return the region in force, such as "‖β‖₁ ≤ 2 (standardized)", or "" if there is none."""
    model, scaled = problem.sample.model, scaled_title(problem) * units
    if model.region in NORMS:
        return f"{NORMS[model.region]} ≤ {typeset(model.radius, 6)}" + f" ({scaled})" * bool(scaled)
    return "β ≥ 0" if model.region else ""
