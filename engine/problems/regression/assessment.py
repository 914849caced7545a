"""Whether a run on a regression has reached the optimum, and if not, how far off it is."""

import numpy as np

from engine.common.arrays import Floats
from engine.common.formatting import figure
from engine.core.assessment import Advice, Assessment, RunEnd
from engine.core.objective import Point
from engine.core.problem import NEAR
from engine.core.vectors import length
from engine.problems.regression.lasso import lasso_newton_point
from engine.problems.tabular.problem import TableProblem
from engine.problems.tabular.remedies import l2_remedy


def assess(problem: TableProblem, end: RunEnd) -> Assessment:
    if problem.diagnosis:
        return Assessment("falling", advice=Advice("", (l2_remedy(problem),)))
    if end.has_diverged:
        return Assessment("slope")
    if problem.is_optimal(end.point):
        many = "It is one of many, as columns are collinear." * bool(problem.reference.flat.size)
        return Assessment("minimum", "the optimum", many)
    advice = collinear_advice(problem) if _undercuts(problem, end.point) else None
    return Assessment("slope", remark=_shortfall(problem, end.point), advice=advice)


def collinear_advice(problem: TableProblem) -> Advice:
    return Advice("Columns are collinear, or nearly so.", (l2_remedy(problem),))


def is_at_the_optimum(problem: TableProblem, point: Point) -> bool:
    """Return whether a point is the optimum, in the solver's units and in standardized ones."""
    reference, objective = problem.reference, problem.objective
    if reference.flat.size and abs(point.loss - reference.loss) <= 1e-14 * abs(reference.loss):
        return True  # with collinear columns, only the loss is sure to be well defined
    if objective.is_smooth:
        remaining = reference.stop_metric @ point.gradient
    elif length(point.x) > 1e9 * (reference.size + length(reference.parameters)):
        return False  # out here, the move that remains is lost in x's rounding
    else:
        hessian = objective.hessian(reference.parameters)
        move = lasso_newton_point(point, hessian, objective.lasso) - point.x
        remaining = np.linalg.solve(reference.basis, move) / reference.size
    own = length(reference.basis @ remaining) * reference.size
    near = length(remaining) < NEAR and own < NEAR * (1 + length(point.x))
    return near and not _undercuts(problem, point)


def _undercuts(problem: TableProblem, point: Point) -> bool:
    """Return whether a solver beat the reference by telling nearly collinear columns apart."""
    best = problem.reference.loss
    margin = 1e-7 * best + 1e-20 * problem.reference.size**2
    return problem.reference.flat.size > 0 and point.loss < best - margin


def _shortfall(problem: TableProblem, point: Point) -> str:
    """Say how far a point is from the optimum, in loss and in its worst coefficient."""
    gap = point.loss - problem.reference.loss
    if _undercuts(problem, point):
        return f"The loss is {figure(-gap, 3)} below the reference, which omits collinear columns."
    best = problem.reference.nearest_optimum(point.x)
    errors = np.abs(problem.coefficients(point.x) - problem.coefficients(best))
    # A collinear term has no one best value to be held against.
    worst = int(np.argmax(errors * _reach(problem) * np.where(problem.ambiguous, 1e-30, 1)))
    units = " in the table’s units" * (problem.sample.model.scale != "none")
    height = f"{figure(gap, 3)} above the best" if gap > 0 else "within rounding of the best"
    if gap < 0 and problem.is_beyond_solvers:
        height = f"{figure(-gap, 3)} below the true least, which only rounding in the terms allows"
    return (
        f"The loss is {height}, and {problem.design.names[worst]} is "
        f"{figure(errors[worst], 3)} from its best value{units}."
    )


def _reach(problem: TableProblem) -> Floats:
    """Return how far a unit of each coefficient moves a prediction, to compare errors by."""
    reach = problem.design.spread.copy()
    reach[problem.free] /= np.diag(problem.reference.basis)
    return reach
