"""A worker's own side: it takes a solver file's steps on request, under the shared stop test."""

import math
import os
import sys
import threading
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from engine.common.arrays import Floats
from engine.common.processes import Parent
from engine.common.runtime import collect_garbage, freeze_live_objects
from engine.core.anatomy import Shape
from engine.core.objective import Objective
from engine.running.loop import record_row
from engine.running.plugins.api import (
    MODULE,
    CapturedOutput,
    PluginObjective,
    UsageError,
    as_point,
    call_solve,
    describe_error,
)
from engine.running.plugins.messages import (
    CANCELLED,
    FAILED,
    JOB,
    LINE,
    RETURNED,
    SECONDS,
    TAKEN,
    Job,
    Reply,
    as_buffer,
    rows_in,
)
from engine.running.stepper import X, judge_and_record
from engine.running.stopping import AT_REST, DIVERGED, GOING, OUT_OF_STEPS, RULE_MET, judge_step

TURN_SECONDS = 0.006
MOST_REPEATS = 200
"""A point that is yielded again is a refused step, until it has come so many times in a row."""
MOST_LAST_EVALUATIONS = 200
MAX_DRAWN_BYTES, SHAPE_BYTES = 32 * 2**20, 500
"""A run keeps what its file draws until that fills so much. A shape takes this and its points."""

clock = time.perf_counter if sys.platform == "win32" else time.process_time


def serve(parent: Parent, path: str) -> None:
    """Answer requests: an objective, a Job, a count of further steps, or a map's list of Jobs."""
    buffer, nowhere = as_buffer(parent.shared), os.open(os.devnull, os.O_RDWR)
    for stream in range(3):  # whatever is written here would spoil Talweg's own output
        os.dup2(nowhere, stream)
    np.seterr(all="ignore")
    threading.Thread(target=_report_line, args=(path, buffer), daemon=True).start()
    _ = record_row.compiled
    freeze_live_objects()  # the collection before each run needn't look through the libraries
    stepper, reply = None, Reply()
    while True:
        parent.send(reply)
        match parent.receive():
            case Objective() as sent:
                objective = sent
                objective.at(objective.default_start)  # loading its kernel isn't timed as computing
                reply = Reply()
            case Job() as job:
                stepper = PluginStepper(objective, job, buffer)
                collect_garbage()  # or the last run's arrays would count against this one's memory
                sys.stdout = sys.stderr = CapturedOutput(parent.send)
                reply = stepper.advance(job.steps)
            case int(count) if stepper:
                reply = stepper.advance(count)
            case list(jobs):
                stepper, sys.stdout = None, CapturedOutput(lambda _: None)
                sys.stderr = sys.stdout
                reply = _run_batch(objective, jobs, buffer)
        buffer[SECONDS] = stepper.seconds if stepper else 1e-9


def _run_batch(objective: Objective, jobs: list[Job], buffer: Floats) -> Reply:
    """Take each job to its end. The reply tells of the first fault among them."""
    finals, fault = [], ""
    for buffer[JOB], job in enumerate(jobs):
        stepper = PluginStepper(objective, job, buffer)
        collect_garbage(full=False)  # with SciPy imported, a full one outlasts many runs
        reply = Reply(stepper.first_verdict if abs(stepper.point.loss) < math.inf else DIVERGED)
        while reply.verdict == GOING and stepper.taken < job.steps:
            if buffer[CANCELLED]:
                return Reply()
            reply = stepper.advance(job.steps - stepper.taken)
        verdict = {GOING: OUT_OF_STEPS, RETURNED: AT_REST}.get(reply.verdict, reply.verdict)
        finals.append((stepper.taken, verdict, stepper.point.loss, *stepper.point.x))
        fault = fault or reply.fault
    return Reply(fault=fault, finals=np.array(finals))


