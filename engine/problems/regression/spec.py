"""Regression as a kind of problem: a table, and a generalized linear model of it."""

from pathlib import Path
from typing import ClassVar

from engine.common.progress import Progress
from engine.core.problem import Problem
from engine.problems.regression.problem import RegressionProblem, build_regression
from engine.problems.report import ProblemReport
from engine.problems.spec import BuildContext
from engine.problems.tabular.families.catalog import FAMILIES
from engine.problems.tabular.spec import TableSpec
from engine.running.run import Run


class RegressionSpec(TableSpec, frozen=True):
    kind: ClassVar = "regression"

    def build(self, context: BuildContext) -> Problem:
        sample = self.sample(context)
        context.precompile(self.changed(family=sample.family.name).kernel_names)
        problem = build_regression(sample, context.hold, context.progress)
        if not self.model.region:
            return problem
        from engine.problems.regression.regions.building import confine

        return confine(problem, context.progress)

    @property
    def kernel_names(self) -> tuple[str, ...]:
        """With the family left to a guess, they are those of every family."""
        families = [FAMILIES[self.model.family]] if self.model.family else FAMILIES.values()
        names = (f"{each.row_losses.__module__}:{each.title.upper()}" for each in families)
        return tuple(f"{name}.{kernel}" for name in names for kernel in ("kernel", "row_kernel"))

    def report(self, problem: Problem, cutoff: float) -> ProblemReport:
        from engine.problems.regression.report import RegressionReport

        assert isinstance(problem, RegressionProblem)
        return RegressionReport(problem, cutoff)

    def script_caveat(self, run: Run) -> str:
        from engine.problems.regression.script.region import region_caveat

        return region_caveat(run) if self.model.region else super().script_caveat(run)

    def write_script(self, run: Run, path: Path, progress: Progress) -> Path:
        from engine.problems.regression.script.writing import write_script

        return write_script(run, path, progress)
