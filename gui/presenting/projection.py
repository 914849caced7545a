"""The full-screen window that the audience sees."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QCloseEvent, QMouseEvent, QResizeEvent, QScreen

from engine.scene.views import ViewName
from engine.viewmodels.layout import shown_views
from gui.lessons.session import LessonSession
from gui.presenting.blackout import Blackout
from gui.presenting.deck import Deck
from gui.presenting.footer import Footer
from gui.presenting.pen import Pen
from gui.presenting.placeholder import Placeholder
from gui.presenting.relay import Viewpoint
from gui.slides.slide import Slide
from gui.toolkit.style import apply_theme
from gui.toolkit.theme import THEMES, for_projection
from gui.toolkit.widgets.top_window import TopWindow

ZOOMS = (0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.35, 1.5)


class Projection(TopWindow):
    closed = Signal()

    def __init__(self, session: LessonSession, pen: Pen) -> None:
        super().__init__()
        self.setWindowTitle("Talweg – presenting")
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._session, self._workspace, self._place = session, session.workspace, session.place
        self._pen, self._zoom = pen, ZOOMS.index(1.0)
        self.deck = Deck(session, pen)
        self.setCentralWidget(self.deck)
        self.setMinimumSize(320, 240)
        self.blackout = Blackout(self)
        self._workspace.restyled.connect(self._restyle)
        session.changed.connect(self._follow_scene)
        self._show_only()

    @property
    def slide(self) -> Slide:
        return self.deck.page.slide

    @property
    def footer(self) -> Footer:
        return self.deck.page.footer

    @property
    def placeholder(self) -> Placeholder:
        return self.deck.page.placeholder

    @property
    def viewpoint(self) -> Viewpoint:
        return self.deck.page.viewpoint

    def fill(self, screen: QScreen) -> None:
        self.leave_screen()  # from another screen, if it is being moved
        self.setWindowState(Qt.WindowState.WindowNoState)
        self.setScreen(screen)
        self.setGeometry(screen.geometry())
        self._restyle()
        self.showFullScreen()
        self.activateWindow()
        self.setFocus()

    def leave_screen(self) -> None:
        """Take the window off its screen by closing it, which destroys the native window.

        A Mac leaves full screen asynchronously. Merely hidden, the window would leave a black
        Space there, or come back empty once the animation was over.
        """
        with QSignalBlocker(self):
            self.close()

    def zoom(self, by: int) -> None:
        self._zoom = min(max(self._zoom + by, 0), len(ZOOMS) - 1)
        self._restyle()

    def enlarge(self, number: int) -> None:
        """Show the n-th view alone, from 1. The same number again, or 0, brings back the rest."""
        results = self._workspace.results
        names = shown_views(results)[number - 1 : number] if results and number else ()
        self._show_only(*names * (names != self.slide.only))

    def _follow_scene(self) -> None:
        if self._session.place != self._place:
            self._place = self._session.place
            self._show_only()

    def _show_only(self, *names: ViewName) -> None:
        """Enlarge these views. Strokes belong to the layout that they were drawn on."""
        self.slide.show_only(*names)
        self._pen.turn_to((self._place, names))

    def _restyle(self) -> None:
        base = THEMES[self._workspace.theme.name]
        theme = for_projection(base, self.width(), self.height(), ZOOMS[self._zoom])
        if theme != self.deck.theme:
            apply_theme(self, theme)
            self.deck.restyle(theme)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.blackout.setGeometry(self.rect())
        self._restyle()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Enlarge the view whose title or margin was double-clicked, or restore the others."""
        point = self.slide.mapFrom(self, event.position().toPoint())
        names = [name for name, card in self.slide.shown.items() if card.geometry().contains(point)]
        self._show_only(*([] if self.slide.only else names))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()
