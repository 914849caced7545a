"""Which minimum each of many runs has reached, for the maps of starts and of settings."""

from collections.abc import Callable
from enum import IntEnum

from engine.common.arrays import Floats, Integers

UNLISTED = -1
"""The landmark of a run that reached none, or one point of a whole valley of minima."""


class CellOutcome(IntEnum):
    PENDING = 0
    MINIMUM = 1
    SADDLE = 2
    UNFINISHED = 3
    SHORT = 4
    DIVERGED = 5
    FALLING = 6
    UNDEFINED = 7
    RESTLESS = 8
    """Unfinished, with a step size at which theory says that it can't settle."""
    FAILED = 9
    """A solver file raised an error."""
    INFEASIBLE = 10
    """At rest outside the constraints."""


class BasinIndex:
    """The landmarks at which runs come to rest. This one knows of a single optimum at most."""

    def __init__(self, places: Floats, is_optimal: Callable[[Floats], bool]) -> None:
        self.places, self._is_optimal = places, is_optimal
        self.kinds = [CellOutcome.MINIMUM] * len(places)

    def locate(self, ends: Floats, among: Integers, outcomes: Integers, marks: Integers) -> None:
        """Set the outcome and the landmark of those of the rows `among` that are stationary."""
        for i in among:
            if self._is_optimal(ends[i]):
                outcomes[i], marks[i] = CellOutcome.MINIMUM, 0 if len(self.places) else UNLISTED
