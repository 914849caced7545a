"""A quadratic with a chosen spectrum, as a kind of problem."""

from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from engine.common.errors import unknown
from engine.common.formatting import whole_number
from engine.common.progress import Progress
from engine.common.values import require
from engine.core.parameters import SliderSpec, split_held
from engine.core.problem import Problem
from engine.core.reference import Reference
from engine.problems.spec import BuildContext, Example, ProblemSpec
from engine.problems.spectrum.objective import DiagonalQuadratic
from engine.problems.spectrum.problem import SpectrumProblem, chosen_eigenvalues
from engine.running.run import Run

MOST_VARIABLES = 1_000
SCALES = {
    "n": SliderSpec("Variables n", 50, 2, MOST_VARIABLES, True, True, "The number of variables"),
    "kappa": SliderSpec(
        "Condition κ",
        100,
        1,
        10_000,
        True,
        help="The condition number, as the eigenvalues run from 1 to κ",
    ),
    "clusters": SliderSpec(
        "Clusters", 0, 0, 20, is_whole=True, help="Groups of eigenvalues. 0 spreads them evenly"
    ),
    "width": SliderSpec(
        "Cluster width", 0, 0, 1, help="At 0 a cluster is one repeated value, and at 1 they touch"
    ),
}
SPELLINGS = {"κ": "kappa", "k": "clusters"}


class SpectrumSpec(ProblemSpec, frozen=True):
    n: int = 50
    kappa: float = 100.0
    clusters: int = 0
    """With none, the eigenvalues are evenly spread."""
    width: float = 0.0

    kind: ClassVar = "spectrum"
    key: ClassVar = "spectrum"
    shared_options: ClassVar = ("function", "set")
    noun: ClassVar = "a chosen spectrum"
    list_name: ClassVar = "functions"
    menu_heading: ClassVar = "Large quadratics"

    def __post_init__(self) -> None:
        require(2 <= self.n <= MOST_VARIABLES, f"n must be from 2 to {MOST_VARIABLES:,}.")
        require(1 <= self.kappa <= 1e12, "The condition number kappa must be from 1 to 1e12.")
        require(self.clusters >= 0, "The number of clusters can't be negative.")
        require(0 <= self.width <= 1, "A cluster's width must be from 0 to 1.")

    def build(self, context: BuildContext) -> Problem:
        context.precompile(self.kernel_names)
        eigenvalues = chosen_eigenvalues(self.n, self.kappa, self.clusters, self.width)
        free, held = split_held(self.variables, context.hold, "variable")
        objective = DiagonalQuadratic(eigenvalues).restricted(held, free)
        reference = Reference("attained", objective.constant, np.zeros(len(free)), 1.0)
        return SpectrumProblem(objective, reference, free, held, eigenvalues, self.numbers)

    @property
    def kernel_names(self) -> tuple[str, ...]:
        return ("engine.problems.spectrum.objective:evaluate_diagonal",)

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(f"x{j + 1}" for j in range(self.n))

    def has_same_parameters(self, other: ProblemSpec) -> bool:
        return isinstance(other, SpectrumSpec) and other.n == self.n

    @property
    def numbers(self) -> dict[str, tuple[SliderSpec, float]]:
        return {name: (scale, getattr(self, name)) for name, scale in SCALES.items()}

    def with_slider(self, name: str, value: float) -> Self:
        if (name := SPELLINGS.get(name, name)) not in SCALES:
            raise unknown("slider", name, SCALES)
        return self.changed(
            **{name: whole_number(float(value)) if SCALES[name].is_whole else value}
        )

    def without_sliders(self) -> object:
        return self.kind, self.n

    @classmethod
    def examples(cls) -> dict[str, Example]:
        formula = "sum(i=1..n, lambda[i] x[i]^2)/2"
        return {
            "spectrum": Example(
                "Spread spectrum",
                "a bowl in n variables, with eigenvalues spread from 1 to kappa:",
                formula,
                cls(),
            ),
            "clustered-spectrum": Example(
                "Clustered spectrum",
                "the same, with its eigenvalues in a few clusters:",
                formula,
                cls(clusters=5),
            ),
        }

    def with_options(self, options: dict[str, Any]) -> Self:
        spec = self
        for name, value in options.get("set", ()):
            spec = spec.with_slider(name, value)
        return spec

    def write_script(self, run: Run, path: Path, progress: Progress) -> None:
        from engine.problems.spectrum.script import write_script

        write_script(run, path, progress)
