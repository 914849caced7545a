"""A quadratic along its own eigenvectors, which costs only n multiplications to evaluate."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Floats, Integers
from engine.core.objective import EVALUATE, NO_MATRIX, NO_VECTOR, Data, Objective
from engine.jit.kernels import kernel


@kernel(EVALUATE)
def evaluate_diagonal(x: Floats, gradient: Floats, hessian: Floats, data: Data) -> float:
    eigenvalues, total = data[1], 0.0
    for i in range(len(x)):
        total += eigenvalues[i] * x[i] * x[i]
    for i in range(len(gradient)):
        gradient[i] = eigenvalues[i] * x[i]
    for i in range(len(hessian)):
        for j in range(len(hessian)):
            hessian[i, j] = eigenvalues[i] if i == j else 0.0
    return float(total / 2 + data[2][0])


@dataclass(eq=False)
class DiagonalQuadratic(Objective):
    """½ Σ λᵢxᵢ² + constant."""

    eigenvalues: Floats
    constant: float = 0.0

    def __post_init__(self) -> None:
        self.evaluate, self.default_start = evaluate_diagonal, np.ones(len(self.eigenvalues))
        self.data = NO_MATRIX, self.eigenvalues, np.array([self.constant]), NO_VECTOR
        self.most_curvature = float(self.eigenvalues.max())

    @property
    def lineage(self) -> object:
        return type(self), self.size

    @property
    def is_bounded(self) -> bool:
        return True

    @property
    def is_convex(self) -> bool:
        return True

    @cached_property
    def hessian_bound(self) -> Floats:
        return np.diag(self.eigenvalues)

    @property
    def work(self) -> int:
        return 500 + 3 * self.size

    def restricted(self, origin: Floats, free: Integers) -> "DiagonalQuadratic":
        held = origin.copy()
        held[free] = 0.0
        return DiagonalQuadratic(self.eigenvalues[free], self.value(held))
