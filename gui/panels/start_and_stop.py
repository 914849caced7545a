"""Where the runs start, which parameters are held, and when the runs stop."""

from functools import partial

from PySide6.QtCore import Qt

from engine.common.errors import InputError
from engine.common.formatting import column_label, whole_number
from engine.core.config import StopRule
from engine.scene.pipeline import Results
from engine.scene.start import Start, by_name, parse_entry, parse_start, start_values
from gui.panels.form import Form, Rebuilt, as_typed
from gui.panels.typed import TypedField
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import Caption, button, label, row, with_tooltip

MAX_LISTED, FEW = 100, 3
WHOLE_TIP = "Set some by name, as in x1=2, x5=0. Or give a list, or one number for them all"
START_TIP = "Where every run begins. Type a number, or a formula in the sliders, such as kappa"
RULES: dict[StopRule, str] = {
    "auto": "At the optimum",
    "gradient": "Gradient norm < ε",
    "step": "Step length < ε",
    "loss": "Change in loss < ε",
    "never": "Never",
}


class StartForm(Form):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.choice(
            "Stopping criterion",
            RULES,
            lambda results: results.scene.stop.rule,
            lambda rule: workspace.change_stop(rule=rule),
            "When a run counts as finished",
        )
        tolerance = Form(workspace)
        tolerance.number(
            "Tolerance ε",
            lambda results: results.scene.stop.tolerance,
            lambda value: workspace.change_stop(tolerance=value),
            "The run ends once the criterion’s quantity is below this",
        )
        self.box.addWidget(tolerance)
        self.follow(
            lambda results: tolerance.setVisible(results.scene.stop.rule not in ("auto", "never"))
        )
        self.number(
            "Max. steps",
            lambda results: results.scene.stop.max_steps,
            lambda value: workspace.change_stop(max_steps=whole_number(value)),
            "A run that takes this many steps is stopped",
        )
        zeros = button(
            "↺ reset", lambda: workspace.change(start=None), "link", "Go back to the usual start"
        )
        heading = with_tooltip(label("Starting point", "quiet"), "Starting point", START_TIP)
        self.box.addLayout(row(heading, None, zeros))
        self.box.addWidget(
            Rebuilt(workspace, lambda results: results.problem.all_names, self._parameters)
        )

    def _parameters(self, results: Results) -> Form:
        form, problem = Form(self.workspace), results.problem
        if len(problem.all_names) > FEW:
            whole = TypedField(self.workspace, "The whole start", self._set_all, WHOLE_TIP, "")
            whole.setPlaceholderText(f"{problem.all_names[-1]}=2, a list, or one for all")
            form.follow(lambda results: whole.show_text(""))
            form.box.addWidget(whole)
        for j, name in enumerate(problem.all_names[:MAX_LISTED]):
            title = Caption(style="quiet")
            symbol = problem.symbol(j)
            is_named = problem.label(name) != symbol
            title.show_text(f"{symbol} {column_label(name, unit=False)}" if is_named else symbol)
            tip = f"Where {name} starts, or is held, in the solver’s units. It can be a formula"
            value = TypedField(self.workspace, f"Start of {name}", partial(self._set, j), tip, "")
            value.setAlignment(Qt.AlignmentFlag.AlignRight)
            form.follow(partial(_show_start, value, j))
            hold = form.switch(
                "hold",
                partial(_is_held, j),
                partial(self._hold, j),
                f"Keep {name} fixed at this value",
            )
            hold.setAccessibleName(f"Hold {name}")
            form.box.addLayout(row((title, 5), (value, 4), hold))
        if len(problem.all_names) > MAX_LISTED:
            form.remark(lambda results: f"Only the first {MAX_LISTED} are listed.")
        return form

    def _set(self, j: int, text: str) -> None:
        if results := self.workspace.results:
            start = results.whole_start
            start = (*start[:j], parse_entry(text), *start[j + 1 :])
            self._ask(results, start, set(results.problem.free.tolist()))

    def _set_all(self, text: str) -> None:
        if (results := self.workspace.results) and text.strip():
            typed, old, names = parse_start(text), results.whole_start, results.problem.all_names
            free = results.problem.free.tolist()
            given = by_name(typed, names)
            if not given and len(typed) not in (1, len(names)):
                raise InputError(f"Give {len(names)} values, or one for them all, or names.")
            given = given or dict(enumerate(typed) if typed[1:] else dict.fromkeys(free, typed[0]))
            self._ask(results, tuple(given.get(j, each) for j, each in enumerate(old)), set(free))

    def _hold(self, j: int, held: bool) -> None:
        if results := self.workspace.results:
            free = set(results.problem.free.tolist())
            self._ask(results, results.whole_start, free - {j} if held else free | {j})

    def _ask(self, results: Results, start: Start, free: set[int]) -> None:
        values = start_values(start, {name: each for name, (_, each) in results.numbers.items()})
        names = results.problem.all_names
        hold = tuple((name, values[j]) for j, name in enumerate(names) if j not in free)
        views = self.workspace.scene.views.changed(bounds=None)
        self.workspace.change(start=start, hold=hold, views=views)


def _show_start(field: TypedField, j: int, results: Results) -> None:
    entry = results.whole_start[j]
    field.show_text(entry if isinstance(entry, str) else as_typed(entry))


def _is_held(j: int, results: Results) -> bool:
    return j not in results.problem.free
