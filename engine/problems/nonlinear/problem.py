"""A smooth problem in any number of variables, whose optimality is that of the KKT conditions."""

import math
from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np

from engine.common.arrays import Floats
from engine.common.errors import InputError
from engine.common.formatting import figure
from engine.core import capabilities as can
from engine.core.assessment import Assessment, RunEnd
from engine.core.basins import BasinIndex
from engine.core.capabilities import Capability
from engine.core.channels import Channel, Samples
from engine.core.curvature import diagonalize
from engine.core.kkt import Conditions, Scales, conditions_at
from engine.core.objective import Point
from engine.core.problem import LossScale, Problem
from engine.core.theory import Spectrum
from engine.core.vectors import length
from engine.problems.nonlinear.assessment import assess
from engine.problems.nonlinear.basins import KktBasins
from engine.problems.nonlinear.classification import Classified, classify, newton_move
from engine.problems.nonlinear.search import Optima

LACKS = {
    can.SMOOTH_CONSTRAINTS: "this region has corners",
    can.PROJECTION: "these constraints are not known to make one",
    can.BOUNDED_SET: "these constraints are not known to make one",
    can.INEQUALITIES: "this problem has a curved equality, or no inequality",
    can.QUADRATIC_PROGRAM: "that has a convex quadratic objective, and linear constraints",
}


