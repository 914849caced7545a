"""This module fills the landscape's menu: the kind of plane, its axes and its bounds."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import astuple

from engine.common.errors import InputError
from engine.common.values import Bounds
from engine.scene.pipeline import Results
from engine.scene.view_settings import LandscapeSettings, OverlayName, PlaneName
from engine.viewmodels.landscape import titles
from engine.viewmodels.landscape.chord import chord_ends
from engine.viewmodels.landscape.plane import Plane
from gui.toolkit.widgets.dropdown import Menu
from gui.views.base.plot import Plot
from gui.views.base.ranges import ask_for_ranges

OVERLAYS: dict[OverlayName, tuple[str, str]] = {
    "values": ("Contour values", "Writes each contour’s height on it."),
    "saddles": (
        "Saddles and maxima",
        "Marks the other points where the gradient is 0, with the Hessian’s eigenvalues λ.",
    ),
    "chord": (
        "A chord, to test convexity",
        "Drag its ends. A convex function never rises above any of its chords.",
    ),
    "gradient": ("Gradient field", "Arrows that point straight downhill."),
    "hessian": ("Hessian’s eigenvectors", "The directions that curve the most and the least."),
    "nonconvex": ("Hatch where it is not convex", "There it curves down in some direction."),
}
"""The title of each overlay, and its tooltip."""
ON_A_CURVE = ("saddles", "chord", "nonconvex")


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
            lambda axes: change(axes=axes, bounds=None, chord=None),
        )
        menu.addSeparator()
    offered = {name: OVERLAYS[name] for name in OVERLAYS if len(names) > 1 or name in ON_A_CURVE}
    menu.some_of(
        {name: title for name, (title, _) in offered.items()},
        lambda: plot.workspace.scene.views[LandscapeSettings].overlays,
        partial(_choose_overlays, plot, plane),
    )
    for action, (_, tip) in zip(menu.actions()[-len(offered) :], offered.values(), strict=True):
        menu.explain(action, tip)
    menu.addSeparator()
    menu.command("Zoom to the step, and follow it (Z)", lambda: change(follow=True))
    menu.command("Zoom to the paths", lambda: change(follow=False, bounds=around_paths()))
    ask = partial(ask_for_ranges, plot, astuple(plot.frame.bounds), partial(_show_typed, plot))
    menu.command("Type the ranges…", ask)
    menu.command("Reset the zoom (double-click)", lambda: change(follow=False, bounds=None))


def _choose_overlays(plot: Plot, plane: Plane, overlays: tuple[str, ...]) -> None:
    """Change the overlays. A new chord is laid across the view, and then stays where it is."""
    chord = plot.workspace.scene.views[LandscapeSettings].chord
    ends = tuple(
        chord_ends(chord, plot.asked_bounds or plot.frame.bounds, len(plane.axes)).ravel().tolist()
    )
    plot.workspace.change_views(overlays=overlays, chord=ends if "chord" in overlays else None)


def _choose_kind(plot: Plot, kind: PlaneName) -> None:
    """Change the kind of plane. A principal one has its own coordinates, so the zoom is reset."""
    settings = plot.workspace.scene.views[LandscapeSettings]
    is_alike = (kind == "principal") == (settings.plane == "principal")
    plot.workspace.change_views(plane=kind, **{} if is_alike else {"bounds": None, "chord": None})


def _show_typed(plot: Plot, ends: tuple[float, ...]) -> None:
    if len(ends) != 4:
        raise InputError("The ranges need four numbers: left, right, bottom and top.")
    plot.workspace.change_views(follow=False, bounds=Bounds(*sorted(ends[:2]), *sorted(ends[2:])))
