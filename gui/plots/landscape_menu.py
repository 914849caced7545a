"""The landscape's choices: the kind of plane, its axes, and the part that is in view."""

from functools import partial

from msgspec.structs import astuple
from PySide6.QtWidgets import QInputDialog

from engine.analysis.plane import Plane
from engine.errors import InputError
from engine.pictures import framing, titles
from engine.pipeline import Results
from engine.scene import Bounds, PlaneName
from engine.wording import parse_numbers, prose
from gui.plots.plot import Plot
from gui.widgets.dropdown import Menu


def fill_menu(menu: Menu, plot: Plot, results: Results, plane: Plane) -> None:
    names, change = results.problem.names, plot.workspace.change_views
    if len(names) > 2:
        kinds: dict[PlaneName, str] = {
            "profile": "Profile: the other parameters at their best values",
            "slice": f"Slice: the other parameters fixed at {titles.anchor_name(results.problem)}",
            "iterate": "Slice: the other parameters fixed at the current iterate",
        }
        menu.one_of(kinds, results.scene.views.plane or plane.kind, lambda kind: change(plane=kind))
        menu.addSeparator()
    menu.pair_of(
        {name: prose(name) for name in names},
        (names[plane.axes[0]], names[plane.axes[1]]),
        lambda axes: change(axes=axes, bounds=None),
    )
    menu.addSeparator()
    menu.command("Zoom to the step, and follow it (Z)", lambda: change(follow=True))
    menu.command(
        "Zoom to the paths",
        lambda: change(follow=False, bounds=framing.path_bounds(results, plane)),
    )
    menu.command("Type the ranges…", partial(_ask_for_bounds, plot))
    menu.command("Reset the zoom (double-click)", lambda: change(follow=False, bounds=None))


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
