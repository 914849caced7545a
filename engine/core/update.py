"""Compiling a first-order method's update, which reads its settings and its state by name."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from engine.common.arrays import Floats
from engine.core.settings import Settings
from engine.jit.intrinsics import borrowed, scratch
from engine.jit.kernels import VECTOR, Kernel, inlined


class NamedNumbers(Protocol):
    """An update's settings are numbers that it reads by name, such as `settings.momentum`."""

    def __getattr__(self, name: str) -> float: ...


class NamedVectors(Protocol):
    """An update's state is vectors that it reads and sets by name, such as `state.velocity`."""

    def __getattr__(self, name: str) -> Floats: ...
    def __setattr__(self, name: str, value: Floats) -> None: ...


Formula = Callable[[Floats, Floats, NamedVectors, NamedNumbers, int], Floats]
"""(x, gradient, state, settings, k) -> the next x. It may change the state."""

Apply = Callable[[Floats, Floats, Floats, Floats, int, int, Floats], None]
"""(x, gradient, memory, constants, k, size, result), for one run or for several end to end."""
APPLY = f"void({VECTOR}, {VECTOR}, {VECTOR}, {VECTOR}, int64, int64, {VECTOR})"


class Update(Kernel[[Floats, Floats, Floats, Floats, int, int, Floats], None]):
    """An Update is a compiled formula. All have one signature, so that one loop runs them all."""

    def __init__(
        self, formula: Formula, settings: Sequence[str], state: Sequence[str], elementwise: bool
    ) -> None:
        self.setting_names, self.state_names = self.names = tuple(settings), tuple(state)
        self.state_type = _record_type(state)
        exact = inlined(frozenset())(formula)
        function: Any = _for_each_run(exact, _record_type(settings), self.state_type, elementwise)
        function.__signature__, function.__wrapped__ = inspect.signature(function), formula
        # numba names its cache files by this, and would miss an edit to the formula's file.
        function.__qualname__ = f"{formula.__module__}.{formula.__name__}"
        with suppress(OSError):
            function.__qualname__ += f"_{Path(inspect.getfile(formula)).stat().st_mtime_ns}"
        super().__init__(function, APPLY, frozenset())
        self.name = f"{formula.__module__}:{formula.__qualname__}"

    def constants(self, settings: Settings) -> Floats:
        """Return the settings as the machine code takes them."""
        return np.array([settings[name] for name in self.setting_names], dtype=float)

    def named(self, memory: Floats) -> Any:
        """Return a view of the machine code's memory that has an array for each name."""
        return memory.view(self.state_type, np.recarray)

    def result(self, x: Floats, gradient: Floats, state: Any, settings: Settings, k: int) -> Floats:
        """Return the next x, and leave the state as it is."""
        result, memory = np.empty(len(x)), np.frombuffer(state).copy()
        self(x, gradient, memory, self.constants(settings), k, len(x), result)
        return result


def update_rule(
    *settings: str, state: Sequence[str] = (), elementwise: bool = False
) -> Callable[[Formula], Update]:
    """Return a decorator that compiles a function of (x, gradient, state, settings, k) with numba.

    The function returns the next iterate of one run, whether that is on the timeline or in a map.

    Parameters
    ----------
    *settings : str
        The names of the numeric settings that it reads.
    state : sequence of str
        The names of the vectors that it carries from step to step. They start at 0.
    elementwise : bool
        Whether it treats each coordinate by itself. It is then given numbers in place of vectors,
        which is several times as fast, and sets its state with `state.velocity = ...`. Otherwise
        it gets whole vectors, and sets its state with `state.velocity[:] = ...`.

    Examples
    --------
    >>> @update_rule("step_size", "max_norm")
    ... def clipped_update(x, gradient, state, settings, k):
    ...     norm = np.sqrt(np.sum(gradient**2))
    ...     return x - settings.step_size * min(1, settings.max_norm / norm) * gradient
    """
    return lambda formula: Update(formula, settings, state, elementwise)


def _record_type(names: Sequence[str]) -> np.dtype[Any]:
    return np.dtype([(name, float) for name in names or ["unused"]])


def _for_each_run(
    formula: Any, settings_type: np.dtype[Any], state_type: np.dtype[Any], elementwise: bool
) -> Apply:
    width = settings_type.itemsize // 8

    def apply(
        x: Floats,
        gradient: Floats,
        memory: Floats,
        constants: Floats,
        k: int,
        size: int,
        out: Floats,
    ) -> None:
        local = scratch()[:width]  # nothing else can write here, so the settings stay in registers
        for i in range(len(constants)):
            local[i] = constants[i]
        settings, state = local.view(settings_type)[0], borrowed(memory).view(state_type)
        if elementwise:
            for j in range(len(x)):
                out[j] = formula(x[j], gradient[j], state[j], settings, k)
        else:
            for first in range(0, len(x), size):
                run = slice(first, first + size)
                result = formula(x[run], gradient[run], state[run], settings, k)
                for j in range(size):
                    out[first + j] = result[j]

    return apply
