"""Steering three constrained solvers on two variables at 1080p, typing a problem, and its maps."""

import math
import time

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication

from benchmarks.steering import drag
from benchmarks.windows import rehearsed, settled, verdict, wait_until
from engine.core.config import SolverConfig
from engine.problems.function.spec import FunctionSpec
from engine.running.sweeps.refinement import fill
from engine.scene.pipeline import prepare
from engine.scene.scene import Scene
from engine.viewmodels.maps.starts import start_sweep
from gui.panels.problems.function import PAUSE_MS
from gui.toolkit.widgets.slider import Slider

POLYGON = FunctionSpec("(x-3)^2 + 4(y-a)^2", (("a", 2.0),), ("labour: x + 2y <= 4", "x, y >= 0"))
RACES = (
    ("projected-gradient", "barrier", "sqp"),
    ("frank-wolfe", "augmented-lagrangian", "interior-point"),
)
TYPED = (
    ("(1-x)^2 + 100(y-x^2)^2", ("x^2 + y^2 <= 1",)),
    ("sin(3x)cos(2y) + (x^2 + y^2)/5", ("x + y >= 1", "y <= 2 - x^2")),
    ("x ln x + y ln y", ("x + 2y = 3",)),
)


def race(names):
    window = rehearsed(Scene(POLYGON, solvers=tuple(map(SolverConfig, names))))
    landscape, who = window.optimize.landscape, ", ".join(names)

    def dragged(x, y):
        first = landscape.frame.point(x, y) + landscape.box.pos()
        turns = (step / 15 for step in range(95))
        loop = [first + QPointF(60 * math.sin(each), 30 * (math.cos(each) - 1)) for each in turns]
        return drag(window, landscape.viewport(), loop)[0]

    start, edge = dragged(*window.workspace.results.focus.start), dragged(3, 0.5)
    assert window.workspace.scene.problem.subject_to != POLYGON.subject_to
    slider = next(each for each in window.sidebar.findChildren(Slider) if each.isVisible())
    slid, _ = drag(window, slider, [slider.place_of(share / 100) for share in range(55, 95)])
    window.close()
    return [
        verdict(f"Dragging the start with {who}", start),
        verdict(f"Dragging a constraint with {who}", edge),
        verdict(f"Sliding a letter with {who}", slid),
    ]


def typed():
    scene = Scene(
        POLYGON, solvers=tuple(map(SolverConfig, ("penalty", "augmented-lagrangian", "sqp")))
    )
    window, times = rehearsed(scene), []
    workspace, landscape = window.workspace, window.optimize.landscape
    for text, lines in TYPED:
        began = time.perf_counter()
        workspace.change(problem=FunctionSpec(text, subject_to=lines))
        wait_until(
            lambda text=text: (
                (shown := landscape.contour_layer.rendered)
                and shown.contours.plane.objective.text == text
                and landscape.region.region.plane.objective.text == text
            )
        )
        QApplication.processEvents()
        times.append(time.perf_counter() - began + PAUSE_MS / 1000)
        settled(window)
    window.close()
    measured = f"{min(times):.2f} to {max(times):.2f} s, with the pause that ends typing"
    return "A typed problem's region and paths", measured, "1 s", max(times) <= 1


def first_map():
    times = []
    for name in (name for names in RACES for name in names):
        sweep = start_sweep(prepare(Scene(POLYGON, solvers=(SolverConfig(name),))))
        began, grids = time.perf_counter(), fill(sweep)
        next(grids)
        times.append(1000 * (time.perf_counter() - began))
        grids.close()
    measured = f"{min(times):.0f} to {max(times):.0f} ms"
    return "A constrained solver's first start map", measured, "200 ms", max(times) <= 200


def measure():
    return [*(figure for names in RACES for figure in race(names)), typed(), first_map()]
