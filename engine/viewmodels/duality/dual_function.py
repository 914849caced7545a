"""This module samples the dual function g(λ) = inf f + Σ λᵢcᵢ, for one or two multipliers.

Each point x that a search finds gives a plane f(x) + λᵀc(x) that is nowhere below g. The lowest of
those planes is drawn, so a value may be too high where a search has missed, but never too low.
"""

import math
from contextlib import suppress
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.common.progress import Progress, no_progress
from engine.core.kkt import conditions_at
from engine.core.problem import Problem
from engine.core.vectors import length
from engine.scene.pipeline import Results
from engine.scene.view_settings import DualSettings
from engine.viewmodels.duality.subproblems import Lagrangian, Least, least_of
from engine.viewmodels.kkt.conditions import kkt_point, scales_of

SOLVED, ROUGHLY_SOLVED, DRAWN = (21, 9), (9, 4), (401, 121)
"""How many values of each multiplier are solved for and drawn, if there is one and with two."""
MAX_CUTS = 25


class DualFunction(NamedTuple):
    """A DualFunction is g over a range, for the loss, which is always minimized.

    Attributes
    ----------
    priced : tuple of int
        The constraints that have multipliers. The others are kept.
    ticks : ndarray
        A row of evenly spaced values for each multiplier.
    values : ndarray
        g, with an axis for each multiplier. It is NaN where nothing was shown.
    outline : ndarray
        With two multipliers, the corners of the convex polygon in which g was shown to be finite.
    peak : ndarray
    best : float
        Where the highest value was found, and that value.
    ceiling : float
        What g is shown never to exceed, in the range or outside it.
    """

    priced: tuple[int, ...]
    ticks: Floats
    values: Floats
    outline: Floats
    peak: Floats
    best: float
    ceiling: float


@lru_cache(maxsize=1)
def optimal_multipliers(problem: Problem) -> Floats:
    """Return the multipliers of the optimum, which are NaN if it has none."""
    at = kkt_point(problem, problem.reference.parameters) if problem.reference.exists else None
    is_known = at and at.is_kkt and at.kind != "irregular"
    unknown = np.full(len(problem.objective.constraints), np.nan)
    return at.multipliers if at and is_known else unknown


def priced_constraints(results: Results) -> tuple[int, ...]:
    """Return the constraints that the Scene prices, or else the first that has a price."""
    count, numbers = len(results.problem.objective.constraints), results.scene.views[DualSettings]
    chosen = tuple(number - 1 for number in numbers.priced if number <= count)
    return chosen or (int((optimal_multipliers(results.problem) != 0).argmax()),)


def marked_multipliers(results: Results, priced: tuple[int, ...]) -> Floats | None:
    """Return the multipliers that the Scene marks, if they are allowed for these constraints."""
    marked = np.array(results.scene.views[DualSettings].multipliers)
    is_free = results.problem.objective.constraints.is_equality[list(priced)]
    return marked if len(marked) == len(priced) and (is_free | (marked >= 0)).all() else None


def tolerance(problem: Problem) -> float:
    """Return the least difference of two values of f that counts as a gap."""
    best = problem.reference.loss
    return 1e-6 * scales_of(problem).slope + 1e-9 * (abs(best) if math.isfinite(best) else 0)


def dual_value(
    problem: Problem, priced: tuple[int, ...], multipliers: Floats, progress: Progress = no_progress
) -> float:
    """Return g at one place."""
    return _Samples(problem, priced, progress).solve(multipliers)


