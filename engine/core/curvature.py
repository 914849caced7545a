"""The diagonalization of a Hessian, for Newton's method and for the Hessian's inverse."""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Mask

FLAT = 1e-14
"""A curvature this far below the largest is lost in rounding."""


class Curvature(NamedTuple):
    """A Curvature diagonalizes a Hessian H, so that axesᵀ H axes = diag(values)."""

    axes: Floats
    values: Floats

    @property
    def zero_tolerance(self) -> float:
        """The size below which a value is 0 within rounding."""
        return FLAT * float(np.abs(self.values).max(initial=1.0))

    @property
    def flat(self) -> Mask:
        """Which of the values are 0 within rounding."""
        return np.abs(self.values) < self.zero_tolerance

    @property
    def is_indefinite(self) -> bool:
        return bool(self.values.min(initial=0.0) < -1e4 * self.zero_tolerance)

    @property
    def positive(self) -> Floats:
        """The absolute values, each at least `zero_tolerance`."""
        return np.maximum(np.abs(self.values), self.zero_tolerance)

    @property
    def inverse(self) -> Floats:
        """The inverse of H, once its values are made positive."""
        return (self.axes / self.positive) @ self.axes.T

    @property
    def pseudo_inverse(self) -> Floats:
        """The same as `inverse`, but 0 along the flat axes."""
        return (self.axes * ~self.flat / self.positive) @ self.axes.T


def diagonalize(hessian: Floats) -> Curvature:
    """Diagonalize H after scaling it to a unit diagonal, so the parameters' units don't matter."""
    if not np.isfinite(hessian).all():
        return Curvature(np.eye(len(hessian)), np.ones(len(hessian)))
    scales = np.sqrt(np.abs(np.diag(hessian)))
    scales[scales < 1e-100] = 1.0
    if np.count_nonzero(hessian) == len(hessian) > 100 and np.diag(hessian).min() > 1e-200:
        return Curvature(np.diag(1 / scales), np.ones(len(hessian)))  # it is diagonal already
    values, axes = np.linalg.eigh(hessian / np.outer(scales, scales))
    return Curvature(axes / scales[:, None], values)
