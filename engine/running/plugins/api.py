"""What a solver file is given, and how its yields and its mistakes are read.

A solver file defines one generator, `solve(f, x, **settings)`.

Parameters
----------
f : PluginObjective
    The loss with its derivatives, any constraints, and ways to draw on the landscape.
x : ndarray
    The start. It is the file's own, to change in place.
**settings : float, int or bool
    Each further argument with a constant default becomes a setting, with a control.

Yields
------
array_like
    Each new iterate. Talweg decides when to stop, though `solve` may also return.

Examples
--------
>>> def solve(f, x, step_size=0.1):
...     while True:
...         x = x - step_size * f.gradient(x)
...         yield x
"""

import io
import math
import random
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from engine.common.arrays import Floats, Mask
from engine.common.errors import pluralize
from engine.core.anatomy import Arrow, Marker, Shape
from engine.core.objective import Objective, Point
from engine.running.plugins.memory import limit_in_words, memory_limit
from engine.running.plugins.messages import Job
from engine.running.plugins.solver import at_line

MODULE = "own_solver"
MOST_PRINTED = 10_000
MAX_SHAPES, MAX_LABEL = 50, 40
"""A step keeps so many of the shapes that are drawn for it, and a label so many characters."""
USAGE = "Begin it with “def solve(f, x):”, and yield each iterate."

_compile = lru_cache(maxsize=1)(compile)


class UsageError(Exception):
    """A UsageError is a file's mistake that is reported in Talweg's words, not in Python's."""


class PluginObjective:
    """A PluginObjective is the `f` of `solve(f, x)`. Calling it gives the loss, with its penalties.

    A value and a gradient at one point count as one evaluation, and so does a Hessian.

    Parameters
    ----------
    objective : Objective
        The problem's loss.

    Examples
    --------
    >>> loss, slope = f(x), f.gradient(x)  # doctest: +SKIP
    >>> newton_step = np.linalg.solve(f.hessian(x), -slope)  # doctest: +SKIP
    """

    def __init__(self, objective: Objective) -> None:
        self._objective, self._count = objective, 0
        self._counted = self._known = b""
        self._point: Point
        self._calls_left = math.inf
        self._shapes: list[Shape] = []
        """What has been drawn since the last step."""

    def __call__(self, x: Any) -> float:
        x = self._checked(x, "f was given")
        return self._point.loss if x.tobytes() == self._known else self._objective.value(x)

    def gradient(self, x: Any) -> Floats:
        """Return the gradient at x, or under an L1 penalty the least subgradient."""
        point = self._observe(self._checked(x, "f.gradient was given"))
        return self._objective.steepest(point).gradient.copy()

    def hessian(self, x: Any) -> Floats:
        """Return the Hessian of the loss's smooth part at x."""
        self._count += 1
        return self._objective.hessian(self._point_from(x, "hessian"))

    def constraints(self, x: Any) -> Floats:
        """Return each constraint's value c at x, which must be at most 0, or for an equality 0."""
        return self._objective.constraints.values(self._point_from(x, "constraints")).copy()

    def jacobian(self, x: Any) -> Floats:
        """Return a row for each constraint: its gradient at x."""
        linear = self._objective.constraints.linearize(self._point_from(x, "jacobian"))
        return linear.jacobian.copy()

    @property
    def is_equality(self) -> Mask:
        """For each constraint, whether it is an equality."""
        return self._objective.constraints.is_equality.copy()

    @property
    def can_project(self) -> bool:
        """Whether the feasible set is known to be convex, so that `project` can be called."""
        return self._objective.constraints.is_convex

    def project(self, x: Any) -> Floats:
        """Return the feasible point that is nearest to x."""
        if not self.can_project:
            raise UsageError("f.project needs a convex feasible set, and this isn't known to be.")
        x, constraints = self._point_from(x, "project"), self._objective.constraints
        return constraints.project(x).copy() if len(constraints) and np.isfinite(x).all() else x

    def draw_point(self, x: Any, label: object = "") -> None:
        """Mark a point on the landscape, as part of the step that is yielded next."""
        self._draw(Marker(self._point_from(x, "draw_point"), "", "other"), label)

    def draw_arrow(self, start: Any, end: Any, label: object = "") -> None:
        """Draw an arrow on the landscape, as part of the step that is yielded next."""
        start, end = (self._point_from(each, "draw_arrow") for each in (start, end))
        self._draw(Arrow(start, end, "", "ink"), label)

    def _draw(self, shape: Marker | Arrow, label: object) -> None:
        places = shape.place if isinstance(shape, Marker) else (shape.start, shape.end)
        if len(self._shapes) < MAX_SHAPES and np.isfinite(places).all():
            self._shapes.append(shape._replace(label=" ".join(str(label).split())[:MAX_LABEL]))

    def _point_from(self, given: Any, method: str) -> Floats:
        return as_point(given, self._objective.size, f"f.{method} was given")

    @contextmanager
    def _limited_to(self, calls: int) -> Iterator[None]:
        self._calls_left = calls
        try:
            yield
        finally:
            self._calls_left = math.inf

    def _checked(self, given: Any, how: str) -> Floats:
        self._calls_left -= 1
        if self._calls_left < 0:
            raise UsageError("It is still searching at the minimum.")
        x = as_point(given, self._objective.size, how)
        self._count += x.tobytes() != self._counted
        self._counted = x.tobytes()
        return x

    def _observe(self, x: Floats) -> Point:
        """Evaluate x without counting it. The record and the next step usually share a gradient."""
        if x.tobytes() != self._known:
            self._point, self._known = self._objective.at(x), x.tobytes()
        return self._point


