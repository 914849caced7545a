"""This module computes a scatter plot matrix of a few columns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from engine.common.arrays import Floats, Integers
from engine.common.progress import Progress, no_progress
from engine.problems.tabular.sample import Sample
from engine.tables.columns import exclusion_reason, on_rows
from engine.tables.table import Labels
from engine.viewmodels.exploration.groups import Groups, group_rows
from engine.viewmodels.exploration.histogram import Histogram, bin_counts, places_of
from engine.viewmodels.exploration.rows import as_modelled, rows_in_view

DEFAULT_COLUMNS, MAX_COLUMNS = 4, 7
MAX_POINTS, MAX_POINTS_IN_ALL = 2_000, 15_000
ROWS_TO_RANK_BY = 5_000
JITTER = 0.28


@dataclass(frozen=True, eq=False)
class Pairs:
    """Pairs holds the points, histograms and correlations of a scatter plot matrix."""

    groups: Groups
    histograms: tuple[Histogram, ...]
    shown: Integers
    """The rows that are drawn, as places among those in view, shuffled so no group is on top."""
    points: Floats
    """The drawn rows' coordinates have a row for each column. Discrete values are jittered."""
    correlations: dict[tuple[int, int], tuple[float, ...]]
    """For columns i < j: over all the rows in view, then within each group."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(histogram.name for histogram in self.histograms)

    @property
    def footnote(self) -> str:
        """Return a note on how the points differ from the data."""
        drawn, count, parts = len(self.shown), np.count_nonzero(self.groups.codes >= 0), []
        if drawn < count:
            parts.append(f"The points are a sample of {drawn:,} from {count:,} rows")
        if any(histogram.has_few_values for histogram in self.histograms):
            parts.append("Ties are spread a little")
        return " · ".join(parts)


def compute_pairs(
    sample: Sample, names: Sequence[str], everything: bool, progress: Progress = no_progress
) -> Pairs:
    rows, random = rows_in_view(sample, everything), np.random.default_rng(0)
    groups, panels = group_rows(sample, rows), list(combinations(range(len(names)), 2))
    most = min(MAX_POINTS, MAX_POINTS_IN_ALL // max(len(panels), 1))
    known = np.flatnonzero(groups.codes >= 0)
    shown = random.choice(known, min(len(known), most), replace=False)
    histograms, points, measures, correlations = [], [], [], {}
    for name in names:
        progress("Counting", None)
        places, levels = places_of(on_rows(as_modelled(sample, name), rows))
        histograms.append(bin_counts(name, places, levels, groups))
        reach = JITTER if histograms[-1].has_few_values else 0
        points.append(places[shown] + random.uniform(-reach, reach, len(shown)))
        measures.append(_measure(places, levels))
    members = [slice(None), *(groups.codes == code for code in range(len(groups.names)))]
    for i, j in panels:
        progress("Correlating", None)
        correlations[i, j] = tuple(correlation(measures[i][m], measures[j][m]) for m in members)
    return Pairs(groups, tuple(histograms), shown, np.array(points), correlations)


def _measure(places: Floats, levels: tuple[str, ...]) -> Floats:
    """Return values to correlate. Two labels count as 0 and 1; more have no order, so are NaN."""
    return places if len(levels) <= 2 else np.full_like(places, np.nan)


def correlation(x: Floats, y: Floats) -> float:
    """Return Pearson's r over the rows that have both values, or NaN if either is constant."""
    both = ~(np.isnan(x) | np.isnan(y))
    x, y = x[both], y[both]
    if len(x) < 2 or x.min() == x.max() or y.min() == y.max():
        return math.nan
    for values in (x, y):
        values -= values.min()
        values /= values.max()  # so that no square overflows
        values -= values.mean()
    return float(np.sum(x * y) / math.sqrt(np.sum(x * x) * np.sum(y * y)))


def default_columns(sample: Sample, before: Sequence[str] = ()) -> tuple[str, ...]:
    """Return the columns to show unless the user names others, in the table's order.

    They are the features if those are few, then those shown `before`, then those that go most
    closely with the target. That is the bottom row, if it is a number or there is no other pair.
    """
    features = [feature.name for feature in sample.features]
    needed = features if len(features) <= DEFAULT_COLUMNS else []
    kept = [name for name in before if name != sample.target]
    wanted = list(dict.fromkeys([*needed, *(kept or _by_correlation(sample))]))
    chosen = wanted[: max(len(kept) or DEFAULT_COLUMNS, len(needed))] or features[:DEFAULT_COLUMNS]
    if sample.response.positive is None or len(chosen) == 1:
        chosen.append(sample.target)
    return in_order(sample, chosen)


def in_order(sample: Sample, names: Sequence[str]) -> tuple[str, ...]:
    ordered = (column.name for column in sample.table.columns if column.name in names)
    return tuple(sorted(ordered, key=lambda name: name == sample.target))


def _by_correlation(sample: Sample) -> list[str]:
    """Return the usable columns, numbers first, by falling correlation with the target."""
    stride = math.ceil(len(sample.rows) / ROWS_TO_RANK_BY)
    rows, response = sample.rows[::stride], sample.response.values[::stride]
    ranks = {}
    for place, column in enumerate(sample.table.columns):
        if column.name != sample.target and not exclusion_reason(column, place == 0):
            seen = on_rows(column, rows)
            closeness = np.nan_to_num(abs(correlation(_measure(*places_of(seen)), response)))
            ranks[column.name] = isinstance(seen, Labels), -closeness
    return sorted(ranks, key=ranks.__getitem__)
