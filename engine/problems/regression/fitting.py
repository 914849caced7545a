"""Finding the reference: Newton's method in standardized coordinates, and then the diagnosis."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from engine.common.arrays import Floats, Integers
from engine.common.errors import InputError
from engine.common.progress import Progress
from engine.core.curvature import Curvature
from engine.core.objective import Point
from engine.problems.regression.collinearity import find_dependence, independence
from engine.problems.regression.lasso import minimize_with_lasso
from engine.problems.regression.separation import separated_rows
from engine.problems.tabular.design import measure, unscaling
from engine.problems.tabular.objective import GlmObjective
from engine.problems.tabular.outliers import bulk_of
from engine.problems.tabular.reference import GlmReference
from engine.solvers.line_search import backtrack
from engine.solvers.second_order.newton import newton_direction

PILOT_ROWS = 20_000

Scaling = Callable[[Floats], tuple[float, float]]
"""Gives a column's shift and spread."""


@np.errstate(all="ignore")  # held values can make anything overflow, which is then refused
def fit_reference(
    objective: GlmObjective, standardized: bool, has_intercept: bool, progress: Progress
) -> GlmReference:
    """Return the reference fit. Any intercept comes first, and `standardized` says that T is I."""
    if standardized:
        reference = _fit(objective, has_intercept, progress)
    else:
        reference = _fit_scaled(
            objective, partial(_by_moments, objective.case_weights), has_intercept, progress
        )
    if reference.separation == "quasi" and has_intercept:
        # Beside one wild value, the rest of a column looks constant, and so that row separated.
        return _fit_scaled(objective, _by_medians, has_intercept, progress)
    return reference


def _by_moments(weights: Floats | None, column: Floats) -> tuple[float, float]:
    return measure(column, weights, "standard", may_shift=True)


def _by_medians(column: Floats) -> tuple[float, float]:
    median, spread = bulk_of(column)
    return median, spread or 1.0


def _fit_scaled(
    objective: GlmObjective, scaling: Scaling, has_intercept: bool, progress: Progress
) -> GlmReference:
    shift, spread = np.zeros(objective.size), np.ones(objective.size)
    for j, column in enumerate(objective.columns):
        if not has_intercept:
            spread[j] = np.sqrt(np.average(column**2, weights=objective.case_weights)) or 1.0
        elif j > 0:
            shift[j], spread[j] = scaling(column)
    columns = objective.columns - shift[:, None]
    columns /= spread[:, None]
    ridge, lasso = objective.ridge / spread**2, objective.lasso / spread
    standard = replace(objective, columns=columns, ridge=ridge, lasso=lasso)
    reference, basis = _fit(standard, has_intercept, progress), unscaling(shift, spread)
    return replace(reference, parameters=basis @ reference.parameters, basis=basis)


def _fit(objective: GlmObjective, has_intercept: bool, progress: Progress) -> GlmReference:
    axes, penalized = np.eye(objective.size), objective.is_penalized
    pilot = _pilot(objective, has_intercept, progress)
    # More rows can neither make columns collinear nor separate classes that overlap.
    sound = pilot is not None and pilot.exists and len(pilot.aliased) == 0
    kept, aliased, flat = independence(objective.size) if sound else find_dependence(objective)
    if penalized:
        kept, flat = np.arange(objective.size), flat[:, :0]
    fitted = objective.restricted(np.zeros(objective.size), kept)
    fitted = fitted.with_rank(full=not penalized)
    best, curvature = _minimize(fitted, _start(fitted, has_intercept, pilot, kept), progress)

    separated = np.zeros(0, dtype=bool) if penalized or sound else separated_rows(fitted, best.x)
    runaway = flat[:, :0]
    if separated.any():
        rest = fitted.on_rows(~separated)
        finite, _, directions = find_dependence(rest)
        kept, runaway = kept[finite], axes[:, kept] @ directions
        fitted = rest.restricted(np.zeros(rest.size), finite)
        best, curvature = _minimize(fitted, fitted.at(np.zeros(fitted.size)), progress)

    embedding = axes[:, kept]
    covariance = None if penalized else _covariance(fitted, best, curvature)
    return GlmReference(
        minimum="infimum" if separated.any() else "attained",
        loss=best.loss,
        parameters=embedding @ best.x,
        separation="none" if not separated.any() else "complete" if separated.all() else "quasi",
        separated_rows=int(separated.sum()),
        aliased=aliased,
        basis=axes,
        flat=flat,
        runaway=runaway,
        inverse_hessian=embedding @ curvature.inverse @ embedding.T,
        covariance=None if covariance is None else embedding @ covariance @ embedding.T,
        size=size_of(objective, embedding @ best.x, has_intercept),
        separated=separated if separated.any() else None,
    )


