import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize

from tests.engine.fits import TUTORIAL, finished

STEPS = 80


@pytest.mark.parametrize(
    "scene",
    [TUTORIAL, f"{TUTORIAL} --start=58,-8,-3", "visits", "heart --degree 2 --family probit"],
)
def test_every_simplex_is_scipys(scene):
    run = finished(scene, f"--solver nelder-mead --stop never --max-steps {STEPS}")
    first = np.vstack([run.start, run.start + np.eye(len(run.start))])
    for step in range(1, STEPS + 1):
        # SciPy counts the first simplex as an iteration.
        options = {"initial_simplex": first, "maxiter": step + 1, "xatol": 0, "fatol": 0}
        expected = optimize.minimize(
            run.problem.objective.value, run.start, method="Nelder-Mead", options=options
        )
        assert_allclose(run.trace.state(step).memory.vertices, expected.final_simplex[0], 1e-12)


def test_progress_is_the_simplexs_diameter_and_spread():
    run = finished("penguins --solver nelder-mead --stop step=0.01")
    for step in range(1, run.trace.last + 1):
        state = run.trace.state(step)
        vertices, losses = state.memory
        assert_allclose(state.length, np.linalg.norm(vertices[:, None] - vertices, axis=2).max())
        assert state.length >= 0.01 and state.change == np.ptp(losses)
