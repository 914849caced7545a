"""This module lists the ways of looking at a step, each switched by a button or a key."""

from typing import NamedTuple

from engine.scene.views import Views
from gui.state.workspace import Workspace


class Mode(NamedTuple):
    """A Mode is a switch in `Views`, with its button's title, key and tooltip."""

    field: str
    title: str
    key: str
    tip: str

    def is_on(self, views: Views) -> bool:
        return bool(getattr(views, self.field))

    def toggle(self, workspace: Workspace) -> None:
        turned_on = not self.is_on(workspace.scene.views)
        needs_words = turned_on and self.field in ("fine", "predict")
        if needs_words:
            workspace.playback.pause()
        workspace.change_views(
            **{self.field: turned_on}, **{"panel": "step"} if needs_words else {}
        )


MODES = (
    Mode(
        "follow", "Zoom to the step", "Z", "The landscape follows the iterate, zoomed to its step"
    ),
    Mode("fine", "Phase by phase", "F", "The arrow keys go through the phases inside each step"),
    Mode("suspense", "Hide the rest", "H", "Keep the runs secret beyond the cursor"),
    Mode(
        "predict", "Guess first", "P", "Hide each step until the class has guessed where it lands"
    ),
)
