"""Which minimum or saddle each run of a map has reached, on a problem in many variables."""

from collections.abc import Callable

import numpy as np

from engine.common.arrays import Floats, Integers
from engine.core.basins import UNLISTED, BasinIndex, CellOutcome
from engine.core.problem import NEAR
from engine.problems.nonlinear.classification import Classified

MAX_LANDMARKS = 40
KINDS = {"minimum": CellOutcome.MINIMUM, "saddle": CellOutcome.SADDLE}


class KktBasins(BasinIndex):
    """This index begins with the known minima, and grows as runs come to rest at other points."""

    def __init__(
        self, minima: Floats, units: Floats, classify: Callable[[Floats], Classified]
    ) -> None:
        self._near, self._classify = NEAR * np.minimum(units, 10), classify
        found = [(x, KINDS.get(classify(x).kind)) for x in minima]
        self.places = minima[[kind is not None for _, kind in found]]
        self.kinds = [kind for _, kind in found if kind is not None]

    def locate(self, ends: Floats, among: Integers, outcomes: Integers, marks: Integers) -> None:
        going = among[outcomes[among] == CellOutcome.UNFINISHED]
        for mark, place in enumerate(self.places):
            if self.kinds[mark] == CellOutcome.MINIMUM:  # it is there, but hasn't met the stop rule
                close = going[(np.abs(ends[going] - place) <= self._near).all(axis=1)]
                outcomes[close], marks[close] = CellOutcome.MINIMUM, mark
        for i in among[outcomes[among] == CellOutcome.SHORT].tolist():  # those that have stopped
            beside = np.flatnonzero((np.abs(self.places - ends[i]) <= self._near).all(axis=1))
            if len(beside):
                outcomes[i], marks[i] = self.kinds[beside[0]], beside[0]
            elif (found := self._classify(ends[i].copy())).kind in KINDS:
                outcomes[i], marks[i] = KINDS[found.kind], UNLISTED
                is_isolated = found.is_strict or found.kind == "saddle"
                if is_isolated and len(self.places) < MAX_LANDMARKS:
                    marks[i], self.places = len(self.places), np.vstack([self.places, found.x])
                    self.kinds.append(KINDS[found.kind])
            elif found.kind == "infeasible":
                outcomes[i] = CellOutcome.INFEASIBLE
