"""The page on show, and those of the scenes on either side, which are drawn up out of sight.

A page that stands by has the size of the screen and lies beyond its edge. So its views lay
themselves out and fetch their contours, surfaces, maps and formulas as usual, but are never
painted. A change of scene then only moves that page into view.
"""

import time

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from engine.lessons.stops import stops_of
from engine.scene.pipeline import Results
from engine.scene.scene import Scene
from gui.lessons.session import LessonSession
from gui.presenting.page import Page
from gui.presenting.pen import Pen
from gui.state.playback import FRAME_MS
from gui.state.prefetch import DELAY_SECONDS
from gui.state.worker import Task
from gui.toolkit.exception_guard import Guarded
from gui.toolkit.theme import Theme


class Deck(Guarded, QWidget):
    """A Deck holds at most three pages, so its memory doesn't grow with the lesson."""

    def __init__(self, session: LessonSession, pen: Pen) -> None:
        super().__init__()
        self._session, self._workspace, self._pen = session, session.workspace, pen
        self._spares: list[Page] = []
        self._is_turning, self._not_before = False, 0.0
        self._worker = self._workspace.worker("prefetch")
        self.theme = self._workspace.theme
        self.page = self._new_page()
        self.page.go_live()
        self._workspace.replaced.connect(self._begin_turning)
        session.changed.connect(self._end_turning)
        session.changed.connect(self._prepare_later)
        for signal in (
            self._workspace.prefetcher.worker.idle,
            self._workspace.solving.idle,
            self._workspace.playback.switched,
        ):
            signal.connect(self._prepare_soon)

    def restyle(self, theme: Theme) -> None:
        self.theme = theme
        self._dismiss_spares()
        for page in (self.page, *self._spares):
            page.restyle(theme)
        self._prepare_later()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_pages()

    def showEvent(self, event: QShowEvent) -> None:
        self._prepare_later()

    def hideEvent(self, event: QHideEvent) -> None:
        self._worker.cancel()
        self._dismiss_spares()

    def _new_page(self) -> Page:
        page = Page(self._session, self._pen, self.theme)
        page.setParent(self)
        return page

    def _place_pages(self) -> None:
        for page in (self.page, *self._spares):
            is_on_show = page is self.page
            page.setGeometry(self.rect().translated(0, 0 if is_on_show else -2 * self.height()))
            page.setEnabled(is_on_show)  # or Tab would reach its sliders

    def _dismiss_spares(self) -> None:
        for page in self._spares:
            page.hide()
            page.rest()

    @property
    def _asked(self) -> Scene:
        return self._session.history.present.scene

    def _results_for(self, scene: Scene) -> Results | None:
        workspace = self._workspace
        return (
            workspace.results
            if workspace.has_results_for(scene)
            else workspace.prefetcher.get(scene)
        )

    def _ready(self, scene: Scene) -> Page | None:
        pages = (page for page in self._spares if page.is_ready and page.scene == scene)
        results = self._results_for(scene)
        return next((page for page in pages if results and page.holds(results)), None)

    def _begin_turning(self) -> None:
        """Spare the page on show the work of a scene that another page has ready."""
        if self._ready(self._asked) and not self._is_turning:
            self._is_turning = True
            self.page.freeze()
            QTimer.singleShot(0, self, self._end_turning)  # in case the lesson had no part in it

    def _end_turning(self) -> None:
        if not self._is_turning:
            return
        self._is_turning = False
        if not self._workspace.is_loading and (ready := self._ready(self._asked)):
            self._spares[self._spares.index(ready)], self.page = self.page, ready
        self.window().setFocus()
        self._place_pages()
        self.page.go_live()

    def _prepare_later(self) -> None:
        """Leave the processor to a slide that has just appeared."""
        self._not_before = time.perf_counter() + DELAY_SECONDS
        self._prepare_soon()

    def _prepare_soon(self) -> None:
        def wait(task: Task) -> None:
            task.wait(max(self._not_before - time.perf_counter(), FRAME_MS / 1000))
            task.post(lambda _: self._prepare(), None)

        if self.isVisible() and self._unprepared():
            self._worker.submit(wait)

    def _prepare(self) -> None:
        """Take one short step towards having both neighbours ready, unless the slide is moving."""
        workspace, wanted = self._workspace, self._neighbours()
        if workspace.playback.playing or workspace.is_loading:
            return
        if not workspace.is_steering and (unprepared := self._unprepared()):
            scene, results = unprepared[0]
            own = [page for page in self._spares if page.scene == scene]
            if free := own or [page for page in self._spares if page.scene not in wanted]:
                free[0].stand_by(scene, results, wanted[scene])
                free[0].show()
            else:
                self._spares.append(self._new_page())
                self._place_pages()
        self._prepare_soon()

    def _unprepared(self) -> list[tuple[Scene, Results]]:
        """Return the neighbours that have been computed, and have no page ready."""
        scenes = (scene for scene in self._neighbours() if not self._ready(scene))
        return [(scene, results) for scene in scenes if (results := self._results_for(scene))]

    def _neighbours(self) -> dict[Scene, float]:
        """Return the next scene and the one before, each with the step that a click opens."""
        scenes, place = self._session.lesson.scenes, self._session.place
        near = [] if place is None else [(place + 1, 0), (place - 1, -1)]
        return {scenes[n]: stops_of(scenes[n])[stop] for n, stop in near if 0 <= n < len(scenes)}
