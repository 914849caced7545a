"""A numpy script that minimizes a quadratic with a chosen spectrum."""

import textwrap
from pathlib import Path

from engine.common.arrays import Floats
from engine.common.files import atomic_write
from engine.common.progress import Progress
from engine.problems.scripts.loop import Calls, solver_script
from engine.problems.scripts.opening import opening
from engine.problems.spectrum.problem import SpectrumProblem
from engine.running.run import Run

SCRIPT = """
eigenvalues = {eigenvalues}


def f(x):
    return eigenvalues @ x**2 / 2{constant}


x = {start}  # the start
{solver}
print("distance to the minimum", np.linalg.norm(x))
print("f", f(x))
"""
CALLS = Calls("f(x)", "eigenvalues * x", "np.diag(eigenvalues)")


def write_script(run: Run, path: Path, progress: Progress) -> None:
    assert isinstance(run.problem, SpectrumProblem)
    objective, solver = run.problem.objective, solver_script(run, CALLS)
    body = SCRIPT.format(
        eigenvalues=_array(objective.eigenvalues),
        constant=f" + {objective.constant!r}  # from the held variables" * bool(objective.constant),
        start="np.ones(len(eigenvalues))" if (run.start == 1).all() else _array(run.start),
        solver=solver.text,
    )
    with atomic_write(path, progress) as file:
        file.write(opening("A quadratic", "minimized", solver) + body)


def _array(values: Floats) -> str:
    lines = textwrap.wrap(", ".join(map(repr, values.tolist())), 96)
    return "\n    ".join(["np.array([", *lines]) + "\n])"
