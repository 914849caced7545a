"""Every change of scene in the built-in lessons, and playback on a projector at 1080p and 4K."""

import statistics
import time

from PySide6.QtWidgets import QApplication

from benchmarks.timing import TUTORIAL
from benchmarks.windows import (
    frame_times,
    played,
    playing,
    rehearsed,
    settled,
    wait_until,
)
from engine.cli.options import request_from
from engine.lessons.store import BUILT_IN

REFINING = ("prefetch", "landscape", "mapping", "shading")
"""These workers go on behind the first picture."""


def has_a_picture(plot):
    problem = plot.workspace.results.problem
    if hasattr(plot, "contour_layer"):
        drawn = plot.contour_layer.rendered and plot.contour_layer.rendered.request.plane
        return drawn and (drawn is plot.plane or plot.plane.differs_only_in_constraints(drawn))
    if hasattr(plot, "renderer"):
        picture = plot.renderer.rendering
        return picture and picture.mesh.contours.plane.objective is problem.objective
    return not hasattr(plot, "mapper") or (plot.grid and plot.grid.sweep.problem is problem)


def projected(request, width, height):
    window = rehearsed(request)
    window.presenter.start()
    projection = window.presenter.projection
    projection.showNormal()
    projection.resize(width, height)
    time.sleep(0.3)
    return settled(window)


def scene_changes(name):
    """Milliseconds from the click until every view on the slide has painted its first picture."""
    window = projected(request_from({"source": name}, "newton"), 1920, 1080)
    session, projection, times = window.session, window.presenter.projection, []
    workspace = window.workspace

    def is_drawn():
        plots = [plot for plot in projection.slide.cards.plots if plot.isVisible()]
        busy = (each for each in workspace.workers if each.task and each.name not in REFINING)
        return not workspace.is_loading and all(map(has_a_picture, plots)) and not any(busy)

    for place in range(1, len(session.lesson.scenes)):
        began = time.perf_counter()
        session.go_to(place)
        QApplication.processEvents()
        wait_until(is_drawn)
        QApplication.processEvents()
        times.append((1000 * (time.perf_counter() - began), f"{name} {place + 1}"))
        settled(window)
    window.close()
    return times


def playback(width, height, most):
    window = projected(TUTORIAL, width, height)
    steps, figures = played(window), []
    for work, times in (
        ("A projected frame", playing(window, steps)),
        ("A projected single step", frame_times(window.workspace.playback.go_to, steps)),
    ):
        median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        measured = f"median {median:.1f} ms, 95% within {slow:.1f} ms"
        figures.append((f"{work} at {width} × {height}", measured, f"{most:.1f} ms", slow <= most))
    window.close()
    return figures


def measure():
    changes = sorted(change for name in BUILT_IN for change in scene_changes(name))
    (slowest, where), late = changes[-1], sum(each > 100 for each, _ in changes)
    measured = (
        f"median {changes[len(changes) // 2][0]:.0f} ms, {late} of {len(changes)} over 100, "
        f"slowest {slowest:.0f} ms ({where})"
    )
    return [
        ("A change of scene", measured, "100 ms", not late),
        *playback(1920, 1080, 1000 / 60),
        *playback(3840, 2160, 1000 / 30),
    ]
