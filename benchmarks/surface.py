"""Turning the shaded surface, and what it adds to playback and to steering."""

import statistics
import time

import numpy as np
from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.windows import (
    frame_times,
    played,
    rehearsed,
    settled,
    verdict,
)
from engine.core.config import SolverConfig
from engine.problems.function.spec import FunctionSpec
from engine.scene.scene import Scene
from engine.scene.views import Views
from gui.presenting.projection import Projection
from gui.views.surface.view import SurfaceView

SIZES = {"1080p": QSize(1920, 1080), "4K": QSize(3840, 2160)}
SCENE = Scene(
    FunctionSpec("himmelblau"),
    solvers=(SolverConfig("gradient-descent"), SolverConfig("momentum"), SolverConfig("newton")),
    views=Views(large="surface"),
)


def until(condition):
    while not condition():
        time.sleep(0.0002)
        QApplication.processEvents()
    QApplication.processEvents()
    QApplication.processEvents()


def turning(work, view, count=80):
    """From each move of the mouse until its picture is painted, with no overlap between frames."""
    start, times = QPoint(view.width() // 4, view.height() // 2), []
    QTest.mousePress(view.viewport(), Qt.MouseButton.LeftButton, pos=start)
    for number in range(1, count + 1):
        before, began = view.renderer.rendering, time.perf_counter()
        QTest.mouseMove(view.viewport(), start + QPoint(number * view.width() // (2 * count), 0))
        until(lambda before=before: view.renderer.rendering is not before)
        times.append(1000 * (time.perf_counter() - began))
    before, began = view.renderer.rendering, time.perf_counter()
    QTest.mouseRelease(view.viewport(), Qt.MouseButton.LeftButton)
    until(lambda: view.renderer.rendering is not before)
    smooth, rate = 1000 * (time.perf_counter() - began), 1000 / statistics.median(times)
    measured = (
        f"{rate:.0f} frames a second, 95% within {np.quantile(times, 0.95):.0f} ms; "
        f"smooth {smooth:.0f} ms after letting go"
    )
    return work, measured, "30 frames a second", rate >= 30


def steering(window):
    """Each new start, until its paths are painted."""
    workspace = window.workspace

    def move(x):
        before = workspace.results.runs
        workspace.change(start=(x, 1.0))
        until(lambda: workspace.results.runs != before)

    return frame_times(move, np.linspace(-4, 4, 60).tolist())


def at_size(name):
    window = rehearsed(SCENE, SIZES[name])
    workspace, view = window.workspace, window.optimize.findChild(SurfaceView)
    figures = [turning(f"Turning the surface in the window at {name}", view)]
    if name == "1080p":
        times = frame_times(workspace.playback.go_to, played(settled(window)))
        figures.append(verdict("A frame of playback with the surface", times))
        workspace.change_views(large=None)
        times = steering(settled(window))
        figures.append(verdict("Moving the start, with the landscape and the surface", times))
    projection = Projection(window.session, window.presenter.pen)
    projection.resize(SIZES[name])
    projection.show()
    projection.slide.show_only("surface")
    until(lambda: (view := projection.findChild(SurfaceView)) and view.renderer.rendering)
    settled(window)
    view = projection.findChild(SurfaceView)
    figures.append(turning(f"Turning it on the whole screen at {name}", view))
    projection.close()
    window.controller.file_actions.quit_anyway()
    return figures


def measure():
    return [figure for name in SIZES for figure in at_size(name)]
