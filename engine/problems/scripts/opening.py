"""The top of an exported script: what it does, and its imports."""

from collections.abc import Iterable

from engine.problems.scripts.loop import SolverScript

OPENING = '''\
"""{subject}, {done} by {solver}.

Exported from Talweg, to be run and changed. It needs only numpy.
"""

from __future__ import annotations

{imports}

import numpy as np
{warning}'''


def opening(subject: str, done: str, solver: SolverScript, imports: Iterable[str] = ()) -> str:
    """Return a docstring and the imports. If the solver is a substitute, that is printed first."""
    statements = sorted({*solver.imports, *imports}, key=lambda each: (each[0] == "f", each))
    return OPENING.format(
        subject=subject,
        done=done,
        solver=solver.title,
        imports="\n".join(statements),
        warning=f"\nprint({solver.caveat!r})\n" * bool(solver.caveat),
    )
