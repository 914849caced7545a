"""Evaluating a formula at the iterates of many runs at once, for a map of starts.

Each operation of the formula is done for all the runs before the next, which vectorizes.
"""

import numpy as np

from engine.common.arrays import Floats
from engine.core.objective import EVALUATE, Data
from engine.formulas.machine import ADD, CHAIN, DIVIDE, MULTIPLY, NEGATE, SUBTRACT, operate
from engine.jit.intrinsics import borrowed
from engine.jit.kernels import inlined, kernel

STEPS, VERDICT, LOSS, END = range(4)
"""The columns of an ending. The last iterate runs from END to the end."""
RUNS_PER_BATCH = 512
"""The runs in a batch. Fewer would pay more for dispatch, and more would spill from the cache."""


def workspace_for(data: Data) -> Floats:
    """Return a row for the losses, and then the machine's registers, with a column for each run."""
    code, inputs = data[:2]
    # Rows begin on cache lines, and are a line longer than a batch so as not to share cache sets.
    shape = 1 + len(inputs) + len(code), RUNS_PER_BATCH + 8
    room = np.empty(shape[0] * shape[1] + 8)
    workspace = room[-room.ctypes.data % 64 // 8 :][: len(room) - 8].reshape(shape)
    workspace[1 : 1 + len(inputs)] = inputs[:, None]
    return workspace


@kernel(EVALUATE, frozenset())
def evaluate_batch(x: Floats, gradient: Floats, workspace: Floats, data: Data) -> float:
    """Fill in the runs' gradients and losses, and return the first loss."""
    code, inputs, outputs, counts = data
    size = int(np.sqrt(2 * len(outputs))) - 1  # n variables have (n + 1)(n + 2)/2 outputs
    count, losses, registers = len(x) // size, workspace[0], borrowed(workspace)[1:]
    if size == 2:  # a constant stride is vectorized
        _load(x, registers, 2)
    else:
        _load(x, registers, size)
    for row in range(int(counts[size])):
        operation, into = int(code[row, 0]), registers[len(inputs) + row][:count]
        a, b = registers[int(code[row, 1])], registers[int(code[row, 2])]
        # With the operation a constant, the compiler makes a loop of that one alone.
        if operation == ADD:
            _operate_on_each(ADD, a, b, into)
        elif operation == SUBTRACT:
            _operate_on_each(SUBTRACT, a, b, into)
        elif operation == MULTIPLY:
            _operate_on_each(MULTIPLY, a, b, into)
        elif operation == CHAIN:
            _operate_on_each(CHAIN, a, b, into)
        elif operation == DIVIDE:
            _operate_on_each(DIVIDE, a, b, into)
        elif operation == NEGATE:
            _operate_on_each(NEGATE, a, b, into)
        else:
            _operate_on_each(operation, a, b, into)
    if size == 2:
        _store(registers, outputs, gradient[: len(x)], 2)
    else:
        _store(registers, outputs, gradient[: len(x)], size)
    values = registers[int(outputs[0])]
    for i in range(count):
        losses[i] = np.inf if np.isnan(values[i]) else values[i]
    return float(losses[0])


@inlined(frozenset())
def _operate_on_each(operation: int, a: Floats, b: Floats, into: Floats) -> None:
    for i in range(len(into)):
        into[i] = operate(operation, a[i], b[i])


@inlined(frozenset())
def _load(x: Floats, registers: Floats, size: int) -> None:
    for j in range(size):
        into = registers[j]
        for i in range(len(x) // size):
            into[i] = x[np.uint64(i * size + j)]


@inlined(frozenset())
def _store(registers: Floats, outputs: Floats, gradient: Floats, size: int) -> None:
    for j in range(size):
        slopes = registers[int(outputs[1 + j])]
        for i in range(len(gradient) // size):
            gradient[np.uint64(i * size + j)] = slopes[i]