def as_point(given: Any, size: int, how: str) -> Floats:
    """Return a checked copy of a point, so that the file is free to change its own in place."""
    try:
        x = np.array(given, ndmin=1)
    except (TypeError, ValueError):
        x = np.array([None])
    if x.dtype.kind not in "fiu":
        shown = " ".join(repr(given).split())[:60]
        raise UsageError(f"{how} {shown}, but a point is {pluralize(size, 'real number')}.")
    if x.shape != (size,):
        found = pluralize(len(x), "number") if x.ndim == 1 else f"an array of shape {x.shape}"
        raise UsageError(
            f"{how} {found}, but a point here is {pluralize(size, 'number')} in a row."
        )
    return x.astype(float, copy=False)


def call_solve(job: Job, f: PluginObjective) -> Iterator[Any]:
    """Run the file afresh, and return the iterator that its `solve` gives."""
    folder = Path(job.path).parent
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    sys.dont_write_bytecode = True
    random.seed(job.seed)
    np.random.seed(job.seed)
    module = sys.modules[MODULE] = ModuleType(MODULE)
    vars(module).update(__file__=job.path, input=_no_input)
    exec(_compile(job.source, job.path, "exec", dont_inherit=True), vars(module))
    if not callable(solve := vars(module).get("solve")):
        raise UsageError(f"It has no function named solve. {USAGE}")
    steps = solve(f, job.start.copy(), **job.keywords)
    if not isinstance(steps, Iterator):
        raise UsageError("solve has no yield. Yield each iterate, in place of returning the last.")
    return steps


def describe_error(error: BaseException, job: Job, steps: object) -> str:
    """Return a message for an error, with the last line of the file that was reached."""
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == job.path]
    if not lines and (paused := getattr(steps, "gi_frame", None)):
        lines = [paused.f_lineno]
    said = f"{type(error).__name__}: {error}".removesuffix(": ")
    if isinstance(error, UsageError):
        said = str(error)
    elif isinstance(error, MemoryError):
        said = f"It asked for more memory than there is. {limit_in_words(memory_limit())}"
    elif isinstance(error, SystemExit):
        said = "It called exit(). To end a run, return from solve."
    elif isinstance(error, SyntaxError) and error.filename == job.path:
        said, lines = f"SyntaxError: {error.msg}", [error.lineno or 0]
    elif isinstance(error, TypeError) and not lines:
        said = f"{error}. solve takes f and x, and any further argument needs a default."
    return at_line(job.path, job.source, lines[-1] if lines else None, said[:300])


def _no_input(prompt: object = "") -> NoReturn:
    raise UsageError("input() has no keyboard here. Make the value an argument, with a default.")


class CapturedOutput(io.TextIOBase):
    """CapturedOutput replaces standard output and error, and sends on a run's first characters."""

    def __init__(self, send: Callable[[str], object]) -> None:
        self._send, self._room = send, MOST_PRINTED

    def write(self, text: str) -> int:
        if text and self._room > 0:
            kept, self._room = text[: self._room], self._room - len(text)
            self._send(str(kept) + "\n… and no more is shown.\n" * (self._room <= 0))
        return len(text)
