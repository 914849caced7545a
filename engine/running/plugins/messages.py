"""The messages and the shared buffer between Talweg and a worker that runs a solver file."""

from typing import Any, NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.core.anatomy import Shape
from engine.running.stopping import Limits

BUFFER_BYTES = 2**20
TAKEN, SECONDS, LINE, JOB, CANCELLED, HEADER = range(6)
"""The buffer's header, which is followed by a row for each step.

The worker writes the steps that it has taken for this request, their computing time once it is
done, the line that it is running, and which job of a batch it is at. Talweg may cancel a batch.
"""
RETURNED, FAILED, CRASHED = -1, -2, -3
"""Verdicts beside those of the stop test: `solve` returned, it went wrong, or its process died."""


class Job(NamedTuple):
    """A Job asks for a run from step 0, on the objective that was sent last."""

    path: str
    source: str
    keywords: dict[str, Any]
    start: Floats
    limits: Limits
    seed: int
    steps: int
    """The most to take before replying."""


class Reply(NamedTuple):
    """A Reply answers one request. A run's steps are in the buffer, which outlasts a crash."""

    verdict: int = 0
    fault: str = ""
    finals: Floats | None = None
    """For a batch of jobs, a row for each: its steps, its verdict, its last loss and iterate."""
    drawings: tuple[tuple[int, tuple[Shape, ...]], ...] = ()
    """Each step of this request for which the file drew something, with what it drew."""


def as_buffer(shared: Any) -> Floats:
    return np.frombuffer(shared, dtype=float)


def rows_in(buffer: Floats, width: int) -> Floats:
    count = (len(buffer) - HEADER) // width
    return buffer[HEADER : HEADER + count * width].reshape(count, width)
