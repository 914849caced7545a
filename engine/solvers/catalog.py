"""Every solver, by name."""

from engine.errors import unknown
from engine.solvers.fisher_scoring import FISHER_SCORING
from engine.solvers.gradient_descent import GRADIENT_DESCENT
from engine.solvers.nelder_mead import NELDER_MEAD
from engine.solvers.newton import NEWTON
from engine.solvers.solver import Solver

SOLVERS = {
    solver.name: solver for solver in (GRADIENT_DESCENT, NELDER_MEAD, FISHER_SCORING, NEWTON)
}


def solver_named(name: str) -> Solver:
    if name not in SOLVERS:
        raise unknown("solver", name, SOLVERS)
    return SOLVERS[name]
