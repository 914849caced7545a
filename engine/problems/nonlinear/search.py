"""This search finds a problem's local minima from many starts, and whether it has a lowest one.

SciPy's SLSQP comes near, SQP finishes, and only what `classify` confirms is kept.
"""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.common.progress import Progress
from engine.core.kkt import Scales
from engine.core.objective import Objective
from engine.core.reference import Minimum
from engine.core.settings import Settings
from engine.core.vectors import length
from engine.problems.nonlinear.classification import Classified, classify
from engine.solvers.constrained import sqp

SIZES = (1.0, 3.0, 0.3, 10.0, 100.0, 1_000.0)
"""The sizes of the clouds from which starts are drawn."""
FAR, MAX_MINIMA, MAX_STEPS = 1e9, 12, 1_000


class Optima(NamedTuple):
    """Optima are what a search has found."""

    minimum: Minimum
    least: float
    """The least value, or the infimum. It is −∞ if no bound is known."""
    minima: tuple[Classified, ...]
    """The local minima, from the lowest."""
    centre: Floats
    """The lowest minimum, or else a feasible point, or else the one that is least infeasible."""


class _Tail(NamedTuple):
    """A _Tail is a feasible way down that has no end."""

    minimum: Minimum
    least: float


def scales_at(objective: Objective, x: Floats, least_unit: float = 1.0) -> Scales:
    """Return the scales of a problem whose features are at x."""
    units = np.maximum(np.abs(x), least_unit)
    offsets = 0.1 * np.random.default_rng(0).normal(size=(4, len(x)))
    slopes = [length(objective.at(x + each * units).gradient * units) for each in offsets]
    return Scales(units, 0.1 * min((each for each in slopes if 0 < each < np.inf), default=1.0))


@np.errstate(all="ignore")
def find_optima(
    objective: Objective, hints: Sequence[Floats], progress: Progress, is_warm: bool = False
) -> Optima:
    """Search from the hints and then from seeded starts. A convex problem needs one minimum.

    If the hints are the minima of a problem that a drag has barely changed, which `is_warm`, they
    and the best of a sample will do, as long as they lead to a minimum.
    """
    search, constraints = _Search(objective), objective.constraints
    is_convex = objective.is_convex and constraints.is_convex
    if constraints.is_convex:  # then any least violation is the least of all
        ends = [
            constraints.restore(np.full(objective.size, each), steps=200) for each in (0.5, 7.0)
        ]
        if all(
            1e-9 < constraints.violation(x) < np.inf and not constraints.is_feasible(x)
            for x in ends
        ):
            return Optima("infeasible", -np.inf, (), ends[0])
    for index, start in enumerate(_starts(objective, hints)):
        progress("Searching for the optimum", None)
        is_quick = is_warm and index <= len(hints)
        if is_warm and index == len(hints) and search.is_below(start):
            break
        search.descend(start if is_quick else _approach(objective, start))
        has_ended = search.minima and (is_convex or (is_warm and index == len(hints)))
        if (
            has_ended
            or (index > 3 and search.steps > MAX_STEPS)
            or any(tail.minimum == "unbounded" for tail in search.tails)
        ):
            break
    return search.result()


