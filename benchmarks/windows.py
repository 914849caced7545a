"""Windows that are set up as the application sets up its own, and the timing of their frames."""

import statistics
import time

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtWidgets import QApplication

from engine.common.runtime import configure_threads
from gui.shell.app import open_window
from gui.shell.gc_timer import GcTimer
from gui.shell.preload import Preloader

SIZE = QSize(1920, 1080)


def _shown(request, size):
    configure_threads()
    (QApplication.instance() or QApplication([])).setStyle("Fusion")
    window = open_window(request, size)
    GcTimer(window.workspace), Preloader(window.workspace)
    return window


def opened(request, size=SIZE):
    """As far as its first picture."""
    return settled(_shown(request, size))


def rehearsed(request, size=SIZE):
    """Once all is ready that is prepared behind the first picture."""
    window, ended = _shown(request, size), []
    (worker,) = (each for each in window.workspace.workers if each.name == "preload")
    worker.idle.connect(lambda: ended.append(True))
    wait_until(lambda: ended)
    return settled(window)


def wait_until(condition):
    while not condition():
        QApplication.processEvents()
        time.sleep(0.001)


def settled(window):
    workspace = window.workspace
    wait_until(lambda: not any(each.task for each in (workspace.solving, *workspace.workers)))
    QApplication.processEvents()
    return window


def frame_times(show, steps):
    """In milliseconds, each with all the painting that it causes."""
    times = []
    for step in steps:
        began = time.perf_counter()
        show(step)
        QApplication.processEvents()
        QApplication.processEvents()
        times.append(1000 * (time.perf_counter() - began))
        time.sleep(0.004)
    return times


def played(window, count=150):
    pace = window.workspace.playback.pace
    return sorted({pace.step_at(share) for share in np.linspace(0, 1, count)})


def playing(window, steps):
    """The frames of playback, made to come at these steps and not by the clock."""
    playback = window.workspace.playback
    playback.go_to(0)
    playback._timer.setInterval(10**6)
    playback.toggle()
    times = frame_times(playback._move, steps)
    playback.pause()
    return times


def verdict(work, times, peer=None):
    median, slow = statistics.median(times), np.quantile(times, 0.95)
    measured = f"median {median:.1f} ms, 95% within {slow:.1f} ms"
    if peer is None:
        return work, measured, "16 ms", median <= 16
    target = "16 ms, and half of matplotlib's"
    return work, f"{measured}; matplotlib {peer:.1f} ms", target, median <= min(16, peer / 2)
