"""The grid of a map's cells, as far as it has been filled in. The outer ones lie on its edges."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.common.arrays import Floats, Integers
from engine.core.basins import CellOutcome
from engine.running.sweeps.sweep import Sweep

CELL = np.dtype([("outcome", "i2"), ("mark", "i2"), ("steps", "i4"), ("loss", "f8")])
Cells = NDArray[np.void]


def nodes(sweep: Sweep, side: int) -> list[Floats]:
    """Return the places along each scale, rounded so that a read-out can show them in full."""
    lines = []
    for scale in sweep.scales:
        places = np.linspace(scale.low, scale.high, side + 1)
        if scale.kind == "plain":
            digits = 4 - int(np.floor(np.log10(scale.high - scale.low)))
            places = places.round(digits) if abs(digits) < 15 else places
        lines.append(places)
    return lines


@dataclass(frozen=True, eq=False)
class SweepGrid:
    """A SweepGrid is a snapshot of a map: each cell's outcome, landmark, steps and last loss."""

    sweep: Sweep
    budget: int
    cells: Cells
    """The first row is the lowest. A cell that hasn't been run yet copies a neighbour."""
    landmarks: Floats
    kinds: tuple[CellOutcome, ...]
    """Whether each landmark is a minimum or a saddle."""
    is_finished: bool
    fault: str = ""
    """What went wrong in one of the cells that failed."""

    @property
    def side(self) -> int:
        return int(self.cells.shape[1]) - 1

    @cached_property
    def lines(self) -> list[Floats]:
        return nodes(self.sweep, self.side)

    def nearest(self, place: tuple[float, ...]) -> tuple[Floats, np.void]:
        """Return the place of the nearest cell, and the cell."""
        at = [np.abs(line - each).argmin() for line, each in zip(self.lines, place, strict=False)]
        exact = np.array([line[i] for line, i in zip(self.lines, at, strict=True)])
        return exact, self.cells[at[1] if at[1:] else 0, at[0]]

    @cached_property
    def outcomes(self) -> list[CellOutcome]:
        """The outcomes that occur."""
        return [
            *map(CellOutcome, np.flatnonzero(np.bincount(self.cells["outcome"].ravel())).tolist())
        ]

    @cached_property
    def reached(self) -> Integers:
        """The landmarks that some run came to."""
        return np.flatnonzero(np.bincount(self.cells["mark"].ravel() + 1)[1:])

    @cached_property
    def minima(self) -> list[int]:
        """The minima that some run came to. They are numbered in this order, from 1."""
        return [each for each in self.reached.tolist() if self.kinds[each] == CellOutcome.MINIMUM]

    @cached_property
    def step_range(self) -> tuple[int, int]:
        """The steps that the shades span. A start map omits its rare extremes."""
        steps = self.cells["steps"][self.cells["outcome"] == CellOutcome.MINIMUM]
        if len(steps) == 0:
            return 1, max(self.budget, 2)
        shares = (0.01, 0.99) if self.sweep.axes else (0, 1)
        low, high = np.quantile(steps[:: 1 + len(steps) // 20_000], shares)
        return max(int(low if low + 1 <= high else high / 2), 1), max(int(high), 2)

    @cached_property
    def shades(self) -> Floats:
        """Each cell's shade from 0 to 1, by the log of its steps or, if it fell short, its loss."""
        outcomes, steps = self.cells["outcome"], np.log(np.maximum(self.cells["steps"], 1))
        low, high = np.log(self.step_range)
        shades = (steps - low) / (high - low)
        is_lost = (outcomes == CellOutcome.DIVERGED) | (outcomes == CellOutcome.FALLING)
        shades[is_lost] = steps[is_lost] / np.log(max(self.budget, 2))
        is_short = np.isin(
            outcomes, (CellOutcome.UNFINISHED, CellOutcome.SHORT, CellOutcome.RESTLESS)
        )
        if is_short.any():
            losses, best = self.cells["loss"][is_short], self.sweep.problem.reference.loss
            gaps = np.log(np.abs(losses - (best if best > -np.inf else losses.min())).clip(1e-12))
            shades[is_short] = (gaps - gaps.min()) / max(np.ptp(gaps), 1.0)
        return np.asarray(shades.clip(0, 1))

    def hues(self, count: int) -> list[int]:
        """Return one of `count` hues for each minimum, keeping those that share one far apart."""
        places, hues = self.landmarks[self.minima], list[int]()
        for place in places:
            nearest = np.full(count, np.inf)
            apart = np.linalg.norm(places[: len(hues)] - place, axis=1)
            np.minimum.at(nearest, np.array(hues, dtype=np.int64), apart)
            hues.append(int(nearest.argmax()))
        return hues
