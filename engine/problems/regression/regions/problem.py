"""The problem of fitting a regression whose coefficients must stay within a region."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Floats
from engine.common.formatting import figure
from engine.core import capabilities as can
from engine.core.assessment import Assessment, RunEnd
from engine.core.capabilities import Capability
from engine.core.kkt import Conditions, Scales, conditions_at
from engine.core.objective import Point
from engine.core.parameters import SliderSpec
from engine.core.problem import NEAR
from engine.core.settings import rounded
from engine.core.theory import Spectrum
from engine.core.vectors import length
from engine.problems.nonlinear.classification import FEASIBLE, Classified
from engine.problems.nonlinear.problem import NonlinearProgram
from engine.problems.nonlinear.search import Optima
from engine.problems.regression.problem import RegressionProblem
from engine.problems.regression.regions.sets import Ball, Region
from engine.problems.tabular.reference import GlmReference
from engine.problems.tabular.spec import RADIUS

NEED_A_GRADIENT = {can.SMOOTH_CONSTRAINTS, can.PROJECTION, can.BOUNDED_SET, can.QUADRATIC_PROGRAM}
"""The solvers that ask for these know nothing of an L1 penalty."""
NOTHING_BINDS = "The region doesn’t bind: the optimum is the same as without it."
LEVELS_OFF = (
    "The classes are separated, so the optimum is on the region’s edge. But the loss stops falling "
    "to within rounding long before it, so any point beyond will do. Use a smaller R."
)


@dataclass(frozen=True, eq=False)
class ConfinedRegression(RegressionProblem, NonlinearProgram):
    """The problem is convex and its optimum is known, so a point is judged by its distance."""

    region: Region
    plain_reference: GlmReference

    @property
    def unconfined(self) -> GlmReference:
        return self.plain_reference

    @property
    def is_quadratic(self) -> bool:  # type: ignore[override]
        return self.sample.family.predicts == "numbers"

    @cached_property
    def capabilities(self) -> frozenset[Capability]:
        usual = super().capabilities
        return usual if self.objective.is_smooth else usual - NEED_A_GRADIENT

    def explain_lack(self, capability: Capability) -> tuple[str, str]:
        if capability in NEED_A_GRADIENT and not self.objective.is_smooth:
            return "only SQP takes a region together with an L1 penalty", "not with an L1 penalty"
        if capability == can.BOUNDED_SET:
            return "non-negative coefficients can be of any size", capability.brief
        return super().explain_lack(capability)

    @property
    def fallback_solvers(self) -> tuple[str, ...]:
        return ("sqp", *["projected-gradient"] * self.objective.is_smooth)

    @property
    def sliders(self) -> dict[str, tuple[SliderSpec, float]]:
        """A ball's radius, on a scale that ends a little beyond where it stops binding."""
        if not isinstance(self.region, Ball):
            return {}
        high = rounded(1.25 * self.binding_radius(self.region.order))
        scale = RADIUS._replace(low=high / 100, high=high, is_logarithmic=False)
        return {"radius": (scale, self.region.limit)}

    # What optimal means

    @cached_property
    def scales(self) -> Scales:  # type: ignore[override]
        units = np.abs(self.units) * self.reference.size
        units = np.where(self.region.confined, units.clip(max=self.region.radius), units)
        slopes = self.objective.at(self.objective.default_start).gradient
        return Scales(units, length(slopes * units) or 1.0)

    @cached_property
    def optima(self) -> Optima:  # type: ignore[override]
        reference, best = self.reference, self.reference.parameters
        at = self.conditions(best)
        multipliers = at.multipliers * (at.is_active & self.is_held_back)
        found = Classified("minimum", best, multipliers, is_strict=not reference.flat.size)
        return Optima(reference.minimum, reference.loss, (found,) * reference.exists, best)

    @np.errstate(all="ignore")
    def conditions(self, x: Floats) -> Conditions:
        if self.objective.is_smooth:
            return super().conditions(x)
        point = self.objective.at(x)
        point = point._replace(gradient=self.region.slopes(point))
        return conditions_at(point, self.region, self.scales)

    @property
    def stop_metric(self) -> None:  # type: ignore[override]
        return None

    def optimality(self, point: Point) -> float:
        """Return the distance from the optimum, as a share of its size or of the region's."""
        reference = self.reference
        if not reference.exists:
            return 1e-2 * self.conditions(point.x).residual
        gap = abs(point.loss - reference.loss) / self.scales.slope
        if self._levels_off:
            return max(1e4 * gap, self._outside(point.x))
        error = point.x - reference.nearest_optimum(point.x)
        return max(
            length(self._standardizing @ error) / reference.size,
            length(error[self.region.confined]) / self.region.radius,
            self._outside(point.x),
            gap if reference.flat.size else 0.0,  # an L1 penalty varies along a tie
        )

    def is_optimal(self, point: Point) -> bool:
        is_near = self.reference.exists and self.optimality(point) < NEAR
        return is_near and self._outside(point.x) <= FEASIBLE

    @np.errstate(all="ignore")
    def classify(self, x: Floats) -> Classified:
        if not self._outside(x) <= FEASIBLE:
            return Classified("infeasible", x)
        if self.is_optimal(self.objective.at(x)):
            return self.optima.minima[0]
        return Classified("slope", x)

    def assess(self, end: RunEnd) -> Assessment:
        if end.has_diverged or self.diagnosis or self._outside(end.point.x) <= FEASIBLE:
            return super().assess(end)
        excess = self.region.values(end.point.x)
        worst = f"It breaks {self.region.labels[excess.argmax()]} by {figure(excess.max(), 3)}."
        return Assessment("infeasible", remark=worst)

    def _outside(self, x: Floats) -> float:
        """Return the violation, as a share of a ball's radius or of a parameter's unit."""
        region = self.region
        unit = region.limit if isinstance(region, Ball) else self.scales.units[region.confined]
        return float((region.values(x) / unit).max(initial=0.0))

    @cached_property
    def _standardizing(self) -> Floats:
        return np.asarray(np.linalg.inv(self.reference.basis), float)

    @cached_property
    def _levels_off(self) -> bool:
        """Whether separated classes leave no slope, within rounding, on the way to the edge."""
        is_separated = self.reference.exists and not self.unconfined.exists
        return is_separated and not self.conditions(self.reference.parameters).is_active.any()

    # The optimum

    @cached_property
    def spectrum(self) -> Spectrum:
        """A region that binds changes the rates that the curvature would give."""
        if not self.is_held_back:
            return super().spectrum
        most = self.objective.most_curvature if self.objective.is_bounded else None
        return Spectrum(self.objective.size, most, None, None)

    @property
    def condition_number(self) -> float | None:
        return None if self.is_held_back else super().condition_number

    @property
    def usual_view(self) -> Floats | None:
        """A ball that binds is shown whole, with the unconfined optimum if that is near."""
        if not (isinstance(self.region, Ball) and self.is_held_back) or self._levels_off:
            return None
        radius, best, confined = self.region.radius, self.reference.parameters, self.region.confined
        beyond = self.unconfined.parameters * self.unconfined.exists
        beyond = np.where(confined, beyond.clip(-3 * radius, 3 * radius), 0.0)
        ends = np.where(
            confined, [[-radius], [radius]], best + np.outer([-1, 1], self.scales.units)
        )
        low, high = np.minimum(ends[0], beyond), np.maximum(ends[1], beyond)
        return np.array([low - 0.08 * (high - low), high + 0.08 * (high - low)])

    def limit_at(self, x: Floats) -> tuple[float, Spectrum]:
        return self.reference.loss, self.spectrum

    @cached_property
    def notes(self) -> tuple[str, ...]:
        if not self.is_held_back:
            return (*super().notes, NOTHING_BINDS)
        tie = "Columns are collinear, so many coefficient vectors in the region are as good."
        own = [LEVELS_OFF] * self._levels_off + [tie] * bool(self.reference.flat.size)
        return (*super().notes, *own)
