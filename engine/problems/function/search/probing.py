"""These functions compare values with due regard to rounding, at points and on boxes' sides.

If a continuous function is higher all round the edge of a box than at its middle, it has a minimum
inside. That holds at a corner, in a curved crease and at the edge of the domain, where derivatives
tell nothing, and whatever the units are.
"""

import math
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Integers, Mask
from engine.formulas.machine import run
from engine.formulas.rounding import CORNER, SATURATED, TINY, run_with_errors
from engine.jit.kernels import MATRIX, VECTOR, inlined, kernel
from engine.problems.function.objective import FormulaObjective

SAMPLES = 17
"""A side has an odd number of samples, so that one lies in line with the middle."""
REFINED = 3
"""This many of a side's dips are searched to the last digit."""
MAX_SECTIONS = 260
GOLDEN = (3 - math.sqrt(5)) / 2


class BoundedValue(NamedTuple):
    """A BoundedValue is a function's value at x, or at each row of x, with a bound on its error.

    Outside the domain a value is +∞ with no error. Where overflow hides it, its error is infinite.
    """

    x: Floats
    value: Floats
    error: Floats

    def row(self, index: int | Mask) -> "BoundedValue":
        return BoundedValue(self.x[index], self.value[index], self.error[index])

    @property
    def lowest(self) -> "BoundedValue":
        return self.row(int(np.argmin(self.value + self.error)))

    def is_below(self, other: "BoundedValue") -> Mask:
        """Return whether this value is lower than another by more than rounding accounts for."""
        return self.value + self.error < other.value - other.error


class BoundedGradient(NamedTuple):
    """A BoundedGradient is the gradient at a point, with bounds on its errors."""

    gradient: Floats
    error: Floats
    is_saturated: bool
    """Whether overflow or underflow may hide a slope here."""
    is_at_a_corner: bool
    """Whether the point is within rounding of one, so that the errors span its slopes."""

    @property
    def vanishes(self) -> bool:
        return bool((np.abs(self.gradient) <= 4 * self.error).all()) and not self.is_saturated


def sample(function: FormulaObjective, x: Floats) -> BoundedValue:
    """Evaluate at one point, or at each row of many."""
    values, errors, flags = registers_at(function, np.atleast_2d(x), 1)
    output = function.program.outputs[0]
    is_finite, saturated = np.isfinite(values[:, output]), flags & SATURATED
    value = np.where(is_finite, values[:, output], math.inf)
    error = np.where(is_finite, errors[:, output] + TINY, np.where(saturated, math.inf, 0.0))
    return BoundedValue(x, value, error) if x.ndim > 1 else BoundedValue(x, value[0], error[0])


def slope_at(function: FormulaObjective, x: Floats) -> BoundedGradient:
    values, errors, (flags,) = registers_at(function, x[None], 1 + function.size)
    outputs = [*function.program.outputs[1 : 1 + function.size]]
    return BoundedGradient(
        values[0, outputs], errors[0, outputs], bool(flags & SATURATED), bool(flags & CORNER)
    )


def registers_at(
    function: FormulaObjective, points: Floats, count: int
) -> tuple[Floats, Floats, Integers]:
    """Return the registers, their errors and the flags at each point, for `count` outputs."""
    program, inputs = function.program, function.data[1]
    code = program.code[: program.counts[count - 1]]
    values, errors = np.empty((2, len(points), len(inputs) + len(code)))
    flags = np.zeros(len(points), dtype=np.int64)
    run_with_errors(code, inputs, np.ascontiguousarray(points), values, errors, flags)
    return values, errors, flags


def sides(function: FormulaObjective, middle: Floats, radii: Floats) -> BoundedValue:
    """Return the lowest point on each side of a box. On a line, those are its two ends."""
    program, size = function.program, function.size
    points, shortfalls = np.empty((2 * size, size)), np.zeros(2 * size)
    code, radii = program.code[: program.counts[0]], np.maximum(radii, least_radii(middle))
    minimize_on_sides(code, function.data[1], program.outputs[0], middle, radii, points, shortfalls)
    found = sample(function, points)
    return found._replace(error=found.error + shortfalls)


