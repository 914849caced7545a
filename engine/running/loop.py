"""The compiled loop that takes a Rule's steps, for one run or for a map's many runs in lockstep.

The runs' vectors lie end to end, but an update and the stop test only ever see one run's.
"""

import math
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Integers, Mask
from engine.core.finite_sum import gather_batch, room_for_batch
from engine.core.objective import DATA, EVALUATE, NO_MATRIX, Data, Evaluate, lent
from engine.core.settings import Settings
from engine.core.solver import Rule
from engine.core.update import APPLY, Apply
from engine.jit.intrinsics import borrowed
from engine.jit.kernels import MATRIX, VECTOR, inlined, kernel
from engine.running.stopping import (
    AT_REST,
    GOING,
    LIMITS,
    RULE_MET,
    Limits,
    PlainLimits,
    gradient_norm,
    judge_point,
    judge_step,
)

LOSS, GRADIENT_NORM, EVALUATIONS, X = range(4)
"""The columns of a recorded row. The parameters run from X to the end."""
UNRECORDED = -1.0
"""In place of the gradient's norm, where a row's loss and gradient have yet to be worked out."""

STEP, VERDICT, LATEST, FLOOR, CEILING, NUMBER = range(6)
"""The rows of the runs' status. LATEST is its loss, and NUMBER is its caller's name for it."""


class Runs(NamedTuple):
    """Runs are what the loop changes. It moves each run that stops behind those that go on."""

    x: Floats
    gradient: Floats
    memory: Floats
    given: Floats
    """The gradient that the update was last given."""
    status: Floats
    """A column for each run."""
    workspace: Floats = NO_MATRIX
    """It is empty for one run. An evaluation of many leaves their losses in its first row."""


class Schedule(NamedTuple):
    """A Schedule says which steps to take. Minibatches and a record are only for a single run."""

    first: int
    """The first step's number. From −1, the loop begins by evaluating and judging the starts."""
    steps: int
    evaluations: float = 0.0
    """The evaluations so far."""
    recorded: Mask = np.empty(0, dtype=bool)
    """Which steps have their full loss taken. If it is empty, all do."""
    batch_rows: Integers = np.empty(0, dtype=np.int64)
    edges: Integers = np.zeros(1, dtype=np.int64)


def run_rule(
    rule: Rule,
    evaluate: Evaluate,
    data: Data,
    settings: Settings,
    limits: Limits,
    runs: Runs,
    schedule: Schedule,
    rows: Floats = NO_MATRIX,
) -> None:
    """Step the runs through the schedule, and write a row for each step if there are rows."""
    updates = rule.update.compiled, (rule.ahead or rule.update).compiled, bool(rule.ahead)
    spare = np.empty_like(runs.x), np.empty_like(runs.x), np.empty_like(runs.memory)
    vectors = *runs[:4], rule.update.constants(settings), *spare
    apply_rule(evaluate, data, *updates, limits.plain, vectors, runs[4:], schedule[:], rows)


@kernel(
    f"void(FunctionType({EVALUATE}), {DATA}, FunctionType({APPLY}), FunctionType({APPLY}), "
    f"boolean, {LIMITS}, UniTuple({VECTOR}, 8), UniTuple({MATRIX}, 2), "
    f"Tuple((int64, int64, float64, boolean[::1], int64[::1], int64[::1])), {MATRIX})"
)
def apply_rule(
    evaluate: Evaluate,
    data: Data,
    update: Apply,
    ahead: Apply,
    looks_ahead: bool,
    limits: PlainLimits,
    vectors: tuple[Floats, ...],
    matrices: tuple[Floats, Floats],
    schedule: tuple[int, int, float, Mask, Integers, Integers],
    rows: Floats,
) -> None:
    first, steps, evaluations, recorded, batch_rows, edges = schedule
    limits, rows = (borrowed(limits[0]), borrowed(limits[1]), limits[2]), borrowed(rows)
    x, gradient, memory = borrowed(vectors[0]), borrowed(vectors[1]), borrowed(vectors[2])
    given, constants = borrowed(vectors[3]), borrowed(vectors[4])
    proposed, slopes, spare = borrowed(vectors[5]), borrowed(vectors[6]), borrowed(vectors[7])
    data, status, workspace = lent(data), borrowed(matrices[0]), borrowed(matrices[1])
    going, room = status.shape[1], room_for_batch(data, edges)
    size, width = len(x) // going, len(memory) // going
    long_step = max(limits[2][2], limits[2][3], 1e-150)
    # Most steps of a map are nowhere near a limit, and a rough test of that halves its time.
    can_screen = len(workspace) > 0 and len(limits[0]) == size == 2
    can_screen = can_screen and limits[1][0] == limits[1][1] == 0  # with no L1 term
    doubtful = np.empty(going, np.bool_)
    for i in range(steps):
        k, iterates, cost = first + i, x[: going * size], 1.0
        if k >= 0:
            if looks_ahead:
                ahead(iterates, gradient, memory, constants, k, size, proposed)
                evaluate(proposed[: going * size], given, workspace, data)
            elif len(batch_rows):
                batch = gather_batch(data, batch_rows[edges[i] : edges[i + 1]], room)
                evaluate(x, given, workspace, batch)
                cost = len(batch[1]) / len(data[1])
            else:
                _copy(gradient, 0, given, going * size)
            update(iterates, given, memory, constants, k, size, proposed)
            for run in range(going * _has_short_move(iterates, proposed, long_step)):
                if abs(proposed[run * size] - x[run * size]) > long_step:
                    continue  # one coordinate mostly settles it
                verdict = judge_step(limits, _distance(x, proposed, run * size, size))
                if verdict != GOING:
                    status[VERDICT, run] = verdict
                    _copy(x, run * size, proposed[run * size :], size)
            _copy(proposed, 0, x, going * size)
        evaluations += cost
        if len(recorded) and not recorded[i] and status[VERDICT, 0] == GOING:
            write_row(rows[i], x, math.nan, UNRECORDED, evaluations)
            status[STEP, 0] = k + 1
            continue
        first_loss = evaluate(iterates, gradient, workspace, data)
        if can_screen and not _screen(limits, gradient, workspace[0, :going], status, k, doubtful):
            continue
        for run in range(going - 1, -1, -1):
            if can_screen and not doubtful[run]:
                continue
            own, at = status[:, run], run * size
            loss, on_step = workspace[0, run] if run else first_loss, own[VERDICT]
            norm = gradient_norm(limits, x, gradient, at, size, slopes)
            is_in_range, change = own[FLOOR] < loss <= own[CEILING], abs(loss - own[LATEST])
            verdict = judge_point(limits, is_in_range, slopes, size, norm, change)
            # Chance or momentum can make one step 0, or carry a run through a minimum at speed.
            if on_step == AT_REST or (verdict == RULE_MET and width and k >= 0):
                here = x[at : at + size]
                _copy(memory, run * width, spare, width)
                update(here, gradient[at:], spare, constants, k + 1, size, slopes)
                onward = _distance(here, slopes, 0, size)
                on_step = GOING if on_step == AT_REST and onward else on_step
                verdict = GOING if verdict == RULE_MET and onward > limits[2][4] else verdict
            own[VERDICT] = on_step or verdict
            if on_step == GOING:
                own[STEP], own[LATEST] = k + 1, loss
                if len(rows):
                    write_row(rows[i], x, loss, norm, evaluations)
            if on_step or verdict:
                going -= 1
                _swap(x, at, x, going * size, size)
                _swap(gradient, at, gradient, going * size, size)
                _swap(memory, run * width, memory, going * width, width)
                _swap(own, 0, status[:, going], 0, len(own))
        if going == 0:
            return


