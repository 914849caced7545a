"""A slide with its footer, as it fills a projector."""

from dataclasses import replace

from PySide6.QtWidgets import QGridLayout

from engine.scene.pipeline import Results
from engine.scene.scene import Scene
from engine.scene.views import VIEWS
from engine.viewmodels.layout import shown_views
from gui.lessons.session import LessonSession
from gui.presenting.footer import Footer
from gui.presenting.ink import InkLayer
from gui.presenting.pen import Pen
from gui.presenting.placeholder import Placeholder
from gui.presenting.relay import Viewpoint
from gui.slides.slide import Slide
from gui.state.workspace import Workspace
from gui.toolkit.style import apply_theme
from gui.toolkit.theme import Theme
from gui.toolkit.widgets.basics import Panel, column

CROWD = 5
CROWD_ASPECT_RATIO = 1.7
"""This many plots need a screen this wide for its height. On a narrower one their type shrinks."""


class Page(Panel):
    """A Page shows the window's workspace, or else stands by with a scene in one of its own."""

    def __init__(self, session: LessonSession, pen: Pen, theme: Theme) -> None:
        super().__init__("plain", margins=(0.5, 0.35), gap=0.25)
        self._live = session.workspace
        self.standby = Workspace(self._live.scene)
        self._live.workers += self.standby.workers
        self.scene: Scene | None = None
        """The scene that it stands by with, or that it last showed."""
        self.is_ready = False
        self.viewpoint = Viewpoint(self._live, theme)
        self.viewpoint.look_at(self.standby)
        self._theme = theme
        self.viewpoint.changed.connect(self._fit_type)
        self.slide = Slide(self.viewpoint.as_workspace)
        self.slide.setParent(self)  # before what lies over it
        self.footer = Footer(self.viewpoint.as_workspace, session, pen)
        self.placeholder, stack = Placeholder(session, self), QGridLayout()
        for layer in (self.slide, self.placeholder, InkLayer(pen, self)):
            stack.addWidget(layer, 0, 0)
        self.setLayout(column((stack, 1), self.footer))

    def restyle(self, theme: Theme) -> None:
        self._theme = theme
        self._fit_type()

    def stand_by(self, scene: Scene, results: Results, step: float) -> None:
        """Have the views work out their pictures of a scene."""
        self.scene, self.is_ready, self.slide.only = scene, True, ()
        self._hold(replace(results, scene=results.scene.shown_as(scene)))
        self.standby.go_to(self.standby.scene, step)

    def holds(self, results: Results) -> bool:
        """Return whether it has these very runs, and not others that were computed alike."""
        return bool(self.standby.results and self.standby.results.runs == results.runs)

    def rest(self) -> None:
        """Stop standing by, and let go of the results."""
        self.is_ready = False
        self.standby.results = self.standby.explainer.explanation = None

    def freeze(self) -> None:
        """Leave the window's workspace, and keep the views as they are."""
        live = self._live
        if live.results:
            self._hold(live.results)
            self.standby.playback.extend(live.playback.last, complete=True)
            self.standby.playback.go_to(live.playback.step)
        self.viewpoint.look_at(self.standby)

    def go_live(self) -> None:
        """Follow the window's workspace. A view redoes only what differs from what it has."""
        if self.is_ready and (explanation := self.standby.explainer.explanation):
            self._live.explainer.set_explanation(explanation)
            self._live.explainer.follow()
        self.viewpoint.look_at(self._live)
        self.rest()
        self.viewpoint.announce()

    def _fit_type(self) -> None:
        theme, results, screen = self._theme, self.viewpoint.results, self.window()
        names = shown_views(results) if results else ()
        if sum(not VIEWS[name].is_strip for name in names) >= CROWD:
            share = min(screen.width() / screen.height() / CROWD_ASPECT_RATIO, 1)
            theme = replace(theme, em=theme.px(share), least_px=round(share * theme.least_px))
        if theme != self.viewpoint.theme:
            if theme != self._theme or self.styleSheet():  # or else the window's style will do
                apply_theme(self, theme)
            self.viewpoint.restyle(theme)

    def _hold(self, results: Results) -> None:
        self.standby.scene, self.standby.results = results.scene, results
