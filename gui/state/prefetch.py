"""Scenes that are computed ahead, so that they appear at once."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from engine.common.errors import InputError
from engine.core.config import MOST_STEPS
from engine.scene.pipeline import Results
from engine.scene.scene import Scene
from gui.state.solving import run_until, start_runs
from gui.state.worker import Task, Worker

BUDGET_SECONDS = 2.0
"""A run is prefetched for at most this long, and goes on when its scene is shown."""
DELAY_SECONDS = 0.15
"""Prefetching waits this long, to leave the processor to the scene just opened."""


class Prefetcher:
    """A Prefetcher computes and caches the results of the scenes likely to be opened next."""

    def __init__(self, worker: Worker) -> None:
        self.worker = worker
        self._cache: dict[Scene, Results] = {}

    def get(self, scene: Scene) -> Results | None:
        results = self._cache.get(scene.set_up)
        return None if results and results.is_stale else results

    def store(self, scene: Scene, results: Results) -> None:
        self._cache[scene.set_up] = results

    def clear(self) -> None:
        """Drop all cached results, as when a table's file may have changed."""
        self.worker.cancel()
        self._cache = {}

    def prefetch(
        self, scenes: Sequence[Scene], current: Results | None, also: Scene | None
    ) -> None:
        """Compute these scenes in order, and drop every other from the cache except `also`."""
        wanted = dict.fromkeys(scene.set_up for scene in scenes)
        kept = {*wanted, also and also.set_up}
        self._cache = {scene: each for scene, each in self._cache.items() if scene in kept}
        missing = [scene for scene in wanted if not self.get(scene)]
        # Its table and its problem can be shared, but its runs belong to another thread.
        before = current and replace(current, runs=())

        def job(task: Task) -> None:
            task.wait(DELAY_SECONDS)
            for scene in missing:
                with suppress(InputError):  # it is said if the scene is ever shown
                    results = start_runs(scene, before, task.progress)
                    run_until(results.runs, MOST_STEPS, BUDGET_SECONDS, task.progress)
                    task.post(self._cache.update, {scene: results})

        self.worker.cancel()
        if missing:
            self.worker.submit(job)
