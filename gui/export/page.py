"""A Slide laid out for a picture of some size, with a line that says which step it shows."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from PySide6.QtCore import QAbstractAnimation, QEvent, QPoint, QRect, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget
from shiboken6 import delete

from engine.common.errors import InputError
from engine.common.progress import Progress
from engine.export.credit import data_credit
from engine.export.request import FILMS, ExportRequest, Size
from engine.scene.pipeline import Results
from engine.scene.views import VIEWS, ViewName
from engine.viewmodels.layout import shown_views
from gui.export.fitting import (
    cuts_caption,
    min_visible_fraction,
    omission_note,
    overflows,
    trim_tables,
)
from gui.export.fonts import PlainTheme, use_plain_glyphs
from gui.export.footer import PageFooter
from gui.export.furniture import hide_controls, strip_card
from gui.export.offscreen import OffscreenWorkspace, offscreen_workspace
from gui.slides.slide import Slide
from gui.toolkit.exception_guard import Guarded
from gui.toolkit.style import apply_theme
from gui.toolkit.theme import THEMES
from gui.toolkit.widgets.export_mode import EXPORTING
from gui.views.base.plot import Plot

SLIDE_EMS, PLOT_EMS, MIN_PLOT_EMS = (68, 42), (42, 32), (31, 22)
"""Type is sized so that a slide or a plot has this many ems across and down."""
LEGIBLE_EM = 13
MIN_EM, MAX_EM = 14, 28
"""A picture whose em would lie outside this range is laid out at another size and scaled."""
SHRINK_FACTOR, MIN_TABLE_SCALE, MIN_CAPTION_SCALE = 0.9, 0.5, 0.15
"""Type shrinks by this factor until everything fits, but not below these scales."""
MARGIN, PRINT_MARGIN = 0.5, 1.5
VECTOR_FORMATS = (".svg", ".pdf")
STEPLESS_VIEWS = {"rows", "summary", "pairs", "histogram", "second-histogram", "code", "outcome"}


def em_for(size: Size, view: ViewName | None) -> float:
    """Return the type size for a picture. A small plot gives up room to keep its type legible."""

    def fitting(ems: tuple[int, int]) -> float:
        return min(size.width / ems[0], size.height / ems[1])

    if view is None:
        return fitting(SLIDE_EMS)
    if VIEWS[view].is_strip:
        return fitting((SLIDE_EMS[0], 12))
    return max(fitting(PLOT_EMS), min(fitting(MIN_PLOT_EMS), LEGIBLE_EM))


class ExportPage(Guarded, QWidget):
    """An ExportPage lays out a slide and a footer at an export's size, and draws them."""

    def __init__(self, workspace: OffscreenWorkspace, request: ExportRequest, size: Size) -> None:
        super().__init__()
        self.setProperty(EXPORTING, True)
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.workspace, self.request, self.extent = workspace, request, size
        self.slide = Slide(workspace, on_paper=request.is_handout and not request.has_every_stop)
        self.slide.setParent(self)
        self.slide.only = (request.view,) if request.view else ()
        self.scale = 1.0
        """The picture has this many pixels for each pixel of the widgets."""
        self._theme = THEMES[request.theme.replace("-", " ").capitalize()]
        if request.format in VECTOR_FORMATS:
            self._theme = PlainTheme(**vars(self._theme))

    def compose(self, results: Results, step: float, em: float) -> None:
        """Show finished runs at a step, and return once every view is complete."""
        view = self.request.view
        if view and not VIEWS[view].suits(results.problem):
            needs = " and ".join(each.noun for each in VIEWS[view].needs)
            raise InputError(f"The view “{view}” needs {needs}.")
        if self.request.is_bare and not view:
            self.slide.only = shown_views(results)  # which leaves out the caption
        self._lay_out(em)
        self.show()
        self.workspace.show_results(results, step)
        self.workspace.settle()
        hide_controls(self)
        if self.request.format in VECTOR_FORMATS:
            use_plain_glyphs(self)
        if self.request.is_bare:
            for card in self.slide.shown.values():
                strip_card(card)
        self.workspace.explainer.guess = self.request.guess
        self.workspace.explainer.go_to_stage(self.request.stage)
        self.workspace.settle()
        self._place_slide()  # a note on a table that is cut may have taken another line
        self.workspace.settle()
        trim_tables(self.slide)
        for plot in self.findChildren(Plot):
            plot.frame_afresh()
            if self.request.format not in FILMS or self.scale != 1:
                plot.draw_directly()
        self.workspace.settle()

    def draw(self, painter: QPainter) -> None:
        for animation in self.findChildren(QAbstractAnimation):
            animation.stop()
        for plot in self.slide.cards.plots:
            plot.explain(plot.explains or self.request.explains)
        painter.save()
        painter.fillRect(QRect(0, 0, *self.extent), QColor(self.workspace.theme.card))
        painter.scale(self.scale, self.scale)
        self.render(painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)
        painter.restore()
        self.workspace.check()

    def image(self) -> QImage:
        image = QImage(*self.extent, QImage.Format.Format_RGB32)
        if image.isNull():
            raise InputError("There isn't enough memory for a picture of that size.")
        with QPainter(image) as painter:
            self.draw(painter)
        return image

    @property
    def title(self) -> str:
        return self.slide.caption.title or ", ".join(VIEWS[name].title for name in self.slide.shown)

    @property
    def footer(self) -> PageFooter:
        playback = self.workspace.playback
        has_steps = not STEPLESS_VIEWS.issuperset(self.slide.shown)
        return PageFooter(
            " · ".join(filter(None, [self.request.footnote, omission_note(self.slide)])),
            f"Step {playback.step:,} of {playback.last:,}" * has_steps,
            data_credit(self.request.scene),
        )

    def event(self, event: QEvent) -> bool:
        """Swallow update requests, so that the page is painted only by `draw`."""
        return event.type() == QEvent.Type.UpdateRequest or super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.request.is_bare:
            with QPainter(self) as painter:
                self.footer.draw(painter, self.workspace.theme, self.contentsRect())

    def _lay_out(self, em: float) -> None:
        most = round(em) if self.request.format in FILMS else MAX_EM  # its bitmaps stay of use
        theme = replace(self._theme, em=max(min(round(em), most), MIN_EM))
        self.scale = 1.0 if theme.em == round(em) else em / theme.em
        self.workspace.restyle(theme)
        apply_theme(self, theme)
        if self.request.is_bare:
            self.slide.setStyleSheet("#card { border: none; }")
        self.resize(*(int(side / self.scale + 1e-6) for side in self.extent))
        self.setContentsMargins(*[theme.px(PRINT_MARGIN) * self.request.is_handout] * 4)
        self._place_slide()

    def _place_slide(self) -> None:
        theme = self.workspace.theme
        margin = theme.px(MARGIN)
        foot = margin if self.request.is_bare else self.footer.height(theme)
        self.slide.setGeometry(self.contentsRect().adjusted(margin, margin, -margin, -foot))


@contextmanager
def composed_page(
    request: ExportRequest, results: Results, size: Size, progress: Progress
) -> Iterator[ExportPage]:
    """Yield a page that is ready to draw, with its type shrunk as far as its content needs."""
    share, em = 1.0, em_for(size, request.view)
    while True:
        with offscreen_workspace(results.scene, progress) as workspace:
            page = ExportPage(workspace, request, size)
            try:
                page.compose(results, request.step, share * em)
                if not _gains_by_shrinking(page.slide, share):
                    yield page
                    return
            finally:
                workspace.close()
                delete(page)
        share *= SHRINK_FACTOR


def _gains_by_shrinking(slide: Slide, share: float) -> bool:
    if cuts_caption(slide) or overflows(slide):
        return share * SHRINK_FACTOR > MIN_CAPTION_SCALE
    shown = min_visible_fraction(slide)
    return shown < 1 and share * min(shown + 0.15, SHRINK_FACTOR) > MIN_TABLE_SCALE
