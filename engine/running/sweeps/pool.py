"""The pool that shares out a map's cells among the cores.

Compiled work goes to threads. Work that is mostly Python holds the GIL, so it goes to child
processes, and is done on the map's own thread only until they are up.
"""

import os
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from typing import Any, Self

import numpy as np

from engine.common.arrays import Floats
from engine.common.processes import Child, Parent, wait_for_any
from engine.common.progress import Progress
from engine.jit.precompile import precompile
from engine.running.sweeps.batches import RUNS_PER_BATCH, evaluate_batch
from engine.running.sweeps.cells import can_batch, run_in_batches, run_singly
from engine.running.sweeps.sweep import Sweep

CORES = min(os.cpu_count() or 1, 8)
BATCH_SECONDS = 0.02
SPAWN_DELAY_SECONDS = 0.3
"""No child is started sooner, so a hand on a slider starts none."""
HEAVY_WORK = 1_000_000
"""An evaluation of this much leaves the GIL free nearly all the time."""
FEW_CELLS = 64


class SweepPool(ExitStack):
    """A SweepPool runs the cells of one sweep. Leaving it ends its threads and its children."""

    overhead_seconds = 0.0
    """The time that a cell takes here, beyond the usual estimate."""
    _activity = ""

    def __init__(self, sweep: Sweep, progress: Progress) -> None:
        super().__init__()
        self._sweep, self._progress, self._began = sweep, progress, time.monotonic()
        self._threads = ThreadPoolExecutor(CORES, "talweg-cells")
        self._workers: list[Any] = []
        """Each can `send` a batch with its budget, and `receive` the answer."""
        self._free: list[Any] = []

    def __enter__(self) -> Self:
        self.callback(self._threads.shutdown, cancel_futures=True)
        return self

    @property
    def fault(self) -> str:
        """What went wrong in a cell that failed, as a solver file's can."""
        return ""

    @property
    def must_compile(self) -> bool:
        return can_batch(self._sweep) and not evaluate_batch.is_ready

    def run(self, places: Floats, budget: int, cell_seconds: float) -> Iterator[Floats]:
        """Yield the final states of the runs at these places, in order, a batch at a time."""
        sweep = self._sweep
        in_lanes = can_batch(sweep) and (evaluate_batch.is_ready or len(places) > FEW_CELLS)
        size = max(min(int(BATCH_SECONDS / cell_seconds), len(places) // (2 * CORES)), 1)
        if in_lanes:
            precompile([evaluate_batch.name], self._progress)
            size = max(size, RUNS_PER_BATCH // 4 if cell_seconds > 1e-4 else RUNS_PER_BATCH)
        batches = np.array_split(places, -(-len(places) // size))
        if self._suits_threads:
            run = run_in_batches if in_lanes else run_singly
            work = partial(run, sweep, budget=budget, progress=self._progress)
            return self._threads.map(work, batches) if batches[1:] else map(work, batches)
        return self._run_in_workers(batches, budget)

    @property
    def _suits_threads(self) -> bool:
        return can_batch(self._sweep) or self._sweep.objective.work > HEAVY_WORK

    def _run_in_workers(self, batches: list[Floats], budget: int) -> Iterator[Floats]:
        done: dict[int, Floats] = {}
        busy: dict[object, int] = {}
        given = 0
        for wanted in range(len(batches)):
            while wanted not in done:
                self._progress(self._activity, None)
                self._spawn(time.monotonic() - self._began > SPAWN_DELAY_SECONDS)
                for worker in self._workers:
                    if (finals := worker.receive()) is not None:  # the first says that it is up
                        done[busy.pop(worker, -1)] = finals
                        self._free.append(worker)
                while self._free and given < len(batches):
                    self._free[-1].send((batches[given], budget))
                    busy[self._free.pop()], given = given, given + 1
                if wanted in done:
                    break
                if busy or (finals := self._run_here(batches[given], budget)) is None:
                    self._wait()
                else:
                    done[given], given = finals, given + 1
            yield done.pop(wanted)

    def _spawn(self, is_due: bool) -> None:
        if is_due and not self._workers:
            self._workers = [self.enter_context(Child(_serve, self._sweep)) for _ in range(CORES)]

    def _run_here(self, places: Floats, budget: int) -> Floats | None:
        return run_singly(self._sweep, places, budget, self._progress)

    def _wait(self) -> None:
        wait_for_any(self._workers)


def _serve(parent: Parent, sweep: Sweep) -> None:
    """Run the batches that are sent. A first one, unasked, loads the kernels."""
    places, budget = np.array([[scale.low for scale in sweep.scales]]), 1
    while True:
        parent.send(run_singly(sweep, places, budget))
        places, budget = parent.receive()
