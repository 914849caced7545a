"""The open lesson, its open scene, and the user's changes to that scene."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace as replace_field
from typing import Any, NamedTuple

from msgspec.structs import astuple, replace
from PySide6.QtCore import QObject, Signal

from engine.common.errors import InputError
from engine.lessons.capture import captured, views_on_page
from engine.lessons.lesson import Lesson, with_table
from engine.lessons.stops import stops_of
from engine.scene.scene import Scene
from engine.scene.views import ViewName
from engine.scene.words import NoProblem
from gui.state.history import History
from gui.state.workspace import Workspace


class SessionState(NamedTuple):
    """A SessionState holds everything that undo restores."""

    lesson: Lesson
    place: int | None
    """This is the index of the open scene, if there is one."""
    scene: Scene
    """This is the working Scene. It enters the lesson only by a capture or an update."""


class LessonSession(QObject):
    """A LessonSession edits a lesson with undo, and keeps the workspace on its open scene."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.workspace = workspace
        self.history = History(SessionState(Lesson(), None, workspace.scene), self)
        self.failure: InputError | None = None
        """This error says why the open scene can't be shown. The plots then show another."""
        self.is_reading = False
        """Whether the lesson is being read, with its editor and its notes out of sight."""
        self.shows_slide = False
        """Whether the slide takes the page's place: for a reader, and for words alone."""
        self.views_on_slide: Callable[[], tuple[ViewName, ...]] = tuple
        """This returns the views of the slide that is on show in place of a page, if one is."""
        self._pending_phase = 0
        """The explainer goes to this phase once the open scene has reached its first stop."""
        self._is_navigating = False
        self._last_recorded: SessionState | None = None
        """The user's latest change of the set-up or the views led to this state."""
        workspace.scene_requested.connect(self._record_change)
        workspace.refused.connect(self._retract_change)
        workspace.activity_changed.connect(self._open_phase)

    @property
    def lesson(self) -> Lesson:
        return self.history.present.lesson

    @property
    def place(self) -> int | None:
        return self.history.present.place

    @property
    def scene(self) -> Scene | None:
        """Return the open scene as the lesson stores it, without the user's changes."""
        return None if self.place is None else self.lesson.scenes[self.place]

    @property
    def is_modified(self) -> bool:
        """Return whether the working Scene differs from the open scene."""
        return self.scene is not None and self.history.present.scene != self.scene

    def start(self, lesson: Lesson, place: int | None = 0, scene: Scene | None = None) -> None:
        """Switch to another lesson, with a new undo history."""
        place = place if lesson.scenes else None
        scene = scene or (self._bare_scene() if place is None else lesson.scenes[place])
        self.history.deleteLater()
        self.history = History(SessionState(lesson, place, scene), self)
        self._reload_current()

    def set_reading(self, is_reading: bool) -> None:
        if is_reading != self.is_reading:
            self.is_reading = is_reading
            self.changed.emit()

    def go_to(self, place: int, at_last_stop: bool = False) -> None:
        scene = self.lesson.scenes[place]
        self._cache_results()
        self.history.record(SessionState(self.lesson, place, scene))
        self._show_current(stops_of(scene)[-1 if at_last_stop else 0])

    def turn(self, by: int, at_last_stop: bool = False) -> bool:
        """Open the next scene or the one before, and return whether there is one."""
        if self.place is None or not 0 <= self.place + by < len(self.lesson.scenes):
            return False
        self.go_to(self.place + by, at_last_stop)
        return True

    def shift(self, by: int) -> None:
        """Move the open scene down the list or up it, if there is room."""
        if by and self.place is not None and 0 <= self.place + by < len(self.lesson.scenes):
            self.move(self.place, self.place + by)

    def scene_command(self, act: Callable[[int], object]) -> Callable[[], None]:
        """Return a command that calls `act` with the index of whichever scene is open then."""
        return lambda: self.workspace.attempt(lambda: self.place is None or act(self.place))

    def reset(self) -> None:
        if self.place is None:
            self.workspace.playback.go_to(0)
        else:
            self.go_to(self.place)

    def capture(self) -> None:
        """Add what is on show as a new scene, after the open one."""
        workspace, scene = self.workspace, self._bare_scene()
        if results := workspace.results:
            show = self.views_on_slide() or self._views_on_page(workspace.scene)
            explainer, step = workspace.explainer, workspace.playback.step
            stage = (
                explainer.stage
                if explainer.stage >= 0
                else explainer.phase_number + scene.views.predict
            )
            phase = stage * (scene.views.fine or scene.views.predict)
            scene = captured(workspace.scene, results, show, step, phase)
        self._add(scene)

    def add_words(self) -> None:
        """Add a scene of words alone, after the open one."""
        self._add(Scene(NoProblem()))

    def _add(self, scene: Scene) -> None:
        place = len(self.lesson.scenes) if self.place is None else self.place + 1
        self._edit(self.lesson.spliced(place, 0, scene), place, scene)
        self.set_reading(False)

    def update_scene(self) -> None:
        """Give the open scene the set-up and the views that are on show. It keeps its words."""
        if self.scene and self.place is not None and not self.failure:
            working = self.workspace.scene
            scene = replace(
                working.shown_as(self.scene), views=working.views, ranges=working.ranges
            )
            if (show := self._views_on_page(scene)) != self._views_on_page(self.scene):
                scene = replace(scene, show=show)
            self._edit(self.lesson.spliced(self.place, 1, scene), self.place, scene)

    def edit_presentation(self, **fields: Any) -> None:
        """Change the open scene's title, caption, notes, stops, sliders or views on show."""
        if self.scene and self.place is not None:
            lesson = self.lesson.spliced(self.place, 1, replace(self.scene, **fields))
            working = replace(self.history.present.scene, **fields)
            self._edit(lesson, self.place, working, kind=(self.place, *fields))

    def rename(self, **fields: str) -> None:
        """Change the lesson's title or summary."""
        self._edit(replace(self.lesson, **fields), self.place, kind=(*fields,))

    def duplicate(self, place: int) -> None:
        scene = self.lesson.scenes[place]
        working = None if place == self.place else scene
        self._edit(self.lesson.spliced(place + 1, 0, scene), place + 1, working)

    def delete(self, place: int) -> None:
        lesson = self.lesson.spliced(place, 1)
        if not lesson.scenes:
            self._edit(lesson, None, self._bare_scene())
        elif self.place is None or place != self.place:
            self._edit(lesson, self.place and self.place - (place < self.place))
        else:
            place = min(place, len(lesson.scenes) - 1)
            self._edit(lesson, place, lesson.scenes[place])

    def move(self, place: int, to: int) -> None:
        order = list(range(len(self.lesson.scenes)))
        order.insert(to, order.pop(place))
        lesson, opened = self.lesson.moved(place, to), self.place
        opened = None if opened is None else order.index(opened)
        with self._history_change():
            state = SessionState(lesson, opened, self.history.present.scene)
            self.history.record(state, dragged="order")

    def find_table(self, old: str, new: str) -> None:
        """Read a table that has gone missing, or changed, from another path."""
        working = with_table(self.history.present.scene, {old: new})
        self.history.record(SessionState(self.lesson.with_tables({old: new}), self.place, working))
        self._reload_current()

    def accept_table(self, path: str) -> None:
        """Accept a table that has changed since the lesson was saved."""
        digests = tuple(each for each in self.lesson.digests if each[0] != path)
        self._edit(replace(self.lesson, digests=digests), self.place)

    def undo(self) -> None:
        with self._history_change():
            self.history.undo()

    def redo(self) -> None:
        with self._history_change():
            self.history.redo()

    def _bare_scene(self) -> Scene:
        """Return the Scene shown, without its title, caption, notes and other presentation."""
        scene = self.workspace.scene
        return replace(scene.set_up, views=scene.views, ranges=scene.ranges)

    def _views_on_page(self, scene: Scene) -> tuple[ViewName, ...]:
        results = self.workspace.results
        return views_on_page(replace_field(results, scene=scene)) if results else ()

    def _open_phase(self) -> None:
        workspace, results = self.workspace, self.workspace.results
        if not (self._pending_phase and results) or workspace.is_loading:
            return
        stop = stops_of(results.scene)[0]
        if results.finished or results.last > stop:
            phase, self._pending_phase = self._pending_phase, 0
            if workspace.playback.step == min(stop, results.last):
                workspace.explainer.go_to_stage(phase)

    def _edit(
        self, lesson: Lesson, place: int | None, scene: Scene | None = None, kind: object = None
    ) -> None:
        with self._history_change():
            self.history.record(
                SessionState(lesson, place, scene or self.history.present.scene), kind
            )

    @contextmanager
    def _history_change(self) -> Iterator[None]:
        """Update the workspace after the history changes. Only a new scene moves the cursor."""
        before = self.history.present
        yield
        after = self.history.present
        if after.scene == before.scene:
            self._prefetch_neighbours()
            self.changed.emit()
        elif self.workspace.has_results_for(after.scene):
            self._show_current(None, self.workspace.scene.shown_as(after.scene))
        else:
            self._show_current(None if after.place == before.place else stops_of(after.scene)[0])

    def _show_current(self, step: float | None, scene: Scene | None = None) -> None:
        self._is_navigating, self.failure = True, None
        self._pending_phase = 0 if step is None else self.history.present.scene.phase
        try:
            self.workspace.go_to(scene or self.history.present.scene, step)
        finally:
            self._is_navigating = False
        self._prefetch_neighbours()
        self.changed.emit()

    def _reload_current(self) -> None:
        """Show the current Scene with its table read again, since the file may have changed."""
        workspace, scene = self.workspace, self.history.present.scene
        workspace.prefetcher.clear()
        if workspace.results and workspace.results.scene.table_name in self.lesson.tables:
            self.failure = None
            self._pending_phase = scene.phase
            workspace.accepted.emit()
            workspace.load(scene, stops_of(scene)[0])
            self.changed.emit()
        else:
            self._show_current(stops_of(scene)[0])

    def _cache_results(self) -> None:
        """Cache the open scene's results, so that coming back to it is instant."""
        workspace, results, scene = self.workspace, self.workspace.results, self.scene
        if scene and results and not self.is_modified and workspace.has_results_for(scene):
            workspace.prefetcher.store(scene, results)

    def _prefetch_neighbours(self) -> None:
        scenes, place = self.lesson.scenes, self.place
        near = [] if place is None else [place + 1, place - 1]
        wanted = [scenes[each] for each in near if 0 <= each < len(scenes)]
        self.workspace.prefetcher.prefetch(wanted, self.workspace.results, also=self.scene)

    def _record_change(self, scene: Scene) -> None:
        """Add a Scene that the user has requested to the undo history."""
        if self._is_navigating:
            return
        if self.failure:  # what is being changed is not the scene, so that is left
            self.failure = None
            self.history.record(SessionState(self.lesson, None, scene), dragged="scene")
            self.changed.emit()
            return
        before, flags = self.history.present.scene, self._ui_flags()
        self._cache_results()
        if scene.set_up == self.workspace.scene.set_up and self.workspace.has_results_for(before):
            scene = before.shown_as(scene)  # guesses that were filled in are no change
        views = zip(
            scene.views.__struct_fields__, astuple(scene.views), astuple(before.views), strict=True
        )
        scrolled = [name for name, new, old in views if new != old] in (["bounds"], ["first_steps"])
        kind = "scrolling" if scrolled and scene.set_up == before.set_up else None
        self.history.record(self.history.present._replace(scene=scene), kind, dragged="scene")
        self._last_recorded = self.history.present
        if self._ui_flags() != flags or not self.workspace.is_steering:
            self.changed.emit()

    def _ui_flags(self) -> tuple[bool, ...]:
        return self.is_modified, self.history.can_undo, self.history.can_redo

    def _retract_change(self, error: InputError, scene: Scene | None) -> None:
        """Take a refused change out of the undo history. A lesson's own scene stays open."""
        history, shown = self.history, self.workspace.scene
        if scene and self.scene and scene.set_up == self.scene.set_up and not self.is_modified:
            self.failure = error
            self.changed.emit()
        if not scene or scene != history.present.scene or scene == self.scene:
            return
        if history.present is self._last_recorded:
            history.retract()
            earlier = history.present.scene
            if shown.problem.table and earlier.problem.table == shown.problem.table:
                earlier = replace(earlier, problem=shown.problem)  # which has its guesses filled in
            if earlier.set_up != shown.set_up:
                history.record(history.present._replace(scene=shown))  # as far as a drag got
        elif self.place is None:
            history.present = history.present._replace(scene=shown)
        self.changed.emit()
