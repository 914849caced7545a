"""This module groups rows for the plots, by the target's classes or by thirds of it."""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Integers
from engine.common.formatting import column_label, typeset
from engine.problems.tabular.sample import Sample
from engine.tables.columns import as_labels, require_numbers
from engine.tables.table import Labels

MAX_CLASSES = 6


class Groups(NamedTuple):
    """Groups are the classes, or ranges of the target, by which the plots colour rows."""

    title: str
    names: tuple[str, ...]
    """The positive class comes first, then those it is fitted against. Ranges go upwards."""
    codes: Integers
    """Each row's group, or -1 where the target is missing."""
    ordered: bool


def group_rows(sample: Sample, rows: Integers) -> Groups:
    target, title = sample.table.column(sample.target), column_label(sample.target)
    if sample.response.positive is None:
        return Groups(title, *_thirds(require_numbers(target, "ranking it")[rows]), ordered=True)
    return Groups(title, *_classes(sample, as_labels(target), rows), ordered=False)


def _classes(sample: Sample, target: Labels, rows: Integers) -> tuple[tuple[str, ...], Integers]:
    def tally(rows: Integers) -> Integers:
        return np.bincount(target.codes[rows] + 1, minlength=len(target.levels) + 1)[1:]

    seen, used = tally(rows), tally(sample.used_rows)
    used[target.levels.index(sample.response.positive or "")] = len(rows) + 1
    ranked = np.lexsort((-seen, -used))[: np.count_nonzero(seen)]
    own = ranked if len(ranked) <= MAX_CLASSES else ranked[: MAX_CLASSES - 1]
    names = [target.levels[code] for code in own] + ["the rest"] * (len(own) < len(ranked))
    groups = np.full(len(target.levels) + 1, len(own))
    groups[own], groups[-1] = np.arange(len(own)), -1
    return tuple(names), groups[target.codes[rows]]


def _thirds(values: Floats) -> tuple[tuple[str, ...], Integers]:
    """Split values into thirds. Equal values stay together, so there may be fewer groups."""
    present = values[~np.isnan(values)]
    cuts = np.unique(np.quantile(present, (1 / 3, 2 / 3), method="lower"))
    codes = np.where(np.isnan(values), -1, np.searchsorted(cuts, values))
    parts = (values[codes == code] for code in range(codes.max() + 1))
    ends = ((_short(part.min()), _short(part.max())) for part in parts)
    return tuple(low if low == high else f"{low} to {high}" for low, high in ends), codes


def _short(number: float) -> str:
    return typeset(float(number)).replace(",", "")  # it may be a year
