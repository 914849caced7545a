"""Compiling ahead in child processes, since the compiler would hold the GIL for seconds."""

import contextlib
import multiprocessing
import os
import time
from typing import Any

from engine.compiling import Kernel
from engine.objectives.catalog import FAMILIES
from engine.objectives.objective import evaluate_each
from engine.progress import Progress
from engine.running.loops import apply_rule
from engine.solvers.catalog import SOLVERS
from engine.solvers.solver import Rule

CHILDREN = 2


def kernels_for(family_name: str) -> list[Kernel[Any, Any]]:
    """Every kernel that a fit of this family can need, the slowest to compile first."""
    family, methods = FAMILIES[family_name], (solver.method for solver in SOLVERS.values())
    updates = [method.update for method in methods if isinstance(method, Rule)]
    needed = [family.kernel, apply_rule, evaluate_each, family.row_kernel, *updates]
    return [each for each in needed if isinstance(each, Kernel)]


def warm(family_name: str, progress: Progress) -> None:
    """Return once the family's kernels are in the cache. Cancelling ends the children."""
    kernels = kernels_for(family_name)
    missing = [index for index, each in enumerate(kernels) if not each.receipt.exists()]
    context = multiprocessing.get_context("spawn")
    children = [
        context.Process(target=_compile, args=(family_name, share), daemon=True)
        for share in (missing[first::CHILDREN] for first in range(CHILDREN))
        if share
    ]
    try:
        for child in children:
            child.start()
        while any(child.is_alive() for child in children):
            done = sum(kernels[index].receipt.exists() for index in missing)
            progress("Compiling for this computer, once only", done / len(missing))
            time.sleep(0.02)
    finally:
        for child in children:
            if child.pid is not None:
                child.kill()
                child.join()


def _compile(family_name: str, indices: list[int]) -> None:
    with contextlib.suppress(AttributeError, OSError):  # Windows has no `nice`
        os.nice(5)
    kernels = kernels_for(family_name)
    for index in indices:
        _ = kernels[index].compiled
