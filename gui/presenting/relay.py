"""Proxies through which a slide's views can be moved from one workspace to another."""

from collections.abc import Callable
from inspect import ismethod
from typing import Any, cast

from PySide6.QtCore import QObject, Signal

from gui.state.workspace import Workspace
from gui.toolkit.theme import Theme


class Relay(QObject):
    """A Relay stands for a target that can be exchanged, and repeats the target's signals.

    Any attribute that it lacks is that of the target at that moment.
    """

    relayed: tuple[str, ...]
    """The names of the signals that it repeats."""

    def __init__(self, target: QObject, parent: QObject) -> None:
        super().__init__(parent)
        self._target = target
        self._wire("connect")

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._target, name)
        return self._late(name) if ismethod(value) else value

    def aim_at(self, target: QObject) -> None:
        self._wire("disconnect")
        self._target = target
        self._wire("connect")

    def _late(self, name: str) -> Callable[..., Any]:
        """Return a method that finds its target when it is called, as a button may keep it."""
        return lambda *values, **named: getattr(self._target, name)(*values, **named)

    def _wire(self, action: str) -> None:
        for name in self.relayed:
            getattr(getattr(self._target, name), action)(getattr(self, name))


class PlaybackRelay(Relay):
    moved, switched = Signal(), Signal()
    relayed = ("moved", "switched")


class ExplainerRelay(Relay):
    changed = Signal()
    relayed = ("changed",)


class Viewpoint(Relay):
    """A Viewpoint is a workspace as a projected slide sees it: with a theme of its own.

    Its threads and its messages stay those of the window's workspace, whichever it shows.
    """

    changed, runs_advanced, activity_changed, replaced = Signal(), Signal(), Signal(), Signal()
    restyled = Signal()
    relayed = ("changed", "runs_advanced", "activity_changed", "replaced")

    def __init__(self, workspace: Workspace, theme: Theme) -> None:
        super().__init__(workspace, workspace)
        self.theme = theme
        self.playback = PlaybackRelay(workspace.playback, self)
        self.explainer = ExplainerRelay(workspace.explainer, self)
        for name in ("worker", "workers", "refused", "accepted", "closing", "closed"):
            setattr(self, name, getattr(workspace, name))

    @property
    def as_workspace(self) -> Workspace:
        """Return this proxy, typed as the Workspace that views expect."""
        return cast(Workspace, self)

    def look_at(self, workspace: Workspace) -> None:
        """Follow another workspace from now on. The views don't know it until `announce`."""
        self.aim_at(workspace)
        self.playback.aim_at(workspace.playback)
        self.explainer.aim_at(workspace.explainer)

    def announce(self) -> None:
        self.explainer.changed.emit()
        self.changed.emit()
        self.playback.moved.emit()

    def restyle(self, theme: Theme) -> None:
        if theme != self.theme:
            self.theme = theme
            self.restyled.emit()
