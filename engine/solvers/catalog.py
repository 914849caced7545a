"""The catalog lists every solver by name, in the order in which a course meets them."""

from engine.common.errors import InputError, unknown
from engine.core.solver import Solver
from engine.solvers.constrained.active_set import ACTIVE_SET
from engine.solvers.constrained.augmented_lagrangian import AUGMENTED_LAGRANGIAN
from engine.solvers.constrained.barrier import BARRIER
from engine.solvers.constrained.frank_wolfe import FRANK_WOLFE
from engine.solvers.constrained.interior_point import INTERIOR_POINT
from engine.solvers.constrained.penalty import PENALTY
from engine.solvers.constrained.projected_gradient import PROJECTED_GRADIENT
from engine.solvers.constrained.sqp import SQP
from engine.solvers.derivative_free.nelder_mead import NELDER_MEAD
from engine.solvers.first_order.adagrad import ADAGRAD
from engine.solvers.first_order.adam import ADAM
from engine.solvers.first_order.conjugate_gradient import CONJUGATE_GRADIENT
from engine.solvers.first_order.coordinate_descent import COORDINATE_DESCENT
from engine.solvers.first_order.fletcher_reeves import FLETCHER_REEVES
from engine.solvers.first_order.gradient_descent import GRADIENT_DESCENT
from engine.solvers.first_order.momentum import MOMENTUM
from engine.solvers.first_order.nesterov import NESTEROV
from engine.solvers.first_order.proximal_gradient import PROXIMAL_GRADIENT
from engine.solvers.first_order.rmsprop import RMSPROP
from engine.solvers.first_order.sgd import SGD
from engine.solvers.second_order.bfgs import BFGS
from engine.solvers.second_order.fisher_scoring import FISHER_SCORING
from engine.solvers.second_order.l_bfgs import L_BFGS
from engine.solvers.second_order.newton import NEWTON
from engine.solvers.second_order.pure_newton import PURE_NEWTON
from engine.solvers.second_order.trust_region import TRUST_REGION

GROUPS = {
    "First order": (GRADIENT_DESCENT, MOMENTUM, NESTEROV, ADAGRAD, RMSPROP, ADAM, SGD),
    "With curvature": (
        NEWTON,
        PURE_NEWTON,
        FISHER_SCORING,
        TRUST_REGION,
        BFGS,
        L_BFGS,
        CONJUGATE_GRADIENT,
        FLETCHER_REEVES,
    ),
    "Needing no smooth loss": (NELDER_MEAD, COORDINATE_DESCENT, PROXIMAL_GRADIENT),
    "With constraints": (
        PROJECTED_GRADIENT,
        FRANK_WOLFE,
        PENALTY,
        AUGMENTED_LAGRANGIAN,
        BARRIER,
        INTERIOR_POINT,
        ACTIVE_SET,
        SQP,
    ),
}
SOLVERS = {solver.name: solver for group in GROUPS.values() for solver in group}


def solver_named(name: str) -> Solver:
    """Return the built-in solver of this name, or raise an InputError that suggests one."""
    if name.lower().endswith(".py"):
        raise InputError("A solver file runs only in the race. Choose a built-in solver for this.")
    if name not in SOLVERS:
        raise unknown("solver", name, SOLVERS)
    return SOLVERS[name]