def _pilot(objective: GlmObjective, has_intercept: bool, progress: Progress) -> GlmReference | None:
    """Return the fit of a few rows of a long table, or None for a short one."""
    stride = len(objective.response) // max(PILOT_ROWS, 200 * objective.size)
    if stride < 4:
        return None
    few = objective.on_rows(slice(None, None, stride))
    return _fit(replace(few, row_weight=few.row_weight * stride), has_intercept, progress)


def _start(
    objective: GlmObjective, has_intercept: bool, pilot: GlmReference | None, kept: Integers
) -> Point:
    """Return a start: the pilot's fit if all the rows bear it out, else zeros or an intercept."""
    if (
        pilot
        and (point := objective.at_before_curvature(pilot.parameters[kept])).loss < 1.5 * pilot.loss
    ):
        return point
    return starting_point(objective, has_intercept)


def starting_point(objective: GlmObjective, has_intercept: bool) -> Point:
    """Return the better of zeros and an intercept alone."""
    starts = [np.zeros(objective.size)]
    if has_intercept and objective.family.predicts != "classes" and objective.response.any():
        mean = float(np.average(objective.response, weights=objective.case_weights))
        level = objective.family.link(mean) - objective.offset.mean()
        starts.append(level * np.eye(objective.size)[0])
    return min(map(objective.at, starts), key=lambda point: point.loss)


def _minimize(objective: GlmObjective, point: Point, progress: Progress) -> tuple[Point, Curvature]:
    """Newton's method until rounding has the last word."""
    idle = 0
    if objective.size == 0:
        return point, objective.curvature(point.x)
    if not objective.is_smooth:
        return minimize_with_lasso(objective, point, progress)
    unit = objective.row_weight * objective.observations * _unit(objective) ** 2
    for _ in range(2_000):
        progress("Finding the optimum", None)
        curvature = objective.curvature(point.x)
        direction = newton_direction(curvature, point)
        # With separated classes, a penalty's optimum can have a loss far below any fixed unit.
        negligible = 1e-21 * (min(unit, point.loss) if objective.ridge.any() else unit)
        if idle == 3 or -(point.gradient @ direction) <= negligible:
            if np.linalg.norm(direction) < 1e-9 * np.linalg.norm(point.x):  # too short to test
                return point._replace(x=point.x + direction), curvature
            last = objective.at(point.x + direction)
            better = np.linalg.norm(last.gradient) <= np.linalg.norm(point.gradient)
            return last if better else point, curvature
        before, point = (
            point,
            backtrack(objective.at_before_curvature, point, direction).taken.point,
        )
        idle = idle + 1 if before.loss - point.loss <= 1e-15 * abs(point.loss) else 0
    raise InputError(
        "No optimum could be found to within rounding. Use a lower degree, milder held values or "
        "a larger L2 penalty."
    )


def _unit(objective: GlmObjective) -> float:
    """Return the natural size of a linear predictor."""
    if objective.family.predicts != "numbers":
        return 1.0
    y = objective.response
    return _by_moments(objective.case_weights, y)[1] if np.ptp(y) else float(abs(y[0]) or 1.0)


def size_of(objective: GlmObjective, best: Floats, has_intercept: bool) -> float:
    """Return the optimum's size, which a huge intercept must not inflate."""
    if has_intercept and objective.family.predicts == "numbers":
        best = np.r_[1e-6 * best[0], best[1:]]
    return _unit(objective) + float(np.linalg.norm(best))


def _covariance(objective: GlmObjective, best: Point, curvature: Curvature) -> Floats | None:
    """Return the inverse expected information, as in R: for least squares, times RSS/(n − p)."""
    if objective.family.expected_weights is not None:
        curvature = objective.with_rank(full=True).curvature(best.x, expected=True)
    dispersion = objective.row_weight
    if objective.family.predicts == "numbers":
        if (freedom := objective.observations - objective.size) <= 0:
            return None
        dispersion = 2 * best.loss / freedom
    return None if curvature.flat.any() else dispersion * curvature.inverse
