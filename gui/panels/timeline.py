"""Play, pause, step, scrub, go to a step, and the speed."""

from collections.abc import Callable
from functools import lru_cache, partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton

from engine.common.formatting import parse_number, whole_number
from engine.viewmodels.pace import Pace
from gui.panels.typed import TypedField
from gui.state.playback import SPEEDS
from gui.state.workspace import Workspace
from gui.toolkit.exception_guard import Guarded
from gui.toolkit.widgets.basics import Caption, Panel, label, row, with_tooltip
from gui.toolkit.widgets.dropdown import Dropdown, Menu
from gui.toolkit.widgets.focus_ring import LEAVES_KEYS
from gui.toolkit.widgets.slider import Slider

# Polygons in a square from −1 to 1.
FORWARD = (((-0.3, -0.4), (0.4, 0), (-0.3, 0.4)),)
BACK = (((0.3, -0.4), (-0.4, 0), (0.3, 0.4)),)
PAUSE = tuple(((x, -0.36), (x + 0.22, -0.36), (x + 0.22, 0.36), (x, 0.36)) for x in (-0.32, 0.1))
PLAY = (((-0.26, -0.42), (0.46, 0), (-0.26, 0.42)),)
Glyph = tuple[tuple[tuple[float, float], ...], ...]


class TransportButton(Guarded, QAbstractButton):
    def __init__(
        self,
        workspace: Workspace,
        name: str,
        glyph: Glyph,
        act: Callable[[], object],
        tip: str,
        solid: bool = False,
    ) -> None:
        super().__init__(autoRepeat=not solid)
        self.glyph, self._workspace, self._solid = glyph, workspace, solid
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.clicked.connect(lambda: act())
        with_tooltip(self, name, tip)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, lit = self._workspace.theme, self.underMouse() or self.hasFocus()
        normal, hovered = (theme.ink, theme.quiet) if self._solid else (theme.card, theme.hover)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(QRectF(self.rect()).center())
            painter.scale(self.width() / 2, self.width() / 2)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(hovered if lit else normal))
            painter.drawEllipse(QPointF(), 1, 1)
            painter.setBrush(QColor(theme.card if self._solid else theme.ink))
            for polygon in self.glyph:
                painter.drawPolygon([QPointF(*corner) for corner in polygon])


class Timeline(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("timeline", margins=(1.0, 0.55), gap=0.35)
        self._workspace, self._playback = workspace, workspace.playback
        playback, move = workspace.playback, workspace.explainer.move
        control = partial(TransportButton, workspace)
        self.back = control(
            "One step back", BACK, lambda: move(-1), "Go to the iterate before this one (Left)"
        )
        self.play = control(
            "Play or pause",
            PLAY,
            playback.toggle,
            "Play the steps in turn, or pause (Space)",
            solid=True,
        )
        self.forward = control(
            "One step forward", FORWARD, lambda: move(1), "Go to the iterate after this one (Right)"
        )
        self.step = TypedField(
            workspace,
            "Step",
            self._go,
            "The iteration k that is on show; 0 is the start. Type one to go there (G)",
            "strong",
        )
        self.step.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.total = with_tooltip(
            Caption(style="strong"), "Steps", "The steps that the longest run took"
        )
        self.slider = with_tooltip(Slider(size=1.3, marked=True), "Timeline", "Drag to any step")
        self.slider.setProperty(LEAVES_KEYS, True)
        self.slider.slid.connect(lambda share: playback.scrub_to(self._pace.step_at(share)))
        self.speed = Dropdown("Speed", self._fill_speeds, "The speed of playback (] and [)")
        counter = label("Step", "strong"), self.step, self.total
        self.setLayout(
            row(self.back, self.play, self.forward, *counter, (self.slider, 1), self.speed)
        )
        playback.moved.connect(self._show_step)
        playback.switched.connect(self._show_state)
        workspace.restyled.connect(self._restyle)
        workspace.changed.connect(lambda: self.setHidden(workspace.scene.is_words_alone))
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)  # so that a lesson's Next button stays where it is
        self.setSizePolicy(policy)
        self._restyle()
        self._show_state()

    @property
    def _hides_length(self) -> bool:
        """Return whether to hide the run's length, which would spoil a prediction."""
        return self._workspace.scene.views.hides_ahead and not self._playback.is_at_the_end

    @property
    def _pace(self) -> Pace:
        return Pace(max(self._playback.step, 100)) if self._hides_length else self._playback.pace

    def ask_for_step(self) -> None:
        self._playback.pause()
        self.step.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _go(self, text: str) -> None:
        step = whole_number(parse_number(text.replace(",", "")))
        self._playback.go_to(min(step, self._playback.last))
        self._show_step()

    def _fill_speeds(self, menu: Menu) -> None:
        titles = {speed: f"{speed:g}×" for speed in SPEEDS}
        menu.one_of(titles, self._playback.speed, self._playback.set_speed)

    def _show_step(self) -> None:
        playback, px = self._playback, self._workspace.theme.px
        digits = len(f"{self._pace.last:,}")
        self.step.setFixedWidth(px(1.4 + 0.66 * max(digits, 3)))
        self.total.setFixedWidth(px(1.9 + 0.66 * max(digits, 3)))
        self.step.show_text(f"{playback.step:,}")
        self.total.show_text("of ?" if self._hides_length else f"of {playback.last:,}", steady=True)
        self.slider.set_fraction(self._pace.share(playback.step), _marks(self._pace))

    def _show_state(self) -> None:
        self.play.glyph = PAUSE if self._playback.playing else PLAY
        self.play.update()
        self.speed.show_text(f"Speed {self._playback.speed:g}×")

    def _restyle(self) -> None:
        theme = self._workspace.theme
        for key, ems in ((self.back, 2.4), (self.play, 3.0), (self.forward, 2.4)):
            key.setFixedSize(theme.px(ems), theme.px(ems))
        self.slider.set_colours(theme, theme.ink)
        self._show_step()


@lru_cache(maxsize=1)
def _marks(pace: Pace) -> list[tuple[float, str]]:
    steps = [0, *(10**power for power in range(len(str(pace.last))))]
    if pace.last <= 12:
        steps = list(range(pace.last + 1))
    return [(pace.share(step), f"{step:,}") for step in steps]
