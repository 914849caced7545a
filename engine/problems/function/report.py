"""A typed problem's own part of what `talweg solve` prints."""

from engine.common.arrays import Floats
from engine.problems.function.typed import TypedProblem
from engine.problems.nonlinear.report import ProgramReport
from engine.problems.report import Json


class FunctionReport(ProgramReport):
    def __init__(self, problem: TypedProblem) -> None:
        super().__init__(problem)
        self._formula = problem.formula
        self._labels = tuple(each.name or each.text for each in problem.formula.stated)

    def _as_stated(self, prices: Floats) -> list[float]:
        return self._formula.by_stated(prices)

    def reference_json(self) -> Json:
        minima = self._problem.parameters(self._problem.lowest).tolist()
        return {"minima": minima, **super().reference_json()}
