"""Exporting a Scene as a numpy script, which its kind of problem writes."""

import sys
from pathlib import Path

from engine.common.errors import InputError
from engine.common.progress import Progress
from engine.problems.scripts.loop import caveat_for
from engine.scene.pipeline import Results


def write_script(results: Results, path: Path, progress: Progress) -> str:
    """Write the script, and return what the user should know of it."""
    if path.stem in (*sys.stdlib_module_names, "numpy"):
        raise InputError(f"Python would take {path.name} for its own module. Give it another name.")
    table = results.scene.problem.write_script(results.focus, path, progress)
    together = f"{path.name} reads {table.name}. Keep the two together." if table else ""
    return f"{together} {caveat_for(results.focus)}".strip()
