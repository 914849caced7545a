"""The reference: a regression's optimum to full precision, or the reason that it has none.

It is always found in standardized coordinates u, where the solver's parameters are T·u, so that it
is just as exact for a solver that is given raw units.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from engine.analysis.dependence import find_dependence, moved_by
from engine.analysis.separation import separated_rows
from engine.arrays import Floats, Integers, Mask
from engine.data.design import measure, unscaling
from engine.errors import InputError
from engine.objectives.objective import Point
from engine.objectives.regression import Regression
from engine.progress import Progress
from engine.solvers.line_search import backtrack
from engine.solvers.newton import newton_direction

Separation = Literal["none", "quasi", "complete"]
WARM_START_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Reference:
    loss: float
    """The least loss, or the infimum if there is no optimum."""
    parameters: Floats
    """The optimum, with aliased terms at 0. With separation, the optimum of the other rows."""
    separation: Separation
    separated_rows: int
    aliased: Integers
    basis: Floats
    """T."""
    flat: Floats
    """Directions of u along which the loss doesn't change."""
    runaway: Floats
    """Directions of u that span those along which the loss falls for ever."""
    inverse_hessian: Floats
    """In u, at the optimum. Its rows and columns for terms that were set aside are 0."""
    covariance: Floats | None
    """Of u. A penalized fit has none that would be valid."""
    size: float
    """1 + ‖u‖ at the optimum, with the target's size in place of the 1 for a linear model."""

    @property
    def exists(self) -> bool:
        return self.separation == "none"

    @cached_property
    def gauge(self) -> Floats:
        """Takes a gradient to the Newton step that remains in u, as a share of `size`."""
        return self.inverse_hessian @ self.basis.T / self.size

    def infinite(self, coefficients: Floats) -> Mask:
        """Which coefficients, each a row of weights on the solver's parameters, run away."""
        return moved_by(self.runaway, coefficients @ self.basis)

    def ambiguous(self, coefficients: Floats) -> Mask:
        """Which coefficients have many best values, because columns are collinear."""
        return moved_by(self.flat, coefficients @ self.basis)

    def std_errors(self, coefficients: Floats) -> Floats:
        if self.covariance is None:
            return np.full(len(coefficients), np.nan)
        weights = coefficients @ self.basis
        return np.sqrt(np.maximum(((weights @ self.covariance) * weights).sum(axis=1), 0))

    def nearest_optimum(self, x: Floats) -> Floats:
        """Of the optima, of which there are many if columns are collinear, the one nearest x."""
        directions = self.basis @ self.flat
        if directions.size == 0:
            return self.parameters
        along = np.linalg.lstsq(directions, x - self.parameters)[0]
        return np.asarray(self.parameters + directions @ along)


def fit_reference(
    objective: Regression, standardized: bool, has_intercept: bool, progress: Progress
) -> Reference:
    """`has_intercept` says that the first parameter is one, and `standardized` that T is I."""
    standard, basis = objective, np.eye(objective.size)
    if not standardized:
        standard, basis = _standardize(objective, has_intercept)
    kept, aliased, flat = find_dependence(standard.products)
    if penalized := bool(objective.ridge.any()):
        kept, flat = np.arange(objective.size), flat[:, :0]
    fitted = standard.restricted(np.zeros(objective.size), kept)
    best, hessian = _minimize(fitted, _warm_start(fitted, has_intercept, progress), progress)

    separated = np.zeros(0, dtype=bool) if penalized else separated_rows(fitted, best.x)
    runaway = flat[:, :0]
    if separated.any():
        rest = fitted.on_rows(~separated)
        finite, _, directions = find_dependence(rest.products)
        kept, runaway = kept[finite], np.eye(objective.size)[:, kept] @ directions
        fitted = rest.restricted(np.zeros(rest.size), finite)
        best, hessian = _minimize(fitted, np.zeros(fitted.size), progress)

    embedding = np.eye(objective.size)[:, kept]
    covariance = None if penalized else _covariance(fitted, best, hessian)
    return Reference(
        loss=best.loss,
        parameters=basis @ embedding @ best.x,
        separation="none" if not separated.any() else "complete" if separated.all() else "quasi",
        separated_rows=int(separated.sum()),
        aliased=aliased,
        basis=basis,
        flat=flat,
        runaway=runaway,
        inverse_hessian=embedding @ np.linalg.inv(hessian) @ embedding.T,
        covariance=None if covariance is None else embedding @ covariance @ embedding.T,
        size=_unit(objective) + float(np.linalg.norm(best.x)),
    )


def _standardize(objective: Regression, has_intercept: bool) -> tuple[Regression, Floats]:
    shift, spread = np.zeros(objective.size), np.ones(objective.size)
    for j, column in enumerate(objective.columns):
        if not has_intercept:
            spread[j] = np.sqrt(np.mean(column**2)) or 1.0
        elif j > 0:
            shift[j], spread[j] = measure(column, "standard", may_shift=True)
    columns = objective.columns - shift[:, None]
    columns /= spread[:, None]
    standard = replace(objective, columns=columns, ridge=objective.ridge / spread**2)
    return standard, unscaling(shift, spread)


def _warm_start(objective: Regression, has_intercept: bool, progress: Progress) -> Floats:
    """The best of: zeros, the intercept alone, and on a long table the fit of a few of its rows."""
    starts, row_count = [np.zeros(objective.size)], len(objective.response)
    if has_intercept and objective.family.predicts != "classes":
        level = objective.family.link(float(objective.response.mean())) - objective.offset.mean()
        starts.append(level * np.eye(objective.size)[0])
    if (stride := row_count // max(WARM_START_ROWS, 200 * objective.size)) >= 4:
        few = objective.on_rows(np.arange(row_count) % stride == 0)
        few = replace(few, row_weight=few.row_weight * stride)
        starts.append(_minimize(few, starts[-1], progress)[0].x)
    return min(starts, key=objective.value)


def _minimize(objective: Regression, start: Floats, progress: Progress) -> tuple[Point, Floats]:
    """Newton's method until rounding has the last word. Returns the end, and the Hessian there."""
    point, idle = objective.at(start), 0
    if objective.size == 0:
        return point, np.zeros((0, 0))
    unit = objective.row_weight * len(objective.response) * _unit(objective) ** 2
    for _ in range(2_000):
        progress("Finding the optimum", None)
        hessian = objective.hessian(point.x)
        direction = newton_direction(hessian, point)
        if idle == 3 or -(point.gradient @ direction) <= 1e-21 * unit:
            last = objective.at(point.x + direction)
            better = np.linalg.norm(last.gradient) <= np.linalg.norm(point.gradient)
            return last if better else point, hessian
        before, point = point, backtrack(objective, point, direction)
        idle = idle + 1 if before.loss - point.loss <= 1e-15 * abs(point.loss) else 0
    raise InputError("No optimum could be found. Hold fewer parameters, or at milder values.")


def _unit(objective: Regression) -> float:
    """The natural size of a linear predictor."""
    if objective.family.predicts != "numbers":
        return 1.0
    return float(objective.response.std() or abs(objective.response[0]) or 1.0)


def _covariance(objective: Regression, best: Point, hessian: Floats) -> Floats | None:
    """The inverse of the expected information, as R has it; for least squares, times RSS/(n − p)."""
    if objective.family.expected_weights is not None:
        hessian = objective.information(best.x)
    dispersion = objective.row_weight
    if objective.family.predicts == "numbers":
        if (freedom := len(objective.response) - objective.size) == 0:
            return None
        dispersion = 2 * best.loss / freedom
    return np.asarray(dispersion * np.linalg.inv(hessian))
