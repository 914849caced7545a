"""The card around a view: its title, the choices that belong to it, and a line beneath."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from gui.widgets.basics import Caption, Panel, Part, column, label, row


class Card(Panel):
    def __init__(self, title: str, body: QWidget, *choices: Part) -> None:
        super().__init__(gap=0.2)
        self.title = Caption(title, "title")
        self.footnote = label(style="quiet", wrap=True)
        self.footnote.hide()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setLayout(column(row(self.title, None, *choices), (body, 1), self.footnote))

    def hasHeightForWidth(self) -> bool:
        """Or a note that wraps would make Qt forget this card's share of the page."""
        return False

    def note(self, text: str) -> None:
        self.footnote.setText(text)
        self.footnote.setVisible(bool(text))
