"""This module computes the log-likelihood, deviances and AIC, as R's `glm` does."""

import math
from typing import NamedTuple

from engine.problems.tabular.rows import RowSet


class Likelihood(NamedTuple):
    log_likelihood: float
    deviance: float
    null_deviance: float
    aic: float
    """NaN with a penalty or a region that binds: the terms then don't count as whole parameters."""


def null_deviance(train: RowSet) -> float:
    """Return the deviance of the intercept alone, or of z = 0 in a model that has none."""
    has_intercept = train.problem.sample.model.intercept
    return train.deviance_about_mean if has_intercept else train.deviance_at(0.0)


def likelihood(train: RowSet, loss: float, null: float) -> Likelihood:
    """Return the likelihood at a summed loss that has no penalty in it."""
    problem, deviance = train.problem, train.deviance(loss)
    log_likelihood = -problem.sample.neg_log_likelihood(loss)
    count = problem.estimated + (train.family.predicts == "numbers")  # the variance is one more
    aic = math.nan if problem.is_shrunk else 2 * (count - log_likelihood)
    return Likelihood(log_likelihood, deviance, null, aic)


def best_loss(train: RowSet) -> float:
    """Return the reference's summed loss with no penalty, or the infimum if there is no optimum."""
    problem = train.problem
    if not problem.reference.exists:
        return problem.reference.loss / problem.objective.row_weight
    return train.loss(problem.best_predictors)
