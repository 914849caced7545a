"""The main window. It puts the parts together, and holds no state of its own."""

import math
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QGridLayout

from gui.export.commands import export_commands
from gui.lessons.consent_notice import ConsentNotice
from gui.lessons.controller import LessonController
from gui.lessons.folder import usual_folder
from gui.lessons.modified_note import ModifiedNote
from gui.lessons.pager import Pager
from gui.lessons.session import LessonSession
from gui.panels.opening import Opener
from gui.panels.sidebar import Sidebar
from gui.panels.solver_files.notice import SolverFileNotice
from gui.panels.timeline import Timeline
from gui.presenting.presenter import Presenter
from gui.shell.error_banner import ErrorBanner
from gui.shell.header import Header
from gui.shell.help.commands import help_commands
from gui.shell.help.welcome import Welcome
from gui.shell.pages.optimize import OptimizePage
from gui.shell.pages.tabs import PageTabs
from gui.slides.caption import CaptionView
from gui.state.workspace import Workspace
from gui.toolkit.actions import Actions, Command
from gui.toolkit.style import apply_theme
from gui.toolkit.theme import THEMES, em_for
from gui.toolkit.widgets.basics import Panel, column, container, row
from gui.toolkit.widgets.dropdown import Menu
from gui.toolkit.widgets.top_window import TopWindow
from gui.views.step.modes import MODES

RESIZE_PAUSE_MS = 150


