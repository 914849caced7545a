"""The problem of minimizing a quadratic whose eigenvalues are spread out, or lie in clusters."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from engine.common.arrays import Floats
from engine.common.formatting import SUBSCRIPTS, figure, typeset
from engine.core.assessment import Assessment, RunEnd
from engine.core.objective import Point
from engine.core.parameters import SliderSpec, Vocabulary
from engine.core.problem import Problem
from engine.core.statement import Math, Statement, Symbol
from engine.core.theory import Spectrum
from engine.core.vectors import length
from engine.problems.spectrum.objective import DiagonalQuadratic

OBJECTIVE = Math(r"f(\mathbf{x})=\frac{1}{2}\sum_{i=1}^{n}\lambda_i\,x_i^2", "f(x) = ½ Σᵢ λᵢ xᵢ²")
ALONG_THE_AXES = (
    "Any convex quadratic has this form along its eigenvectors. Methods that treat each variable "
    "apart, such as coordinate descent and Adam, find it easier than a rotated one."
)


def chosen_eigenvalues(size: int, kappa: float, clusters: int, width: float) -> Floats:
    """Return eigenvalues from 1 to κ, in evenly spaced clusters, or with none evenly spread.

    A cluster's width is a share of the distance from its start to the next one's.

    Examples
    --------
    >>> chosen_eigenvalues(6, 9.0, clusters=3, width=0.0)
    array([1., 1., 5., 5., 9., 9.])
    """
    groups = np.array_split(np.arange(size), min(clusters or size, size))
    places = np.concatenate(
        [k + width * np.arange(len(each)) / len(each) for k, each in enumerate(groups)]
    )
    return np.asarray(1 + (kappa - 1) * places / (places[-1] or 1.0))


@dataclass(frozen=True, eq=False)
class SpectrumProblem(Problem):
    objective: DiagonalQuadratic
    eigenvalues: Floats
    """Of every variable, held ones too, in ascending order."""
    numbers: dict[str, tuple[SliderSpec, float]]

    vocabulary: ClassVar = Vocabulary("this function", "f", optimum="minimum")

    @property
    def title(self) -> str:
        return "Clustered spectrum" if self.numbers["clusters"][1] else "Spread spectrum"

    @cached_property
    def all_names(self) -> tuple[str, ...]:
        return tuple(f"x{j + 1}" for j in range(len(self.eigenvalues)))

    def symbol(self, j: int) -> str:
        return self.all_names[j].translate(SUBSCRIPTS)

    def label(self, name: str) -> str:
        return name.translate(SUBSCRIPTS)

    def axis_title(self, j: int) -> str:
        return f"{self.symbols[j]}  (λ = {typeset(self.objective.eigenvalues[j], 4)})"

    @property
    def sliders(self) -> dict[str, tuple[SliderSpec, float]]:
        has_clusters = self.numbers["clusters"][1]
        return {
            name: each for name, each in self.numbers.items() if has_clusters or name != "width"
        }

    @property
    def statement(self) -> Statement:
        size, spread = f"{len(self.eigenvalues):,}", self._spread
        return Statement(
            self.title,
            OBJECTIVE,
            symbols=(Symbol("n", f"{size} variables"), Symbol("λᵢ", f"the eigenvalues: {spread}")),
            remarks=(*self.held_values, ALONG_THE_AXES),
            summaries=("  ·  ".join([*self.held_values, f"n = {size}", f"λᵢ: {spread}"]),),
        )

    @property
    def _spread(self) -> str:
        """A phrase that says where the eigenvalues are."""
        values, clusters = self.eigenvalues, int(self.numbers["clusters"][1])
        span, distinct = f"from 1 to {typeset(values[-1], 6)}", len(np.unique(values))
        if distinct == 1:
            return "all 1"
        if not 1 < clusters < len(values):
            return f"evenly spread {span}"
        return f"{clusters:,} {'distinct values' if distinct == clusters else 'clusters'} {span}"

    def optimality(self, point: Point) -> float:
        """Return the distance to the minimum, as a share of the default start's."""
        return length(point.x) / math.sqrt(len(point.x))

    def assess(self, end: RunEnd) -> Assessment:
        if not end.is_lost and self.is_optimal(end.point):
            return Assessment("minimum", "the minimum")
        gap = end.point.loss - self.reference.loss
        return Assessment("slope", remark=f"f is {figure(gap, 3)} above its minimum.")

    @cached_property
    def spectrum(self) -> Spectrum:
        objective, hessian = self.objective, self.objective.hessian_bound
        spectrum = Spectrum(objective.size, objective.most_curvature, hessian, hessian)
        vars(spectrum)["curvatures"] = objective.eigenvalues  # they need not be computed
        return spectrum

    @property
    def usual_view(self) -> Floats:
        return np.outer([-1.5, 1.5], np.ones(len(self.free)))

    @property
    def default_axes(self) -> tuple[int, ...]:
        """The flattest direction and the steepest."""
        return tuple(sorted({0, len(self.free) - 1}))

    @property
    def may_soar(self) -> bool:
        return False