def _starts(objective: Objective, hints: Sequence[Floats]) -> Iterator[Floats]:
    """Yield the hints, the best of a sample, and then a few points of clouds of many sizes."""
    yield from hints
    random, constraints, size = np.random.default_rng(0), objective.constraints, objective.size
    clouds = random.normal(size=(len(SIZES), 200, size)) * np.reshape(SIZES, (-1, 1, 1))
    clouds[:, ::3] = np.abs(clouds[:, ::3])  # where logarithms and roots are defined
    points = clouds.reshape(-1, size)
    values = objective.at_each(points)[0]
    excess = constraints.excess(constraints.at_each(points)).sum(axis=1)
    is_defined = np.isfinite(values + excess)
    yield from points[np.lexsort([values, excess, ~is_defined])[:1]]
    count = int(np.clip(3e6 // (objective.work * size + size**2 * len(constraints)), 3, 24))
    by_turns = np.arange(len(points)).reshape(len(SIZES), -1).T.ravel()
    yield from points[by_turns[is_defined[by_turns]][:count]]


def _approach(objective: Objective, start: Floats) -> Floats:
    """Return where SLSQP ends, unless it has run away."""
    from scipy.optimize import minimize

    constraints, size = objective.constraints, length(objective.at(start).gradient)
    if not (len(constraints) and 0 < size < np.inf) or objective.size > 30:
        return start

    def scaled(x: Floats) -> tuple[float, Floats]:
        _, loss, gradient = objective.at(x)
        return loss / size, gradient / size

    parts: list[Any] = [
        {
            "type": kind,
            "fun": lambda x, rows=rows: -constraints.values(x)[rows],
            "jac": lambda x, rows=rows: -constraints.linearize(x).jacobian[rows],
        }
        for kind, rows in (("eq", constraints.is_equality), ("ineq", ~constraints.is_equality))
        if rows.any()
    ]
    with warnings.catch_warnings(action="ignore"):
        end: Floats = minimize(scaled, start, method="SLSQP", jac=True, constraints=parts).x
    is_sound = np.isfinite(objective.value(end) + constraints.violation(end))
    return end if is_sound and length(end) < 1e4 * (1 + length(start)) else start


class _Search:
    def __init__(self, objective: Objective) -> None:
        self.objective, self.steps = objective, 0
        self.minima, self.tails = list[Classified](), list[_Tail]()
        self.ends = list[Classified]()
        """Where the descents ended that found neither."""

    def is_below(self, x: Floats) -> bool:
        """Return whether a minimum has been found that is no higher than x."""
        value = self.objective.value
        return any(value(each.x) <= value(x) for each in self.minima)

    def descend(self, start: Floats, escapes: int = 3) -> None:
        path = self._path(start)
        self.steps += len(path)
        if self._is_known(path[-1]):
            return
        if tail := self._tail(path):
            self.tails.append(tail)
            return
        found = classify(self.objective, path[-1], scales_at(self.objective, path[-1]))
        if found.kind in ("minimum", "irregular"):
            self.minima += [found] * (not self._is_known(found.x))
        elif found.lower is not None and escapes:
            self.descend(found.lower, escapes - 1)
        elif found.kind == "infeasible" and escapes:
            restored = self.objective.constraints.restore(found.x)
            if self.objective.constraints.is_feasible(restored):
                self.ends.append(Classified("slope", restored))
                self.descend(restored, 0)
            else:
                self.ends.append(found._replace(x=restored))
        else:
            self.ends.append(found)

    def _is_known(self, x: Floats) -> bool:
        """Return whether x is at a minimum that has been found, or level with a valley of them."""
        level = [
            each
            for each in self.minima
            if abs(self._rank(each) - self.objective.value(x))
            <= 1e-9 * abs(self._rank(each)) + 1e-20
        ]
        is_valley = sum(not each.is_strict for each in level) > 1
        return is_valley or any(_is_beside(x, each) for each in self.minima)

    def _path(self, start: Floats) -> list[Floats]:
        objective, path, settings = self.objective, [start], Settings()
        state = sqp.begin(objective, objective.at(start), settings)
        first = state.point.loss
        while len(path) < (150 if len(objective.constraints) else 600):
            is_known = any(_is_beside(path[-1], each) for each in self.minima)
            if is_known or not np.isfinite(state.point.gradient).all():
                break
            state = sqp.step(objective, state, settings)
            path.append(x := state.point.x)
            is_settled = (np.abs(x - path[-2]) <= 1e-10 * np.abs(x) + 1e-13).all()
            is_settled |= len(path) > 20 and state.change < 1e-26 * abs(first - state.point.loss)
            if is_settled or length(x) > FAR * (1 + length(start)):
                break
        return path

    def _tail(self, path: list[Floats]) -> _Tail | None:
        """Return the evidence, from feasible points ever further along a path, that f falls on."""
        objective, constraints, (first, *_, last) = (
            self.objective,
            self.objective.constraints,
            [path[0], *path],
        )
        travel = np.linalg.norm(np.subtract(path, first), axis=1)
        is_far = length(last) > FAR * (1 + length(first))
        if not is_far and (len(path) < 25 or travel[-1] < 1.05 * travel[-len(path) // 5]):
            return None
        shares = (1e-6, 1e-4, 1e-2, 1) if is_far else (0.25, 0.5, 0.75, 1)
        places = [
            constraints.restore(path[np.argmax(travel >= each * travel[-1])]) for each in shares
        ]
        values = np.array([objective.value(x) for x in places])
        falls, reaches = -np.diff(values), np.diff(np.log([1 + length(x - first) for x in places]))
        if not (
            all(map(constraints.is_feasible, places)) and (falls >= 0).all() and (reaches > 0).all()
        ):
            return None
        if is_far and falls[-1] / reaches[-1] > 0.99 * falls[0] / reaches[0] > 0:
            return _Tail("unbounded", -np.inf)
        if abs(values[-1]) < min(1e-7, falls[-1]):
            return _Tail("infimum", 0.0)
        is_level = falls[-1] <= min(1e-3 * falls[0], 1e-7 * abs(values[-1]))
        return _Tail("infimum", values[-1]) if is_level else None

    def result(self) -> Optima:
        objective, constraints = self.objective, self.objective.constraints
        minima = sorted(self.minima, key=self._rank)[:MAX_MINIMA]
        feasible = [each.x for each in self.ends if constraints.is_feasible(each.x)]
        middle = constraints.restore(np.full(objective.size, 0.5))
        if not (minima or feasible or self.tails):
            nearest = min([middle, *(each.x for each in self.ends)], key=constraints.violation)
            is_shown = 0 < constraints.violation(nearest) < np.inf and not constraints.is_feasible(
                nearest
            )
            return Optima("infeasible" if is_shown else "unknown", -np.inf, (), nearest)
        tail = min(self.tails, key=lambda each: each.least, default=_Tail("unknown", np.inf))
        margin = 1e-8 * scales_at(objective, middle).slope
        if self.tails:  # a flat place that is as low as a tail's limit lies on that tail
            minima = [e for e in minima if e.is_strict or abs(self._rank(e) - tail.least) > margin]
        least = objective.value(minima[0].x) if minima else np.inf
        centre = minima[0].x if minima else middle if self.tails else min(feasible, key=length)
        below = (
            least - 1e-7 * (abs(least) + scales_at(objective, centre).slope) if minima else least
        )
        if tail.least < below:
            return Optima(*tail, tuple(minima), centre)
        if not minima or any(objective.value(x) < below for x in feasible):
            return Optima("unknown", -np.inf, tuple(minima), centre)
        return Optima("attained", least, tuple(minima), centre)

    def _rank(self, found: Classified) -> float:
        """Order minima by their values, and leave equal ones in the order of their finding."""
        value = self.objective.value(found.x)
        return float(f"{value:.10g}") * (abs(value) > 1e-20)


def _is_beside(x: Floats, minimum: Classified) -> bool:
    """Return whether x is at a minimum, or so near a cusp that it could only creep on to it."""
    size = length(minimum.x)
    near = 0.02 * max(size, 1) if minimum.kind == "irregular" else 1e-5 * size + 1e-9
    return length(x - minimum.x) <= near