@np.errstate(all="ignore")
def dual_function(
    problem: Problem, priced: tuple[int, ...], is_rough: bool, progress: Progress = no_progress
) -> DualFunction:
    """Sample g around its peak, and locate the edge of where it is finite."""
    samples, count = _Samples(problem, priced, progress), len(priced)
    guess = np.nan_to_num(optimal_multipliers(problem)[list(priced)])
    is_free = problem.objective.constraints.is_equality[list(priced)]
    sizes = _usual_sizes(problem, priced, guess)
    optimum = problem.reference.loss if problem.reference.exists else math.inf
    is_tight = samples.solve(guess) >= optimum - tolerance(problem)
    centre, ceiling = guess, optimum
    for _ in range(3):
        unit = 10 ** np.floor(np.log10(sizes)) / 2
        reach = np.ceil(1.4 * sizes / unit - 1e-6) * unit
        middle = np.round(centre / unit) * unit
        low, high = np.where(is_free, middle - reach, 0.0), middle + reach
        solved = (ROUGHLY_SOLVED if is_rough else SOLVED)[count - 1]
        samples.solve_grid(np.linspace(low, high, solved).T, 1 if is_rough else 11 - 3 * count)
        if is_tight or not np.isfinite(samples.values).any():
            break
        top, place = samples.climb(low, high)
        if not (
            np.isclose(place, high, 1e-6, 0) | (is_free & np.isclose(place, low, 1e-6, 0))
        ).any():
            ceiling = min(top, optimum)  # a concave function's local peak is its highest
            break
        centre, sizes = samples.peak, 3 * sizes
    for _ in range(3 * (count == 1 and not is_rough)):
        samples.refine()
    ticks = np.linspace(low, high, DRAWN[count - 1]).T
    places = np.stack(np.meshgrid(*ticks, indexing="ij"), axis=-1)
    values = samples.interpolate(places.reshape(-1, count), high - low).reshape(places.shape[:-1])
    peak = guess if is_tight else samples.peak
    best = optimum if is_tight else float(np.fmax.reduce(samples.values))
    return DualFunction(priced, ticks, values, samples.outline(low, high), peak, best, ceiling)


def _usual_sizes(problem: Problem, priced: tuple[int, ...], optimal: Floats) -> Floats:
    """Return multipliers with which the constraints pull as hard as at the optimum, or as f."""
    objective, (units, slope) = problem.objective, scales_of(problem)
    x = problem.reference.parameters + 0.1 * units
    normals = objective.constraints.linearize(x).jacobian[list(priced)]
    norms = np.linalg.norm(normals * units, axis=1)
    pull = 0.5 * (np.abs(optimal) * norms).max()
    pull = pull or max(length(objective.at(x).gradient * units), 10 * slope)
    sizes = np.fmax(np.abs(optimal), pull / norms)
    return np.where((sizes > 0) & (sizes < np.inf), sizes, 1.0)


