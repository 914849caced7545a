"""The reference: what is known of a problem's optimum, independently of the solvers on show."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.common.arrays import Floats

Minimum = Literal["attained", "infimum", "unbounded", "infeasible", "unknown"]
"""Whether the least loss is reached, only approached, or absent, as far as that has been shown."""


@dataclass(frozen=True, eq=False)
class Reference:
    """The optimum to full precision, or the reason that there is none.

    Attributes
    ----------
    minimum : Minimum
    loss : float
        The least loss or the infimum, and −∞ if no bound is known.
    parameters : ndarray
        The optimum, or without one a point in the region of interest.
    size : float
        A length that is typical of the problem, of which tolerances and margins are shares.
    """

    minimum: Minimum
    loss: float
    parameters: Floats
    size: float

    @staticmethod
    def unknown(start: Floats) -> "Reference":
        """Return the reference of a problem whose optimum is not known, such as a network's."""
        return Reference("unknown", -math.inf, start, 1 + float(np.linalg.norm(start)))

    @property
    def exists(self) -> bool:
        return self.minimum == "attained"

    def nearest_optimum(self, x: Floats) -> Floats:
        """Return the optimum nearest to x, where there is a whole valley of them."""
        return self.parameters
