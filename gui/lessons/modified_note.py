"""The note that says that the working Scene differs from the lesson's open scene."""

from gui.lessons.session import LessonSession
from gui.toolkit.widgets.basics import Panel, button, column, label, row


class ModifiedNote(Panel):
    def __init__(self, session: LessonSession) -> None:
        super().__init__("notice", margins=(0.55, 0.45))
        self._session, self.text = session, label(style="small", wrap=True)
        update = button("Update scene", session.update_scene, "mode", "Keep these changes (Ctrl+U)")
        reset = button("Reset", session.reset, "mode", "Go back to the scene as it is kept (R)")
        self.setLayout(column(self.text, row((update, 1), reset)))
        self.hide()
        session.changed.connect(self._show)

    def _show(self) -> None:
        self.text.setText(f"This differs from scene {(self._session.place or 0) + 1}.")
        session = self._session  # a reader's trials are no edits, and have their own Reset
        self.setVisible(session.is_modified and not (session.is_reading and session.shows_slide))
