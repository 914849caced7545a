"""A typed problem's own part of what `talweg solve` prints."""

from engine.problems.nonlinear.report import ProgramReport
from engine.problems.report import Json


class FunctionReport(ProgramReport):
    def reference_json(self) -> Json:
        minima = self._problem.parameters(self._problem.lowest).tolist()
        return {"minima": minima, **super().reference_json()}
