"""The form for the open scene's title, caption, notes, stops, views and sliders."""

from collections.abc import Collection
from functools import partial
from itertools import groupby
from typing import Any

from PySide6.QtWidgets import QLayout, QWidget

from engine.common.errors import InputError
from engine.lessons.captions import part_at
from engine.lessons.sliders import MAX_SLIDERS, ExposedSlider, exposable, exposed, exposed_names
from engine.lessons.stops import parse_stops, stops_of, typed_stops, usual_stops, with_stop
from engine.scene.pipeline import Results
from engine.scene.scene import Stops, parts_of
from engine.scene.views import VIEWS, ViewName
from engine.viewmodels.layout import shown_views
from gui.lessons.boxes import LineBox, TextBox
from gui.lessons.session import LessonSession
from gui.panels.form import Form, Rebuilt
from gui.panels.number_slider import RangeForm
from gui.toolkit.widgets.basics import Caption, Panel, button, column, label, row, with_tooltip
from gui.toolkit.widgets.dropdown import Dropdown, Menu

CAPTION_HINT = "$maths$, $$display$$, **bold**, -\u2060\u00a0item, {steps}, --- for a next part"
CAPTION_TIP = (
    "What the audience reads. Put LaTeX between dollar signs, or between two of them for a line "
    "of its own. Write *italic* and **bold**. Begin a line with - or 1. for a list, and with > "
    "for a theorem. {steps}, {loss}, {status}, "
    "{step_size}, {condition} and {accuracy} quote the run, and {steps@2} the second solver's. "
    "A line of --- begins the part that shows from the next stop on."
)
STOPS_TIP = "The steps that Page Down plays to, as in: 0 10 1000 end. The scene opens at the first."


