"""One page of the manual, set in the window's theme."""

from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QRegularExpression, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QFont,
    QImage,
    QResizeEvent,
    QTextBlock,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextTable,
)
from PySide6.QtWidgets import QTextBrowser, QTextEdit

from engine.viewmodels.manual import anchor, patterns
from gui.state.workspace import Workspace
from gui.toolkit.exception_guard import Guarded
from gui.toolkit.theme import faded
from gui.toolkit.widgets.source_box import FACES

TEXT_SIZE, HEADING_SIZES = 1.1, (1.9, 1.4, 1.2)
"""These are in ems."""
MARKDOWN = (
    QTextDocument.MarkdownFeature.MarkdownDialectGitHub
    | QTextDocument.MarkdownFeature.MarkdownNoHTML
)


class ManualPage(Guarded, QTextBrowser):
    """A ManualPage shows a Markdown file. It follows no link itself, but emits `anchorClicked`."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(openLinks=False)
        self.setObjectName("card")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.path = Path()
        self._workspace = workspace

    def show_page(self, path: Path) -> None:
        self.path, theme, text = path, self._workspace.theme, path.read_text("utf-8")
        document = self.document()
        self.setExtraSelections([])
        document.setMarkdown(text if path.suffix == ".md" else f"```\n{text}\n```", MARKDOWN)
        document.setDocumentMargin(theme.px(1.4))
        document.setIndentWidth(theme.px(1.8))
        (edit := QTextCursor(document)).beginEditBlock()
        for block in self._blocks():
            self._style_block(block)
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                self._style_table(frame)
        edit.endEditBlock()
        self._fit_images()
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def scroll_to(self, name: str) -> None:
        """Bring the heading with this anchor to the top, or else the top of the page."""
        headings = (each for each in self._blocks() if each.blockFormat().headingLevel() > 1)
        block = next((each for each in headings if anchor(each.text()) == name), None)
        layout = self.document().documentLayout()
        layout.blockBoundingRect(self.document().lastBlock())  # which finishes the layout
        top = layout.blockBoundingRect(block).top() - self._workspace.theme.em if block else 0
        self.verticalScrollBar().setValue(round(top))

    def highlight(self, query: str) -> None:
        """Mark a query's words, and scroll on to the first of them if none is in sight."""
        style, marks = QTextCharFormat(), []
        style.setBackground(faded(self._workspace.theme.negative.colour, 0.3))
        for word in map(QRegularExpression, patterns(query)):
            cursor = QTextCursor(self.document())
            while not (cursor := self.document().find(word, cursor)).isNull():
                marks.append(mark := QTextEdit.ExtraSelection())
                mark.cursor, mark.format = cursor, style
        self.setExtraSelections(marks)
        heights = (self.cursorRect(mark.cursor).bottom() for mark in marks)
        first, bar = min((y for y in heights if y > 0), default=0), self.verticalScrollBar()
        if first > self.viewport().height():
            bar.setValue(bar.value() + first - self.viewport().height() // 2)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_images()

    def _blocks(self) -> Iterator[QTextBlock]:
        return map(self.document().findBlockByNumber, range(self.document().blockCount()))

    def _spans(self, block: QTextBlock) -> Iterator[tuple[QTextCursor, QTextCharFormat]]:
        """Yield a selection of each stretch of a block that has one format, and that format."""
        for span in block.textFormats():
            cursor, start = QTextCursor(block), block.position() + span.start
            cursor.setPosition(start)
            cursor.setPosition(start + span.length, QTextCursor.MoveMode.KeepAnchor)
            yield cursor, QTextCharFormat(span.format)

    def _style_block(self, block: QTextBlock) -> None:
        theme, style, cursor = self._workspace.theme, block.blockFormat(), QTextCursor(block)
        level, is_code = (
            style.headingLevel(),
            style.hasProperty(QTextFormat.Property.BlockCodeFence),
        )
        if is_code:
            style.setBackground(QColor(theme.hover))
            style.setNonBreakableLines(False)
        elif not cursor.currentTable():
            style.setTopMargin(theme.px(1.5 if level > 1 else 0.3 if block.textList() else 0.7))
            style.setBottomMargin(theme.px(0.3 if block.textList() else 0.7))
            spacing = QTextBlockFormat.LineHeightTypes.LineDistanceHeight
            style.setLineHeight(theme.px(0.25), spacing.value)
        cursor.setBlockFormat(style)
        size = HEADING_SIZES[min(level, len(HEADING_SIZES)) - 1] if level else TEXT_SIZE
        for selection, span in self._spans(block):
            is_fixed = is_code or span.fontFixedPitch()
            span.clearProperty(QTextFormat.Property.FontSizeAdjustment)
            span.clearProperty(QTextFormat.Property.FontPointSize)
            span.setProperty(QTextFormat.Property.FontPixelSize, theme.px(size - 0.12 * is_fixed))
            span.setFontFamilies([*FACES, "monospace"] if is_fixed else ["Inter"])
            if span.fontWeight() > QFont.Weight.Normal:
                span.setFontWeight(QFont.Weight.DemiBold)
            if span.isAnchor():
                span.setAnchor(is_link := self._leads_somewhere(QUrl(span.anchorHref())))
                span.setForeground(QColor(theme.positive.colour if is_link else theme.ink))
            selection.setCharFormat(span)

    def _leads_somewhere(self, link: QUrl) -> bool:
        """Return False for a file that only a checkout has, such as a test's."""
        return not link.isRelative() or (self.path.parent / link.path()).exists()

    def _style_table(self, table: QTextTable) -> None:
        theme, style = self._workspace.theme, table.format()
        style.setBorderCollapse(True)
        style.setBorder(theme.hair)
        style.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
        style.setBorderBrush(QColor(theme.rule))
        style.setCellPadding(theme.px(0.45))
        style.setTopMargin(theme.px(0.5))
        style.setBottomMargin(theme.px(0.5))
        table.setFormat(style)
        first = table.cellAt(0, 0)
        if not (cursor := first.firstCursorPosition()).block().text():
            cursor.deleteChar()  # after a block of code, Qt begins the cell with an empty line

    def _fit_images(self) -> None:
        """Scale each image to the page's width, and smoothly, as the document itself would not."""
        document, ratio = self.document(), self.devicePixelRatio()
        room = self.viewport().width() - 2 * document.documentMargin() - 2
        blocks = (
            each for each in self._blocks() if "\N{OBJECT REPLACEMENT CHARACTER}" in each.text()
        )
        for selection, span in (each for block in blocks for each in self._spans(block)):
            if span.isImageFormat():
                style = span.toImageFormat()
                image = QImage(str(self.path.parent / style.name()))
                style.setWidth(width := max(min(room, image.width()), 1))
                smooth = Qt.TransformationMode.SmoothTransformation
                image = image.scaledToWidth(round(width * ratio), smooth)
                document.addResource(QTextDocument.ResourceType.ImageResource, style.name(), image)
                selection.setCharFormat(style)
