"""Rosenbrock's function, on which solvers are stepped with no Problem around them."""

import math

import numpy as np

from engine.compiling import kernel
from engine.objectives.objective import EVALUATE, NO_MATRIX, NO_VECTOR, Objective
from engine.running.loops import Stepper, X
from engine.running.stopping import Limits
from engine.solvers.catalog import SOLVERS
from engine.solvers.solver import Step


@kernel(EVALUATE)
def rosenbrock(point, gradient, hessian, data):
    x, y = point[0], point[1]
    if len(gradient):
        gradient[0], gradient[1] = -2 * (1 - x) - 400 * x * (y - x * x), 200 * (y - x * x)
    if len(hessian):
        hessian[0, 0], hessian[1, 1] = 2 - 400 * y + 1200 * x * x, 200
        hessian[0, 1] = hessian[1, 0] = -400 * x
    return (1 - x) ** 2 + 100 * (y - x * x) ** 2


class Rosenbrock(Objective):
    evaluate = rosenbrock
    data = NO_MATRIX, NO_VECTOR, NO_VECTOR, NO_VECTOR
    size, row_count, work = 2, 1, 10
    lasso = np.zeros(2)
    stiffest = np.array([[1330.0, 480], [480, 200]])

    def restricted(self, origin, free):
        raise NotImplementedError


ROSENBROCK = Rosenbrock()


class Walk:
    """So many steps of a solver, which is named as on the command line."""

    def __init__(self, solver, count, start=(-1.2, 1.0)):
        name, _, given = solver.partition(":")
        solver, settings = SOLVERS[name], dict(each.split("=") for each in given.split(",") if each)
        chosen = {
            s.name: s.checked(settings[s.name]) for s in solver.settings if s.name in settings
        }
        self.settings = solver.defaults(ROSENBROCK, chosen) | chosen
        self.method = solver.method_for(self.settings)
        never = Limits(NO_MATRIX, 0.0, 0.0, 0.0, 0.0, 0.0, math.inf, ROSENBROCK.lasso)
        stepper, row = Stepper(self.method, ROSENBROCK, self.settings, never), np.empty((1, X + 2))
        at, _ = stepper.begin(ROSENBROCK.at(np.array(start, float)), row[0])
        self.states = [at.state]
        for _ in range(count):
            at, _ = stepper.advance(at, row)
            self.states.append(at.state)
        self.path = np.array([state.point.x for state in self.states])

    def explain(self, k):
        step = Step(ROSENBROCK, self.settings, ("x", "y"), k, *self.states[k : k + 2])
        with np.errstate(all="ignore"):
            return self.method.explain(step)
