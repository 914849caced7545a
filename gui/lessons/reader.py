"""The sidebar's Scenes tab while a lesson is read: its contents, and the open scene's sliders."""

from collections.abc import Callable

from engine.export.credit import data_credit
from engine.lessons.sliders import exposed
from engine.scene.pipeline import Results
from gui.lessons.scene_list import SceneList
from gui.lessons.session import LessonSession
from gui.panels.form import Form, Rebuilt
from gui.panels.number_slider import NumberSlider
from gui.toolkit.widgets.basics import Panel, button, column, label, row


class LessonReader(Panel):
    def __init__(self, session: LessonSession, edit: Callable[[], object]) -> None:
        super().__init__("plain", margins=(0.55, 0.55), gap=0.6)
        self._session, workspace = session, session.workspace
        self.summary = label(style="quiet", wrap=True)
        self.scenes = SceneList(session, is_editable=False)
        self.sliders = Rebuilt(workspace, exposed, self._build_sliders)
        self.credit = label(style="quiet", wrap=True)
        tip = "Change the captions, and see their LaTeX and the lecturer’s notes"
        self.edit = button("Edit the lesson", edit, tip=tip)
        self.reset = button("↺ reset", session.reset, "link", "Go back to the scene as it was (R)")
        self.reset.setAccessibleName("Reset the scene")
        self._heading = label("TRY IT", "section")
        trials = column(row(self._heading, None, self.reset), self.sliders, gap=2)
        self.setLayout(column(self.summary, (self.scenes, 1), trials, self.credit, self.edit))
        session.changed.connect(self._show)
        self._show()

    def _build_sliders(self, results: Results) -> Form:
        form = Form(self._session.workspace)
        for number in exposed(results):
            form.box.addWidget(NumberSlider(form.workspace, number, has_range=False))
        return form

    def _show(self) -> None:
        scene = self._session.scene
        self.summary.setText(self._session.lesson.summary[:300])
        self.credit.setText(data_credit(scene) if scene else "")
        self._heading.setVisible(bool(scene and scene.sliders))
        self.reset.setEnabled(self._session.is_modified)
        self.reset.setVisible(self._session.is_modified or not self._heading.isHidden())
        for each in (self.summary, self.credit):
            each.setVisible(bool(each.text()))