class Window(TopWindow):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setWindowTitle("Talweg")
        self.setAcceptDrops(True)
        self.workspace = workspace
        apply_theme(self, workspace.theme)
        self.session, self.caption = LessonSession(workspace), CaptionView(workspace)
        self.controller = controller = LessonController(self.session, self)
        folder = partial(usual_folder, self.session)
        self.opener = Opener(workspace, self, controller.file_actions.open_lesson, folder)
        self.banner = ErrorBanner(self.session, self.opener, controller.tables)
        self.welcome = Welcome(workspace, self.opener, controller.show_gallery)
        self.solver_file_notice = SolverFileNotice(workspace, self)
        self.consent_notice = ConsentNotice(self.session, self)
        self.sidebar = Sidebar(
            workspace, self.opener, controller.build_editor, ModifiedNote(self.session)
        )
        self.timeline = Timeline(workspace)
        self.optimize = OptimizePage(workspace)
        self.page_tabs = PageTabs(workspace, self.optimize)
        self.presenter = Presenter(self.session, self, self.consent_notice.confirm_before)
        self.pager = Pager(
            self.session, self.presenter.clicker.forward, self.presenter.clicker.back
        )
        self.header = Header(controller, self.page_tabs.tabs.values(), self.presenter.toggle)
        self.commands = Actions(self._commands(), self, self.header.bar)
        self.presenter.shared_actions = self.commands.of("Edit", "Play", "View", "Present", "Quit")
        self._add_submenus()
        self._assemble()
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFocus()
        self._resized = QTimer(self, singleShot=True, interval=RESIZE_PAUSE_MS)
        self._resized.timeout.connect(lambda: self._use_theme(workspace.theme.name))
        workspace.restyled.connect(lambda: apply_theme(self, workspace.theme))
        controller.editor_wanted.connect(partial(self.sidebar.select_tab, "Scenes"))
        self.session.changed.connect(self.commands.refresh)
        controller.set_up_wanted.connect(partial(self.sidebar.select_tab, "Set-up"))
        for tab in self.page_tabs.tabs.values():
            tab.clicked.connect(controller.leave_slide)
        self.presenter.switched.connect(self._follow_presenter)
        controller.slide_switched.connect(self._follow_presenter)
        self.session.views_on_slide = self._views_on_slide

    def _views_on_slide(self) -> tuple[str, ...]:
        if self.presenter.screen:
            return tuple(self.presenter.projection.slide.shown)
        return tuple(self.controller.slide.shown) if self.controller.shows_slide else ()

    def _follow_presenter(self) -> None:
        """Show a reader the slide. While presenting, hide the plots, to draw them only once."""
        presenter, controller = self.presenter, self.controller
        slide = controller.slide if controller.shows_slide else None
        cover = presenter.console if presenter.has_two_screens else self.page_tabs.waiting
        self.page_tabs.set_overlay(cover if presenter.screen else slide)
        self.caption.setVisible(not (presenter.screen or slide))
        self.pager.allow(not presenter.screen)
        self.header.present.setText("Stop" if presenter.screen else "Present")
        self.commands.refresh()

    def _add_submenus(self) -> None:
        screens = self.commands.menus["Present"].submenu("Present on")
        screens.aboutToShow.connect(partial(self.presenter.fill_screens, screens))
        file = self.commands.menus["File"]
        recent = Menu(file, "Open recent")
        recent.aboutToShow.connect(
            partial(self.controller.preferences.fill_recent, recent, self.opener.open_path)
        )
        for heading in reversed(self.opener.headings):
            self.opener.fill_examples(menu := Menu(file, heading), heading)
            file.insertMenu(file.actions()[1], menu)
        file.insertMenu(file.actions()[1], recent)

    def _assemble(self) -> None:
        controller, top = self.controller, Qt.AlignmentFlag.AlignTop
        pages = QGridLayout()  # passing messages lie over the page, so that the plots stay put
        pages.addWidget(container(column(self.caption, (self.page_tabs, 1), gap=0)), 0, 0)
        pages.addWidget(self.banner, 0, 0, top)
        pages.addWidget(
            controller.toast, 0, 0, Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignRight
        )
        body = Panel("plain", margins=(0.7, 0.7), gap=0.7)
        notices = [self.welcome, controller.recovery.notice, controller.tables]
        notices += [self.consent_notice, self.solver_file_notice]
        body.setLayout(
            row(self.sidebar, (column(*notices, (column((pages, 1), self.pager, gap=0), 1)), 1))
        )
        self.setCentralWidget(container(column(self.header, (body, 1), self.timeline, gap=0)))
        self.setMinimumSize(860, 460)

    def _commands(self) -> list[Command]:
        playback, explainer = self.workspace.playback, self.workspace.explainer

        def step(title: str, arrow: str, by: int, tip: str) -> Command:
            keys = self.presenter.keys(f"{arrow}|Shift+{arrow}", presenting=f"Shift+{arrow}")
            return Command("Play", title, keys, partial(explainer.move, by), tip=tip)

        return [
            *self.opener.commands(),
            *self.controller.file_commands(),
            Command("File", "Quit", "Ctrl+Q", self.close, begins_group=True, tip="Close Talweg"),
            *self.controller.edit_commands(),
            Command(
                "Play", "Play or pause", "Space", playback.toggle, tip="Watch the solvers step"
            ),
            step("One step forward", "Right", 1, tip="Show the next iterate"),
            step("One step back", "Left", -1, tip="Show the iterate before"),
            Command("Play", "First step", "Home", lambda: playback.go_to(0), tip="Go to the start"),
            Command(
                "Play",
                "Last step",
                "End",
                lambda: playback.go_to(math.inf),
                tip="Go to where the run ends",
            ),
            Command(
                "Play", "Go to a step…", "G", self.timeline.ask_for_step, tip="Type its number"
            ),
            Command(
                "Play",
                "Faster",
                "]",
                lambda: playback.set_speed(playback.speed * 2),
                tip="Play at twice the speed",
            ),
            Command(
                "Play",
                "Slower",
                "[",
                lambda: playback.set_speed(playback.speed / 2),
                tip="Play at half the speed",
            ),
            *(
                Command(
                    "Play", mode.title, mode.key, partial(mode.toggle, self.workspace), tip=mode.tip
                )
                for mode in MODES
            ),
            Command(
                "Play",
                "Follow the next solver",
                "N",
                self.workspace.focus_next,
                tip="Explain another solver’s steps",
            ),
            *(
                Command(
                    "View",
                    name,
                    f"Ctrl+{number}",
                    partial(self.page_tabs.select_tab, name),
                    tip=f"Turn to the {name} page",
                )
                for number, name in enumerate(self.page_tabs.tabs, 1)
            ),
            Command(
                "View",
                "Next theme",
                "T",
                self._use_next_theme,
                begins_group=True,
                tip="Change the colours",
            ),
            *(
                Command(
                    "View",
                    f"{name} theme",
                    "",
                    partial(self._use_theme, name),
                    tip="Use its colours in the window and on slides",
                )
                for name in THEMES
            ),
            *export_commands(self.controller.document, self),
            *self.presenter.commands(),
            *help_commands(
                self.workspace,
                self,
                self.welcome.show,
                lambda: self.commands.show_keys(),
                self.header.open_menus,
            ),
        ]

    def _use_theme(self, name: str) -> None:
        self.workspace.restyle(replace(THEMES[name], em=em_for(self.width(), self.height())))

    def _use_next_theme(self) -> None:
        names = [*THEMES]
        self._use_theme(names[(names.index(self.workspace.theme.name) + 1) % len(names)])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setFocus()
            self.banner.hide()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resized.start()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(self.opener.can_take(event.mimeData()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.opener.take(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.controller.file_actions.may_close())
        if event.isAccepted():
            self.hide()
            self.workspace.close()
