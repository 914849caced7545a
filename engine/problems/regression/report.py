"""What `talweg solve` says of a regression: its rows, its standard errors and its accuracy."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.common.arrays import Floats
from engine.common.errors import pluralize
from engine.common.formatting import figure
from engine.problems.regression.problem import RegressionProblem
from engine.problems.report import Json, ProblemReport, by_name, finite
from engine.problems.tabular.accuracy import accuracy
from engine.problems.tabular.dispersion import dispersion_of
from engine.problems.tabular.rows import RowSet


class RegressionReport(ProblemReport):
    def __init__(self, problem: RegressionProblem, cutoff: float) -> None:
        self._problem, self._cutoff, self._dispersion = problem, cutoff, dispersion_of(problem)
        self._region = ProblemReport()
        if problem.sample.model.region:
            from engine.problems.nonlinear.report import ProgramReport

            self._region = ProgramReport(problem)
        self.heading = f": {pluralize(len(problem.sample.used_rows), 'row')} used."

    def json(self) -> Json:
        sample = self._problem.sample
        weights = sample.response.weights
        observations = {} if weights is None else {"observations": float(weights.sum())}
        return {"rows_used": len(sample.used_rows), **observations, **self._region.json()}

    def reference_json(self) -> Json:
        problem = self._problem
        report: Json = {
            "std_errors": by_name(problem, problem.std_errors),
            "separation": problem.reference.separation,
            "infinite_terms": problem.infinite_terms,
            "aliased": problem.aliased,
            **self._region.reference_json(),
        }
        if dispersion := self._dispersion:
            report["dispersion"] = finite(dispersion.value)
            report["quasi_std_errors"] = by_name(problem, dispersion.std_errors)
        return report

    def run_json(self, x: Floats, has_converged: bool) -> Json:
        problem = self._problem
        errors = by_name(problem, np.where(problem.ambiguous, np.nan, problem.std_errors))
        return {
            "std_errors": errors if has_converged else None,
            "neg_log_likelihood": finite(problem.neg_log_likelihood(x)),
            "test_accuracy": finite(self._accuracy(x, test=True)),
            **self._region.run_json(x, has_converged),
        }

    def notes(self) -> list[str]:
        return [self._dispersion.sentence] if self._dispersion and self._dispersion.sentence else []

    def columns(self) -> dict[str, Floats]:
        if self._problem.is_held_back:
            return {}
        quasi = (
            {"quasi error": self._dispersion.std_errors}
            if self._dispersion and self.notes()
            else {}
        )
        return {"std. error": self._problem.std_errors, **quasi}

    def reference_cells(self) -> dict[str, str]:
        return self._region.reference_cells()

    def rows(self, ends: Sequence[Floats]) -> Iterator[tuple[str, list[str]]]:
        yield from self._region.rows(ends)
        for title, test in (("training accuracy", False), ("test accuracy", True)):
            shares = [self._accuracy(x, test) for x in ends]
            if not np.isnan(shares).all():
                yield title, [f"{figure(100 * share, 4)}%" for share in shares]
        if held_out := RowSet(self._problem, test=True):
            losses = (held_out.mean_loss(self._problem.parameters(x)) for x in ends)
            unit = "row" if held_out.weights is None else "observation"
            yield f"test loss per {unit}", [*map(figure, losses)]

    def _accuracy(self, x: Floats, test: bool) -> float:
        return accuracy(self._problem.design, self._problem.parameters(x), self._cutoff, test)
