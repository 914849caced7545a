"""The choices that both maps have: the most steps of a cell, and the ranges."""

from collections.abc import Sequence
from functools import partial

from engine.common.errors import InputError, join_names
from engine.running.sweeps.sweep import Sweep
from engine.scene.view_settings import SweepSettings
from engine.viewmodels.maps.settings import numeric_settings
from gui.state.workspace import Workspace
from gui.toolkit.widgets.dropdown import Menu
from gui.views.base.plot import Plot
from gui.views.base.ranges import ask_for_ranges

BUDGETS = (20, 200, 1_000, 10_000, 100_000)


def fill_common(menu: Menu, plot: Plot, sweep: Sweep) -> None:
    workspace = plot.workspace
    budgets = {None: "Automatic"} | {each: f"{each:,}" for each in BUDGETS}
    menu.submenu("Max. steps").one_of(
        budgets, sweep.budget, lambda steps: workspace.change_views(map_steps=steps)
    )
    menu.command("Type the ranges…", partial(_ask_for_ranges, plot, sweep))
    menu.command("Reset the ranges", partial(set_ranges, workspace, sweep, ()))


def set_ranges(workspace: Workspace, sweep: Sweep, ends: Sequence[float]) -> None:
    """Set the map's ranges from two ends for each scale, or from none to the usual ones."""
    names = [scale.name for scale in sweep.scales]
    kept = [
        each for each in workspace.scene.views[SweepSettings].map_ranges if each[0] not in names
    ]
    pairs = zip(names, ends[::2], ends[1::2], strict=False)
    workspace.change_views(map_ranges=(*kept, *((name, *sorted(pair)) for name, *pair in pairs)))


def _ask_for_ranges(plot: Plot, sweep: Sweep) -> None:
    names = [scale.name for scale in sweep.scales]

    def show(ends: tuple[float, ...]) -> None:
        if len(ends) != 2 * len(names):
            raise InputError(f"The ranges need a least and a most for {join_names(names)}.")
        for place, end in enumerate(() if sweep.axes else ends):
            numeric_settings(sweep.solver, sweep.settings)[names[place // 2]].checked(end)
        set_ranges(plot.workspace, sweep, ends)

    ends = (scale.value(end) for scale in sweep.scales for end in (scale.low, scale.high))
    ask_for_ranges(plot, ends, show)
