"""Imports and compiles in the background after the first picture, so that no first use is slow."""

from functools import partial
from importlib import import_module

from PySide6.QtCore import QObject, QTimer

from engine.common.progress import Progress
from engine.common.runtime import freeze_live_objects
from engine.jit.precompile import precompile
from engine.lessons.store import built_in_lessons
from engine.problems.catalog import KINDS
from engine.scene.precompile import kernels_for
from engine.solvers.catalog import SOLVERS
from engine.viewmodels.source_listing import highlighted
from engine.viewmodels.typesetting import uncached_outline
from gui.state.worker import Task
from gui.state.workspace import Workspace

PAUSE_MS = 700
"""Preloading waits this long, to leave the processor to the first picture."""
MODULES = """
    shell.pages.data shell.pages.results presenting.projection lessons.editor lessons.gallery
    views.surface.view views.maps.starts views.maps.settings views.readouts.code
    views.readouts.race export.dialog
"""


class Preloader(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self._worker = workspace, workspace.worker("preload")
        workspace.changed.connect(self._begin_soon)

    def _begin_soon(self) -> None:
        if results := self._workspace.results:
            self._workspace.changed.disconnect(self._begin_soon)
            job = partial(_preload, results.scene.problem.kernel_names)
            QTimer.singleShot(PAUSE_MS, self, lambda: self._worker.submit(job))


def _preload(kernel_names: tuple[str, ...], task: Task) -> None:
    """Load what the window may need later. Compile on one core, to leave the others free."""
    for name in MODULES.split():
        task.progress("", None)
        import_module(f"gui.{name}")
    import_module("scipy.special")
    import_module("scipy.optimize")
    import_module("engine.problems.function.program")
    list(highlighted("pass"))
    uncached_outline("x")
    built_in_lessons()
    freeze_live_objects()
    precompile(kernels_for(kernel_names, [*SOLVERS]), task.progress, cores=1)
    precompile_all([], task.progress)


def precompile_all(solver_names: list[str], progress: Progress) -> None:
    """Compile the kernels of every built-in problem, and those of the views."""
    from engine.running.sweeps.batches import evaluate_batch
    from engine.viewmodels.render3d.raster import rasterize

    examples = (each for kind in KINDS.values() for each in kind.examples().values())
    names = kernels_for(
        [name for each in examples for name in each.spec.kernel_names], solver_names
    )
    precompile([*names, rasterize.name, evaluate_batch.name], progress, cores=1)
