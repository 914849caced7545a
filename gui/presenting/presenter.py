"""Starting and ending a presentation, on whichever screens there are."""

import time
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import product
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QGuiApplication, QScreen, QWindow
from PySide6.QtWidgets import QWidget

from engine.common.errors import InputError
from gui.lessons.session import LessonSession
from gui.presenting.awake import KeepAwake
from gui.presenting.clicker import Clicker
from gui.presenting.clicker_keys import BACK, FORWARD, ClickerKeys
from gui.presenting.pen import Pen
from gui.toolkit.actions import Command
from gui.toolkit.widgets.dropdown import Menu

if TYPE_CHECKING:
    from gui.presenting.console import Console
    from gui.presenting.projection import Projection

START = "F5|Shift+F5|Ctrl+Return|Ctrl+Shift+Return|Ctrl+Alt+P"
"""These keys start PowerPoint and Keynote. A clicker may send several, so none of them stops."""


class Presenter(QObject):
    """A Presenter starts and stops a presentation, and provides its commands.

    Before it starts, it calls `confirm_before(start)`, which asks what can't be asked on a slide.
    """

    switched = Signal()
    """Emitted when a presentation begins or ends."""

    def __init__(
        self,
        session: LessonSession,
        window: QWidget,
        confirm_before: Callable[[Callable[[], object]], None],
    ) -> None:
        super().__init__(window)
        self.clicker = Clicker(session)
        self.pen = Pen(self)
        self.screen: QScreen | None = None
        """The presentation is on this screen, or None while there is no presentation."""
        self.shared_actions: list[QAction] = []
        """These actions of the main window work in the projection too."""
        self._session, self._window = session, window
        self._confirm_before = confirm_before
        self._awake, self._clicker_keys = KeepAwake(), ClickerKeys(self)
        self._chosen = ""
        self._awaits_a_screen = self._awaits_results = False
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.screenRemoved.connect(self._on_screen_removed)
        application.screenAdded.connect(self._on_screen_added)
        session.workspace.changed.connect(self._on_results)
        session.workspace.closing.connect(self._close)

    @cached_property
    def projection(self) -> "Projection":
        from gui.presenting.projection import Projection

        projection = Projection(self._session, self.pen)
        projection.addActions(self.shared_actions)
        projection.closed.connect(self.stop)
        self._window.destroyed.connect(projection.deleteLater)
        return projection

    @cached_property
    def console(self) -> "Console":
        from gui.presenting.console import Console

        return Console(self._session, self.clicker, self.projection.deck, self.pen)

    @property
    def has_two_screens(self) -> bool:
        return self.screen is not None and self.screen is not self._window.screen()

    def keys(self, usual: str, presenting: str) -> Callable[[], str]:
        """Return the keys of a command that has others during a presentation."""
        return lambda: presenting if self.screen else usual

    def commands(self) -> list[Command]:
        def command(title: str, keys: str, act: Callable[[], object], tip: str = "") -> Command:
            return Command("Present", title, keys, act, lambda: self.screen is not None, tip=tip)

        def click(
            title: str, keys: Callable[[], str], act: Callable[[], None], tip: str
        ) -> Command:
            return Command("Present", title, keys, partial(self._click, act), tip=tip)

        return [
            Command(
                "Present",
                "Start presenting",
                START,
                self.toggle,
                lambda: not self.screen,
                tip="Fill the screen with the slide",
            ),
            click(
                "Next stop",
                self.keys("PgDown", presenting=FORWARD),
                self.clicker.forward,
                tip="Play on, or turn to the next scene",
            ),
            click(
                "Previous stop",
                self.keys("PgUp", presenting=BACK),
                self.clicker.back,
                tip="Go back, as a clicker does",
            ),
            Command(
                "Present", "Reset the scene", "R", self.reset, tip="Put it back as it was captured"
            ),
            command("Stop presenting", "Esc", self.stop, tip="Return to the window"),
            command(
                "Blank the screen",
                "B|.",
                self._toggle_blank,
                tip="Hide the slide, or bring it back",
            ),
            command(
                "Spotlight", "S", self._toggle_spotlight, tip="Dim all but what is near the pointer"
            ),
            command("Pen", "D", self.pen.toggle, tip="Draw on the slide. The strokes aren’t saved"),
            command("Erase the pen’s strokes", "E", self.pen.clear, tip="Leave the slide clean"),
            command("Larger type", "+|=", lambda: self.projection.zoom(1), tip="For the back row"),
            command(
                "Smaller type",
                "-",
                lambda: self.projection.zoom(-1),
                tip="Leave more room for the plots",
            ),
            command(
                "Enlarge the first view",
                "1",
                partial(self._enlarge, 1),
                tip="Show it alone. The other digits choose the other views",
            ),
            *(command("", digit, partial(self._enlarge, int(digit))) for digit in "023456789"),
        ]

    def fill_screens(self, menu: Menu) -> None:
        menu.clear()
        screens = {
            screen.name(): f"{screen.name()}, {screen.size().width()} × {screen.size().height()}"
            for screen in QGuiApplication.screens()
        }
        menu.one_of(screens, self._best_screen().name(), self._choose)

    def toggle(self) -> None:
        if self.screen:
            self.stop()
        else:
            self._confirm_before(self.start)

    def start(self) -> None:
        self._awaits_results = not self._session.workspace.results
        if self._awaits_results:
            return
        if not (self.screen or self._awaits_a_screen) and "console" in vars(self):
            self.console.began = time.monotonic()
        self.screen, self._awaits_a_screen = self._best_screen(), False
        self.projection.fill(self.screen)
        for window, keys in self._key_filters():
            window.installEventFilter(keys)
        self._awake.hold()
        self.switched.emit()

    def stop(self) -> None:
        self.pen.put_away()
        self._suspend()

    def _suspend(self) -> None:
        """Give the window back its plots, and keep the pen's strokes."""
        if self.screen:
            self._leave_screen()
            self._blank(False)
            self.projection.blackout.spotlight(False)
            self._window.activateWindow()
            self._window.setFocus()
            self.switched.emit()

    def reset(self) -> None:
        if self.screen:
            self._enlarge(0)
            self.pen.clear()
        self._session.reset()

    def _leave_screen(self) -> None:
        self.screen = None
        self._awake.release()
        for window, keys in self._key_filters():
            window.removeEventFilter(keys)
        self.projection.leave_screen()

    def _key_filters(self) -> Iterator[tuple[QWindow, QObject]]:
        """Pair both windows with each object that sees their keys before any control does."""
        windows = self._window.windowHandle(), self.projection.windowHandle()
        return product(filter(None, windows), (self._clicker_keys, self.pen))

    def _best_screen(self) -> QScreen:
        """Return the screen that the user chose, or else any but the laptop's."""
        screens, laptop = QGuiApplication.screens(), self._window.screen()
        return min(screens, key=lambda screen: (screen.name() != self._chosen, screen is laptop))

    def _choose(self, name: str) -> None:
        self._chosen = name
        if self.screen:
            self.start()

    def _click(self, act: Callable[[], None]) -> None:
        """Act on a click, unless the screen is blank: then only bring the picture back."""
        if self.screen and self.projection.blackout.is_blank:
            self._blank(False)
        else:
            act()

    def _blank(self, on: bool) -> None:
        self.projection.blackout.blank(on)
        if "console" in vars(self):
            self.console.state.show_text("The screen is blank" * on)

    def _toggle_blank(self) -> None:
        self._blank(not self.projection.blackout.is_blank)

    def _toggle_spotlight(self) -> None:
        self.projection.blackout.spotlight(not self.projection.blackout.has_spotlight)

    def _enlarge(self, number: int) -> None:
        self.projection.enlarge(number)

    def _on_screen_removed(self, screen: QScreen) -> None:
        if screen is self.screen:
            self._session.workspace.playback.pause()
            self._suspend()
            self._awaits_a_screen = True
            text = "The projector was unplugged. Plug it in again, or press F5, to go on from here."
            self._session.workspace.refused.emit(InputError(text), None)

    def _on_screen_added(self) -> None:
        if self._awaits_a_screen:
            self._session.workspace.accepted.emit()
            self.start()

    def _on_results(self) -> None:
        if self._awaits_results:
            self._awaits_results = False
            self._confirm_before(self.start)  # the lesson may have been read only now

    def _close(self) -> None:
        self._awaits_a_screen = False
        if self.screen:
            self._leave_screen()
