"""A typed formula serves as an objective."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np

from engine.common.arrays import Floats, Integers
from engine.core.constraints import Constraints, Unconstrained
from engine.core.objective import EVALUATE, Data, Objective
from engine.formulas.convexity import Form, forms_of
from engine.formulas.grammar import parse
from engine.formulas.intervals import Interval, bounds_of, may_be_singular
from engine.formulas.machine import run
from engine.formulas.programs import Expression, compiled, lasso_weights
from engine.formulas.tape import Tape
from engine.jit.intrinsics import SCRATCH, scratch
from engine.jit.kernels import kernel
from engine.problems.function.constraints import is_semidefinite


@dataclass(eq=False)
class FormulaObjective(Objective):
    """A FormulaObjective evaluates a formula. Where that is undefined, its value is +∞."""

    text: str
    variables: tuple[str, ...]
    values: dict[str, float]
    """Every other name in the formula has its value here."""
    default_start: Floats
    """The usual start."""
    curvature_bound: float = 1.0
    """The largest curvature that a descent from near there is likely to meet."""
    reach: float = 5.0
    """The width of the usual view, within which a line search looks for lower ground."""
    has_constant: bool = True
    """Whether the terms that no variable is in are counted."""
    splits_lasso: bool = False
    """Whether terms such as 2|x| are an L1 penalty, which the derivatives leave out."""
    parsed: Expression | None = None
    """What the text was read as, if that isn't its usual reading."""
    subject_to: Constraints | None = None

    is_program = True

    def __post_init__(self) -> None:
        self.size, self.row_count = len(self.variables), 1
        self.expression = self.parsed or Expression.of(parse(self.text))
        self.constraints = self.subject_to or Unconstrained(self.size)
        self.lasso = self._lasso_weights if self.splits_lasso else np.zeros(self.size)
        split = tuple(compress(self.variables, self.lasso))
        self.program = program = compiled(self.expression, self.variables, self.has_constant, split)
        inputs = [
            self.values.get(each, 0) if isinstance(each, str) else each for each in program.inputs
        ]
        vectors = (
            np.array(each, dtype=float) for each in (inputs, program.outputs, program.counts)
        )
        self.evaluate = evaluate_formula
        self.data = program.code, next(vectors), next(vectors), next(vectors)

    @cached_property
    def without_constant(self) -> Self:
        """Return the function without its constant term, which would only cost digits."""
        return replace(self, has_constant=False)

    @cached_property
    def composite(self) -> Self:
        """Return the function as a smooth part plus an L1 penalty, if it has terms such as 2|x|."""
        return replace(self, splits_lasso=True) if self._lasso_weights.any() else self

    @cached_property
    def _lasso_weights(self) -> Floats:
        weights = np.array(lasso_weights(self.expression, self.variables, self.values))
        return np.where(weights > 0, weights, 0.0)

    @cached_property
    def _bounds(self) -> list[Interval]:
        """An interval holds each register of the program, whatever the variables are."""
        return bounds_of(*self.data[:2], self.size)

    @cached_property
    def singular_rows(self) -> list[list[int]]:
        """These rows of the program may divide by 0, or take the logarithm of 0."""
        rows = self.program.code[: self.program.counts[0]].astype(int).tolist()
        bounds = self._bounds
        return [[kind, a, b] for kind, a, b in rows if may_be_singular(kind, bounds[a], bounds[b])]

    @property
    def lower_bound(self) -> float:
        """Return a value that the function is proved never to fall below, or −∞."""
        return self._bounds[self.program.outputs[0]].low

    @cached_property
    def form(self) -> Form:
        nodes, place = self.expression
        return forms_of(Tape(nodes), [place], self.values)[0]

    @cached_property
    def is_convex(self) -> bool:
        """Return whether the formula's form shows that, or in a plane interval arithmetic does."""
        if self.form.degree <= 2:
            return is_semidefinite(self.hessian(self.default_start))
        if self.size > 2:
            return self.form.is_convex
        value, *derivatives = (self._bounds[output] for output in self.program.outputs)
        hessian = derivatives[self.size :]
        across = max(-hessian[1].low, hessian[1].high) if self.size > 1 else 0.0
        first, last = hessian[0].low, hessian[-1].low
        is_positive = min(first, last) >= 0 and across * across <= first * last * (1 + 1e-14)
        return value.is_smooth and is_positive

    def restricted(self, origin: Floats, free: Integers) -> Self:
        variables = tuple(self.variables[j] for j in free)
        values = self.values | dict(zip(self.variables, origin.tolist(), strict=True))
        start = self.default_start[free]
        return replace(
            self, variables=variables, values=values, default_start=start, subject_to=None
        )

    @property
    def lineage(self) -> object:
        return self.text, self.variables

    @property
    def hessian_bound(self) -> Floats:
        return self.curvature_bound * np.eye(self.size)

    @property
    def work(self) -> int:
        return 500 + 20 * self.program.counts[-1 if self.size < 3 else self.size]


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
