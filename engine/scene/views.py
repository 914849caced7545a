"""The catalog of views, and the part of a Scene that says how the results are looked at."""

from typing import Any, Literal, NamedTuple, Self, TypeVar

from msgspec.structs import replace

from engine.common.errors import unknown
from engine.common.plain import Plain, check_keys, converted, from_plain, to_plain
from engine.common.values import Value, require
from engine.core.capabilities import (
    CONSTRAINTS,
    GRADIENT,
    ROW_ARITHMETIC,
    SMOOTH_CONSTRAINTS,
    TABLE,
    TWO_CLASSES,
    TWO_PARAMETERS,
    Capability,
)
from engine.core.problem import Problem
from engine.scene.view_settings import (
    DataSettings,
    DualSettings,
    IterateSettings,
    KktSettings,
    LandscapeSettings,
    LossSettings,
    PredictionSettings,
    SurfaceSettings,
    SweepSettings,
)

S = TypeVar("S", bound=Value)
ViewName = str
PageName = Literal["tables", "plots", "optimize", "results"]
"""The first two are the sheets of the Data page."""


class View(NamedTuple):
    """A view as the engine knows it. The window pairs a drawing with its name.

    Attributes
    ----------
    title : str
    needs : tuple of Capability
        It is offered only for a problem that has them all.
    settings : type or None
        A frozen value whose fields are saved with a Scene, and read with `scene.views[settings]`.
    place : {"", "main", "strip"}
        A main view can take either of two places on the Optimize page. A strip is wide and low.
    tab : str
        A view with this tooltip has a tab beneath the plots, where it gets its size hint's height.

    Examples
    --------
    >>> VIEWS["strain"] = View("Strain", (GRADIENT,), StrainSettings, "main")  # doctest: +SKIP
    """

    title: str
    needs: tuple[Capability, ...] = ()
    settings: type[Value] | None = None
    place: Literal["", "main", "strip"] = ""
    tab: str = ""

    @property
    def is_strip(self) -> bool:
        return self.place == "strip"

    def suits(self, problem: Problem) -> bool:
        return problem.capabilities.issuperset(self.needs)


VIEWS = {
    "landscape": View("Landscape", (), LandscapeSettings, "main"),
    "loss": View("Loss curve", (), LossSettings),
    "surface": View("Surface", (TWO_PARAMETERS,), SurfaceSettings, "main"),
    "map": View("Map", (TABLE,), PredictionSettings, "main"),
    "starts": View("Start map", (), SweepSettings, "main"),
    "settings": View("Settings map", (), SweepSettings, "main"),
    "problem": View("Problem", place="main"),
    "line": View("Line search", place="main"),
    "rates": View("Rates", place="main"),
    "kkt": View("KKT conditions", (CONSTRAINTS, GRADIENT), KktSettings, "main"),
    "dual": View("Duality", (SMOOTH_CONSTRAINTS, GRADIENT), DualSettings, "main"),
    "step": View("Step", place="strip", tab="Why the step at the cursor was taken"),
    "iterates": View(
        "Iterates", (), IterateSettings, "strip", "Each step’s loss, parameters and gradient"
    ),
    "arithmetic": View(
        "By row", (ROW_ARITHMETIC,), place="strip", tab="This step’s arithmetic, row by row"
    ),
    "race": View(
        "Race", place="strip", tab="Each solver’s steps, evaluations, gap and rate of convergence"
    ),
    "coefficients": View(
        "Coefficients", place="strip", tab="Where each solver is at the cursor, beside the optimum"
    ),
    "code": View("Code", tab="The source that runs for this solver"),
    "outcome": View("Outcome", place="strip"),
    "rows": View("Rows", (TABLE,), DataSettings),
    "summary": View("Summary", (TABLE,), DataSettings, "strip"),
    "pairs": View("Pairs", (TABLE,), DataSettings),
    "histogram": View("Histogram", (TABLE,), DataSettings),
    "second-histogram": View("Second histogram", (TABLE,), DataSettings),
    "estimates": View("Estimates", (TABLE,), place="strip"),
    "curve": View("The family’s curve", (TABLE,), PredictionSettings),
    "accuracy": View("Accuracy", (TABLE,), PredictionSettings),
    "prediction": View("Prediction", (TABLE,), PredictionSettings),
    "learning": View("Loss per row", (TABLE,)),
    "roc": View("ROC curve", (TWO_CLASSES,), PredictionSettings),
    "likelihood": View("Likelihood", (TABLE,)),
}


def tabbed_views() -> dict[ViewName, View]:
    """Return the views that have a tab beneath the plots."""
    return {name: view for name, view in VIEWS.items() if view.tab}


def check_view_names(names: tuple[ViewName | None, ...], key: str) -> None:
    for name in names:
        if name is not None and name not in VIEWS:
            raise unknown(key, name, VIEWS)


class Views(Value, frozen=True):
    """How the results are looked at. Changing this reruns no solver."""

    page: PageName = "optimize"
    focus: int = 0
    """The solver whose steps are explained, and that the map follows."""
    panel: ViewName = "step"
    """The tab that is open beneath the plots."""
    large: ViewName | None = None
    small: ViewName | None = None
    """What the Optimize page shows in place of the landscape, and in place of the map."""
    fine: bool = False
    """Whether the arrow keys go through the phases inside a step."""
    predict: bool = False
    """Whether each step is hidden until it is revealed."""
    follow: bool = False
    """Whether the landscape zooms to the step at the cursor."""
    suspense: bool = False
    """Whether the runs are hidden beyond the cursor."""
    settings: tuple[Any, ...] = ()
    """The views' own settings that differ from their defaults, in the catalog's order."""

    def __post_init__(self) -> None:
        require(self.focus >= 0, "The solver in focus is counted from 0.")
        if self.panel not in (tabs := tabbed_views()):
            raise unknown("views.panel", self.panel, tabs)
        check_view_names((self.large,), "views.large")
        check_view_names((self.small,), "views.small")

    def __getitem__(self, kind: type[S]) -> S:
        return next((each for each in self.settings if type(each) is kind), None) or kind()

    def changed(self, **fields: Any) -> Self:
        """Return these views with some fields changed, whether their own or any view's."""
        parts = (
            replace(
                self[kind],
                **{name: fields.pop(name) for name in kind.__struct_fields__ if name in fields},
            )
            for kind in _kinds_of_settings()
        )
        settings = tuple(each for each in parts if each != type(each)())
        return replace(self, settings=settings, **fields)

    @property
    def hides_ahead(self) -> bool:
        return self.suspense or self.predict

    @property
    def dissects(self) -> bool:
        """Whether a mode for looking into single steps is on."""
        return self.fine or self.predict or self.follow

    @classmethod
    def from_plain(cls, table: object) -> Self:
        fields, kinds = dict(converted(table, Plain, "views")), _kinds_of_settings()
        known = [name for name in cls.__struct_fields__ if name != "settings"]
        known += [name for kind in kinds for name in kind.__struct_fields__]
        check_keys(fields, known, "views key")
        parts = [
            from_plain(
                {name: fields.pop(name) for name in kind.__struct_fields__ if name in fields},
                kind,
                "views",
            )
            for kind in kinds
        ]
        return replace(from_plain(fields, cls, "views"), settings=tuple(parts)).changed()

    def to_plain(self) -> Plain:
        parts = (replace(self, settings=()), *self.settings)
        return {name: each for part in parts for name, each in to_plain(part).items()}


def _kinds_of_settings() -> list[type[Value]]:
    return [*dict.fromkeys(view.settings for view in VIEWS.values() if view.settings)]
