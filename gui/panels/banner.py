"""Where whatever went wrong is said, in place of a modal box."""

from collections.abc import Callable

from engine.wording import without_options
from gui.widgets.basics import Panel, button, explained, label, row


class Banner(Panel):
    def __init__(self) -> None:
        super().__init__("banner", margins=(0.8, 0.4), gap=0.6)
        self.text = label(wrap=True)
        self._act: Callable[[], object] = self.hide
        self.remedy = button("Remedy", lambda: self._act())
        self.dismiss = button("Close", self.hide, tip="Close this message")
        self.setLayout(row((self.text, 1), self.remedy, self.dismiss))
        self.hide()

    def say(self, sentence: str, remedy: tuple[str, Callable[[], object]] | None = None) -> None:
        self.text.setText(without_options(sentence))
        self.remedy.setVisible(remedy is not None)
        if remedy:
            title, self._act = remedy
            self.remedy.setText(title)
            explained(self.remedy, title)
        self.show()
        self.raise_()