class PluginStepper:
    """A PluginStepper draws one run's iterates from `solve`, and writes their rows to a buffer."""

    def __init__(self, objective: Objective, job: Job, buffer: Floats) -> None:
        self._job, self._f, self._limits = job, PluginObjective(objective), job.limits
        self._buffer, self._rows = buffer, rows_in(buffer, X + objective.size)
        self.point, self.taken, self.seconds = self._f._observe(job.start), 0, 1e-9
        self.first_verdict = judge_and_record(self._rows[0], self.point, 0, math.inf, self._limits)
        self._steps: Iterator[Any] | None = None
        self._is_first, self._repeats = True, 0
        self._peeked: Floats | None = None
        """A yield that has been looked at, but not yet recorded."""
        self._drawings: list[tuple[int, tuple[Shape, ...]]] = []
        self._drawn_bytes = 0
        sys.modules.pop(MODULE, None)  # nothing is to be left of the run before

    def advance(self, count: int) -> Reply:
        """Take so many steps, or fewer if the run ends or `TURN_SECONDS` have passed."""
        began, self._drawings = clock(), []
        try:
            self._steps = self._steps or call_solve(self._job, self._f)
            began, deadline = clock(), time.perf_counter() + TURN_SECONDS
            for row in self._rows[:count]:
                verdict = self._step(self._steps, row)
                if verdict != GOING or time.perf_counter() > deadline:
                    break
        except BaseException as error:
            fault = describe_error(error, self._job, self._steps)
            return Reply(FAILED, fault, drawings=tuple(self._drawings))
        finally:
            self.seconds = max(clock() - began, 1e-9)
        return Reply(verdict, drawings=tuple(self._drawings))

    def _step(self, steps: Iterator[Any], row: Floats) -> int:
        given, self._peeked = next(steps, steps) if self._peeked is None else self._peeked, None
        if given is steps:
            if not self.taken:
                raise UsageError("solve returned before it yielded a step.")
            return RETURNED
        before, is_first, self._is_first = self.point, self._is_first, False
        x = as_point(given, len(before.x), "It yielded")
        length = math.dist(x.tolist(), before.x.tolist())
        if is_first and length == 0:  # the start is step 0 already
            return self._step(steps, row)
        self._repeats = self._repeats + 1 if length == 0 else 0
        if self._repeats >= MOST_REPEATS and self._job.limits.rest:
            return AT_REST
        if length and (verdict := judge_step(self._limits.plain, length)):
            return verdict
        self.point = after = self._f._observe(x)
        change = abs(after.loss - before.loss) if length else math.inf
        verdict = judge_and_record(row, after, self._f._count, change, self._limits)
        self._keep_drawing()
        self.taken += 1
        self._buffer[TAKEN] += 1
        is_fast = verdict == RULE_MET and length > 1e3 * self._job.limits.coasting
        return GOING if is_fast and self._moves_on(steps) else verdict

    def _keep_drawing(self) -> None:
        if shapes := self._f._shapes:
            self._drawn_bytes += len(shapes) * (SHAPE_BYTES + 2 * self.point.x.nbytes)
            if self._drawn_bytes <= MAX_DRAWN_BYTES:
                self._drawings.append((self.taken, tuple(shapes)))
            shapes.clear()

    def _moves_on(self, steps: Iterator[Any]) -> bool:
        """Return whether a solver that has hit a minimum at speed leaves it, as momentum does.

        Few solvers are written for a gradient of exactly 0, so one that fails there is at rest.
        """
        try:
            with self._f._limited_to(MOST_LAST_EVALUATIONS):
                x = as_point(next(steps), len(self.point.x), "It yielded")
        except Exception:
            return False
        self._peeked = x
        return math.dist(x.tolist(), self.point.x.tolist()) > self._job.limits.coasting


def _report_line(path: str, buffer: Floats) -> None:
    """Keep the file's current line in the buffer, so that Talweg can say where it is stuck."""
    main = threading.main_thread().ident or 0
    while True:
        time.sleep(0.2)
        frame: Any = sys._current_frames().get(main)
        while frame and frame.f_code.co_filename != path:
            frame = frame.f_back
        buffer[LINE] = (frame and frame.f_lineno) or 0
        del frame  # it would keep the run's arrays alive