class NonlinearProgram(Problem):
    """A NonlinearProgram judges points by its `optima` and `scales`, which a subclass supplies."""

    optima: Optima
    scales: Scales
    is_quadratic = False

    # What it offers

    @cached_property
    def capabilities(self) -> frozenset[Capability]:
        constraints, usual = self.objective.constraints, super().capabilities
        if not len(constraints):
            return usual
        is_smooth, is_equality = constraints.is_smooth, constraints.is_equality
        offered = {
            can.CONSTRAINTS: True,
            can.SMOOTH_CONSTRAINTS: is_smooth,
            can.PROJECTION: constraints.is_convex,
            can.BOUNDED_SET: constraints.is_convex and constraints.is_bounded,
            can.INEQUALITIES: constraints.is_linear[is_equality].all() and not is_equality.all(),
            can.QUADRATIC_PROGRAM: self.is_quadratic
            and self.is_convex
            and constraints.is_linear.all(),
        }
        return usual | {each for each, has in offered.items() if has}

    @property
    def is_convex(self) -> bool:
        """Whether the problem is known to be convex, so that every local minimum is the lowest."""
        return self.objective.constraints.is_convex and self.objective.is_convex

    def explain_lack(self, capability: Capability) -> tuple[str, str]:
        if capability in LACKS:
            return LACKS[capability], capability.brief
        return super().explain_lack(capability)

    @property
    def fallback_solvers(self) -> tuple[str, ...]:
        if not len(constraints := self.objective.constraints):
            return super().fallback_solvers
        return ("sqp",) if constraints.is_smooth else ("projected-gradient",)

    def start(self, chosen: tuple[float, ...] | None) -> Floats:
        x, constraints = super().start(chosen), self.objective.constraints
        for i in np.flatnonzero(~np.isfinite(constraints.values(x))):
            raise InputError(f"{constraints.labels[i]} is undefined at this start. Choose another.")
        return x

    @property
    def channels(self) -> tuple[Channel, ...]:
        constraints = self.objective.constraints

        def conditions(at: Samples) -> list[Conditions]:
            return [self.conditions(x) for x in at.x]

        return (
            Channel(
                "violation",
                "Violation",
                lambda at: constraints.excess(constraints.at_each(at.x)).max(axis=1),
            ),
            Channel("kkt", "KKT residual", lambda at: [each.residual for each in conditions(at)]),
            Channel(
                "multipliers",
                "Multipliers",
                lambda at: [each.multipliers for each in conditions(at)],
            ),
        ) * bool(len(constraints))

    # What optimal means

    def conditions(self, x: Floats) -> Conditions:
        """Return how nearly a point meets the KKT conditions."""
        return self._conditions(x.tobytes())

    @cached_property
    def _conditions(self) -> Callable[[bytes], Conditions]:
        """The stop test and the channels ask about the same points, one after another."""
        objective, scales = self.objective, self.scales

        @lru_cache(maxsize=max(50_000 // (objective.size * len(objective.constraints) + 50), 4))
        @np.errstate(all="ignore")
        def at(place: bytes) -> Conditions:
            point = objective.at(np.frombuffer(place).copy())
            return conditions_at(point, objective.constraints, scales)

        return at

    def __getstate__(self) -> dict[str, object]:
        """Leave the cache behind when the stop test is sent to a child process."""
        return {
            name: each
            for name, each in vars(self).items()
            if name not in ("_conditions", "_newton_distance")
        }

    def optimality(self, point: Point) -> float:
        """Return the KKT residual or, once that is small, the distance that Newton's step shows."""
        if self.stop_metric is not None:
            return super().optimality(point)
        at = self.conditions(point.x)
        if at.residual > 1e-8:
            return 1e-2 * at.residual
        move = self._newton_distance(point.x.tobytes())
        return move * (0.1 if at.residual > 1e-14 else 1e-5)  # a flat minimum is never sharp

    @cached_property
    def _newton_distance(self) -> Callable[[bytes], float]:
        """The stop test and the test for a stall ask about the same point."""
        objective, scales, conditions = self.objective, self.scales, self._conditions

        @lru_cache(maxsize=4)
        def at(place: bytes) -> float:
            point = objective.at(np.frombuffer(place).copy())
            move = newton_move(objective, point, conditions(place), scales)
            return float(np.abs(move / scales.units).max())

        return at

    def is_optimal(self, point: Point) -> bool:
        return self.classify(point.x).kind == "minimum"

    @cached_property
    def stop_metric(self) -> Floats | None:
        """With no constraints, it turns a gradient into the Newton step at the lowest minimum."""
        if len(self.objective.constraints):
            return None
        units, minima = self.scales.units, self.optima.minima
        if not (minima and minima[0].is_strict):
            return np.diag(units / self.scales.slope * (1e4 if minima else 1.0))
        axes, values = diagonalize(self.objective.hessian(minima[0].x))
        inverse = (axes / np.maximum(values, 1e-6 * values.max())) @ axes.T
        return np.asarray(0.1 * inverse / units[:, None])

    def classify(self, x: Floats) -> Classified:
        """Return what kind of point x is, or lies beside."""
        for known in self.optima.minima:
            if (np.abs(x - known.x) <= 1e-9 * self.scales.units).all():
                return known
        return classify(self.objective, x, self.scales)

    def assess(self, end: RunEnd) -> Assessment:
        return assess(self, self.optima, self.scales, self.classify, end, self.is_convex)

    def basin_index(self) -> BasinIndex:
        return KktBasins(self.minima, self.scales.units, self.classify)

    def shadow_prices(self, x: Floats) -> Floats | None:
        """Return the optimum's change for a unit added to each right side, at a minimum."""
        found = self.classify(x)
        if found.kind != "minimum" or found.multipliers is None:
            return None
        return self.vocabulary.sign * self.objective.constraints.signs * found.multipliers + 0.0

    @cached_property
    def loss_scale(self) -> LossScale:
        level, start = self.objective.value(self.reference.parameters), self.objective.default_start
        level = level if math.isfinite(level) else 0.0
        rise = abs(self.objective.value(start) - level)
        return LossScale(level, max(10 * self.scales.slope, rise if rise < math.inf else 0.0))

    # The optimum, and what is wrong

    @property
    def minima(self) -> Floats:
        return np.reshape([each.x for each in self.optima.minima], (-1, self.objective.size))

    @cached_property
    def lowest(self) -> Floats:
        gaps = self.objective.at_each(self.minima)[0] - self.optima.least
        margin = 1e-8 * self.scales.slope + 1e-12 * abs(self.optima.least)
        return self.minima[(gaps <= margin) & self.reference.exists]

    @property
    def diagnosis(self) -> str | None:
        constraints = self.objective.constraints
        within = " within the constraints" * bool(len(constraints))
        if self.reference.minimum == "infeasible":
            shown = "No point meets" if constraints.is_convex else "No point was found that meets"
            return f"The problem is infeasible. {shown} all of its constraints."
        least = figure(self.vocabulary.sign * self.optima.least, 4)
        return {
            "infimum": f"No lowest point was found{within}: f falls for ever towards {least}.",
            "unbounded": f"The problem is unbounded: f falls without bound{within}.",
            "unknown": "A search could not tell whether there is a lowest point.",
        }.get(self.reference.minimum)

    @property
    def search_notes(self) -> list[str]:
        """Sentences on what the search has found, and on what it can't promise."""
        notes, best = [*filter(None, [self.diagnosis])], self.optima.minima[: self.reference.exists]
        if best and best[0].kind == "irregular":
            notes.append(
                "No multipliers exist at the lowest point found: the gradients of its active "
                "constraints are dependent, so it is no KKT point."
            )
        elif best and (at := self.conditions(best[0].x)).is_active.any():
            normals = at.linear.jacobian[at.is_active]
            if np.linalg.matrix_rank(
                normals / np.linalg.norm(normals, axis=1)[:, None].clip(1e-300), 1e-8
            ) < len(normals):
                notes.append(
                    "The optimum is degenerate: its active constraints are dependent, so its "
                    "shadow prices are one choice of several, and may hold in one direction only."
                )
        if len(self.lowest) > 1:
            notes.append("The lowest value is reached at more than one point.")
        if not self.is_convex and self.reference.minimum in ("attained", "infimum"):
            notes.append("Minima were found by a search, which can miss a narrow or distant one.")
        return notes

    @cached_property
    def spectrum(self) -> Spectrum:
        """The curvature at the lowest minimum. Constraints would change the rates that follow."""
        return self._spectrum_at(next(iter(self.optima.minima), None))

    def _spectrum_at(self, found: Classified | None) -> Spectrum:
        objective = self.objective
        is_known = found and found.is_strict and not len(objective.constraints)
        hessian = objective.hessian(found.x) if found and is_known else None
        most = objective.most_curvature if self.is_quadratic else None
        return Spectrum(objective.size, most, hessian, hessian)

    def limit_at(self, x: Floats) -> tuple[float, Spectrum]:
        if (found := self.classify(x)).kind != "minimum":
            return self.reference.loss, self.spectrum
        return self.objective.value(found.x), self._spectrum_at(found)

    @property
    def resting_step(self) -> float:
        return 1e-7 * length(self.scales.units)
