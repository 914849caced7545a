"""A numpy script that prepares the same data as a Scene, and fits its model with its solver.

Whatever comes from the table enters it through `repr`, and so can only ever be a string.
"""

from collections.abc import Iterator
from pathlib import Path

from engine.common.arrays import Floats
from engine.common.files import atomic_write
from engine.common.progress import Progress
from engine.core.problem import Problem
from engine.problems.regression.script import templates as parts
from engine.problems.regression.script.clean_table import clean_table_beside
from engine.problems.regression.script.data import columns, has_weights, preparation
from engine.problems.regression.script.region import region_script
from engine.problems.regression.script.templates import filled
from engine.problems.scripts.loop import Calls, SolverScript, solver_script
from engine.problems.scripts.opening import opening
from engine.problems.tabular.design import Design
from engine.problems.tabular.problem import TableProblem, table_of
from engine.running.run import Run


def write_script(run: Run, path: Path, progress: Progress) -> Path:
    """Write the script, and return the path of the clean table that it reads."""
    problem = table_of(run.problem)
    solver = (region_script if problem.sample.model.region else solver_script)(run, _calls(problem))
    with (
        atomic_write(path, progress) as file,
        clean_table_beside(path, problem.sample, progress) as table,
    ):
        file.write(script_for(run, problem, solver, table.name))
        file.flush()
    return table


def script_for(run: Run, problem: TableProblem, solver: SolverScript, table_name: str) -> str:
    data = "".join([*columns(problem.design), *preparation(problem.design)])
    objective = "".join(_objective(problem, solver.text))
    imports = ["import csv", "from pathlib import Path"]
    imports += ["import math"] * ("math." in data + objective)
    title = f"{problem.sample.family.title.capitalize()} regression"
    return "".join(
        [
            opening(title, "fitted", solver, imports),
            filled(parts.ROWS, data=repr(table_name)),
            data,
            objective,
            _start(run),
            solver.text,
            f"beta = {'whole(x)' if _holds(problem) else 'x'}\n",
            *_report(problem.design),
        ]
    )


def _holds(problem: Problem) -> bool:
    return len(problem.free) < len(problem.held)


def _calls(problem: TableProblem) -> Calls:
    beta, free, block = "x", "", ""
    if _holds(problem):
        beta, free, block = "whole(x)", "[free]", "[np.ix_(free, free)]"
    has_classes = problem.sample.family.predicts == "classes"  # the others' links are canonical
    return Calls(
        value=f"loss({beta})",
        gradient=f"gradient({beta}){free}",
        hessian=f"hessian({beta}){block}",
        information=f"information({beta}){block}" * has_classes,
        batch_gradient=f"batch_gradient({beta}, batch){free}",
    )


def _objective(problem: TableProblem, solver: str) -> Iterator[str]:
    """Yield the loss, and those of its derivatives that the solver's code calls."""
    model = problem.sample.model
    for name, strength in model.penalties.items():
        if strength:
            yield f"\n{name.lower()} = np.full(len(names), {float(strength)!r})\n"
            yield f"{name.lower()}[0] = 0  # the intercept isn't penalized\n" * model.intercept
    is_weighted, is_grouped = (
        has_weights(problem.sample),
        problem.sample.response.trials is not None,
    )
    name = "by_class" if is_grouped else "by_row"
    yield filled(parts.FAMILY, name=name, body=problem.sample.family.in_numpy)
    yield parts.PROPORTIONS * is_grouped
    yield filled(
        parts.OBJECTIVE
        + parts.HESSIAN * ("hessian(" in solver)
        + parts.INFORMATION * ("information(" in solver)
        + parts.BATCH_GRADIENT * ("batch_gradient(" in solver),
        batch_weights="w[batch] * " * is_weighted,
        losses="w @ by_row(X @ beta, y)[0]" if is_weighted else "by_row(X @ beta, y)[0].sum()",
        weighted="(X.T * w)" if is_weighted else "X.T",
        mean=(" / w.sum()" if is_weighted else " / len(y)") * (model.loss == "mean"),
        penalty=" + l2 @ beta**2 / 2" * bool(model.l2) + " + l1 @ np.abs(beta)" * bool(model.l1),
        slope=" + l2 * beta" * bool(model.l2),
        curvature=" + np.diag(l2)" * bool(model.l2),
    )


def _start(run: Run) -> str:
    start: Floats = run.problem.parameters(run.start)
    values = f"np.array({start.tolist()!r})" if start.any() else "np.zeros(len(names))"
    if _holds(run.problem):
        return filled(parts.HELD, start=values, free=run.problem.free.tolist())
    return f"\n\nx = {values}  # the start\n"


def _report(design: Design) -> Iterator[str]:
    model = design.sample.model
    unscale = "coefficients = beta / spread\n"
    unscale += "coefficients[0] -= coefficients @ shift\n" * model.intercept
    if model.scale == "none":
        yield filled(parts.REPORT, unscale="", coefficients="beta")
    else:
        yield filled(parts.REPORT, unscale=unscale, coefficients="coefficients")
    if design.test.size:
        yield parts.WEIGHTED_TEST_REPORT if has_weights(design.sample) else parts.TEST_REPORT
