"""The main window. It puts the parts together, and holds no state of its own."""

import math
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QMainWindow, QMenuBar, QSizePolicy

from engine.data.datasets import DATASETS
from engine.errors import InputError
from engine.scene import Scene
from engine.solvers.catalog import SOLVERS
from engine.solvers.solver import Unsuited
from gui.actions import Actions, Command
from gui.anatomy.modes import MODES
from gui.export.commands import export_commands
from gui.lessons.course import Course
from gui.pages.book import Book
from gui.pages.optimize import OptimizePage
from gui.panels.banner import Banner
from gui.panels.opening import Opener
from gui.panels.sidebar import Sidebar
from gui.panels.timeline import Timeline
from gui.presenting.presenter import Presenter
from gui.slides.caption import CaptionView
from gui.style import dress
from gui.theme import THEMES, em_for
from gui.widgets.basics import Caption, Panel, column, holding, row
from gui.widgets.dropdown import Menu
from gui.workspace import Workspace

RESIZE_PAUSE_MS = 150


class Window(QMainWindow):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setWindowTitle("Talweg")
        self.setAcceptDrops(True)
        self.workspace = workspace
        dress(self, workspace.theme)
        self.opener = Opener(workspace, self)
        self.name, self.banner = Caption("Talweg", "name"), Banner()
        self.sidebar, self.timeline = Sidebar(workspace, self.opener), Timeline(workspace)
        self.optimize = OptimizePage(workspace)
        pages = {"Optimize": lambda: self.optimize, "Results": self._build_results}
        self.book = Book(workspace, {"Data": self._build_data, **pages})
        self.course, self.caption = Course(workspace), CaptionView(workspace)
        self.bar = QMenuBar()
        self.presenter = Presenter(self.course, self)
        self.commands = Actions(self._commands(), self, self.bar)
        self.presenter.shared_actions = self.commands.of("Edit", "Play", "View", "Present")
        screens = self.commands.menus["Present"].submenu("Present on")
        screens.aboutToShow.connect(partial(self.presenter.fill_screens, screens))
        file = self.commands.menus["File"]
        built_in = Menu(file, "Built-in tables")
        self.opener.fill_datasets(built_in)
        file.insertMenu(file.actions()[1], built_in)
        file.insertSeparator(file.actions()[-1])
        self._assemble()
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFocus()
        self._resized = QTimer(self, singleShot=True, interval=RESIZE_PAUSE_MS)
        self._resized.timeout.connect(lambda: self._use_theme(workspace.theme.name))
        workspace.restyled.connect(lambda: dress(self, workspace.theme))
        workspace.changed.connect(self._show_name)
        workspace.refused.connect(self._say)
        workspace.accepted.connect(self.banner.hide)
        self.course.changed.connect(self.commands.refresh)
        self.presenter.switched.connect(self._follow_presenter)

    def _follow_presenter(self) -> None:
        """The plots are drawn once: in the projection, if there is one."""
        presenter = self.presenter
        cover = presenter.console if presenter.has_two_screens else self.book.waiting
        self.book.cover_with(cover if presenter.screen else None)
        self.caption.setVisible(not presenter.screen)
        self.commands.refresh()

    def _build_data(self) -> Panel:
        from gui.pages.data import DataPage

        return DataPage(self.workspace)

    def _build_results(self) -> Panel:
        from gui.pages.results import ResultsPage

        return ResultsPage(self.workspace)

    def _assemble(self) -> None:
        header = Panel("bar", margins=(1.0, 0), gap=0.6)
        self.bar.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        header.setLayout(row((self.name, 1), *self.book.tabs.values(), (row(None, self.bar), 1)))
        body = Panel("plain", margins=(0.7, 0.7), gap=0.7)
        pages = QGridLayout()  # the banner lies over the page, so that the plots stay put
        pages.addWidget(holding(column(self.caption, (self.book, 1), gap=0)), 0, 0)
        pages.addWidget(self.banner, 0, 0, Qt.AlignmentFlag.AlignTop)
        body.setLayout(row(self.sidebar, (pages, 1)))
        self.setCentralWidget(holding(column(header, (body, 1), self.timeline, gap=0)))
        self.setMinimumSize(860, 560)

    def _commands(self) -> list[Command]:
        playback, explainer = self.workspace.playback, self.workspace.explainer
        return [
            Command("File", "Open a table…", "Ctrl+O", self.opener.browse),
            Command("File", "Paste cells as a table", "Ctrl+V", self.opener.paste),
            Command("File", "How it was read…", "Ctrl+I", self.opener.adjust),
            Command("File", "Quit", "Ctrl+Q", self.close),
            Command(
                "Edit", "Undo", "Ctrl+Z", self.course.undo, lambda: self.course.history.can_undo
            ),
            Command(
                "Edit",
                "Redo",
                "Ctrl+Shift+Z|Ctrl+Y",
                self.course.redo,
                lambda: self.course.history.can_redo,
            ),
            Command("Play", "Play or pause", "Space", playback.toggle),
            Command("Play", "One step forward", "Right", partial(explainer.move, 1)),
            Command("Play", "One step back", "Left", partial(explainer.move, -1)),
            Command("Play", "First step", "Home", lambda: playback.go_to(0)),
            Command("Play", "Last step", "End", lambda: playback.go_to(math.inf)),
            Command("Play", "Go to a step…", "G", self.timeline.ask_for_step),
            Command("Play", "Faster", "]", lambda: playback.set_speed(playback.speed * 2)),
            Command("Play", "Slower", "[", lambda: playback.set_speed(playback.speed / 2)),
            *(
                Command("Play", mode.title, mode.key, partial(mode.toggle, self.workspace))
                for mode in MODES
            ),
            Command("Play", "Follow the next solver", "N", self.workspace.focus_next),
            *(
                Command("View", name, f"Ctrl+{number}", partial(self.book.turn_to, name))
                for number, name in enumerate(self.book.tabs, 1)
            ),
            *(
                Command("View", f"{name} theme", "", partial(self._use_theme, name))
                for name in THEMES
            ),
            Command("View", "Next theme", "T", self._use_next_theme),
            *export_commands(self.course, self),
            *self.presenter.commands(),
            Command("Help", "Show the keys", "?", lambda: self.commands.show_keys()),
        ]

    def _use_theme(self, name: str) -> None:
        self.workspace.restyle(replace(THEMES[name], em=em_for(self.width(), self.height())))

    def _use_next_theme(self) -> None:
        names = [*THEMES]
        self._use_theme(names[(names.index(self.workspace.theme.name) + 1) % len(names)])

    def _show_name(self) -> None:
        if results := self.workspace.results:
            source = results.scene.source.name
            name = (
                DATASETS[source].title if source in DATASETS else results.problem.sample.table.name
            )
            self.name.show_text(name)
            self.setWindowTitle(f"{name} – Talweg".replace("[*]", "[*][*]"))

    def _say(self, error: InputError, scene: Scene | None) -> None:
        """A file that is there, but couldn't be used, may only need to be read another way."""
        if scene and isinstance(error, Unsuited):
            remedy = partial(self.workspace.replace_unsuited, scene, error)
            self.banner.say(str(error), (f"Use {SOLVERS[error.instead].title}", remedy))
        elif (
            scene
            and scene.source != self.workspace.scene.source
            and Path(scene.source.name).is_file()
        ):
            self.banner.say(str(error), ("Look at it…", partial(self.opener.adjust, scene.source)))
        else:
            self.banner.say(str(error))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resized.start()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(self.opener.can_take(event.mimeData()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.opener.take(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()
        self.workspace.close()
