"""A multistart search descends from many points, and keeps the distinct ends."""

import numpy as np

from engine.common.arrays import Floats
from engine.common.progress import Progress
from engine.problems.function.objective import FormulaObjective
from engine.problems.function.search.descent import Descent, descend, rounded_point
from engine.problems.function.search.newton import newton
from engine.problems.function.search.probing import BoundedValue, sides
from engine.problems.function.search.scales import scales_at
from engine.problems.function.search.singularities import has_singularity
from engine.problems.function.search.starts import (
    Starts,
    centres,
)

MAX_DESCENTS = 8


def is_lower(a: Descent | None, b: Descent) -> bool:
    """Return whether descent a ended below b, by more than rounding."""
    return bool(a and a.end.is_below(b.end))


class MultistartSearch:
    """A MultistartSearch collects descents, and ranks the minima that they reached."""

    def __init__(self, function: FormulaObjective, progress: Progress) -> None:
        self.function, self.centres, self._progress = function, centres(function), progress
        self.descents: list[Descent] = []

    @property
    def best(self) -> Descent | None:
        return min(self.descents, key=lambda each: each.end.value + each.end.error, default=None)

    @property
    def minima(self) -> list[Descent]:
        """Return the minima from the lowest, and among equals from the nearest."""
        rest = [each for each in self.descents if each.bottom in ("minimum", "valley")]
        rest.sort(key=lambda each: each.end.value + each.end.error)
        ranked: list[Descent] = []
        while rest:
            tied = [not is_lower(rest[0], each) for each in rest]
            ranked += sorted(
                (a for a, b in zip(rest, tied, strict=True) if b), key=self._remoteness
            )
            rest = [each for each, is_tied in zip(rest, tied, strict=True) if not is_tied]
        return ranked

    def distance_of(self, descent: Descent) -> float:
        """Return the distance from the nearest centre. Of mirror images, the positive is nearer."""
        away = descent.end.x - self.nearest_centre(descent.end.x)
        return float(np.linalg.norm(away) - 1e-9 * away.sum())

    def _remoteness(self, descent: Descent) -> float:
        """Minima that crowd to a centre, as those of sin(1/x) do, are as remote as far ones."""
        distance = self.distance_of(descent)
        return 1 / distance if 0 < distance < 0.01 else distance

    def nearest_centre(self, x: Floats) -> Floats:
        return np.asarray(self.centres[np.abs(self.centres - x).max(axis=1).argmin()])

    def is_isolated(self, descent: Descent) -> bool:
        """Return whether a minimum is a single point, and not part of a flat bottom or a ring."""
        if descent.bottom == "valley":
            return False
        end = descent.end
        radii = 0.03 * np.minimum(scales_at(self.function, end.x).features, 1 + np.abs(end.x))
        return bool(end.is_below(sides(self.function, end.x, radii)).all())

    def descend_from(self, starts: Starts) -> None:
        """Newton's method settles the smooth minima, and boxes follow the best of the rest."""
        ends, boxes = newton(self.function, starts, self._progress)
        tops, distances = (
            ends.value + ends.error,
            np.abs(ends.x[:, None] - self.centres).sum(axis=2).min(axis=1),
        )
        pending = []
        for i in np.lexsort((distances, tops)).tolist():
            end, radii = ends.row(i), boxes[i]
            if not np.isfinite(radii).all():
                pending.append(i)
            elif not self._is_known(end, radii):
                is_enclosed = end.is_below(sides(self.function, end.x, radii)).all()
                if is_enclosed and not has_singularity(self.function, end.x, radii):
                    self.descents.append(Descent("minimum", end, radii))
                else:
                    pending.append(i)
        # The nearest come second, so that a slope without end can't crowd out the local minima.
        nearest = sorted(pending, key=lambda i: distances[i])
        tied = [i for i in nearest if not ends.row(pending[0]).is_below(ends.row(i))]
        count = 0
        for i in dict.fromkeys([*tied[:1], *pending[:2], *nearest[:3], *pending[2:]]):
            end, radii = ends.row(i), starts.radii[i]
            if count < MAX_DESCENTS and not self._is_known(end, radii):
                count += 4 if self.follow(end.x, radii / 8).bottom == "unbounded" else 1

    def follow(self, x: Floats, radii: Floats) -> Descent:
        self._progress("Finding the minima", None)
        radii = np.maximum(radii, 1e-3 * radii.max()) if np.ptp(radii) else radii
        descent = descend(self.function, x, radii, self.nearest_centre(x))
        if descent.bottom == "minimum":  # the gradient may have digits that the values lack
            ends, _ = newton(self.function, Starts(descent.end.x[None], descent.radii[None]))
            if (np.abs(ends.x[0] - descent.end.x) <= descent.radii).all():
                descent = descent._replace(
                    end=rounded_point(self.function, ends.row(0), descent.radii)
                )
        is_floor = descent.bottom in ("minimum", "valley")
        is_repeat = is_floor and self._is_known(
            descent.end, descent.radii * (descent.bottom == "minimum")
        )
        if not is_repeat:
            self.descents.append(descent)
        return descent

    def _is_known(self, end: BoundedValue, radii: Floats) -> bool:
        """Return whether a known minimum is as low and within the radii, or a valley is level."""
        for bottom, known, known_radii, _ in self.descents:
            if bottom == "minimum" and (np.abs(end.x - known.x) <= 2 * (radii + known_radii)).all():
                if not end.is_below(known):
                    return True
            elif bottom == "valley" and not (end.is_below(known) or known.is_below(end)):
                return True
        return False

    def _is_on_a_tail(self, valley: Descent) -> bool:
        """Return whether a valley is only a part of a tail, where rounding hides the slope."""
        tails = (
            each for each in self.descents if each.bottom == "infimum" and each.singularity is None
        )
        return valley.bottom == "valley" and any(
            self.distance_of(tail) < self.distance_of(valley) or tail.end.value < valley.end.value
            for tail in tails
            if not (is_lower(valley, tail) or is_lower(tail, valley))
        )

    def drop_tails(self) -> None:
        """Forget the valleys that are only parts of a tail."""
        self.descents = [each for each in self.descents if not self._is_on_a_tail(each)]
