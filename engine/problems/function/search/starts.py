"""These functions choose the starts of a search for minima, whatever the function's units."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.core.objective import Objective
from engine.formulas import machine as m
from engine.problems.function.objective import FormulaObjective
from engine.problems.function.search.probing import sample

REACHES = (2.5, 10.0, 100.0, 10_000.0)
"""The even grids reach this far from a centre."""
POWERS = 10 ** np.arange(-12, 12.1, 1 / 3)
"""The distances from a centre of a logarithmic grid's lines."""
ORDINARY = 8
"""A point this near to 0 is covered by the grids round 0."""
MAX_CENTRES, MAX_STARTS = 4, 16


class Starts(NamedTuple):
    """Starts holds points in rows, and the spacing of the grid that each came from."""

    x: Floats
    radii: Floats


def grid(low: Floats, high: Floats) -> Floats:
    """Return points on a line or in a square, with the coordinates last."""
    return _mesh(np.linspace(low, high, 801 if len(low) == 1 else 61))


def _mesh(lines: Floats) -> Floats:
    return np.stack(np.meshgrid(*lines.T, indexing="ij"), axis=-1)


def values_at(objective: Objective, places: Floats) -> Floats:
    return objective.at_each(places.reshape(-1, objective.size))[0].reshape(places.shape[:-1])


def starts_around(
    function: FormulaObjective, centre: Floats, reaches: Floats | None = None
) -> Starts:
    """Return the lowest dips of even grids of these reaches, or else of grids of every scale."""
    even = np.outer(REACHES, np.ones(function.size)) if reaches is None else reaches
    grids = [grid(centre - reach, centre + reach) for reach in even]
    if reaches is None:
        grids.append(_mesh(centre + np.r_[-POWERS[::-1], 0, POWERS][:, None]))
    return joined([_local_lows(function, places, centre) for places in grids])


def joined(parts: list[Starts]) -> Starts:
    return Starts(*map(np.vstack, zip(*parts, strict=True)))


def _local_lows(function: FormulaObjective, places: Floats, centre: Floats) -> Starts:
    """Return the lowest points of a grid that have no lower neighbour, and the nearest few."""
    heights = values_at(function, places)
    heights[heights == -np.inf] = np.inf
    padded, inside = np.pad(heights, 1, constant_values=np.inf), (slice(1, -1),) * heights.ndim
    is_dip, is_edge = heights < np.inf, np.zeros(heights.shape, dtype=bool)
    for axis in range(heights.ndim):
        for shift in (-1, 1):
            neighbours = np.roll(padded, shift, axis)[inside]
            is_dip &= heights <= neighbours
            is_edge |= heights < neighbours
    indices = np.argwhere(is_dip & is_edge)
    indices = indices[np.argsort(np.abs(places[*indices.T] - centre).sum(axis=1), kind="stable")]
    found = sample(function, places[*indices.T])
    tops = found.value + found.error
    # The nearest few are kept too: the lowest may all be far out, on a slope that never ends.
    chosen = np.r_[np.argsort(tops, kind="stable")[:MAX_STARTS], : min(len(tops), 4)]
    indices = indices[np.unique(chosen[tops[chosen] < np.inf])]
    inner = indices + np.where(indices < len(places) // 2, 1, -1)
    x = places[*indices.T]
    return Starts(x, np.maximum(np.abs(x - places[*inner.T]), 1e-15 * np.abs(x)))


def starts_at_landmarks(function: FormulaObjective) -> Starts:
    """Return the points where the formula's linear parts vanish, in case a narrow well is there."""
    points = landmarks(function)
    points = points[np.isfinite(values_at(function, points)) & points.any(axis=1)]
    return Starts(points, 1e-6 * np.abs(points).max(axis=1, keepdims=True) * np.ones(function.size))


def centres(function: FormulaObjective) -> Floats:
    """Return landmarks that are far apart, with 0 in place of those near it, or of none."""
    distinct: list[Floats] = []
    for point in sorted(landmarks(function), key=lambda point: np.abs(point).max()):
        point = point * (np.abs(point).max() > ORDINARY) + 0.0
        if all(np.abs(point - other).max() > ORDINARY for other in distinct):
            distinct.append(point)
    return np.array(distinct[:MAX_CENTRES] or [np.zeros(function.size)])


def landmarks(function: FormulaObjective) -> Floats:
    """Return where linear parts of the formula, such as x − 500 and 2y + 1, vanish together."""
    lines, points = _linear_parts(function)[:12], []
    for rows in map(np.array, combinations(lines, function.size)):
        units = np.abs(rows[:, 1:]).max(axis=1, keepdims=True)
        if abs(np.linalg.det(rows[:, 1:] / units)) > 1e-14:
            points.append(np.linalg.solve(rows[:, 1:], -rows[:, 0]))
    points = points or [-row[0] * row[1:] / (row[1:] @ row[1:]) for row in lines]
    return np.array([each for each in points if np.abs(each).max() < 1e100]).reshape(
        -1, function.size
    )


def _linear_parts(function: FormulaObjective) -> list[Floats]:
    """Return each linear argument of a nonlinear operation, as its constant and its slopes."""
    size, inputs = function.size, function.data[1]
    forms: list[Floats | None] = [
        *np.eye(size + 1)[1:],
        *np.outer(inputs[size:], np.eye(size + 1)[0]),
    ]
    arguments: dict[bytes, Floats] = {}
    for operation, a, b in function.program.code[: function.program.counts[0]].astype(int).tolist():
        forms.append(_linear(operation, forms[a], forms[b]))
        if forms[-1] is None and operation not in (m.ADD, m.SUBTRACT):
            for form in (forms[a], forms[b]):
                if form is not None and form[1:].any() and np.isfinite(form).all():
                    arguments[form.tobytes()] = form
    return [*arguments.values()]


def _linear(operation: int, a: Floats | None, b: Floats | None) -> Floats | None:
    if a is None or b is None:
        return None
    if operation in (m.ADD, m.SUBTRACT, m.NEGATE):
        return -a if operation == m.NEGATE else a + b if operation == m.ADD else a - b
    if not (a[1:].any() or b[1:].any()):
        return np.array([m.operate(operation, a[0], b[0]), *a[1:]])
    if operation in (m.MULTIPLY, m.DIVIDE) and not b[1:].any():
        return np.asarray(a * b[0] if operation == m.MULTIPLY else a / b[0])
    return a[0] * b if operation == m.MULTIPLY and not a[1:].any() else None
