"""The presenter's console on the laptop: the notes, the next scene and a clock."""

import time
from dataclasses import replace

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy

from engine.lessons.captions import filled
from engine.lessons.stops import stops_of
from engine.scene.scene import Scene
from gui.lessons.session import LessonSession
from gui.presenting.clicker import Clicker
from gui.presenting.deck import Deck
from gui.presenting.mirror import Mirror
from gui.presenting.pen import Pen, pen_buttons
from gui.slides.caption import CaptionView
from gui.slides.slide import Slide
from gui.state.workspace import Workspace
from gui.toolkit.style import apply_theme
from gui.toolkit.theme import THEMES, for_projection
from gui.toolkit.widgets.basics import (
    Caption,
    Panel,
    button,
    column,
    container,
    label,
    row,
    scroll_area,
)
from gui.toolkit.widgets.card import Card

KEYS = (
    "Arrows: next and previous stop     Shift+arrow: one step     "
    "R: reset the scene     B: blank     "
    "S: spotlight     D: pen     E: erase     "
    "1 to 9: enlarge a view     +, −: type size     T: theme     Esc: leave"
)
PREVIEW_PAUSE_MS = 400
"""The preview waits until the projector has shown its own scene."""


class Console(Panel):
    def __init__(self, session: LessonSession, clicker: Clicker, deck: Deck, pen: Pen) -> None:
        super().__init__("plain", margins=(0, 0), gap=0.7)
        self._session, self._workspace = session, session.workspace
        self._pen = pen
        self.began = time.monotonic()
        self.clock, self.state = Caption(style="name"), Caption(style="alarm")
        self.notes = label(style="notes", wrap=True)
        self.notes.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.preview_workspace = Workspace(session.workspace.scene)
        self.preview = Slide(self.preview_workspace)
        self.preview.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._frame = container(column(self.preview))
        self._frame.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.next = Card("Next", self._frame)
        self.mirror = Mirror(deck, pen)
        self._on_screen = Card("On the screen: draw here", self.mirror)
        self._previewed: Scene | None = None
        now = Panel()
        keys = button("◀ Back", clicker.back), button("Forward ▶", clicker.forward, "primary")
        now.setLayout(
            column(
                row(self.clock, None, self.state, pen_buttons(pen), *keys),
                CaptionView(self._workspace),
                None,
            )
        )
        below = row(
            (Card("Notes", scroll_area(self.notes)), 2), (self.next, 3), (self._on_screen, 6)
        )
        self.notes.setAutoFillBackground(False)  # which the scroll area has turned on
        self.setLayout(column(now, (below, 1), label(KEYS, "quiet", wrap=True)))
        self._ticker = QTimer(self, interval=1_000)
        self._ticker.timeout.connect(self._tick)
        self._pause = QTimer(self, singleShot=True, interval=PREVIEW_PAUSE_MS)
        self._pause.timeout.connect(self._update_preview)
        session.changed.connect(self._refresh)
        self._workspace.changed.connect(self._show_notes)
        self._workspace.runs_advanced.connect(self._show_notes)
        self._workspace.restyled.connect(self._refresh)
        self._workspace.closing.connect(self.preview_workspace.close)
        pen.changed.connect(self._follow_pen)
        self._follow_pen()

    def _follow_pen(self) -> None:
        self.next.setVisible(not self._pen.is_on)
        self._on_screen.setVisible(self._pen.is_on)

    def showEvent(self, event: QShowEvent) -> None:
        self._ticker.start()
        self._tick()
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._ticker.stop()
        self._pause.stop()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()

    def _tick(self) -> None:
        minutes, seconds = divmod(int(time.monotonic() - self.began), 60)
        self.clock.show_text(f"{time.strftime('%H:%M')}  ·  {minutes}:{seconds:02} so far")

    def _refresh(self) -> None:
        if self.isVisible():
            self._show_notes()
            self._pause.start()

    def _show_notes(self) -> None:
        if self.isVisible() and (results := self._workspace.results):
            self.notes.setText(filled(results.scene.notes.strip(), results))

    def _update_preview(self) -> None:
        place, scenes = self._session.place, self._session.lesson.scenes
        following = scenes[place + 1 : place + 2] if place is not None else ()
        self.next.title.show_text(
            f"Next: scene {(place or 0) + 2} of {len(scenes)}" if following else "No scene follows"
        )
        self.preview.setVisible(bool(following))
        size = self._frame.size()
        theme = for_projection(THEMES[self._workspace.theme.name], size.width(), size.height())
        if (theme := replace(theme, least_px=1)) != self.preview_workspace.theme:
            apply_theme(self._frame, theme)
            self.preview_workspace.restyle(theme)
        if following and following[0] != self._previewed:
            self._previewed = following[0]
            self.preview_workspace.go_to(following[0], stops_of(following[0])[0])