class _Samples:
    """_Samples are the values of g that have been solved for, and the planes that they gave."""

    def __init__(self, problem: Problem, priced: tuple[int, ...], progress: Progress) -> None:
        self._problem, self._priced, self._progress = problem, priced, progress
        self._kept = Lagrangian.relaxed(
            problem.objective, priced, np.zeros(len(priced))
        ).constraints
        self._places, self._found = list[Floats](), list[float]()
        self._minimizers: list[Floats] = []
        self._points = problem.minima
        self._planes = self._planes_of(self._points)

    def _planes_of(self, points: Floats) -> Floats:
        """Return f and the priced c at each point."""
        objective = self._problem.objective
        slopes = objective.constraints.at_each(points)[:, list(self._priced)]
        return np.column_stack([objective.at_each(points)[0], slopes])

    def _heights(self, places: Floats) -> Floats:
        return np.asarray(self._planes[:, 0] + places @ self._planes[:, 1:].T)

    @property
    def values(self) -> Floats:
        """The value at each place, which a later search may have lowered."""
        lowest = self._heights(np.array(self._places)).min(axis=1, initial=np.inf)
        return np.asarray(np.minimum(self._found, lowest))

    @property
    def peak(self) -> Floats:
        return self._places[np.nan_to_num(self.values, nan=-np.inf).argmax()]

    @np.errstate(all="ignore")
    def solve(self, place: Floats) -> float:
        objective = self._problem.objective
        hints = [*self._points[np.argsort(self._heights(place))[:1]], objective.default_start]
        inner, scales = Lagrangian.relaxed(objective, self._priced, place), scales_of(self._problem)
        point = inner.at(hints[0])
        if (
            inner.is_convex
            and self._kept.is_convex
            and (conditions_at(point, self._kept, scales).residual < 1e-9)
        ):  # a search would follow a slope that only rounding has left, and for ever if it's linear
            value, x, _ = Least(point.loss, point.x)
        else:
            value, x, _ = least_of(inner, hints, self._progress)
        if x is not None:
            self._points = np.vstack([self._points, x])
            self._planes = np.vstack([self._planes, self._planes_of(x[None])])
        self._places.append(place)
        self._found.append(value if value < math.inf else math.nan)
        self._minimizers.append(np.full(objective.size, np.nan) if x is None else x)
        return float(self.values[-1])

    def solve_grid(self, ticks: Floats, halvings: int) -> None:
        """Solve on a grid, and bisect each of its edges along which g stops being finite."""
        cells = [*product(range(ticks.shape[1]), repeat=len(ticks))]
        places = {cell: ticks[range(len(ticks)), cell] for cell in cells}
        values = {cell: self.solve(place) for cell, place in places.items()}
        for a, b in product(cells, repeat=2):
            if math.isfinite(values[a]) and values[b] == -math.inf and math.dist(a, b) == 1:
                inside, outside = places[a], places[b]
                for _ in range(halvings):
                    middle = (inside + outside) / 2
                    is_inside = math.isfinite(self.solve(middle))
                    inside, outside = (middle, outside) if is_inside else (inside, middle)

    def refine(self) -> None:
        """Solve between neighbours wherever the planes stand well above the chord, as g may too."""
        places, values = np.array(self._places), self.values
        order = [i for i in places[:, 0].argsort() if math.isfinite(values[i])]
        if len(order) > 1:
            middles = (places[order[1:]] + places[order[:-1]]) / 2
            chords = (values[order[1:]] + values[order[:-1]]) / 2
            doubts = self._heights(middles).min(axis=1, initial=np.inf) - chords
            small = 0.01 * (chords.max() - np.median(chords)) + tolerance(self._problem)
            for place in middles[(small < doubts) & (doubts < np.inf)]:
                self.solve(place)

    def climb(self, low: Floats, high: Floats) -> tuple[float, Floats]:
        """Seek the peak by Kelley's cutting planes. Return their highest point within a box."""
        from scipy.optimize import linprog

        top, place, small = math.inf, high, tolerance(self._problem)
        for _ in range(MAX_CUTS):
            rows = np.column_stack([np.ones(len(self._planes)), -self._planes[:, 1:]])
            limits = [(None, None), *zip(low, high, strict=True)]
            found = linprog(-np.eye(len(low) + 1)[0], rows, self._planes[:, 0], bounds=limits)
            if found.x is None or not found.success:
                break
            top, place = float(found.x[0]), found.x[1:]
            if top <= np.fmax.reduce(self.values) + small or not math.isfinite(self.solve(place)):
                break
        return top, place

    def outline(self, low: Floats, high: Floats) -> Floats:
        from scipy.spatial import ConvexHull, QhullError

        places = np.array(self._places)[np.isfinite(self.values)]
        if len(low) == 2 and len(places) > 2:
            with suppress(QhullError):  # they lie on a line
                return np.asarray(places[ConvexHull(places / (high - low)).vertices])
        return np.empty((0, 2))

    def interpolate(self, places: Floats, spans: Floats) -> Floats:
        """Return g between the samples, from the planes and from interpolated minimizers."""
        known, values = np.array(self._places) / spans, self.values
        is_finite = np.isfinite(values)
        beyond = values[~is_finite] if not is_finite.all() else np.full(1, np.nan)
        distances = np.linalg.norm(places[:, None] / spans - known[~is_finite], axis=2)
        result = (
            beyond[distances.argmin(axis=1)] if distances.size else np.full(len(places), np.nan)
        )
        table = np.column_stack([values, self._minimizers])[is_finite]
        between = _linear(known[is_finite], table, places / spans)
        is_inside, points = np.isfinite(between[:, 0]), between[:, 1:]
        is_tried = np.isfinite(points).all(axis=1)
        planes, kept = self._planes_of(points[is_tried]), self._kept
        own = planes[:, 0] + (planes[:, 1:] * places[is_tried]).sum(axis=1)
        is_allowed = kept.excess(kept.at_each(points[is_tried])).max(axis=1, initial=0) <= 1e-9
        lowest = self._heights(places).min(axis=1, initial=np.inf)
        lowest[is_tried] = np.fmin(lowest[is_tried], np.where(is_allowed, own, np.inf))
        return np.where(is_inside, np.where(is_tried, lowest, between[:, 0]), result)


def _linear(known: Floats, table: Floats, places: Floats) -> Floats:
    """Interpolate a table's rows linearly. Outside the hull of the known places they are NaN."""
    from scipy.interpolate import griddata

    known, rows = np.unique(known.round(12), axis=0, return_index=True)
    if len(known) < 2 or np.linalg.matrix_rank(known - known[0], 1e-9) < known.shape[1]:
        return np.full((len(places), table.shape[1]), np.nan)
    found = griddata(known, table[rows], places.round(12))
    return np.reshape(found, (len(places), -1))
