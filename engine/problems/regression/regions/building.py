"""A regression is confined here to the region that its model names."""

from dataclasses import replace

import numpy as np

from engine.common.errors import InputError
from engine.common.formatting import figure, typeset
from engine.common.progress import Progress
from engine.common.values import require
from engine.problems.regression.problem import RegressionProblem
from engine.problems.regression.regions.fitting import fit_confined
from engine.problems.regression.regions.problem import ConfinedRegression
from engine.problems.regression.regions.sets import Ball, L1Ball, L2Ball, NonNegative, Region
from engine.problems.tabular.model import NORMS
from engine.problems.tabular.objective import GlmObjective


def confine(problem: RegressionProblem, progress: Progress) -> ConfinedRegression:
    region = _region_of(problem)
    reference = fit_confined(problem.objective, region, problem.reference, progress)
    objective = replace(problem.objective, region=region)
    return ConfinedRegression(
        objective, reference, problem.free, problem.held, problem.design, region, problem.reference
    )


def _region_of(problem: RegressionProblem) -> Region:
    """Return the set that is left to the free parameters. As in a penalty, held ones count."""
    model, lasso = problem.sample.model, problem.objective.lasso
    is_slope = problem.design.penalty(1.0) > 0
    confined, held = is_slope[problem.free], problem.held * is_slope
    require(
        bool(confined.any()),
        "A region leaves the intercept free, and no other term can move. Release or add one.",
    )
    if model.region == "nonnegative":
        for j in np.flatnonzero(held < 0):
            raise InputError(
                f"{problem.all_names[j]} is held at {figure(held[j])}, so the coefficients can't "
                "all be non-negative. Hold it at 0 or more."
            )
        labels = (f"{problem.symbol(j)} ≥ 0" for j in problem.free[confined].tolist())
        return NonNegative(tuple(labels), confined, lasso)
    kind, norm = L1Ball if model.region == "l1" else L2Ball, NORMS[model.region or ""]
    used = float(np.linalg.norm(held, kind.order))
    require(
        used < model.radius,
        f"The held terms alone have {norm} = {figure(used)}, which leaves no room within "
        f"R = {figure(model.radius)}. Raise R, or hold them nearer to 0.",
    )
    ball = kind(f"{norm} ≤ {typeset(model.radius, 6)}", confined, lasso, model.radius, used)
    if not confined[0]:
        ball.intercepts = _intercepts(problem.objective, ball)
    return ball


def _intercepts(objective: GlmObjective, ball: Ball) -> tuple[float, float]:
    """Return a range that holds the best intercept, wherever in the ball the slopes are.

    There, some row's z is at least that of the intercept alone, and some row's is at most that.
    Under least squares the same is true of their mean.
    """
    columns, offset, weights = objective.columns[1:], objective.offset, objective.case_weights
    mean, predicts = (
        float(np.average(objective.response, weights=weights)),
        objective.family.predicts,
    )
    require(
        predicts == "numbers" or 0 < mean < (1 if predicts == "classes" else np.inf),
        "The target is the same in every training row, so the intercept has no best value.",
    )
    if predicts == "numbers":
        columns = np.average(columns, axis=1, weights=weights)[:, None]
        offset = np.average(offset, weights=weights, keepdims=True)
    level, reach = objective.family.link(mean), ball.reach(columns)
    return level - float((offset + reach).max()), level - float((offset - reach).min())
