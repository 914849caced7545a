"""Listing the kernels that a Scene needs, so that they can be compiled ahead."""

from collections.abc import Sequence

from engine.core.objective import evaluate_each
from engine.jit.kernels import Kernel
from engine.running.loop import apply_rule, record_row
from engine.solvers.catalog import SOLVERS


def kernels_for(problems: Sequence[str], solver_names: Sequence[str]) -> list[str]:
    """Return the names of a problem's kernels and of all that these solvers need, slowest first."""
    solvers = [SOLVERS[name] for name in solver_names if name in SOLVERS]  # not users' files
    methods = [method for solver in solvers for method in solver.methods]
    code = [each for method in methods for each in (*method.code, *method.kernels)]
    own = [each.name for each in (record_row, *code) if isinstance(each, Kernel)]
    return [*problems[:1], apply_rule.name, evaluate_each.name, *problems[1:], *own]
