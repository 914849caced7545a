"""Refinement fills in a map from coarse to fine. Each grid has every cell of the one before."""

import time
from collections.abc import Iterator

import numpy as np

from engine.common.arrays import Floats, Integers
from engine.common.progress import Progress, no_progress
from engine.core.basins import CellOutcome
from engine.running.stopping import most_steps
from engine.running.sweeps.batches import LOSS, STEPS
from engine.running.sweeps.cells import can_batch, cell_seconds
from engine.running.sweeps.grid import CELL, SweepGrid, nodes
from engine.running.sweeps.outcomes import classify
from engine.running.sweeps.pool import SweepPool
from engine.running.sweeps.stability import boundary, is_beyond
from engine.running.sweeps.sweep import Sweep

BUDGETS = (1_000, 10_000, 100_000)
"""Unless the user chooses, a cell gets the least of these steps by which most runs arrive."""
CONSTRAINED_BUDGET = 200
"""A constrained method is first tried with fewer, as its steps are dear and seldom many."""
AFFORDABLE_SECONDS = 10
"""The time on one core that a whole map may take."""
PILOT_SIDE, LEAST_SIDE, FAIR_SIDE = 4, 8, 32
FIRST_SECONDS, NEXT_SECONDS = 0.05, 0.25
"""These are the waits for the first picture, and between the others."""
MANY_CELLS = 2_000
"""A batch of so many is classified at once, while the next is run. Smaller ones are gathered."""
BYTES = f"V{CELL.itemsize}"
"""numpy copies cells as bytes ten times as fast as by their fields."""


def fill(
    sweep: Sweep, progress: Progress = no_progress, side: int | None = None
) -> Iterator[SweepGrid]:
    """Yield ever finer grids, up to `side`, a power of 2, or to the finest that is affordable."""
    share, due = 0.0, time.monotonic() + FIRST_SECONDS

    def report(activity: str, _: float | None) -> None:
        progress(activity or "Mapping", None if activity else share)

    pool_kind = SweepPool
    if sweep.entry.is_plugin:
        from engine.running.sweeps.plugin_pool import PluginPool

        pool_kind = PluginPool
    with pool_kind(sweep, report) as pool:
        for grid in _grids(sweep, pool, side):
            share = grid.share
            if grid.is_finished or time.monotonic() > due or grid.awaits_compiling:
                yield grid.snapshot()
                due = time.monotonic() + NEXT_SECONDS


def _grids(sweep: Sweep, pool: SweepPool, side: int | None) -> Iterator["_Refinement"]:
    most = most_steps(sweep.stop, sweep.problem)
    usual = (CONSTRAINED_BUDGET,) * bool(len(sweep.problem.objective.constraints)) + BUDGETS
    budgets = sorted({min(each, most) for each in ((sweep.budget,) if sweep.budget else usual)})
    grid = pilot = _Refinement(sweep, budgets[0], pool)
    yield from grid.refine_to(PILOT_SIDE)
    for budget in budgets[1:]:
        larger = _Refinement(sweep, budget, pool)
        cost = pilot.cell_seconds * budget / pilot.budget * larger.count_at(FAIR_SIDE)
        is_due = budget == BUDGETS[0] and not pilot.arrivals and sweep.problem.reference.exists
        if pilot.has_enough_arrivals or (cost > AFFORDABLE_SECONDS and not is_due):
            break
        yield from (grid for _ in larger.refine_to(PILOT_SIDE))
        pilot = larger
        grid = larger if larger.arrivals > grid.arrivals else grid
    grid.goal = max(side or grid.affordable_side(), PILOT_SIDE)
    yield from grid.refine_to(grid.goal) if grid.goal > grid.side else [grid]


