"""Exporting a Scene as a numpy script, which its kind of problem writes."""

import sys
from pathlib import Path

from engine.common.errors import InputError
from engine.common.progress import Progress
from engine.scene.pipeline import Results


def write_script(results: Results, path: Path, progress: Progress) -> str:
    """Write the script, and return what to tell the user."""
    if path.stem in (*sys.stdlib_module_names, "numpy"):
        raise InputError(f"Python would take {path.name} for its own module. Give it another name.")
    table = results.scene.problem.write_script(results.focus, path, progress)
    together = f"It reads {table.name}, so keep the two together." if table else ""
    caveat = results.scene.problem.script_caveat(results.focus)
    return " ".join(filter(None, [f"Saved {path.name}.", together, caveat]))
