"""The Trace: the append-only record of one solver's run."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Integers
from engine.running.loops import Checkpoint, Stepper
from engine.running.outline import Outline, Steps
from engine.solvers.solver import State

KEPT_BYTES = 64 * 2**20
"""Steps beyond this are not kept, but taken again from a checkpoint when they are looked at."""


class Chunk(NamedTuple):
    """A few milliseconds of a run: the steps after the chunk before, up to `end`."""

    end: Checkpoint
    rows: Floats | None
    seconds: float
    """Of computing, from the start of the run to `end`."""


class Trace:
    """One thread appends, while any thread reads the steps up to `last`."""

    def __init__(self, stepper: Stepper, start: Checkpoint, first_row: Floats) -> None:
        self.outline = Outline(len(first_row))
        self._stepper = stepper
        self._chunks: list[Chunk] = []
        self._bytes = 0
        self._width = len(first_row)
        self._replayed: tuple[int, Floats] | None = None
        self.append(start, first_row[None], 0.0)

    @property
    def end(self) -> Checkpoint:
        return self._chunks[-1].end

    @property
    def last(self) -> int:
        """The number of the last step, which is the count of updates made."""
        return self.end.step

    def append(self, end: Checkpoint, rows: Floats, seconds: float) -> None:
        self.outline.append(end.step - len(rows) + 1, rows)
        self._bytes += rows.nbytes
        keep = self._bytes <= KEPT_BYTES or len(rows) == 1
        earlier = self._chunks[-1].seconds if self._chunks else 0.0
        self._chunks.append(Chunk(end, rows if keep else None, earlier + seconds))

    def seconds(self, steps: Integers | int) -> Floats:
        """The computing time up to these steps. The steps of a chunk share its time equally."""
        ends, seconds = zip(
            *((each.end.step, each.seconds) for each in self._chunks[:]), strict=True
        )
        return np.asarray(np.interp(steps, ends, seconds))

    def row(self, step: int) -> Floats:
        return np.asarray(self.between(step, step).rows[0])

    def between(self, first: int, last: int) -> Steps:
        """Every step from `first` to `last`, exactly."""
        parts = []
        for index in range(self._holding(first), self._holding(last) + 1):
            rows = self._rows(index)
            opening = self._chunks[index].end.step - len(rows) + 1
            parts.append(rows[max(first - opening, 0) : last - opening + 1])
        return Steps(np.arange(first, last + 1), np.concatenate(parts))

    def all_rows(self) -> Iterator[Floats]:
        """Every step from 0, a chunk at a time."""
        return map(self._rows, range(len(self._chunks)))

    def state(self, step: int) -> State:
        """The solver's whole state at a step, such as its simplex."""
        return self._checkpoint(step).state

    def states(self, step: int) -> tuple[State, State]:
        """At a step and at the next."""
        before = self._checkpoint(step)
        return before.state, self._stepper.advance(before, np.empty((1, self._width)))[0].state

    def _checkpoint(self, step: int) -> Checkpoint:
        index = self._holding(step)
        if self._chunks[index].end.step == step:
            return self._chunks[index].end
        start = self._chunks[index - 1].end
        return self._stepper.advance(start, np.empty((step - start.step, self._width)))[0]

    def _holding(self, step: int) -> int:
        return bisect_left(self._chunks, step, key=lambda chunk: chunk.end.step)

    def _rows(self, index: int) -> Floats:
        end, rows, _ = self._chunks[index]
        if rows is not None:
            return rows
        if (replayed := self._replayed) and replayed[0] == index:
            return replayed[1]
        start = self._chunks[index - 1].end
        rows = np.empty((end.step - start.step, self._width))
        self._stepper.advance(start, rows)
        self._replayed = index, rows
        return rows
