"""This module computes summary statistics for each column."""

import math
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.common.formatting import denoised
from engine.common.progress import Progress, no_progress
from engine.problems.tabular.sample import Sample
from engine.tables.columns import on_rows
from engine.tables.table import Column, Labels
from engine.viewmodels.exploration.rows import as_modelled, rows_in_view

MAX_SHARES = 6
DIGITS = 5


class ColumnStatistics(NamedTuple):
    """ColumnStatistics describe a column of numbers. Quartiles interpolate, as R's do."""

    mean: float
    spread: float
    """The standard deviation, with n − 1 below the line."""
    least: float
    lower_quartile: float
    median: float
    upper_quartile: float
    greatest: float

    @property
    def digits(self) -> int:
        """Return enough digits to tell the values apart, even timestamps a second apart."""
        if not 0 < self.spread < math.inf:
            return 15
        return min(DIGITS - 1 + math.floor(math.log10(max(abs(self.mean) / self.spread, 10))), 15)


class Summary(NamedTuple):
    name: str
    present: int
    missing: int
    distinct: int
    figures: ColumnStatistics | None = None
    shares: tuple[tuple[str, float], ...] = ()
    """For labels: the commonest, each with its share of the values that are present."""


def summarize(sample: Sample, everything: bool, progress: Progress = no_progress) -> list[Summary]:
    """Summarize each column, over every row of the table or only those that the model uses."""
    rows, summaries = rows_in_view(sample, everything), []
    for column in sample.table.columns:
        progress("Summarizing", None)
        summaries.append(summary_of(on_rows(as_modelled(sample, column.name), rows)))
    return summaries


def summary_of(column: Column) -> Summary:
    gaps = column.missing
    missing = int(np.count_nonzero(gaps))
    present = len(gaps) - missing
    if not present:
        return Summary(column.name, 0, missing, 0)
    if isinstance(column, Labels):
        counts = np.bincount(column.codes[~gaps])
        distinct = int(np.count_nonzero(counts))
        commonest = np.argsort(-counts, kind="stable")[: min(distinct, MAX_SHARES)]
        shares = tuple((column.levels[code], float(counts[code] / present)) for code in commonest)
        return Summary(column.name, present, missing, distinct, shares=shares)
    values = np.sort(column.values)[:present]
    distinct = 1 + int(np.count_nonzero(values[1:] != values[:-1]))
    return Summary(column.name, present, missing, distinct, _figures(values))


def _figures(ascending: Floats) -> ColumnStatistics:
    least, greatest = float(ascending[0]), float(ascending[-1])
    # Dividing by a power of two is exact, and keeps squares from overflowing or vanishing.
    unit = math.ldexp(0.5, math.frexp(max(-least, greatest))[1])
    scaled = ascending / unit
    spread = float(np.std(scaled - scaled[0], ddof=1)) if len(scaled) > 1 else math.nan
    lower, median, upper = (unit * each for each in np.quantile(scaled, (0.25, 0.5, 0.75)).tolist())
    return ColumnStatistics(
        unit * denoised(float(scaled.mean()), 1.0),
        unit * spread,
        least,
        lower,
        median,
        upper,
        greatest,
    )