def least_radii(x: Floats) -> Floats:
    """Return the size of the smallest box that doubles can draw round a point."""
    return 4 * np.spacing(np.abs(x))


@kernel(f"void({MATRIX}, {VECTOR}, int64, {VECTOR}, {VECTOR}, {MATRIX}, {VECTOR})", frozenset())
def minimize_on_sides(
    code: Floats,
    inputs: Floats,
    output: int,
    middle: Floats,
    radii: Floats,
    points: Floats,
    shortfalls: Floats,
) -> None:
    """Fill in each side's lowest point, and how much lower an unfinished search might have got."""
    registers, places, values = (
        np.empty(len(inputs) + len(code)),
        np.empty(SAMPLES),
        np.empty(SAMPLES),
    )
    for j in range(len(inputs)):
        registers[j] = inputs[j]
    for side in range(len(points)):
        fixed, free = side // 2, 1 - side // 2
        edge = middle[fixed] + (2 * (side % 2) - 1) * radii[fixed]
        points[side, fixed] = registers[fixed] = edge
        if len(middle) == 1:
            continue
        line = code, registers, len(inputs), output, free
        for i in range(SAMPLES):
            places[i] = middle[free] + radii[free] * (i / (SAMPLES // 2) - 1)
            values[i] = _value(line, places[i])
        points[side, free], least = middle[free], values[SAMPLES // 2]
        is_tried = np.zeros(SAMPLES, np.bool_)
        for _ in range(REFINED):
            i = _lowest_dip(values, is_tried)
            if i < 0:
                break
            is_tried[i], before, after = True, max(i - 1, 0), min(i + 1, SAMPLES - 1)
            place, value, doubt = _golden_section(
                line, places[before], places[i], places[after], values[i]
            )
            if value < least or (value == least and place == middle[free]):
                points[side, free], least, shortfalls[side] = place, value, doubt


Line = tuple[Floats, Floats, int, int, int]
"""A program, its registers, where its results begin, its output, and the input that varies."""


@inlined(frozenset())
def _value(line: Line, place: float) -> float:
    code, registers, first, output, free = line
    registers[free] = place
    run(code, registers, first, len(code))
    return float(registers[output]) if abs(registers[output]) < math.inf else math.inf


@inlined(frozenset())
def _lowest_dip(values: Floats, is_tried: Mask) -> int:
    """Return the index of the lowest untried local minimum of the samples, or −1."""
    best = -1
    for i in range(len(values)):
        before, after = values[max(i - 1, 0)], values[min(i + 1, len(values) - 1)]
        is_dip = values[i] <= min(before, after) and values[i] < max(before, after)
        if is_dip and not is_tried[i] and (best < 0 or values[i] < values[best]):
            best = i
    return best


@inlined(frozenset())
def _golden_section(
    line: Line, low: float, best: float, high: float, least: float
) -> tuple[float, float, float]:
    """Return the lowest place, its value, and what may be left to gain if it is cut short."""
    ties, left, right = 0, least, least
    for trial in range(MAX_SECTIONS):
        place = best + GOLDEN * (high - best if high - best > best - low else low - best)
        if trial == 40 and low < 0 < high and best != 0:  # the sections would never quite reach 0
            place = 0.0
        if place == best or ties == 6:
            return best, least, 0.0
        value = _value(line, place)
        ties = ties + 1 if value == least else 0
        if value < least:
            place, value, best, least = best, least, place, value
        low, high = (low, place) if place > best else (place, high)
        left, right = (left, value) if place > best else (value, right)
    rise = max(left, right) if max(left, right) < math.inf else min(left, right)
    return best, least, 4 * (rise - least) if rise < math.inf else 0.0
