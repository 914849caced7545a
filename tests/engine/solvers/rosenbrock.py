"""Rosenbrock's function, on which solvers are stepped with no Problem around them."""

import math

import numpy as np

from engine.core.objective import NO_MATRIX
from engine.core.solver import Step
from engine.problems.function.problem import build_function
from engine.problems.function.typed import read
from engine.running.stepper import Stepper, X
from engine.running.stopping import Limits
from engine.solvers.catalog import SOLVERS

ROSENBROCK = build_function(read("rosenbrock")).objective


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
        never = Limits(
            NO_MATRIX, 0.0, 0.0, 0.0, 0.0, 0.0, -math.inf, math.inf, ROSENBROCK.lasso, math.inf
        )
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
