"""The run of a solver file. Its steps come from a worker process, which it never waits for."""

import math
from dataclasses import replace

import numpy as np

from engine.common.arrays import Floats
from engine.common.errors import pluralize
from engine.common.processes import wait_for_any
from engine.core.anatomy import Anatomy, Shape
from engine.core.config import MOST_STEPS, SolverConfig, StopConfig
from engine.core.problem import Problem
from engine.core.settings import Settings
from engine.core.solver import State
from engine.running.outcome import Outcome
from engine.running.plugins.client import PluginClient
from engine.running.plugins.consent import is_allowed
from engine.running.plugins.messages import CRASHED, RETURNED, SECONDS, TAKEN, Reply, rows_in
from engine.running.plugins.solver import (
    TRACE_BYTES,
    PluginSolver,
    at_line,
    plugin_solver,
    steps_that_fit,
)
from engine.running.run import CHUNK_SECONDS, Run
from engine.running.stepper import EVALUATIONS, Checkpoint, X
from engine.running.stopping import AT_REST, GOING, OUT_OF_STEPS
from engine.running.symptoms import FinishedRun
from engine.running.trace import WholeTrace


class PluginRun(Run):
    """A PluginRun is the Run of the solver file that its entry names."""

    solver: PluginSolver
    _trace_kind = WholeTrace

    def __init__(
        self, problem: Problem, entry: SolverConfig, start: Floats, stop: StopConfig
    ) -> None:
        super().__init__(problem, plugin_solver(entry.name), entry, start, stop)
        self._is_allowed, self._client = is_allowed(entry.name), PluginClient(self.solver, problem)
        self._received = self._read = 0
        """The rows read since the generator began, and since the last request."""
        self._drawings: dict[int, tuple[Shape, ...]] = {}
        if not self._is_allowed and (self.solver.source or not self.solver.fault):
            self.outcome = Outcome("not_run", "It is left out until you agree to run it.")
        elif self.solver.fault:
            self.outcome = Outcome("failed", self.solver.fault)

    @property
    def is_stale(self) -> bool:
        path = self.entry.name
        return plugin_solver(path) is not self.solver or is_allowed(path) != self._is_allowed

    @property
    def is_waiting(self) -> bool:
        return bool((worker := self._client.worker) and worker.is_busy)

    @property
    def activity(self) -> str:
        return self._client.delay or super().activity

    def wait(self) -> None:
        if worker := self._client.worker:
            wait_for_any([worker.child], CHUNK_SECONDS)

    def release(self) -> None:
        self._client.release(may_return=not self.outcome)

    def advance(self, until: int = MOST_STEPS) -> None:
        """Take in the steps that have come, and ask for more."""
        if self.outcome:
            return
        client = self._client
        reply, worker = client.poll(), client.worker
        if worker and client.is_owner and (reply or worker.silent_seconds > 0.1):
            self._read_rows(worker.buffer)
        self.printed = client.printed
        self._drawings.update(reply.drawings if reply else ())
        if reply and not self.outcome:
            self._receive(reply)
        if self.outcome:
            self.release()
        elif client.is_ready:
            self._request(min(until, self.most_steps))

    def explain(self, k: int) -> Anatomy:
        """Return the step's arrow, with whatever the file drew for it."""
        anatomy = super().explain(k)
        (*earlier, whole), drawn = anatomy.phases, self._drawings.get(k, ())
        return anatomy._replace(phases=(*earlier, whole._replace(shapes=(*drawn, *whole.shapes))))

    def _request(self, until: int) -> None:
        client, limits = self._client, self._stepper.limits
        if not client.is_owner:  # if the run has lost its worker, its steps are taken again
            self._received, self._read, client.printed = 0, 0, ""
            client.send(client.job(self.settings, self.start, limits, max(until, 1)))
        elif until > self._received:
            self._read = 0
            client.send(until - self._received)

    def _read_rows(self, buffer: Floats) -> None:
        taken, last = int(buffer[TAKEN]), self.trace.last
        rows = rows_in(buffer, X + len(self.start))[self._read : taken].copy()
        again = last - self._received
        self._received, self._read = self._received + len(rows), taken
        if 0 < again <= len(rows) and not np.array_equal(rows[again - 1], self.trace.row(last)):
            said = "It can't go on, as it took other steps when it was begun again."
            self.outcome = Outcome("failed", at_line(self.solver.name, "", None, said))
        elif len(fresh := rows[max(again, 0) :]):
            state = State(self.problem.objective.at(fresh[-1, X:].copy()))
            end = Checkpoint(last + len(fresh), state, float(fresh[-1, EVALUATIONS]))
            self.trace.append(end, fresh, float(buffer[SECONDS]))

    def _receive(self, reply: Reply) -> None:
        steps = pluralize(self.trace.last, "step")
        if reply.verdict == CRASHED:
            self.outcome = Outcome("failed", f"{reply.fault.removesuffix('.')}, after {steps}.")
        elif reply.fault:
            self.outcome = Outcome("failed", reply.fault)
        elif reply.verdict == RETURNED:
            outcome = self._conclude(AT_REST)
            if outcome.status == "stalled":
                shortfall = outcome.account.partition(". ")[2]
                said = f"solve returned after {steps}, short of a minimum. {shortfall}"
                outcome = Outcome("stopped_short", said)
            self.outcome = outcome
        elif reply.verdict == GOING and self.trace.last == steps_that_fit(
            self.problem.objective, self.settings
        ):
            ended = self._conclude(OUT_OF_STEPS)
            why = f"That is as many as fit in {TRACE_BYTES // 2**20} MB."
            self.outcome = Outcome(ended.status, f"{ended.account} {why}")
        else:
            self._settle(reply.verdict)

    @property
    def _finished(self) -> FinishedRun:
        """Advice goes by the names of settings, and only `step_size` is sure to mean the same."""
        sizes = (each.get("step_size") for each in (self.settings, self.defaults))
        is_size = all(isinstance(size, float | int) and 0 < size < math.inf for size in sizes)
        known = tuple(each for each in self.solver.settings if is_size and each.name == "step_size")
        settings = Settings({each.name: self.settings[each.name] for each in known})
        solver = replace(self.solver, settings=known)
        return FinishedRun(self.problem, solver, settings, self.stop, self.trace)
