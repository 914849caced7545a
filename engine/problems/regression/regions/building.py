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
from engine.problems.regression.regions.sets import L1Ball, L2Ball, NonNegative, Region
from engine.problems.tabular.model import NORMS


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
    return kind(f"{norm} ≤ {typeset(model.radius, 6)}", confined, lasso, model.radius, used)
