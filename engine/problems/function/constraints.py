"""Typed constraints, which the formula machine evaluates."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from engine.common.arrays import Floats, Integers
from engine.core.constraints import Constraints
from engine.core.quadratic import Linearization, is_positive_definite
from engine.core.vectors import length
from engine.formulas.convexity import forms_of
from engine.formulas.grammar import Formula
from engine.formulas.machine import run
from engine.formulas.programs import compiled_system
from engine.jit.kernels import MATRIX, VECTOR, kernel


@dataclass(eq=False)
class FormulaConstraints(Constraints):
    """FormulaConstraints are a formula's constraints, in its free variables."""

    formula: Formula
    variables: tuple[str, ...]
    letters: dict[str, float]
    """Every other name in the formula has its value here."""

    def __post_init__(self) -> None:
        relations, nodes = self.formula.constraints, self.formula.nodes
        roots, (m, n) = (
            tuple(each.place for each in relations),
            (len(relations), len(self.variables)),
        )
        self.size, self.labels = n, tuple(each.name or each.text for each in relations)
        self.is_equality = np.array([each.sign == "=" for each in relations])
        self.signs = np.array([1.0 if each.sign == ">=" else -1.0 for each in relations])
        self._forms = forms_of(self.formula.tape(), roots, self.letters)
        self.is_linear = np.array([each.degree <= 1 for each in self._forms])
        program = compiled_system(nodes, roots, self.variables)
        inputs = (self.letters.get(e, 0) if isinstance(e, str) else e for e in program.inputs)
        self._inputs, outputs = np.array([*inputs], dtype=float), np.array(program.outputs)
        ends = (0, m), (0, m + m * n), (m + m * n, len(outputs))
        self._stages = [(program.code[: program.counts[b - 1]], outputs[a:b]) for a, b in ends]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, each.name) for each in fields(self))

    def _run(self, stage: int, points: Floats) -> Floats:
        code, outputs = self._stages[stage]
        results = np.empty((len(points), len(outputs)))
        run_at_each(code, self._inputs, outputs, len(self.labels) * (stage < 2), points, results)
        return results

    def at_each(self, points: Floats) -> Floats:
        return self._run(0, np.ascontiguousarray(points))

    def linearize(self, x: Floats, gradient: Floats | None = None) -> Linearization:
        found, m = self._run(1, x[None])[0], len(self.labels)
        return Linearization(found[:m], found[m:].reshape(m, -1), self.is_equality)

    def hessian(self, x: Floats, multipliers: Floats) -> Floats:
        return self._run(2, np.concatenate([x, multipliers])[None]).reshape(self.size, -1)

    @cached_property
    def _quadratics(self) -> dict[int, Floats]:
        """The Hessian of each quadratic inequality."""
        rows = (i for i, each in enumerate(self._forms) if each.degree == 2)
        origin, picks = np.zeros(self.size), np.eye(len(self))
        return {i: self.hessian(origin, picks[i]) for i in rows if not self.is_equality[i]}

    @cached_property
    def is_convex(self) -> bool:  # type: ignore[override]
        return all(
            self.is_linear[i]
            or (form.is_convex and not self.is_equality[i])
            or (i in self._quadratics and is_semidefinite(self._quadratics[i]))
            for i, form in enumerate(self._forms)
        )

    @cached_property
    def is_bounded(self) -> bool:
        curved = sum(self._quadratics.values(), np.zeros((self.size, self.size)))
        return is_positive_definite(curved) or super().is_bounded

    @cached_property
    def _ball(self) -> tuple[Floats, float] | None:
        """The centre and the radius, if the feasible set is a ball."""
        hessian = self._quadratics.get(0) if len(self) == 1 else None
        if hessian is None or (a := hessian[0, 0]) <= 0 or (hessian != a * np.eye(self.size)).any():
            return None
        centre = -self.linearize(np.zeros(self.size)).jacobian[0] / a
        return centre, float(np.sqrt(max(-2 * self.values(centre)[0] / a, 0.0)))

    @property
    def has_direct_projection(self) -> bool:  # type: ignore[override]
        return self._ball is not None

    def project(self, target: Floats, near: Floats | None = None) -> Floats:
        if self._ball is None:
            return super().project(target, near)
        centre, radius = self._ball
        away = length(target - centre)
        return target if away <= radius else centre + radius / away * (target - centre)


def is_semidefinite(hessian: Floats) -> bool:
    """Return whether a matrix is positive semidefinite, as far as rounding can tell."""
    values = np.linalg.eigvalsh(np.nan_to_num(hessian))
    return bool(values[0] >= -1e-14 * abs(values[-1]))


@kernel(f"void({MATRIX}, {VECTOR}, int64[::1], int64, {MATRIX}, {MATRIX})", frozenset())
def run_at_each(
    code: Floats, inputs: Floats, outputs: Integers, values: int, points: Floats, results: Floats
) -> None:
    """Run a program on each row of points. Of the first `values` outputs, NaN becomes +∞."""
    registers = np.empty(len(inputs) + len(code))
    for j in range(len(inputs)):
        registers[j] = inputs[j]
    for i in range(len(points)):
        for j in range(points.shape[1]):
            registers[j] = points[i, j]
        run(code, registers, len(inputs), len(code))
        for j in range(len(outputs)):
            found = registers[outputs[j]]
            results[i, j] = np.inf if j < values and np.isnan(found) else found
