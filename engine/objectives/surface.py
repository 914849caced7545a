"""A formula in one or two variables, as an objective."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.arrays import Floats, Integers
from engine.compiling import kernel
from engine.formulas.grammar import compiled
from engine.formulas.machine import run
from engine.intrinsics import SCRATCH, scratch
from engine.objectives.objective import EVALUATE, Data, Objective


@dataclass(eq=False)
class Surface(Objective):
    """Where the formula is undefined its value is +∞, which every method shies from."""

    text: str
    variables: tuple[str, ...]
    values: dict[str, float]
    """Of every other name in the formula."""
    home: Floats
    """The usual start."""
    curvature_bound: float = 1.0
    """The largest curvature that a descent from near there is likely to meet."""

    def __post_init__(self) -> None:
        self.program = program = compiled(self.text, self.variables)
        self.size, self.row_count, self.lasso = (
            len(self.variables),
            1,
            np.zeros(len(self.variables)),
        )
        inputs = [
            self.values.get(each, 0) if isinstance(each, str) else each for each in program.inputs
        ]
        vectors = (
            np.array(each, dtype=float) for each in (inputs, program.outputs, program.counts)
        )
        self.evaluate = evaluate_formula
        self.data = program.code, next(vectors), next(vectors), next(vectors)

    def restricted(self, origin: Floats, free: Integers) -> Self:
        variables = tuple(self.variables[j] for j in free)
        values = self.values | dict(zip(self.variables, origin.tolist(), strict=True))
        return replace(self, variables=variables, values=values, home=self.home[free])

    @property
    def lineage(self) -> object:
        return self.text, self.variables

    @property
    def stiffest(self) -> Floats:
        return self.curvature_bound * np.eye(self.size)

    @property
    def work(self) -> int:
        return 500 + 20 * len(self.program.code)


@kernel(EVALUATE, frozenset())
def evaluate_formula(x: Floats, gradient: Floats, hessian: Floats, data: Data) -> float:
    code, inputs, outputs, counts = data
    size = len(inputs) + len(code)
    registers = scratch() if size <= SCRATCH else np.empty(size)
    for j in range(len(inputs)):
        registers[j] = x[j] if j < len(x) else inputs[j]
    last = len(counts) - 1 if len(hessian) else len(gradient)
    run(code, registers, len(inputs), int(counts[last]))
    for j in range(len(gradient)):
        gradient[j] = registers[int(outputs[1 + j])]
    for j in range(len(hessian)):
        for k in range(j + 1):
            root = 1 + len(x) + j * (j + 1) // 2 + k
            hessian[j, k] = hessian[k, j] = registers[int(outputs[root])]
    value = float(registers[int(outputs[0])])
    return np.inf if np.isnan(value) else value
