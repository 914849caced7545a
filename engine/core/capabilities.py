"""Capabilities: what a problem offers, and what a solver or a view needs.

The menus, the choice of views and the command line's refusals all come from matching the two. A
kind of problem may define further capabilities in its own package.
"""

from typing import NamedTuple


class Capability(NamedTuple):
    """Something that a problem may offer.

    Attributes
    ----------
    noun : str
        Completes "It needs …".
    brief : str
        Stands in a menu, beside what is greyed for the lack of it.
    """

    noun: str
    brief: str


VALUES = Capability("a loss at any point", "not for this problem")
GRADIENT = Capability("a gradient everywhere", "needs a gradient")
HESSIAN = Capability("a Hessian", "needs a Hessian")
PROXIMAL = Capability("a smooth loss, with at most an L1 penalty", "needs a gradient")
FINITE_SUM = Capability("a table to draw rows from", "only for a table")
TWO_PARAMETERS = Capability("two free parameters", "needs two parameters")
TABLE = Capability("a table", "only for a table")
MAX_WORKED_ROWS = 1_000
ROW_ARITHMETIC = Capability(
    f"a table with at most {MAX_WORKED_ROWS:,} rows to train on", "only for a small table"
)
TWO_CLASSES = Capability("a model of two classes", "only for two classes")
CONSTRAINTS = Capability("constraints", "only with constraints")
SMOOTH_CONSTRAINTS = Capability("constraints with gradients", "needs smooth constraints")
PROJECTION = Capability("a convex feasible set to project onto", "needs a convex set")
BOUNDED_SET = Capability("a bounded convex feasible set", "needs a bounded convex set")
INEQUALITIES = Capability("inequalities, and no equality but linear ones", "needs inequalities")
QUADRATIC_PROGRAM = Capability("a convex quadratic program", "only for a quadratic program")
