"""A Scene's title and caption, with its mathematics typeset and its figures filled in."""

import math
from itertools import accumulate
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.lessons.captions import caption_blocks, part_at, title_spans
from engine.lessons.markup import Block, Span
from engine.scene.pipeline import Results
from gui.slides.text_layout import TextLayout
from gui.state.coalescing_worker import CoalescingWorker
from gui.state.workspace import Workspace
from gui.toolkit.exception_guard import Guarded

TITLE = 1.3
"""A title's type is this many times as large as its caption's."""
BELOW_TITLE, BELOW_CAPTION = 0.15, 0.4
IN_WINDOW, ON_SLIDE, ALONE, SMALLEST = 1.05, 1.2, 1.6, 0.6
"""A caption's type has these sizes, in ems. It shrinks from the first three until it fits."""
USUAL_HEIGHT_FRACTION, MAX_HEIGHT_FRACTION = 0.33, 0.5
"""Of its slide's height, or else its window's, a caption takes the first in large type, and the
second in ordinary type or smaller."""
MAX_LINE_EMS = 36
"""Words alone are set in a column that is at most this wide."""


class CaptionText(NamedTuple):
    heading: tuple[Span, ...]
    parts: list[list[Block]]


def caption_text(results: Results, whole: bool = False) -> CaptionText:
    """Typeset a scene's words. On a slide of words alone, each part adds to those before it."""
    scene = results.scene
    parts = [caption_blocks(part, results) for part in scene.parts if scene.caption]
    if whole or scene.is_words_alone:
        gap = [Block(())] * scene.is_words_alone
        parts = [*accumulate(parts, lambda before, part: before + gap + part)]
    return CaptionText(title_spans(scene.title, results), parts[-1:] if whole else parts)


class CaptionView(Guarded, QWidget):
    """A CaptionView shows the caption's part for the current stop, or the `whole` caption.

    It is as tall as the longest part, so that the plots stay where they are. Words alone fill
    their slide.
    """

    def __init__(self, workspace: Workspace, whole: bool = False) -> None:
        super().__init__()
        self.heading: tuple[Span, ...] = ()
        self.parts: list[list[Block]] = []
        self.is_cut = False
        """Whether the words don't fit, even in the smallest type."""
        self.em = workspace.theme.em
        """The caption's type has this size, in pixels."""
        self._workspace, self._whole, self._part = workspace, whole, 0
        self._is_alone = False
        self._layouts: list[TextLayout] = []
        """The first is the title's, and the others are the parts'."""
        self._corner = 0.0, 0.0
        self._worker = CoalescingWorker(workspace.worker("caption"))
        self.setAccessibleName("Caption")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for signal in (workspace.changed, workspace.runs_advanced):
            signal.connect(self._refresh)
        workspace.restyled.connect(self._fit)
        workspace.playback.moved.connect(self._select_part)
        self._fit()
        self._refresh()

    @property
    def text(self) -> str:
        blocks = self.parts[self._part] if self.parts else []
        return "\n".join("".join(span.text for span in block.spans) for block in blocks)

    @property
    def title(self) -> str:
        return "".join(span.text for span in self.heading)

    @property
    def max_height(self) -> int:
        if slide := self._slide:
            return slide.height() + 1 if self._is_alone else _share(slide, MAX_HEIGHT_FRACTION)
        return _share(self.window(), USUAL_HEIGHT_FRACTION)

    @property
    def _slide(self) -> QWidget | None:
        parent = self.parentWidget()
        return parent if parent and parent.layout() is None else None  # a slide has no layout

    def _refresh(self) -> None:
        if not (results := self._workspace.results):
            return
        scene, is_alone = results.scene, results.scene.is_words_alone
        if not (scene.title or scene.caption):
            self._worker.cancel()
            self._receive((CaptionText((), []), is_alone))
            return
        quoted = [(run, run.outcome) for run in results.runs], scene.views
        key = scene.title, scene.caption, is_alone, "{" in scene.title + scene.caption and quoted
        self._worker.request(
            key,
            lambda task: task.post(self._receive, (caption_text(results, self._whole), is_alone)),
        )
        self._select_part()

    def _receive(self, words: tuple[CaptionText, bool]) -> None:
        if words != ((self.heading, self.parts), self._is_alone):
            ((self.heading, self.parts), self._is_alone), self._part = words, 0
            self._select_part()
            self._fit()

    def _select_part(self) -> None:
        results, step = self._workspace.results, self._workspace.playback.step
        if results and self.parts:
            last = results.last if results.finished else 0
            part = min(part_at(results.scene, step, last), len(self.parts) - 1)
            if part != self._part:
                self._part = part
                self.setAccessibleDescription(f"{self.title}. {self.text}")
                self.update()

    def _fit(self) -> None:
        """Set the words in the largest type that fits, and take the height that they need."""
        theme, slide = self._workspace.theme, self._slide
        fills = self._is_alone and slide is not None
        self.em = theme.px(ALONE if fills else ON_SLIDE if slide else IN_WINDOW)
        while True:
            width = min(self.width() - 2 * theme.em, MAX_LINE_EMS * theme.px(ALONE))
            width = width if fills else self.width() - 1
            height = self._lay_out(width)
            room = self.max_height - 1 - 2 * theme.em * fills if self.parentWidget() else height
            if slide and not fills and self.em > theme.em:
                room = _share(slide, USUAL_HEIGHT_FRACTION)
            least = theme.em if self.em > theme.em else theme.px(SMALLEST)
            if height <= room or self.em <= least:
                break
            self.em = max(
                min(self.em - 1, math.ceil(self.em * (max(room, 0) / height) ** 0.5)), least
            )
        self.is_cut, self._corner = height > room, (0.0, 0.0)
        height += theme.px(BELOW_CAPTION) * bool(height and not slide)
        if slide and fills:
            self._corner = (self.width() - width) / 2, max(0.4 * (slide.height() - height), 0)
            height = slide.height()
        elif self._workspace.is_steering:  # a figure that grows by a digit mustn't shake the plots
            height = max(height, self.height())
        self.setFixedHeight(min(height, self.max_height) if self.parentWidget() else height)
        self.setAccessibleDescription(f"{self.title}. {self.text}")
        self.update()

    def _lay_out(self, width: float) -> int:
        """Set the title and every part at the present size, and return their height."""
        theme, title = self._workspace.theme, [Block(self.heading)] * bool(self.heading)
        self._layouts = [
            TextLayout(title, theme, round(TITLE * self.em), width),
            *(TextLayout(part, theme, self.em, width) for part in self.parts),
        ]
        return math.ceil(self._top + max((each.height for each in self._layouts[1:]), default=0))

    @property
    def _top(self) -> float:
        gap = BELOW_TITLE * self.em * (4 if self._is_alone else 1)
        return self._layouts[0].height + gap if self.heading else 0.0

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ParentChange and (parent := self.parentWidget()):
            parent.installEventFilter(self)
        return super().event(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Fit the words again when the height that they have a share of changes."""
        if isinstance(event, QResizeEvent) and event.size().height() != event.oldSize().height():
            self._fit()
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        left, top = self._corner
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._layouts[0].paint(painter, left, top)
            if self.parts:
                self._layouts[1 + self._part].paint(painter, left, top + self._top)


def _share(frame: QWidget, fraction: float) -> int:
    return round(fraction * frame.height())
