"""This search finds a function's minima, and evidence of whether it has a lowest point."""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.common.progress import Progress, no_progress
from engine.core.reference import Minimum
from engine.problems.function.objective import FormulaObjective
from engine.problems.function.search.descent import DEEPEST, Descent
from engine.problems.function.search.multistart import MultistartSearch, is_lower
from engine.problems.function.search.probing import sides
from engine.problems.function.search.scales import scales_at
from engine.problems.function.search.starts import (
    joined,
    landmarks,
    starts_around,
    starts_at_landmarks,
)

MAX_PROBES = 3
OUTWARDS = 10.0 ** np.r_[-2:16:0.5, 16:100:4]
"""The boxes on which anything lower than the best minimum is sought, in its grid's spacings."""


class MinimaSearchResult(NamedTuple):
    """A MinimaSearchResult lists the minima that were found, and what is known of the least."""

    minimum: Minimum
    least: float
    """The least value, or the infimum. It is −∞ if no bound is known."""
    minima: Floats
    """The minima are in rows, the lowest and then the nearest first. A valley has one row."""
    lowest_count: int
    """This many minima have the least value."""
    is_unique: bool
    """Whether just one point was found to have the least value."""
    is_proved: bool
    """Whether it is certain that there is no lower value."""
    centre: Floats
    """Where the function's features are."""
    singularity: Floats | None = None
    """An infimum that is not at infinity is the limit at this point."""


@np.errstate(all="ignore")
def find_minima(function: FormulaObjective, progress: Progress = no_progress) -> MinimaSearchResult:
    """Descend from the dips of grids of many sizes, and then probe outwards from the best."""
    search = MultistartSearch(function.without_constant, progress)
    grids = [
        starts_around(search.function, each)
        for each in np.unique(np.vstack([search.centres, np.zeros(function.size)]), axis=0)
    ]
    search.descend_from(joined([*grids, starts_at_landmarks(search.function)]))
    if minima := search.minima:  # others may lie as close together as its own features
        x = minima[0].end.x
        features = scales_at(search.function, x).features
        if features.min() < np.inf and (features.min() < 0.01 or np.abs(x).max() > 10):
            reach = np.where(features < np.inf, features, features.min())
            search.descend_from(
                starts_around(search.function, x, np.array([5 * reach, 50 * reach]))
            )
    minimum = _verdict(search)
    minima, best = search.minima, search.best
    if minimum != "attained":
        minima.sort(key=search.distance_of)
    lowest = [each for each in minima if minimum == "attained" and not is_lower(best, each)]
    least, is_proved = -np.inf, False
    if lowest and best and best.bottom == "infimum":
        best = lowest[0]
    if best and minimum in ("attained", "infimum"):
        excess = float(best.end.value - search.function.lower_bound)
        is_proved, least = bool(excess <= 4 * best.end.error), function.value(best.end.x)
        if minimum == "infimum":  # its last digits only come from stopping short of infinity
            least = (
                0.0 if abs(least) <= 4 * best.end.error else least - (excess if is_proved else 0)
            )
    return MinimaSearchResult(
        minimum,
        least,
        np.array([each.end.x for each in minima]).reshape(-1, function.size),
        len(lowest),
        len(lowest) == 1 and search.is_isolated(lowest[0]),
        is_proved or (minimum == "attained" and function.is_convex),
        minima[0].end.x
        if minima
        else min(landmarks(function), key=np.linalg.norm, default=search.centres[0]),
        best.singularity if best and minimum == "infimum" else None,
    )


def _verdict(search: MultistartSearch) -> Minimum:
    """Return whether a lowest point exists, probing further while the best can be beaten."""
    if (best := search.best) and best.bottom == "unknown":  # the whole way there may tell more
        radii = np.full(search.function.size, 1e-6 * search.distance_of(best) or 1e-6)
        search.follow(search.nearest_centre(best.end.x) + radii, radii)
    for _ in range(MAX_PROBES):
        search.drop_tails()
        bottoms, best = {each.bottom for each in search.descents}, search.best
        if "unbounded" in bottoms:
            return "unbounded" if search.function.lower_bound == -np.inf else "unknown"
        if best is None:
            return "unknown"
        tied = {each.bottom for each in search.descents if not is_lower(best, each)}
        lower = _probe_outwards(search, best)
        if _minima_deepen(search, best, bool(lower)):
            return "unbounded"
        if not lower:
            if tied & {"minimum", "valley"}:
                return "unknown" if _minima_tend_to_a_limit(search, best) else "attained"
            return "infimum" if "infimum" in tied else "unknown"
        search.follow(*lower)
    return "unknown"


def _probe_outwards(search: MultistartSearch, best: Descent) -> tuple[Floats, Floats] | None:
    """Return a lower point and a radius to go on with, if any box round the best has one."""
    if best.end.value - best.end.error <= search.function.lower_bound:
        return None
    unit = 1e-3 * np.ones(search.function.size) * min(1.0, 1e5 * best.radii.max())
    for middle in (
        (best.end.x, search.centres[0]) if search.distance_of(best) > 1e3 else (best.end.x,)
    ):
        for factor in OUTWARDS:
            lowest = sides(search.function, middle, factor * unit).lowest
            if lowest.is_below(best.end):
                return lowest.x, np.maximum(unit, 1e-9 * factor * unit)
    return None


def _record_lows(search: MultistartSearch) -> list[float]:
    """Return the values of minima that are lower than all nearer ones, and far apart."""
    records: list[Descent] = []
    for each in sorted(search.minima, key=search.distance_of):
        is_far = not records or search.distance_of(each) > 30 * search.distance_of(records[-1])
        if is_far and (not records or is_lower(each, records[-1])):
            records.append(each)
    return [float(each.end.value) for each in records]


def _minima_deepen(search: MultistartSearch, best: Descent, goes_on: bool) -> bool:
    """Return whether minima get lower outwards by ever more, as those of x cos x do."""
    falls = -np.diff(_record_lows(search))
    is_growing = len(falls) >= 2 and falls[-1] > falls[-2]
    is_endless = is_growing and (goes_on or best.end.error > 1e-6 * falls[-1])
    is_endless |= best.end.value < DEEPEST
    return bool(is_endless and search.function.lower_bound == -np.inf)


def _minima_tend_to_a_limit(search: MultistartSearch, best: Descent) -> bool:
    """Return whether minima only tend to the least value, as those of cos x + exp(−x) do."""
    ends = [each.end for each in search.minima]
    excesses = np.array([each.value - best.end.value for each in ends])
    excesses = excesses[excesses > [1e3 * (each.error + best.end.error) for each in ends]]
    return len(excesses) >= 2 and bool(excesses.min() < 1e-8 * excesses.max())
