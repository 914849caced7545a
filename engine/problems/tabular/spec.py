"""What a Scene says of any problem that learns from a table: the table, and its model."""

import dataclasses
from pathlib import PurePath
from typing import Any, ClassVar, Self

from msgspec.structs import asdict, replace

from engine.common.errors import Interpretation
from engine.common.plain import Plain, converted, from_plain, to_plain
from engine.common.values import require
from engine.core import capabilities as can
from engine.core.parameters import SliderSpec
from engine.core.problem import Problem
from engine.problems.spec import AddOption, BuildContext, Example, ProblemSpec
from engine.problems.tabular import options as table_options
from engine.problems.tabular.model import NORMS, Model, preset_model
from engine.problems.tabular.problem import table_of
from engine.problems.tabular.sample import Sample, choose_sample
from engine.problems.tabular.target import Undecided
from engine.tables.datasets import DATASETS, load_table
from engine.tables.source import READING_RULES, Source

SAME_PARAMETERS = {
    "loss",
    "l2",
    "l1",
    "region",
    "radius",
    "test_size",
    "seed",
    "positive",
    "scale_on",
}
"""Changes of the model after which a start and held values still mean what they did."""
SCALES = {
    "l2": SliderSpec("L2 penalty", 0, 1e-4, 10, True, help="The weight of ½‖β‖² in the loss"),
    "l1": SliderSpec("L1 penalty", 0, 1e-4, 1, True, help="The weight of ‖β‖₁ in the loss"),
    "degree": SliderSpec("Degree", 1, 1, 8, is_whole=True, help="The features’ highest power"),
    "test_size": SliderSpec("Test size", 0, 0, 0.9, help="The share of rows that are held out"),
    "seed": SliderSpec("Split’s seed", 0, 0, 20, is_whole=True, help="Picks the rows held out"),
}
RADIUS = SliderSpec(
    "Radius R", 1, 0.01, 100, True, help="The ball’s radius, in the units that the solver works in"
)


class TableSpec(ProblemSpec, frozen=True):
    """The base of the kinds whose problems have the capability `TABLE`."""

    source: Source
    model: Model = Model()

    key: ClassVar = "source"
    other_keys: ClassVar = ("model",)
    noun: ClassVar = "a table"
    list_name: ClassVar = "datasets"
    menu_heading: ClassVar = "Built-in tables"
    offers: ClassVar = ProblemSpec.offers | {can.FINITE_SUM}

    def sample(self, context: BuildContext) -> Sample:
        """Return the rows and columns that the model uses, reading the table only if it is new."""
        if context.earlier and context.earlier[0].table == self.source:
            table = table_of(context.earlier[1]).sample.table
        else:
            table = load_table(self.source, context.progress)
        try:
            return choose_sample(table, self.model)
        except Undecided as undecided:
            if not context.may_guess:
                raise
            return dataclasses.replace(choose_sample(table, undecided.likeliest), guessed=True)

    def resolved(self, problem: Problem) -> Self:
        return replace(self, model=table_of(problem).sample.model)

    @property
    def subject(self) -> str:
        return PurePath(self.source.name).stem

    def menu_title(self, problem: Problem) -> str:
        return DATASETS[self.source.name].title if self.source.name in DATASETS else problem.title

    def changed(self, **fields: Any) -> Self:
        """Return this spec with these fields of its model changed."""
        return replace(self, model=replace(self.model, **fields))

    def interpreted(self, interpretation: Interpretation) -> Self:
        """Return this spec with an answer about its table, which undoes no earlier answer."""
        model = dict(interpretation.model)
        if "categorical" in model:
            model["categorical"] = (*dict.fromkeys(self.model.categorical + model["categorical"]),)
        return self.changed(**model).with_table(self.source.interpreted(interpretation))

    def keeps_view_in(self, edited: ProblemSpec) -> bool:
        return self.model == model_of(edited)

    def has_same_columns(self, other: ProblemSpec) -> bool:
        models = self.model, model_of(other)
        return len({(each.target, each.family, each.features) for each in models}) == 1

    def has_same_parameters(self, other: ProblemSpec) -> bool:
        if not isinstance(other, TableSpec):
            return False
        theirs = asdict(other.model)
        return all(
            theirs[name] == mine or name in SAME_PARAMETERS
            for name, mine in asdict(self.model).items()
        )

    @property
    def numbers(self) -> dict[str, tuple[SliderSpec, float]]:
        scales = SCALES | ({"radius": RADIUS} if self.model.region in NORMS else {})
        return {name: (scale, getattr(self.model, name)) for name, scale in scales.items()}

    def without_sliders(self) -> object:
        return self.changed(l1=0.0, l2=0.0, radius=1.0)

    @property
    def table(self) -> Source:
        return self.source

    def with_table(self, source: Source) -> Self:
        return replace(self, source=source)

    @classmethod
    def examples(cls) -> dict[str, Example]:
        return {
            name: Example(
                each.title, f"{each.summary}.", each.credit, cls(Source(name), preset_model(name))
            )
            for name, each in DATASETS.items()
        }

    @classmethod
    def add_options(cls, add: AddOption) -> None:
        table_options.add_reading(add)
        table_options.add_model(add)

    @classmethod
    def from_options(cls, options: dict[str, Any]) -> Self:
        return cls(Source(options["source"]), preset_model(options["source"]))

    def with_options(self, options: dict[str, Any]) -> Self:
        source = replace(self.source, **table_options.among(options, Source))
        model = table_options.overridden(self.model, table_options.among(options, Model))
        return replace(self, source=source, model=model)

    @property
    def is_constrained(self) -> bool:
        return self.model.region is not None

    def default_solver(self, usual: str) -> str:
        if self.model.region:
            return "sqp"
        return "proximal-gradient" if self.model.l1 else usual

    @classmethod
    def from_plain(cls, scene: Plain) -> Self:
        """Return a scene's spec. With no target, a dataset has its preset; "" is guessed."""
        stated = scene["source"]
        source = from_plain(
            {"name": stated} if isinstance(stated, str) else stated, Source, "source"
        )
        require(bool(source.name), 'It needs a source, as in source = "penguins".')
        model = dict(converted(scene.get("model", {}), Plain, "model"))
        if "=" in str(model.get("region")):  # as on the command line
            model |= table_options.parse_region(str(model["region"]))
        if model.get("target") == "":
            del model["target"]
        elif "target" not in model:
            model = to_plain(preset_model(source.name)) | model
        return cls(source, from_plain(model, Model, "model"))

    def to_plain(self) -> Plain:
        source, model = to_plain(self.source), to_plain(self.model)
        if self.model.target is None and self.source.name in DATASETS:
            model = {"target": "", **model}
        return {"source": self.source.name if len(source) == 1 else source, "model": model}

    def from_format_1(self) -> Self:
        """Format 1 has none of the later rules, so columns keep their names and their units."""
        if self.source.name in DATASETS or self.source.rules_off:
            return self
        return self.with_table(replace(self.source, rules_off=READING_RULES))

    def as_format_1(self) -> Self | None:
        old = self.with_table(replace(self.source, rules_off=()))
        return old if old.from_format_1() == self else None


def model_of(spec: ProblemSpec) -> Model:
    """Return a spec's model. It is empty for one with no table, which a table's view may meet."""
    return spec.model if isinstance(spec, TableSpec) else Model()
