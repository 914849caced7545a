"""A solver file is given the constraints, can draw, and is judged as any solver is."""

import numpy as np
from pytest import approx

from engine.running.plugins.consent import allow
from engine.running.run import drive
from engine.viewmodels.maps.starts import start_sweep
from tests.engine.fits import prepared
from tests.engine.running.deadlines import deadline
from tests.engine.running.sweeps.test_sweeps import check_cells, finished

IN_A_DISC = "--function '(x-3)^2 + (y-4)^2' --subject-to 'x^2 + y^2 <= 1' --start=-0.5,0"
PROJECTED = """
def solve(f, x, step_size=0.2):
    while True:
        y = x - step_size * f.gradient(x)
        f.draw_arrow(x, y, "gradient step")
        f.draw_point(y, "y")
        x = f.project(y)
        yield x
"""


def results_of(file, source, options=IN_A_DISC):
    file.write_text(source)
    allow(str(file))
    results = prepared(options, [f"--solver={file}"])
    drive(results.runs, deadline())
    return results


def test_a_file_projects_converges_and_draws_each_step(file):
    (run,) = results_of(file, PROJECTED).runs
    assert run.outcome.status == "converged"
    assert run.trace.end.state.point.x == approx([0.6, 0.8])
    for k in (0, 3, run.trace.last - 1):
        (x, _, gradient), (arrow, point, *_) = (
            run.trace.state(k).point,
            run.explain(k).phases[-1].shapes,
        )
        assert (arrow.label, point.label) == ("gradient step", "y")
        assert arrow.start == approx(x) and point.place == approx(x - 0.2 * gradient)


def test_the_cells_of_its_map_equal_single_runs(file):
    results = results_of(file, PROJECTED)
    check_cells(results, finished(start_sweep(results), 4), count=3)


def test_a_file_can_keep_a_model_in_its_region(file):
    (run,) = results_of(file, PROJECTED.replace("0.2", "4.0"), "heart --region l1=0.5").runs
    assert run.outcome.status == "converged"
    assert run.trace.end.state.point.x == approx(run.problem.reference.parameters, abs=1e-6)


def test_a_file_gets_the_values_and_the_jacobian(file):
    source = "def solve(f, x):\n    print(f.constraints(x), f.jacobian(x), f.is_equality)\n"
    (run,) = results_of(file, source + "    yield x / 2\n").runs
    assert run.printed.split() == ["[-0.75]", "[[-1.", "0.]]", "[False]"]


def test_a_file_that_ignores_the_constraints_does_not_converge(file):
    (run,) = results_of(file, PROJECTED.replace("f.project(y)", "y")).runs
    assert run.trace.end.state.point.x == approx([3, 4]) and run.outcome.status != "converged"


def test_there_is_no_projection_onto_a_set_that_may_not_be_convex(file):
    (run,) = results_of(file, PROJECTED, IN_A_DISC.replace("<=", ">=")).runs
    assert run.outcome.status == "failed" and "needs a convex feasible set" in run.outcome.account


def test_with_no_constraints_the_projection_leaves_a_point(file):
    (run,) = results_of(file, PROJECTED, "--function '(x-3)^2 + (y-4)^2'").runs
    assert run.outcome.status == "converged"
    assert np.allclose(run.trace.end.state.point.x, [3, 4])
