"""A Scene's title and caption, with its mathematics typeset and its figures filled in."""

import re
from collections.abc import Iterator, Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.lessons.captions import Piece, filled, part_at, parts_of, pieces_of
from gui.plots.mathematics import draw_outline
from gui.pursuit import Pursuit
from gui.theme import Theme
from gui.workspace import Workspace

# In ems.
TITLE, TITLE_LINE, LINE, MATHEMATICS = 1.35, 1.9, 1.42, 1.12
MOST_SHARE = 0.45
"""Of the height of what holds it. A caption that is longer still is cut off."""


class CaptionView(QWidget):
    """It shows the part for the stop that has been reached, or on paper the `whole` caption.

    It is as tall as the longest part, so that the plots stay where they are.
    """

    def __init__(self, workspace: Workspace, whole: bool = False) -> None:
        super().__init__()
        self.parts: list[list[Piece]] = []
        self.title = ""
        self._workspace, self._whole, self._part = workspace, whole, 0
        self._pursuit = Pursuit(workspace.worker("caption"))
        self.setAccessibleName("Caption")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for signal in (workspace.changed, workspace.grew):
            signal.connect(self._follow)
        workspace.restyled.connect(self._fit)
        workspace.playback.moved.connect(self._turn)
        self._fit()
        self._follow()

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.parts[self._part]) if self.parts else ""

    def _follow(self) -> None:
        if not (results := self._workspace.results):
            return
        scene = results.scene
        if not (scene.title or scene.caption):
            self._pursuit.give_up()
            self._receive(("", []))
            return
        parts = ["\n".join(parts_of(scene.caption))] if self._whole else parts_of(scene.caption)

        def lay_out() -> tuple[str, list[list[Piece]]]:
            return filled(scene.title, results), [pieces_of(part, results) for part in parts]

        quoted = [(run, run.outcome) for run in results.runs] * ("{" in scene.title + scene.caption)
        key = scene.title, scene.caption, quoted, scene.views.cutoff
        self._pursuit.want(key, lambda task: task.post(self._receive, lay_out()))
        self._turn()

    def _receive(self, words: tuple[str, list[list[Piece]]]) -> None:
        if words != (self.title, self.parts):
            (self.title, self.parts), self._part = words, 0
            self._turn()
            self._fit()

    def _turn(self) -> None:
        results, step = self._workspace.results, self._workspace.playback.step
        if results and self.parts:
            last = results.last if results.finished else 0
            part = min(part_at(results.scene, step, last), len(self.parts) - 1)
            if part != self._part:
                self._part = part
                self.update()

    def _fit(self) -> None:
        theme, holder = self._workspace.theme, self.parentWidget()
        placed = (place for part in self.parts for place in flow(part, theme, self.width()))
        lines = max((line + 1 for _, _, line in placed), default=0)
        height = round(theme.em * (TITLE_LINE * bool(self.title) + LINE * lines))
        if self._workspace.is_steering:  # a figure that grows by a digit mustn't shake the plots
            height = max(height, self.height())
        self.setFixedHeight(min(height, round(MOST_SHARE * holder.height()) if holder else height))
        self.setAccessibleDescription(f"{self.title}. {self.text}")
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, em = self._workspace.theme, self._workspace.theme.em
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(theme.ink))
            painter.setFont(theme.font(TITLE, bold=True))
            title = painter.fontMetrics().elidedText(
                " ".join(self.title.split()), Qt.TextElideMode.ElideRight, self.width() - 1
            )
            painter.drawText(QRectF(self.rect()), title)
            painter.setFont(theme.font())
            top = TITLE_LINE * bool(self.title) + 1.05
            for piece, x, line in flow(
                self.parts[self._part] if self.parts else (), theme, self.width()
            ):
                origin = QPointF(x, round((top + line * LINE) * em))
                if piece.outline:
                    draw_outline(painter, piece.outline, origin, MATHEMATICS * em, theme.ink)
                else:
                    painter.drawText(origin, piece.text)


def flow(pieces: Sequence[Piece], theme: Theme, width: float) -> Iterator[tuple[Piece, float, int]]:
    """Each run of words and each formula, with where it begins and its line."""
    metrics, x, line = QFontMetricsF(theme.font()), 0.0, 0
    for piece in pieces:
        if piece.outline:
            advance = piece.outline.width * MATHEMATICS * theme.em
            if x and x + advance > width - theme.em / 2:
                x, line = 0.0, line + 1
            yield piece, x, line
            x += advance
            continue
        words = ""
        for word in re.findall(r"\n|[^\S\n]*\S+|[^\S\n]+", piece.text):
            overflows = x + metrics.horizontalAdvance(words + word) > width and word[0].isspace()
            if word == "\n" or overflows:
                yield Piece(words), x, line
                words, x, line = word.lstrip(), 0.0, line + 1
            else:
                words += word
        if words:
            yield Piece(words), x, line
            x += metrics.horizontalAdvance(words)
