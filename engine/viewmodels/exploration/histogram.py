"""This module counts the rows of each group in the bins of a column."""

import math
from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Floats, Integers
from engine.problems.tabular.sample import Sample
from engine.tables.columns import on_rows, whole
from engine.tables.table import Column, Labels
from engine.viewmodels.exploration.groups import Groups, group_rows
from engine.viewmodels.exploration.rows import as_modelled, rows_in_view

MAX_BINS = 40
MAX_LEVELS = 12
LARGEST = 1e300
"""Values are drawn no further out than this, so that their range is a number too."""


@dataclass(frozen=True, eq=False)
class Histogram:
    """A Histogram counts each group's rows in the bins of one column."""

    name: str
    groups: Groups
    edges: Floats
    """A bin holds its lower edge, and the last holds both."""
    counts: Integers
    """A row for each group."""
    levels: tuple[str, ...]
    """For labels: the one that stands at each whole number from 0."""
    is_discrete: bool
    """Whether each bin holds one value only, which lies at its middle."""

    @property
    def left_out(self) -> int:
        """Return how many rows lack this value or the target."""
        return len(self.groups.codes) - int(self.counts.sum())

    @property
    def has_few_values(self) -> bool:
        return self.is_discrete and len(self.edges) - 1 <= MAX_LEVELS

    def bin_at(self, place: float) -> int | None:
        index = int(np.searchsorted(self.edges, place, side="right")) - 1
        return index if 0 <= index < len(self.edges) - 1 else None


def compute_histogram(sample: Sample, name: str, everything: bool) -> Histogram:
    rows = rows_in_view(sample, everything)
    places, levels = places_of(on_rows(as_modelled(sample, name), rows))
    return bin_counts(name, places, levels, group_rows(sample, rows))


def places_of(column: Column) -> tuple[Floats, tuple[str, ...]]:
    """Return each row's position on an axis, and any labels for it, with rare ones pooled."""
    if not isinstance(column, Labels):
        return np.clip(column.values, -LARGEST, LARGEST), ()
    counts = np.bincount(column.codes + 1, minlength=len(column.levels) + 1)[1:]
    own = np.flatnonzero(counts)
    if is_pooled := len(own) > MAX_LEVELS:
        own = np.sort(np.argsort(-counts, kind="stable")[: MAX_LEVELS - 1])
    places = np.full(len(column.levels) + 1, float(len(own)))
    places[own], places[-1] = np.arange(len(own)), np.nan
    levels = [column.levels[code] for code in own] + ["the rest"] * is_pooled
    return places[column.codes], tuple(levels)


def bin_counts(name: str, places: Floats, levels: tuple[str, ...], groups: Groups) -> Histogram:
    known = ~np.isnan(places) & (groups.codes >= 0)
    values, codes = places[known], groups.codes[known]
    edges, is_discrete = _edges(values if len(values) else np.zeros(1))
    bins = len(edges) - 1
    cells = codes * bins + np.searchsorted(edges[1:-1], values, side="right")
    counts = np.bincount(cells, minlength=len(groups.names) * bins).reshape(-1, bins)
    return Histogram(name, groups, edges, counts, levels, is_discrete)


def _edges(values: Floats) -> tuple[Floats, bool]:
    """Return round bin edges, about as many as Rice's rule gives, and whether they are discrete."""
    low, high = float(values.min()), float(values.max())
    count, is_whole = min(max(2 * len(values) ** (1 / 3), 6), MAX_BINS), whole(values)
    if is_whole and high - low < 2 * max(count, MAX_LEVELS / 2) and abs(low) < 1e12:
        return np.arange(low - 0.5, high + 1), True
    rough = max((high - low) / count or abs(low) / 10, 1e-14 * abs(low), 1 / LARGEST)
    power = math.floor(math.log10(rough))
    factor = min((1, 2, 5, 10), key=lambda factor: abs(math.log(factor * 10.0**power / rough)))
    width = factor * 10.0**power
    first = math.floor(low / width)
    steps = range(first, max(math.ceil(high / width), first + 1) + 1)
    # Read from decimals, an edge at 0.3 is the very number that a file's 0.3 is.
    return np.array([float(f"{step * factor}e{power}") for step in steps]), False
