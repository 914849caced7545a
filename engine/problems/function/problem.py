"""The problem of minimizing a function of x, or of x and y."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.common.arrays import Floats
from engine.common.progress import Progress, no_progress
from engine.common.values import Named
from engine.core.assessment import Assessment, RunEnd
from engine.core.basins import BasinIndex
from engine.core.problem import SETTLED
from engine.core.reference import Reference
from engine.core.theory import Spectrum
from engine.problems.function.analysis import AnalysedFunction
from engine.problems.function.assessment import assess
from engine.problems.function.basins import FunctionBasins
from engine.problems.function.default_view import (
    STARTS,
    broadest,
    curvature_bound,
    default_start,
    default_view,
    is_bowl_shaped,
    shown_minima,
)
from engine.problems.function.gallery import BuiltInFunction
from engine.problems.function.objective import FormulaObjective
from engine.problems.function.search.minima import MinimaSearchResult, find_minima
from engine.problems.function.search.scales import scales_at
from engine.problems.function.tolerances import gradient_limits, tolerances_for
from engine.problems.function.typed import Typed


@dataclass(frozen=True, eq=False)
class FunctionProblem(AnalysedFunction):
    is_quadratic: bool

    @property
    def search_notes(self) -> list[str]:
        notes = [*filter(None, [self.diagnosis])]
        if len(self.lowest) and not self.found.is_unique:
            which = "lowest value" if self.found.is_proved else "lowest value found"
            notes.append(f"The {which} is reached at more than one point.")
        if not (self.found.is_proved or self.reference.minimum == "unbounded"):
            notes.append("Minima were found by a search, which can miss a narrow or distant one.")
        return notes

    @cached_property
    def spectrum(self) -> Spectrum:
        """Return the curvature at the least curved minimum in view, where most steps settle."""
        return min(
            map(self._spectrum_at, shown_minima(self.minima, self.view)),
            key=lambda spectrum: spectrum.most or 0,
            default=self._spectrum_at(None),
        )

    def _spectrum_at(self, x: Floats | None) -> Spectrum:
        most = self.objective.most_curvature if self.is_quadratic else None
        hessian = None if x is None else self.objective.hessian(x)
        if x is not None and not is_bowl_shaped(self.objective, x, self.tolerances.units):
            hessian = None
        return Spectrum(self.objective.size, most, hessian, hessian)

    def limit_at(self, x: Floats) -> tuple[float, Spectrum]:
        kind, bottom = self.classify(x)
        if kind != "minimum":
            return self.reference.loss, self.spectrum
        loss = self.reference.loss if self.is_lowest(bottom) else self.objective.value(bottom)
        return loss, self._spectrum_at(x)

    @property
    def condition_number(self) -> float | None:
        spectrum = self._spectrum_at(self.lowest[0]) if self.reference.exists else None
        return spectrum.condition_number if spectrum and spectrum.most else None

    @cached_property
    def stop_metric(self) -> Floats:
        minima = shown_minima(self.minima, self.view)
        return np.diag(SETTLED / gradient_limits(self.objective, minima, self.tolerances))

    @property
    def resting_step(self) -> float:
        finest = 1e-7 * float(self.tolerances.finest.min())
        return max(finest, 64 * math.ulp(float(np.abs(self.found.centre).max())))

    def assess(self, end: RunEnd) -> Assessment:
        return assess(self, end)

    def basin_index(self) -> BasinIndex:
        return FunctionBasins(self)

    @property
    def may_soar(self) -> bool:
        return not self.is_quadratic


def build_function(
    typed: Typed, hold: Named = (), progress: Progress = no_progress
) -> FunctionProblem:
    objective, free, origin = typed.objective(hold)
    known, size = typed.known, len(origin)
    is_as_listed = objective.variables == ("x", "y") and size == 2 and not typed.is_maximized
    with np.errstate(all="ignore"):
        found = (
            _known_minima(objective, known)
            if known and known.minima and is_as_listed
            else find_minima(objective, progress)
        )
        scales = scales_at(objective.without_constant, found.centre)
        tolerances = tolerances_for(scales, found.centre)
        view = known.corners(size)[:, free] if known else default_view(objective, found, scales)
        usual, widths = [known.start_in(size)[free]] if known else [], np.ptp(view, axis=0)
        if len(found.minima) and found.minimum != "attained" and found.singularity is None:
            # Most starts would fall for ever.
            usual += [found.minima[0] + 0.3 * np.array(STARTS[1])[: len(free)] * widths / 2]
        start = default_start(objective, view, usual, found.minima)
        likely = broadest(objective, shown_minima(found.minima, view, None))[:8]
        bound, is_quadratic = curvature_bound(objective, view, start, likely, tolerances.units)
    return FunctionProblem(
        replace(objective, default_start=start, curvature_bound=bound, reach=float(widths.max())),
        Reference(
            found.minimum,
            found.least,
            found.minima[0] if len(found.minima) else start,
            float(tolerances.units.max()),
        ),
        free,
        origin,
        typed,
        view,
        found,
        tolerances,
        is_quadratic,
    )


def _known_minima(objective: FormulaObjective, known: BuiltInFunction) -> MinimaSearchResult:
    minima, count = np.array([*known.minima, *known.local_minima], float), len(known.minima)
    return MinimaSearchResult(
        "attained", objective.value(minima[0]), minima, count, count == 1, True, minima[0]
    )
