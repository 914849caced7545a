"""This module fills the landscape's menu: the kind of plane, its axes and its bounds."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import astuple
from PySide6.QtWidgets import QInputDialog

from engine.common.errors import InputError
from engine.common.formatting import parse_numbers
from engine.common.values import Bounds
from engine.scene.pipeline import Results
from engine.scene.view_settings import LandscapeSettings, OverlayName, PlaneName
from engine.viewmodels.landscape import titles
from engine.viewmodels.landscape.plane import Plane
from gui.toolkit.widgets.dropdown import Menu
from gui.views.base.plot import Plot

OVERLAYS: dict[OverlayName, str] = {
    "gradient": "Gradient field",
    "hessian": "Hessian’s eigenvectors",
    "nonconvex": "Hatch where it is not convex",
}


def fill_menu(
    menu: Menu, plot: Plot, results: Results, plane: Plane, around_paths: Callable[[], Bounds]
) -> None:
    names, change = results.problem.names, plot.workspace.change_views
    if len(names) > 2:
        kinds: dict[PlaneName, str] = {
            "profile": "Profile: minimized over the other parameters",
            "slice": f"Slice: the other parameters fixed at {titles.anchor_name(results.problem)}",
            "iterate": "Slice: the other parameters fixed at the current iterate",
            "principal": "Principal plane: the two directions that hold most of the path",
        }
        kind = results.scene.views[LandscapeSettings].plane or plane.kind
        menu.one_of(kinds, kind, partial(_choose_kind, plot))
        menu.addSeparator()
    if len(names) > 1 and plane.directions is None:
        menu.pair_of(
            results.problem.labels,
            (names[plane.axes[0]], names[plane.axes[1]]),
            lambda axes: change(axes=axes, bounds=None),
        )
        menu.addSeparator()
    menu.some_of(
        {name: text for name, text in OVERLAYS.items() if len(names) > 1 or name == "nonconvex"},
        lambda: plot.workspace.scene.views[LandscapeSettings].overlays,
        lambda overlays: change(overlays=overlays),
    )
    menu.addSeparator()
    menu.command("Zoom to the step, and follow it (Z)", lambda: change(follow=True))
    menu.command("Zoom to the paths", lambda: change(follow=False, bounds=around_paths()))
    menu.command("Type the ranges…", partial(_ask_for_bounds, plot))
    menu.command("Reset the zoom (double-click)", lambda: change(follow=False, bounds=None))


def _choose_kind(plot: Plot, kind: PlaneName) -> None:
    """Change the kind of plane. A principal one has its own coordinates, so the zoom is reset."""
    settings = plot.workspace.scene.views[LandscapeSettings]
    is_alike = (kind == "principal") == (settings.plane == "principal")
    plot.workspace.change_views(plane=kind, bounds=settings.bounds if is_alike else None)


def _ask_for_bounds(plot: Plot) -> None:
    workspace, bounds = plot.workspace, plot.frame.bounds

    def show(text: str) -> None:
        edges = parse_numbers(text)
        if len(edges) != 4:
            raise InputError("The ranges need four numbers: left, right, bottom and top.")
        workspace.change_views(follow=False, bounds=Bounds(*sorted(edges[:2]), *sorted(edges[2:])))

    dialog = QInputDialog(plot.window())
    dialog.setWindowTitle("Talweg")
    dialog.setLabelText("Left, right, bottom, top")
    dialog.setTextValue(", ".join(f"{edge:.4g}" for edge in astuple(bounds)))
    dialog.textValueSelected.connect(lambda text: workspace.attempt(partial(show, text)))
    dialog.finished.connect(dialog.deleteLater)
    dialog.show()
