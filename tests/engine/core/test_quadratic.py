"""A subproblem's solution meets its KKT conditions, and HiGHS agrees if there is none."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import linprog

from engine.core.quadratic import Linearization, convexified, solve_qp


@pytest.mark.parametrize("seed", range(60))
def test_a_random_program_is_solved_or_shown_to_contradict_itself(seed):
    random = np.random.default_rng(seed)
    n, m = random.integers(1, 7), random.integers(1, 12)
    root, gradient = random.normal(size=(n, n)), random.normal(size=n)
    values, jacobian = random.integers(-3, 2, m) * 1.0, random.integers(-2, 3, (m, n)) * 1.0
    hessian, is_equality = root @ root.T + 0.01 * np.eye(n), random.random(m) < 0.15
    jacobian[~jacobian.any(axis=1), 0] = 1
    linear = Linearization(values, jacobian, is_equality)
    rows = np.vstack([jacobian, -jacobian[is_equality]]), np.r_[-values, values[is_equality]]
    found = solve_qp(hessian, gradient, linear)
    assert (found is None) == (linprog(np.zeros(n), *rows, bounds=(None, None)).status == 2)
    if found:
        move, multipliers = found
        after = values + jacobian @ move
        assert_allclose(hessian @ move + gradient + multipliers @ jacobian, 0, atol=1e-8)
        assert_allclose([linear.excess(after), multipliers * after], 0, atol=1e-8)
        assert (multipliers[~is_equality] >= 0).all()


def test_curvature_along_a_constraint_survives_being_made_convex():
    hessian, normal = np.array([[2.0, 1.0], [1.0, -5.0]]), np.array([[0.0, 1.0]])
    model = convexified(hessian, normal, np.array([True]), np.zeros(2), np.ones(2))
    assert np.linalg.eigvalsh(model)[0] > 0
    assert_allclose(model[0], hessian[0])
