"""This module lists a run's iterates with their losses and gradients, in either units."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from engine.common.arrays import Floats
from engine.common.formatting import SUBSCRIPTS, column_label, denoised
from engine.core import capabilities as can
from engine.core.objective import Objective
from engine.core.problem import Problem
from engine.core.vectors import length
from engine.core.worksheet import TABLE_UNITS, Heading, Line, Worksheet
from engine.running.run import Run
from engine.running.stepper import LOSS, X
from engine.viewmodels.rounding import term_sizes

DIGITS, WIDTH = 8, 9
STEPS_AT_A_TIME = 64
SMOOTH_PART = "g is the smooth part of f, without the L1 penalty"


def smooth_letter(objective: Objective) -> str:
    """Return the letter of the function whose gradient an objective gives."""
    return "f" if objective.is_smooth else "g"


def name_beside(problem: Problem, j: int) -> str:
    """Return the name of the j-th of all the parameters, unless its symbol says as much."""
    name = problem.all_names[j]
    if problem.symbol(j) in (name, name.replace("_", "").translate(SUBSCRIPTS)):
        return ""
    return column_label(name, unit=False)


class Iterates:
    """Iterates gives any steps of a run, each with its loss, its parameters and its gradient.

    Parameters
    ----------
    run : Run
    in_table_units : bool
        Whether to undo the scaling. The gradient is then that in the unscaled coefficients.
    """

    def __init__(self, run: Run, in_table_units: bool) -> None:
        self.run, self._problem = run, run.problem
        self._objective = run.solver.view_of(run.problem.objective)
        self._unscaling = run.problem.unscaling if in_table_units else None
        self.has_gradient = bool(run.problem.capabilities & {can.GRADIENT, can.PROXIMAL})
        self.units = run.problem.solver_units if self._unscaling is None else TABLE_UNITS

    @cached_property
    def blank(self) -> Worksheet:
        """The worksheet, with no lines yet."""
        problem, f = self._problem, smooth_letter(self._objective)
        units = f", in {self.units}" * bool(self.units)
        loss = "" if problem.vocabulary.is_symbolic else problem.loss_title
        headings = [Heading("f", loss, "The objective at this iterate")]
        if self.has_gradient:
            headings.append(Heading(f"‖∇{f}‖", "norm", f"The gradient's length{units}"))
        for j in range(len(problem.held)):
            name = name_beside(problem, j)
            note = name if j in problem.free else f"{name} (held)".strip()
            tip = f"{name or 'The parameter'}{units}"
            headings.append(Heading(problem.symbol(j), note, tip, begins_group=j == 0))
        for place, symbol in enumerate(problem.symbols * self.has_gradient):
            tip = f"The slope of {f} as {symbol} alone changes{units}"
            headings.append(Heading(f"∂{f}/∂{symbol}", "gradient", tip, begins_group=place == 0))
        caption = units + f"; {SMOOTH_PART}" * (f == "g")
        headings = [heading._replace(digits=DIGITS, width=WIDTH) for heading in headings]
        return Worksheet("k", headings, (), caption=caption)

    def sheet(self, label: str, lines: list[Line]) -> Worksheet:
        """Return the worksheet of some lines, captioned with the run's label."""
        return self.blank._replace(lines=lines, caption=label + self.blank.caption)

    def lines(self, steps: range, denoise: bool = True) -> Iterator[Line]:
        """Yield each step's line. It costs a gradient or two, and may replay some of the run."""
        for first in steps[::STEPS_AT_A_TIME]:
            last = min(first + STEPS_AT_A_TIME, steps.stop) - 1
            rows = self.run.trace.iterates(max(first - 1, 0), last).rows
            for step in range(first, last + 1):
                row = rows[step - last - 1]
                previous = rows[step - last - 2, X:] if step else None
                yield self._line(step, row, previous, denoise)

    @np.errstate(all="ignore")
    def _line(self, step: int, row: Floats, previous: Floats | None, denoise: bool) -> Line:
        problem, point = self._problem, self._objective.at(row[X:].copy())
        # The recorded loss may differ in its last digit, and is the one that the trace's CSV has.
        loss = float(row[LOSS]) if np.isclose(row[LOSS], point.loss, 1e-12, 0) else point.loss
        x, gradient = problem.parameters(point.x), point.gradient
        if self._unscaling is not None:
            x, gradient = problem.coefficients(point.x), self._chain_rule @ gradient
        exact = self._numbers(loss, x, gradient)
        if not denoise:
            return Line(f"{step:,}", exact)
        sizes = term_sizes(problem, point, previous)
        x_sizes, gradient_sizes = np.abs(problem.parameters(sizes.x)), sizes.gradient
        if self._unscaling is not None:
            x_sizes = np.abs(self._unscaling) @ x_sizes
            gradient_sizes = np.abs(self._chain_rule) @ gradient_sizes
        shown = denoised(loss, sizes.loss), denoised(x, x_sizes), denoised(gradient, gradient_sizes)
        return Line(f"{step:,}", self._numbers(*shown), exact)

    def _numbers(self, loss: float, x: Floats, gradient: Floats) -> list[float]:
        sign = self._problem.vocabulary.sign  # a maximized f is listed as it was typed
        loss, gradient = sign * loss + 0.0, sign * gradient + 0.0
        if not self.has_gradient:
            return [loss, *x.tolist()]
        return [loss, length(gradient), *x.tolist(), *gradient.tolist()]

    @cached_property
    def _chain_rule(self) -> Floats:
        """With coefficients b = Ux, the gradient in b is U⁻ᵀ times that in x."""
        assert self._unscaling is not None
        free = self._problem.free
        return np.asarray(np.linalg.inv(self._unscaling[np.ix_(free, free)]).T, dtype=float)
