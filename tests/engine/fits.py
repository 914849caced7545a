"""Ways for tests to make tables and to fit them."""

import csv
import io
import json
import os
import shlex
from collections.abc import Iterable
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np
import pytest

from engine.cli.commands import run_command
from engine.cli.options import request_from, scene_parser
from engine.core.settings import Choice
from engine.problems.regression.problem import build_regression
from engine.problems.tabular.families.catalog import FAMILIES
from engine.problems.tabular.model import Model
from engine.problems.tabular.sample import choose_sample
from engine.running.run import drive
from engine.scene.pipeline import prepare
from engine.scene.scene import MOST_SOLVERS
from engine.solvers.catalog import SOLVERS
from engine.tables.table import Numbers, Table

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests" / "data"
PUBLIC = Path(os.environ["TALWEG_CASES"]) if os.environ.get("TALWEG_CASES") else None
needs_public_cases = pytest.mark.skipif(PUBLIC is None, reason="TALWEG_CASES names no folder")

ALL_VARIANTS = [
    *SOLVERS,
    *(
        f"{solver.name}:{setting.name}={option}"
        for solver in SOLVERS.values()
        for setting in solver.settings
        if isinstance(setting, Choice)
        for option in setting.options[1:]
    ),
]
CONSTRAINED = [name for name in ALL_VARIANTS if SOLVERS[name.split(":")[0]].keeps_constraints]
VARIANTS = [name for name in ALL_VARIANTS if name not in CONSTRAINED]
UNCONSTRAINED = {name: solver for name, solver in SOLVERS.items() if name not in CONSTRAINED}
IN_A_POLYGON = (
    "--function '(x-3)^2 + 4(y-2)^2 + xy' --subject-to 'x+2y<=4' --subject-to '0<=x,y<=3' "
    "--start=-1,0.5"
)
"""Every constrained solver can take this."""
SETTLING = [name for name in VARIANTS if name == "adam" or not SOLVERS[name.split(":")[0]].hovers]
"""The others hover beside the optimum, by their nature."""
TUTORIAL = "penguins --divide bill_length_mm=10 --divide body_mass_g=1000 --scale none --loss sum"


def solver_of(variant):
    return SOLVERS[variant.partition(":")[0]]


def _needs_qt(*arguments):
    pytest.fail("a window or a drawing")


def _words(parts):
    """Text is split as a shell would. A path, or a list of words, is taken as it is."""
    words = []
    for part in parts:
        if isinstance(part, str):
            words += shlex.split(part)
        else:
            words += part if isinstance(part, list) else [str(part)]
    return words


def talweg(*parts):
    """The exit status, the output and the errors of a command."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as errors:
        status = run_command(_words(parts), _needs_qt, _needs_qt)
    return status, out.getvalue(), errors.getvalue()


def solve(*parts):
    status, out, errors = talweg("solve", *parts, "--json")
    assert (status, errors) == (0, "")
    return json.loads(out, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


def race(*parts, solvers=UNCONSTRAINED):
    """`solve` with every solver, in as many races as that takes."""
    options = [f"--solver={name}" for name in solvers]
    reports = [
        solve(*parts, options[first : first + MOST_SOLVERS])
        for first in range(0, len(options), MOST_SOLVERS)
    ]
    return reports[0] | {"runs": [run for report in reports for run in report["runs"]]}


def refusal(*parts):
    status, out, errors = talweg("solve", *parts)
    assert (status, out) == (2, "")
    return errors


def prepared(*parts):
    """The results of these options, with the runs at step 0."""
    return prepare(request_from(scene_parser("", "").parse(_words(parts)), "newton").scene)


def finished(*parts):
    (run,) = prepared(*parts).runs
    drive([run])
    return run


def rows_of(run):
    return run.trace.between(0, run.trace.last).rows


def leaves(value):
    """Yield the arrays, numbers and words that a state is made of."""
    if isinstance(value, Iterable) and not isinstance(value, (str, np.ndarray)):
        for each in value:
            yield from leaves(each)
    else:
        yield value


def gap_of(run):
    """How far the last loss is above the best."""
    return run.trace.end.state.point.loss - run.problem.reference.loss


def write_table(folder, **columns):
    path = folder / "table.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        cells = (np.asarray(column).tolist() for column in columns.values())
        csv.writer(file).writerows([columns, *zip(*cells, strict=True)])
    return path


def simulated(family, rows=200, seed=1):
    """Columns a and b, and a y that follows the family's model of them."""
    generator = np.random.default_rng(seed)
    a, b = generator.standard_normal((2, rows))
    mean = FAMILIES[family].mean(0.5 + 0.8 * a - 0.6 * b)
    if family == "poisson":
        return {"a": a, "b": b, "y": generator.poisson(mean)}
    if family == "linear":
        return {"a": a, "b": b, "y": generator.normal(mean)}
    return {"a": a, "b": b, "y": generator.binomial(1, mean)}


def problem_of(columns, hold=(), **model):
    """The problem of predicting y from all the other columns."""
    numbers = (Numbers(name, np.asarray(values, float)) for name, values in columns.items())
    features = tuple(name for name in columns if name not in ("y", model.get("weights")))
    model = Model(target="y", features=features, **model)
    return build_regression(choose_sample(Table("table", tuple(numbers)), model), hold)


def values(by_term):
    return np.array(list(by_term.values()), dtype=float)


def statuses(report):
    return {run["status"] for run in report["runs"]}
