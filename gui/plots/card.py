"""The card around a view: its title, the choices that belong to it, and a line beneath."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from gui.widgets.basics import Caption, Panel, Part, column, row


class Card(Panel):
    def __init__(self, title: str, body: QWidget, *choices: Part) -> None:
        super().__init__(gap=0.2)
        self.title = Caption(title, "title")
        self.title.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Fixed)
        self.footnote = Caption(style="quiet")
        self.footnote.hide()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setLayout(column(row(self.title, None, *choices), (body, 1), self.footnote))

    def note(self, text: str) -> None:
        self.footnote.show_text(text)
        self.footnote.setVisible(bool(text))
