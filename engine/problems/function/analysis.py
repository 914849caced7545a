"""What a search has shown of a function, by which any point of it can be classified."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Floats, Mask
from engine.common.formatting import figure
from engine.core.problem import LossScale
from engine.problems.function.search.minima import MinimaSearchResult
from engine.problems.function.search.scales import spread
from engine.problems.function.search.starts import values_at
from engine.problems.function.search.stationary import Classified, classify
from engine.problems.function.tolerances import Tolerances
from engine.problems.function.typed import TypedProblem


@dataclass(frozen=True, eq=False)
class AnalysedFunction(TypedProblem):
    """An AnalysedFunction knows its minima, and the tolerances within which a point is at one."""

    found: MinimaSearchResult
    tolerances: Tolerances

    @property
    def minima(self) -> Floats:
        """Return the minima that were found in rows, the lowest first."""
        return self.found.minima

    @property
    def lowest(self) -> Floats:
        """Return the minima that are as low as any."""
        return self.minima[: self.found.lowest_count]

    @property
    def diagnosis(self) -> str | None:
        kind, least = (
            "lowest point" if len(self.minima) else "minimum",
            figure(self.vocabulary.sign * self.found.least, 4),
        )
        falls = f"falls for ever towards {least}"
        if self.found.singularity is not None:
            falls = f"falls towards {least} beside a point where it is undefined"
        if self.reference.minimum == "infimum" and not self.found.is_proved:
            return f"No {kind} was found: the function {falls}."
        return {
            "attained": None,
            "infimum": f"The function has no {kind}: it {falls}.",
            "unbounded": f"The function has no {kind}: it falls without bound.",
            "unknown": "A search could not tell whether the function has a lowest point.",
        }[self.reference.minimum]

    def classify(self, x: Floats, start: Floats | None = None) -> Classified:
        """Return what kind of point x is, for a run that has come there from this start."""
        near, reach = self.tolerances.near(x, start), self.tolerances.reach(x, start)
        found = classify(self.objective, x, near, reach, self.found.centre)
        is_alone = self.found.is_unique and len(self.minima) == 1
        listed = self.minima[
            (np.abs(self.minima - found.x) <= (reach if is_alone else near)).all(axis=1)
        ]
        return found._replace(x=listed[0]) if found.kind == "minimum" and len(listed) else found

    def is_lowest(self, x: Floats) -> Mask:
        """Return whether a minimum at x, or at each row of x, is as low as the least value."""
        varying = self.objective.without_constant
        gaps = values_at(varying, x) - self.found.least + self._constant
        is_level = gaps <= 1e-7 * self.loss_scale.height + 4 * math.ulp(self._constant)
        apart = np.abs(x[..., None, :] - self.minima) / self.tolerances.units
        is_listed = apart.max(axis=-1) < 3e-4
        is_higher = is_listed[..., len(self.lowest) :].any(axis=-1)
        return np.asarray(is_listed[..., : len(self.lowest)].any(axis=-1) | (is_level & ~is_higher))

    @cached_property
    def _constant(self) -> float:
        x = self.reference.parameters
        return self.objective.value(x) - self.objective.without_constant.value(x)

    @cached_property
    def loss_scale(self) -> LossScale:
        varying, best = self.objective.without_constant, self.reference.parameters
        rise = abs(varying.value(self.objective.default_start) - varying.value(best))
        level, height = self.objective.value(best), spread(varying, self.view) or 1.0
        return LossScale(level, max(min(rise or height, height), math.ulp(level)))
