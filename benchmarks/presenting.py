"""Every change of scene in the built-in lessons, and playback on a projector at 1080p and 4K."""

import statistics
import sys
import time

from PySide6.QtWidgets import QApplication

from benchmarks.frames import SIZE, frame_times, played, settled, wait_until
from benchmarks.timing import TUTORIAL
from engine.cli.options import request_from
from engine.lessons.store import BUILT_IN
from gui.app import SWITCH_SECONDS, open_window


def projected(request, width, height):
    window = settled(open_window(request, SIZE))
    window.presenter.start()
    projection = window.presenter.projection
    projection.showNormal()
    projection.resize(width, height)
    time.sleep(0.3)
    return settled(window)


def scene_changes(name):
    """Milliseconds from the click until every view on the slide has painted its first picture."""
    window = projected(request_from({"source": name}, "newton"), 1920, 1080)
    course, slide, times = window.course, window.presenter.projection.slide, []
    workspace = window.workspace

    def is_drawn():
        plots = (plot for plot in slide.cards.plots if plot.isVisible())
        grounds = [plot.terrain.ground for plot in plots if hasattr(plot, "terrain")]
        busy = (each for each in workspace.workers if each.task)
        waiting = [each for each in busy if each.name not in ("foresight", "landscape")]
        return not workspace.is_arriving and all(grounds) and not waiting

    for place in range(1, len(course.lesson.scenes)):
        began = time.perf_counter()
        course.go_to(place)
        QApplication.processEvents()
        wait_until(is_drawn)
        QApplication.processEvents()
        times.append((1000 * (time.perf_counter() - began), f"{name} {place + 1}"))
        settled(window)
    window.close()
    return times


def playback(width, height, most):
    window = projected(TUTORIAL, width, height)
    times = frame_times(window.workspace.playback.go_to, played(window))
    window.close()
    median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    measured = f"median {median:.1f} ms, 95% within {slow:.1f} ms"
    return f"A projected frame at {width} × {height}", measured, f"{most:.1f} ms", slow <= most


def measure():
    sys.setswitchinterval(SWITCH_SECONDS)
    app = QApplication.instance() or QApplication([])
    app.setStyle("Fusion")
    changes = sorted(change for name in BUILT_IN for change in scene_changes(name))
    (slowest, where), late = changes[-1], sum(each > 100 for each, _ in changes)
    measured = (
        f"median {changes[len(changes) // 2][0]:.0f} ms, {late} of {len(changes)} over 100, "
        f"slowest {slowest:.0f} ms ({where})"
    )
    return [
        ("A change of scene", measured, "100 ms", not late),
        playback(1920, 1080, 1000 / 60),
        playback(3840, 2160, 1000 / 30),
    ]
