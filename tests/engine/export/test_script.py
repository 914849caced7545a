"""The exported script takes the steps of the solver in focus, or says that it doesn't."""

import io
import runpy
from contextlib import redirect_stdout
from itertools import product

import pytest
from numpy.testing import assert_allclose

from engine.core.settings import Choice
from engine.problems.scripts.excerpt import Excerpt, NotPortable
from engine.running.loop import record_row
from engine.tables.datasets import RESOURCES
from tests.engine.fits import UNCONSTRAINED, solve, talweg


def variants(solver):
    choices = [each for each in solver.settings if isinstance(each, Choice)]
    for options in product(*([f"{each.name}={one}" for one in each.options] for each in choices)):
        yield ":".join(filter(None, [solver.name, ",".join(options)]))


EVERY_SOLVER = [variant for solver in UNCONSTRAINED.values() for variant in variants(solver)]


def assert_retraced(folder, options, tolerance):
    status, said, errors = talweg("export", options, "-o", folder / "fit.py")
    assert (status, errors) == (0, "") and "The script runs" not in said
    with redirect_stdout(io.StringIO()):
        script = runpy.run_path(str(folder / "fit.py"))
    (run,) = solve(options)["runs"]
    found = script.get("beta", script["x"])
    assert run["steps"] == script["k"] + 1 > 1
    assert_allclose(found, run["parameters"][: len(found)], rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("solver", EVERY_SOLVER)
def test_every_solver_takes_the_same_steps_on_a_table(tmp_path, solver):
    problem = "heart --l2 0.01 --test-size 0.2 --hold intercept=0.3 --start=0.3,0.5,-0.2"
    assert_retraced(tmp_path, f"{problem} --solver {solver} --max-steps 4", 1e-10)


@pytest.mark.parametrize("solver", [each for each in EVERY_SOLVER if each[:3] not in "sgd fis"])
def test_every_solver_takes_the_same_steps_on_a_formula(tmp_path, solver):
    assert_retraced(
        tmp_path, f"--function rosenbrock --start=-1,0.5 --solver {solver} --max-steps 6", 1e-6
    )


@pytest.mark.parametrize(
    "options",
    [
        "penguins --solver adam:step_size=0.3,beta1=0.5 --max-steps 300",
        "visits --solver sgd:batch_size=50,epochs=3,seed=4 --weights chronic_diseases",
        "visits --solver fisher-scoring",
        "heart --family probit --solver fisher-scoring --max-steps 2",
        "heart --solver bfgs:c2=0.2",
        "heart --l1 0.05 --solver coordinate-descent",
        "heart --l1 0.05 --solver nelder-mead --max-steps 40",
        "--function '(x-2)^2+(x-y)^2+3abs(x)+abs(y)' --solver proximal-gradient --max-steps 30",
        "--function 'x-log(x)' --start 5 --solver newton",
    ],
)
def test_settings_and_penalties_carry_over(tmp_path, options):
    assert_retraced(tmp_path, options, 1e-7)


@pytest.mark.parametrize("problem", ["heart", "--function booth"])
def test_a_solver_file_gives_way_and_both_the_user_and_the_script_say_so(tmp_path, problem):
    options = problem, "--solver", RESOURCES / "lessons" / "my_descent.py"
    status, said, _ = talweg("export", *options, "-o", tmp_path / "fit.py")
    with redirect_stdout(io.StringIO()) as printed:
        script = runpy.run_path(str(tmp_path / "fit.py"))
    assert status == 0
    assert all("The script runs Newton, not" in text for text in (said, printed.getvalue()))
    best = solve(problem, "--solver newton")["runs"][0]["parameters"]
    assert_allclose(script["x"], best, atol=1e-7)


def test_compiled_code_is_not_copied():
    with pytest.raises(NotPortable):
        Excerpt().add(record_row)
