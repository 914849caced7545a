"""What a solver is. It only takes steps: starting, stopping and recording belong to the driver."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Floats
from engine.compiling import MATRIX, VECTOR
from engine.errors import InputError, unknown
from engine.objectives.objective import Objective, Point
from engine.scene import Entry
from engine.solvers.settings import Setting, Settings

Update = Callable[[Floats, Floats, Floats, Floats, int], Floats]
"""(x, gradient, memory, settings, k) -> the next x. It may change `memory` in place."""
UPDATE = f"{VECTOR}({VECTOR}, {VECTOR}, {MATRIX}, {VECTOR}, int64)"


class State(NamedTuple):
    """All that a run needs to go on from an iterate, and its progress in getting there."""

    point: Point
    memory: Any = None
    length: float = np.inf
    change: float = np.inf


def moved(before: Point, after: Point, memory: Any = None) -> State:
    """The state after a plain move, whose progress is its length and its change of loss."""
    length = float(np.linalg.norm(after.x - before.x))
    return State(after, memory, length, abs(after.loss - before.loss))


class Polygon(NamedTuple):
    """A shape to draw: every pair of corners is joined."""

    corners: Floats


@dataclass(frozen=True)
class Rule:
    """A first-order method: a compiled update, which the shared loop runs millions of times."""

    update: Update
    memory_rows: int = 0

    def begin(self, objective: Objective, point: Point, settings: Settings) -> State:
        return State(point, np.zeros((self.memory_rows, objective.size)))


@dataclass(frozen=True)
class Procedure:
    """A method with structure: plain Python that calls the compiled objective."""

    step: Callable[[Objective, State, Settings], State]
    begin: Callable[[Objective, Point, Settings], State] = lambda _, point, __: State(point)
    patience: Callable[[int], int] = lambda size: 50
    """For so many parameters, the steps without headway after which the driver gives up."""


@dataclass(frozen=True)
class Solver:
    name: str
    title: str
    summary: str
    settings: tuple[Setting, ...]
    method: Rule | Procedure
    if_unstable: str
    """What to try when a run blows up or won't settle."""
    shapes: Callable[[State], tuple[Polygon, ...]] | None = None
    most_parameters: int | None = None

    def chosen(self, entry: Entry) -> dict[str, float | str]:
        """The settings that the user gave, checked."""
        declared = {setting.name: setting for setting in self.settings}
        for name, _ in entry.settings:
            if name not in declared:
                raise unknown(f"{self.name} setting", name, declared)
        return {name: declared[name].checked(value) for name, value in entry.settings}

    def defaults(self, objective: Objective) -> dict[str, float | str]:
        """Every setting in order, as suits the objective."""
        if self.most_parameters and objective.size > self.most_parameters:
            raise InputError(
                f"{self.title} takes at most {self.most_parameters} parameters, and this model has "
                f"{objective.size}. Use fewer features, or another solver."
            )
        return {setting.name: setting.default(objective) for setting in self.settings}