class _Refinement:
    def __init__(self, sweep: Sweep, budget: int, pool: SweepPool) -> None:
        self.sweep, self.budget, self.goal, self.side = sweep, budget, 0, 0
        self._pool, self._basins = pool, sweep.problem.basin_index()
        self._boundary = boundary(sweep)
        self._cells = np.zeros((1, 1), CELL)
        self._done, self._steps = 0, 0.0
        self._unclassified: list[tuple[Integers, Floats, Floats]] = []

    def count_at(self, side: int) -> int:
        return int((side + 1) ** len(self.sweep.scales))

    @property
    def share(self) -> float:
        return self._done / self.count_at(self.goal) if self.goal else 0.0

    @property
    def is_finished(self) -> bool:
        return self.share == 1

    @property
    def awaits_compiling(self) -> bool:
        """Whether the grid has got as far as it can before a wait, and so is worth showing."""
        return self._done == self.count_at(LEAST_SIDE) and self._pool.must_compile

    @property
    def cell_seconds(self) -> float:
        return (
            cell_seconds(self.sweep, self._steps / self._done if self._done else self.budget)
            + self._pool.overhead_seconds
        )

    @property
    def arrivals(self) -> int:
        """The number of runs that ended at a minimum before their steps ran out."""
        cells = self._cells
        return int(
            ((cells["outcome"] == CellOutcome.MINIMUM) & (cells["steps"] < self.budget)).sum()
        )

    @property
    def has_enough_arrivals(self) -> bool:
        """Whether enough runs arrive. Fewer will do on a settings map, as part is always slow."""
        is_open = np.isin(self._cells["outcome"], (CellOutcome.UNFINISHED, CellOutcome.MINIMUM))
        unfinished = int(is_open.sum()) - self.arrivals
        return self.arrivals >= unfinished * (3 if self.sweep.axes else 0.5)

    def affordable_side(self) -> int:
        if (
            np.isin(self._cells["outcome"], (CellOutcome.FAILED, CellOutcome.UNDEFINED)).all()
            and self._pool.fault
        ):
            return LEAST_SIDE
        side = 512 if can_batch(self.sweep) or len(self.sweep.scales) == 1 else 256
        while side > LEAST_SIDE and self.count_at(side) * self.cell_seconds > AFFORDABLE_SECONDS:
            side //= 2
        return side

    def refine_to(self, side: int) -> Iterator["_Refinement"]:
        """Refine the grid up to this side, yielding after each batch of cells."""
        while self.side < side:
            new, places = self._divide(self._next_side(side))
            first = 0
            for finals in self._pool.run(places, self.budget, self.cell_seconds):
                part, first = slice(first, first + len(finals)), first + len(finals)
                self._unclassified.append((new[part], places[part], finals))
                self._done += len(finals)
                self._steps += float(finals[:, STEPS].sum())
                if len(finals) >= MANY_CELLS:
                    self._classify()
                yield self
            self._classify()

    def _next_side(self, last: int) -> int:
        """Return twice the side, or more if that grid would be done before it could be shown."""
        side = 2 * self.side or 2
        while side < last and self.count_at(2 * side) * self.cell_seconds < FIRST_SECONDS:
            side *= 2
        is_held_up = self._pool.must_compile and self.side < LEAST_SIDE
        return min(side, 2 * self.side or 2) if is_held_up else side

    def _divide(self, side: int) -> tuple[Integers, Floats]:
        """Go on to a finer grid, and return its new cells and their places."""
        stride, lines = side // self.side if self.side else 2 * side + 2, nodes(self.sweep, side)
        parents = (np.arange(side + 1) + (stride - 1) // 2) // stride
        cells = self._cells.view(BYTES).take(parents if lines[1:] else [0], axis=0)
        self._cells = cells.take(parents, axis=1).view(CELL)
        is_new = np.ones(self._cells.shape, dtype=bool)
        is_new[::stride, ::stride] = self.side == 0
        self.side = side
        places = [grid[is_new] for grid in np.meshgrid(lines[0], lines[-1][: len(is_new)])]
        return np.flatnonzero(is_new), np.column_stack(places[: len(lines)])

    def _classify(self) -> None:
        if self._unclassified:
            at, places, finals = (
                np.concatenate(each) for each in zip(*self._unclassified, strict=True)
            )
            cells, self._unclassified = self._cells.reshape(-1), []
            outcomes, marks = classify(self.sweep.problem, self._basins, finals)
            if len(self._boundary):
                is_unstable = is_beyond(self.sweep, self._boundary, places)
                outcomes[is_unstable & (outcomes == CellOutcome.UNFINISHED)] = CellOutcome.RESTLESS
            cells["outcome"][at], cells["mark"][at] = outcomes, marks
            cells["steps"][at], cells["loss"][at] = finals[:, STEPS], finals[:, LOSS]

    def snapshot(self) -> SweepGrid:
        self._classify()
        cells = self._cells.view(BYTES).copy().view(CELL)
        places, kinds = self._basins.places, self._basins.kinds
        cells["mark"][cells["outcome"] == CellOutcome.PENDING] = -1
        return SweepGrid(
            self.sweep, self.budget, cells, places, tuple(kinds), self.is_finished, self._pool.fault
        )
