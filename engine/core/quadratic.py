"""Small dense quadratic programs, which constrained methods solve at every step.

A convex one is turned into a least-distance problem, and that into non-negative least squares, as
in Lawson and Hanson (1974), Solving Least Squares Problems, chapter 23.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Integers, Mask


class Linearization(NamedTuple):
    """A Linearization asks of a move d that values + jacobian·d be at most 0, or equal to 0."""

    values: Floats
    jacobian: Floats
    is_equality: Mask

    def excess(self, values: Floats) -> Floats:
        """Return by how much each constraint is broken if it has these values."""
        return np.where(self.is_equality, np.abs(values), np.maximum(values, 0.0))

    def only(self, rows: Mask) -> "Linearization":
        return Linearization(self.values[rows], self.jacobian[rows], self.is_equality[rows])


class QpSolution(NamedTuple):
    """A QpSolution is a move d and multipliers λ for which Bd + g + Aᵀλ = 0."""

    move: Floats
    multipliers: Floats


def signed_least_squares(rows: Floats, target: Floats, is_free: Mask) -> Floats:
    """Return the weights with which the rows add up nearest to a target, ≥ 0 unless free."""
    from scipy.optimize import nnls

    weights = np.zeros(len(rows) + np.count_nonzero(is_free))
    if len(rows):
        with suppress(RuntimeError, ValueError):  # it has cycled, or a number isn't finite
            both = np.vstack([rows, -rows[is_free]]) if len(weights) > len(rows) else rows
            weights = nnls(both.T, target, maxiter=30 * len(weights))[0]
    signed = weights[: len(rows)]
    signed[is_free] -= weights[len(rows) :]
    return signed


def solve_qp(
    hessian: Floats, gradient: Floats, linear: Linearization, softness: Floats | None = None
) -> QpSolution | None:
    """Minimize ½dᵀBd + gᵀd subject to linear constraints. Return None if they contradict.

    Parameters
    ----------
    hessian : ndarray
        B, which must be positive definite.
    gradient : ndarray
        g.
    linear : Linearization
    softness : ndarray, optional
        Where this is above 0, a constraint may be broken, at a quadratic cost that is in inverse
        proportion to it.

    Examples
    --------
    >>> above_1 = Linearization(np.ones(1), -np.eye(1), np.array([False]))
    >>> solve_qp(np.eye(1), np.zeros(1), above_1)
    QpSolution(move=array([1.]), multipliers=array([1.]))
    """
    values, jacobian, is_equality = linear
    try:
        factor = np.linalg.cholesky(hessian)
        if len(values) == 0:
            return QpSolution(np.asarray(np.linalg.solve(hessian, -gradient), float), np.empty(0))
        whiten = np.linalg.inv(factor)
    except np.linalg.LinAlgError:
        return None
    newton = -(whiten @ gradient) @ whiten
    rows, gaps = jacobian @ whiten.T, values + jacobian @ newton
    norms = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    norms[norms == 0] = np.inf
    if (worst := (linear.excess(gaps) / norms).max(initial=0.0)) == 0:
        return QpSolution(newton, np.zeros(len(values)))
    soft = np.zeros(len(values)) if softness is None else softness * (norms < np.inf)
    give = [np.diag(np.sqrt(soft))[:, soft > 0]] if softness is not None else []
    rows = np.column_stack([rows / norms[:, None], *give, gaps / norms / worst])
    weights = signed_least_squares(rows, np.eye(rows.shape[1])[-1], is_equality)
    active = (weights != 0).nonzero()[0]
    solution = _on_active_set(hessian, gradient, linear, active, soft[active] * norms[active] ** 2)
    if solution is None:
        return None
    left = linear.excess(values + jacobian @ solution.move) / norms
    reach = (
        worst
        + np.sqrt(abs(gradient @ newton))
        + np.sqrt(abs(solution.move @ hessian @ solution.move))
    )
    is_consistent = (
        left[soft == 0].max(initial=0.0) <= 1e-9 * reach and 1 - weights @ rows[:, -1] > 1e-14
    )
    return solution if is_consistent else None


def _on_active_set(
    hessian: Floats, gradient: Floats, linear: Linearization, active: Integers, give: Floats
) -> QpSolution | None:
    """Solve the KKT equations of the active constraints, which restores the digits of a tiny d."""
    n, normals, multipliers = len(gradient), linear.jacobian[active], np.zeros(len(linear.values))
    system = np.diag(np.concatenate([gradient, -give]))
    system[:n, :n], system[n:, :n], system[:n, n:] = hessian, normals, normals.T
    try:
        found = np.linalg.solve(system, -np.concatenate([gradient, linear.values[active]]))
    except np.linalg.LinAlgError:
        return None
    multipliers[active] = np.where(linear.is_equality[active], found[n:], found[n:].clip(0))
    return QpSolution(found[:n], multipliers) if np.isfinite(found).all() else None


def shortest_move(linear: Linearization, softness: Floats | None = None) -> QpSolution | None:
    """Return the shortest move that meets some linear constraints."""
    size = linear.jacobian.shape[1]
    return solve_qp(np.eye(size), np.zeros(size), linear, softness)


def split_space(normals: Floats) -> tuple[Floats, Floats]:
    """Return orthonormal columns that span some normals, and others that span their tangents."""
    norms = np.linalg.norm(normals, axis=1, keepdims=True)
    _, sizes, axes = np.linalg.svd(normals / np.where(norms > 0, norms, 1.0))
    rank = np.count_nonzero(sizes > 1e-10)
    return axes[:rank].T, axes[rank:].T


def is_positive_definite(matrix: Floats, margin: float = 1e-13) -> bool:
    """Return whether a matrix is positive definite beyond rounding, whatever its rows' units."""
    from scipy.linalg.lapack import dpotrf  # a fifth of the cost of numpy's, on a small matrix

    factor, failure = dpotrf(matrix, lower=True, clean=False)
    return not failure and bool((factor.diagonal() ** 2 > margin * matrix.diagonal()).all())


def convexified(
    hessian: Floats, jacobian: Floats, is_held: Mask, residual: Floats, units: Floats
) -> Floats:
    """Return the Hessian if it is positive definite, or else a matrix like it that is.

    Curvature along the constraints that are held is kept if it is all positive, since that
    alone sets Newton's step. Other curvatures are made positive, and at least so large that the
    `residual` gradient leads no further than a few `units`.
    """
    if not np.isfinite(hessian).all():
        hessian = np.zeros_like(hessian)
    if is_positive_definite(hessian, 1e-7 if len(jacobian) else 1e-13):  # a QP needs more digits
        return hessian
    areas = np.outer(units, units)
    scaled = hessian * areas
    least = max(np.linalg.norm(residual * units) / 3, 1e-13 * np.abs(scaled).max()) or 1.0

    def positive(matrix: Floats, least: float) -> Floats:
        values, axes = np.linalg.eigh(matrix)
        return np.asarray((axes * np.maximum(np.abs(values), least)) @ axes.T)

    if is_held.any():
        across, along = split_space(jacobian[is_held] * units)
        reduced, coupling = along.T @ scaled @ along, along.T @ scaled @ across
        if np.linalg.eigvalsh(reduced).min(initial=np.inf) > least / 100:
            schur = across.T @ scaled @ across - coupling.T @ np.linalg.solve(reduced, coupling)
            kept: Floats = (
                scaled
                + across
                @ (positive(schur, max(least, 1e-2 * np.abs(scaled).max())) - schur)
                @ across.T
            ) / areas
            if is_positive_definite(kept):
                return kept
    return np.asarray(positive(scaled, least) / areas)
