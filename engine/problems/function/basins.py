"""A map's runs are sorted here by which of a function's stationary points they reached."""

import numpy as np

from engine.common.arrays import Floats, Integers, Mask
from engine.core.basins import BasinIndex, CellOutcome
from engine.problems.function.analysis import AnalysedFunction

MAX_LANDMARKS = 300
KINDS = {
    "minimum": CellOutcome.MINIMUM,
    "saddle": CellOutcome.SADDLE,
    "maximum": CellOutcome.SADDLE,
}


class FunctionBasins(BasinIndex):
    """This index begins with the known minima, and grows as runs come to rest at other points."""

    def __init__(self, problem: AnalysedFunction) -> None:
        self._problem, self.places = problem, problem.minima
        self.kinds = [CellOutcome.MINIMUM] * len(self.places)

    def locate(self, ends: Floats, among: Integers, outcomes: Integers, marks: Integers) -> None:
        problem = self._problem
        x, near = np.ascontiguousarray(ends.T), problem.tolerances.near(self.places)
        for mark, place in enumerate(self.places):
            if self.kinds[mark] != CellOutcome.SHORT and len(among):
                is_near = _is_near(x.take(among, axis=1), place, near)
                found, among = among[is_near], among[~is_near]
                outcomes[found], marks[found] = self.kinds[mark], mark
        if len(among) == 0:
            return
        if (
            problem.reference.minimum == "infimum"
        ):  # those that the stop rule ended on the way down a tail
            has_stopped = among[outcomes[among] == CellOutcome.SHORT]
            outcomes[
                has_stopped[problem.is_lowest(x.T[has_stopped]) | (not len(problem.minima))]
            ] = CellOutcome.FALLING
        among, centres, least = self._stationary(x, among, near)
        is_flat = np.abs(least) < 1e-7
        if problem.reference.minimum == "attained" and not problem.found.is_unique:
            outcomes[among[is_flat][problem.is_lowest(centres[is_flat])]] = CellOutcome.MINIMUM
        among, centres, least = among[~is_flat], centres[~is_flat], least[~is_flat]
        while len(among) and len(self.places) < MAX_LANDMARKS:
            mark = self._register(centres[0], 10 * near)
            is_near = _is_near(centres.T, centres[0], 10 * near)
            if self.kinds[mark] != CellOutcome.SHORT:
                outcomes[among[is_near]], marks[among[is_near]] = self.kinds[mark], mark
            among, centres, least = among[~is_near], centres[~is_near], least[~is_near]
        outcomes[among] = np.where(least > 0, CellOutcome.MINIMUM, CellOutcome.SADDLE)

    def _stationary(
        self, x: Floats, among: Integers, near: Floats
    ) -> tuple[Integers, Floats, Floats]:
        """Return the runs with a tiny Newton step, its end, and their least relative curvature."""
        places = x.T[among]
        _, gradients, hessians = self._problem.objective.at_each(places, derivatives=True)
        gradients, hessians = gradients * near, hessians * np.outer(near, near)
        steepest = np.einsum("nij,nij->n", hessians, hessians)
        likely = (np.einsum("ni,ni->n", gradients, gradients) <= steepest) & (steepest < np.inf)
        curvatures, axes = np.linalg.eigh(hessians[likely])
        most = np.abs(curvatures).max(axis=1, keepdims=True)
        slopes = np.einsum("nij,ni->nj", axes, gradients[likely])
        shares = np.nan_to_num(curvatures / most)
        moves = np.where(np.abs(shares) < 1e-7, np.nan_to_num(slopes / most), slopes / curvatures)
        is_stationary = np.linalg.norm(moves, axis=1) < 1
        centres = places[likely] - np.einsum("nij,nj->ni", axes, moves) * near
        return among[likely][is_stationary], centres[is_stationary], shares[is_stationary, 0]

    def _register(self, place: Floats, near: Floats) -> int:
        if len(known := np.flatnonzero(_is_near(self.places.T, place, near))):
            return int(known[0])
        self.kinds.append(KINDS.get(self._problem.classify(place.copy()).kind, CellOutcome.SHORT))
        self.places = np.vstack([self.places, place])
        return len(self.places) - 1


def _is_near(columns: Floats, place: Floats, near: Floats) -> Mask:
    return np.asarray((((columns - place[:, None]) / near[:, None]) ** 2).sum(axis=0) < 1)
