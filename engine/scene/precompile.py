"""Compiling a Scene's kernels in child processes, since the compiler holds the GIL for seconds."""

import contextlib
from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any

from engine.common.processes import Child, wait_for_any
from engine.common.progress import Progress
from engine.core.objective import evaluate_each
from engine.jit.kernels import Kernel
from engine.jit.precompile import COMPILING
from engine.running.loop import record_row
from engine.running.stepper import apply_rule
from engine.solvers.catalog import SOLVERS


def kernels_for(kernel_names: Sequence[str], solver_names: Sequence[str]) -> list[Kernel[Any, Any]]:
    """Return every kernel that these solvers can need on a problem, the slowest first."""
    objective = [*map(resolve_name, kernel_names)]
    solvers = [SOLVERS[name] for name in solver_names if name in SOLVERS]  # not users' files
    methods = [method for solver in solvers for method in solver.methods]
    own = [each for method in methods for each in (*method.code, *method.kernels)]
    needed = [*objective[:1], apply_rule, evaluate_each, *objective[1:], record_row, *own]
    return [each for each in dict.fromkeys(needed) if isinstance(each, Kernel)]


def precompile(
    kernel_names: Sequence[str], solver_names: Sequence[str], progress: Progress, cores: int = 2
) -> None:
    """Return once the kernels are in the cache. Cancelling ends the children."""
    kernels = kernels_for(kernel_names, solver_names)
    missing = [index for index, each in enumerate(kernels) if not each.is_ready]
    with contextlib.ExitStack() as stack:
        children = [
            stack.enter_context(Child(_compile, kernel_names, solver_names, share))
            for share in (missing[first::cores] for first in range(cores))
            if share
        ]
        while children := [child for child in children if not child.finished]:
            done = sum(kernels[index].is_ready for index in missing)
            progress(COMPILING, done / len(missing))
            wait_for_any(children)
            for child in children:
                try:
                    child.receive()
                except Exception:  # what it left is compiled here, when it is first called
                    child.finished = True


def _compile(
    _: object, kernel_names: Sequence[str], solver_names: Sequence[str], indices: list[int]
) -> None:
    kernels = kernels_for(kernel_names, solver_names)
    for index in indices:
        _ = kernels[index].compiled
