"""The reference of a confined regression, by Newton's method on models that keep the region."""

from dataclasses import replace

import numpy as np

from engine.common.arrays import Floats, Integers
from engine.common.progress import Progress
from engine.core.objective import Point
from engine.problems.regression.collinearity import find_dependence
from engine.problems.regression.fitting import fit_reference, size_of, starting_point
from engine.problems.regression.lasso import proximal_newton
from engine.problems.regression.regions.sets import Ball, L2Ball, Region
from engine.problems.tabular.objective import GlmObjective
from engine.problems.tabular.reference import GlmReference

UNDERFLOW = 1e-140
"""The square of a smaller curvature is lost, and Newton's method has nothing left to go by."""


@np.errstate(all="ignore")
def fit_confined(
    objective: GlmObjective, region: Region, unconfined: GlmReference, progress: Progress
) -> GlmReference:
    """Return the optimum within a region. It is `unconfined` itself if that lies inside."""
    if unconfined.exists and region.violation(unconfined.parameters) == 0:
        return unconfined
    size, has_intercept = objective.size, not region.confined[0]

    def target(point: Point, hessian: Floats) -> Floats:
        has_curvature = hessian.max() > UNDERFLOW
        return region.newton_point(point, hessian, progress)[0] if has_curvature else point.x

    best, _ = proximal_newton(objective, starting_point(objective, has_intercept), target)
    basis = unconfined.basis
    if unconfined.predictors is not None:  # those polynomials don't suit a fit that is held back
        basis = np.diag(1 / np.sqrt(np.diag(objective.products) / objective.observations + 1e-300))
    to_standard: Floats = np.asarray(np.linalg.inv(basis), float)
    nothing = np.zeros((size, 0))
    reference = GlmReference(
        minimum="attained",
        loss=best.loss,
        parameters=best.x,
        size=size_of(objective, to_standard @ best.x, has_intercept),
        separation="none",
        separated_rows=0,
        aliased=np.arange(0),
        basis=basis,
        flat=to_standard @ _ties(objective, region, best) if len(unconfined.aliased) else nothing,
        runaway=nothing,
        inverse_hessian=np.zeros((size, size)),
        covariance=None,
    )
    if unconfined.exists or isinstance(region, Ball):
        return reference
    moving = np.flatnonzero((best.x != 0) | ~region.confined)
    return _with_runaway(reference, objective, region, moving, progress)


def _ties(objective: GlmObjective, region: Region, best: Point) -> Floats:
    """Return the directions in which collinear terms can trade places, and stay optimal."""
    slopes, is_ball = region.slopes(best), isinstance(region, Ball)
    rounding = 1e-8 * np.abs(objective.at(0 * best.x).gradient).max()
    price = np.abs(slopes[region.confined]).max() if is_ball else 0.0
    if objective.ridge.any() or (price > rounding and isinstance(region, L2Ball)):
        return np.zeros((objective.size, 0))
    pulls = np.abs(best.gradient) - objective.lasso if is_ball else -slopes
    tied = np.flatnonzero((best.x != 0) | ~region.confined | (pulls >= price - rounding))
    null_space = find_dependence(objective.restricted(0 * best.x, tied)).null_space
    return np.asarray(np.eye(objective.size)[:, tied] @ null_space)


def _with_runaway(
    levelled: GlmReference,
    objective: GlmObjective,
    region: Region,
    moving: Integers,
    progress: Progress,
) -> GlmReference:
    """Return the infimum if the terms that the region leaves free to move separate the classes."""
    if len(moving) == 0:
        return levelled
    rest = objective.restricted(np.zeros(objective.size), moving)
    if (part := fit_reference(rest, False, not region.confined[0], progress)).exists:
        return levelled
    embedding, basis = np.eye(objective.size)[:, moving], np.eye(objective.size)
    basis[np.ix_(moving, moving)] = part.basis
    return replace(
        levelled,
        minimum="infimum",
        loss=part.loss,
        parameters=region.project(embedding @ part.parameters),
        size=part.size,
        separation=part.separation,
        separated_rows=part.separated_rows,
        separated=part.separated,
        basis=basis,
        flat=embedding @ part.flat,
        runaway=embedding @ part.runaway,
    )