@inlined()
def _screen(
    limits: PlainLimits, gradient: Floats, losses: Floats, status: Floats, k: int, doubtful: Mask
) -> bool:
    """Pass the runs in a plane that are far from stopping, and return whether any is not."""
    a, b, least, count = limits[0][0, 0], limits[0][0, 1], 2 * limits[2][0], 0
    floors, ceilings, verdicts = status[FLOOR], status[CEILING], status[VERDICT]
    steps, latest = status[STEP], status[LATEST]
    for run in range(len(losses)):  # with no branch, so that it is vectorized
        u, v, loss = gradient[np.uint64(2 * run)], gradient[np.uint64(2 * run + 1)], losses[run]
        is_in_range = (floors[run] < loss) & (loss <= ceilings[run]) & (abs(u) + abs(v) < 1e150)
        doubtful[run] = ~(is_in_range & (abs(a * u + b * v) > least) & (verdicts[run] == GOING))
        count += doubtful[run]
    for run in range(len(losses)):
        steps[run] = steps[run] if doubtful[run] else k + 1
        latest[run] = latest[run] if doubtful[run] else losses[run]
    return count > 0


@inlined()
def _has_short_move(x: Floats, proposed: Floats, length: float) -> bool:
    count = 0
    for j in range(len(x)):
        count += not abs(proposed[j] - x[j]) > length
    return count > 0


@inlined()
def _distance(a: Floats, b: Floats, at: int, size: int) -> float:
    total = 0.0
    for j in range(size):
        total += (a[at + j] - b[at + j]) ** 2
    return math.sqrt(total)


@inlined()
def _copy(source: Floats, at: int, into: Floats, count: int) -> None:
    for j in range(count):
        into[j] = source[np.uint64(at + j)]  # an unsigned index needs no test for counting back


@inlined()
def _swap(a: Floats, in_a: int, b: Floats, in_b: int, count: int) -> None:
    for j in range(count):
        a[in_a + j], b[in_b + j] = b[in_b + j], a[in_a + j]


@inlined()
def write_row(row: Floats, x: Floats, loss: float, norm: float, evaluations: float) -> None:
    row[LOSS], row[GRADIENT_NORM], row[EVALUATIONS] = loss, norm, evaluations
    for j in range(len(x)):
        row[X + j] = x[j]


@kernel(f"int64({VECTOR}, {VECTOR}, float64, {VECTOR}, float64, float64, {LIMITS})")
def record_row(
    row: Floats,
    x: Floats,
    loss: float,
    gradient: Floats,
    evaluations: float,
    change: float,
    limits: PlainLimits,
) -> int:
    """Write an iterate that Python has found into a row, and return the verdict on it."""
    slopes, (floor, ceiling) = row[X:], limits[2][5:]  # until x takes their place
    norm = gradient_norm(limits, x, gradient, 0, len(x), slopes)
    verdict = judge_point(limits, floor < loss <= ceiling, slopes, len(x), norm, change)
    write_row(row, x, loss, norm, evaluations)
    return verdict