class SceneForm(Panel):
    def __init__(self, session: LessonSession) -> None:
        super().__init__("plain", margins=(0, 0), gap=0.42)
        self._session, self._workspace = session, session.workspace
        self._stops_shown: tuple[int | None, Stops] | None = None
        self.heading = label(style="section")
        self.title = LineBox(
            "Scene title", lambda text: self._edit(title=text), "Shown above the plots", "Title"
        )
        self.caption = TextBox("Scene caption", self._type_caption, CAPTION_TIP, "Caption", 5)
        self.notes = TextBox(
            "Scene notes",
            lambda text: self._edit(notes=text),
            "Never projected, but anyone who has the file can read them",
            "",
            2,
        )
        self.stops = LineBox("Stops", self._type_stops, STOPS_TIP)
        self.stops.editingFinished.connect(self._leave_stops)
        self.error_label = label(style="alarm", wrap=True)
        here = button("+ This step", self._add_stop, "link", "Add the step on show to the stops")
        self.views = Dropdown("Views on the slide", self._fill_views, "What is shown to the hall")
        self.sliders = Dropdown(
            "Sliders on the slide",
            self._fill_sliders,
            "Numbers to move while reading or presenting",
        )
        hint = with_tooltip(label(CAPTION_HINT, "quiet", wrap=True), "Caption hint", CAPTION_TIP)
        self._of_runs = Panel("plain", margins=(0, 0), gap=0.42)
        self._of_runs.setLayout(
            column(
                _beside("Stops", row((self.stops, 1), here, gap=2)),
                self.error_label,
                _beside("Views", self.views),
                _beside("Sliders", self.sliders),
                Rebuilt(self._workspace, exposed, self._build_ranges),
            )
        )
        self.setLayout(
            column(
                *(self.heading, self.title, (self.caption, 3), hint),
                (column(Caption("Notes, for you alone", "quiet"), self.notes, gap=2), 1),
                self._of_runs,
            )
        )
        self.error_label.hide()
        session.changed.connect(self._show)
        self._workspace.changed.connect(self._show_choices)
        self._show()

    def _edit(self, **fields: Any) -> None:
        try:
            self._session.edit_presentation(**fields)
        except InputError as error:
            self._workspace.refused.emit(error, None)
            self._show()

    def _show(self) -> None:
        scene, place = self._session.scene, self._session.place
        if scene is None or place is None:
            return
        self.heading.setText(f"SCENE {place + 1}")
        self._of_runs.setVisible(not scene.is_words_alone)
        self.title.show_text(scene.title)
        self.caption.show_text(scene.caption)
        self.notes.show_text(scene.notes)
        self.stops.setPlaceholderText(typed_stops(usual_stops(scene)))
        if (place, scene.stops) != self._stops_shown:
            self._stops_shown = place, scene.stops
            self.stops.show_text(typed_stops(scene.stops))
            self.error_label.hide()
        self._show_choices()

    def _show_choices(self) -> None:
        self.views.show_text(", ".join(VIEWS[name].title for name in self._views()))
        results = self._workspace.results
        titles = [_title(each, results) for each in exposed(results)] if results else []
        self.sliders.show_text(", ".join(titles) or "None")

    def _type_caption(self, text: str) -> None:
        """Store the caption, and move the cursor to the stop whose part is being typed."""
        self._edit(caption=text)
        if scene := self._session.scene:
            playback, stops = self._workspace.playback, stops_of(scene)
            typed = text[: self.caption.textCursor().position()]
            part = min(len(parts_of(typed)), len(stops)) - 1
            if part != part_at(scene, playback.step, playback.last):
                playback.go_to(stops[part])

    def _type_stops(self, text: str) -> None:
        """Store the stops but leave the box's text, which may end in an unfinished “end”."""
        try:
            stops = parse_stops(text.removesuffix("en").removesuffix("e"))
        except InputError as error:
            self.error_label.setText(str(error))
            self.error_label.show()
            return
        self.error_label.hide()
        self._stops_shown = self._session.place, stops
        self._edit(stops=stops)

    def _leave_stops(self) -> None:
        if self.error_label.isHidden():
            self._stops_shown = None
            self._show()

    def _add_stop(self) -> None:
        if scene := self._session.scene:
            playback = self._workspace.playback
            self._edit(stops=with_stop(scene, playback.step, playback.last))

    def _views(self) -> tuple[ViewName, ...]:
        scene, results = self._session.scene, self._workspace.results
        return (scene.show if scene else ()) or (shown_views(results) if results else ())

    def _fill_views(self, menu: Menu) -> None:
        def choose(ticked: tuple[str, ...]) -> None:
            kept = [name for name in self._views() if name in ticked]  # their order is the layout
            self._edit(show=tuple(dict.fromkeys((*kept, *ticked))))

        menu.command("The page’s usual views", lambda: self._edit(show=()))
        menu.addSeparator()
        results = self._workspace.results
        suited = {
            n: view.title for n, view in VIEWS.items() if results and view.suits(results.problem)
        }
        menu.some_of(suited, self._views, choose, 1)

    def _sliders(self) -> tuple[str, ...]:
        scene, results = self._session.scene, self._workspace.results
        return exposed_names(scene, results) if scene and results else ()

    def _fill_sliders(self, menu: Menu) -> None:
        if not (results := self._workspace.results):
            return
        menu.heading(f"Up to {MAX_SLIDERS}")
        for group, numbers in groupby(exposable(results).values(), lambda each: each.group):
            titles = {each.name: _title(each, results) for each in numbers}
            menu.section(group)
            menu.some_of(titles, self._sliders, partial(self._choose_sliders, titles))

    def _choose_sliders(self, group: Collection[str], ticked: tuple[str, ...]) -> None:
        kept = [name for name in self._sliders() if name in ticked or name not in group]
        if len(names := tuple(dict.fromkeys((*kept, *ticked)))) <= MAX_SLIDERS:
            self._edit(sliders=names)

    def _build_ranges(self, results: Results) -> Form:
        form = Form(self._workspace, gap=0.2)
        for number in exposed(results):
            ends = RangeForm(self._workspace, number, lambda ranges: self._edit(ranges=ranges))
            form.add(f"Range of {_title(number, results)}", ends)
        return form


def _title(number: ExposedSlider, results: Results) -> str:
    is_one_of_many = len(results.runs) > 1 and number.place is not None
    return (
        f"{number.title} ({results.labels[number.place or 0]})" if is_one_of_many else number.title
    )


def _beside(title: str, control: QWidget | QLayout) -> QLayout:
    return row((Caption(title, "quiet"), 1), (control, 3))
