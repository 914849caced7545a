"""The problem of minimizing a function of x, or of x and y."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from msgspec import structs

from engine.analysis.reference import Reference
from engine.arrays import Floats
from engine.errors import InputError, listing, unknown
from engine.formulas.grammar import Formula, parse
from engine.formulas.tokens import GREEK, Mistake
from engine.functions.bearings import STARTS, curvature_bound, home_of, is_bowl_shaped, usual_start
from engine.functions.gallery import GALLERY, Known, Slider
from engine.functions.minima import Found, find_minima, kind_of, values_at
from engine.objectives.primitives import length
from engine.objectives.surface import Surface
from engine.problem import Problem
from engine.progress import Progress, quietly
from engine.scene import Bounds, Function, Model, Named, Scene
from engine.solvers.theory import Bowl
from engine.wording import figure


@dataclass(frozen=True, eq=False)
class FunctionProblem(Problem):
    objective: Surface
    formula: Formula
    known: Known | None
    minima: Floats
    """In rows, from the lowest. Local ones are among them, if they were found."""
    home: Floats
    """The lower and the upper corner of the part that is usually shown."""
    is_quadratic: bool

    @property
    def title(self) -> str:
        return self.known.title if self.known else " ".join(self.objective.text.split())

    @property
    def all_names(self) -> tuple[str, ...]:
        return self.formula.variables

    def symbol(self, j: int) -> str:
        return self.all_names[j]

    @property
    def sliders(self) -> dict[str, Slider]:
        return _sliders(self.formula, self.known)

    @cached_property
    def lowest(self) -> Floats:
        """The minima that are as low as any."""
        best = self.reference.loss
        return self.minima[values_at(self.objective, self.minima) <= best + 1e-9 * (1 + abs(best))]

    @property
    def diagnosis(self) -> str | None:
        if self.reference.exists:
            return None
        kind = "lowest point" if len(self.minima) else "minimum"
        if math.isinf(self.reference.loss):
            return f"The function has no {kind}: it falls without bound."
        return (
            f"The function has no {kind}: it falls for ever towards {_rough(self.reference.loss)}."
        )

    @cached_property
    def notes(self) -> tuple[str, ...]:
        values = [f"{name} = {figure(value)}" for name, value in self.objective.values.items()]
        notes = [f"With {listing(values, 10)}."] * bool(values) + [*filter(None, [self.diagnosis])]
        if len(self.lowest) > 1:
            notes.append("The lowest value is reached at more than one point.")
        if not self.known:
            notes.append("Minima were found by a search, which can miss a narrow or distant one.")
        return tuple(notes)

    @cached_property
    def bowl(self) -> Bowl:
        """At the least curved minimum, where a step size is likeliest to settle."""
        return min(
            map(self._bowl_at, self.minima),
            key=lambda bowl: bowl.most or 0,
            default=self._bowl_at(None),
        )

    def _bowl_at(self, x: Floats | None) -> Bowl:
        most = self.objective.most_curvature if self.is_quadratic else None
        hessian = None if x is None else self.objective.hessian(x)
        if x is not None and not is_bowl_shaped(self.objective, x):
            hessian = None
        return Bowl(self.objective.size, most, hessian, hessian)

    def landing(self, x: Floats) -> tuple[float, Bowl]:
        point = self.objective.at(x)
        if kind_of(self.objective, point) != "minimum":
            return self.reference.loss, self.bowl
        level = 1e-7 * (1 + abs(point.loss))
        is_lowest = abs(point.loss - self.reference.loss) < level
        return self.reference.loss if is_lowest else point.loss, self._bowl_at(x)

    @property
    def condition_number(self) -> float | None:
        bowl = self._bowl_at(self.lowest[0]) if self.reference.exists else None
        return bowl.condition_number if bowl and bowl.most else None

    @cached_property
    def gauge(self) -> Floats:
        """From the flattest direction of any minimum."""
        most = self.objective.most_curvature
        bowls = [self._bowl_at(x) for x in self.minima[:8]]
        least = min(
            (bowl.curvatures[0] if bowl.most else 1e-6 * most for bowl in bowls), default=most
        )
        return np.eye(self.objective.size) / (least * self.reference.size)

    @property
    def best_coefficients(self) -> Floats:
        best = self.parameters(self.reference.parameters)
        return best if self.reference.exists else best * np.nan


def build_function(
    function: Function, hold: Named, progress: Progress = quietly
) -> FunctionProblem:
    formula, known = formula_of(function.text)
    text = known.formula if known else function.text
    values = {name: each.default for name, each in _sliders(formula, known).items()}
    for name, value in function.values:
        if GREEK.get(name, name) not in values:
            raise unknown("letter", name, values)
        values[GREEK.get(name, name)] = value
    for name, slider in (known.sliders if known else {}).items():
        if slider.is_logarithmic and values[name] < slider.low:
            raise InputError(f"{name} must be at least {slider.low:g}.")
    variables, held = formula.variables, {name.strip().lower(): value for name, value in hold}
    for name in held.keys() - variables:
        raise unknown("variable", name, variables)
    free = np.array([j for j, name in enumerate(variables) if name not in held], dtype=np.int64)
    if len(free) == 0:
        raise InputError("Every variable is held, so nothing is left to minimize. Release one.")
    names = tuple(variables[j] for j in free)
    objective = Surface(text, names, values | held, np.zeros(len(free)))
    with np.errstate(all="ignore"):
        if known and not held:
            found = Found(minima := np.array(known.minima, float), objective.value(minima[0]), True)
        else:
            found = find_minima(objective, progress)
        home = _corners(known.home)[:, free] if known else home_of(found, len(free))
        usual = [np.array(known.start, float)[free]] if known else []
        if len(found.minima) and not found.is_attained:  # most starts would fall for ever
            usual += [
                found.minima[0] + 0.3 * np.array(STARTS[1])[: len(free)] * np.ptp(home, axis=0) / 2
            ]
        start = usual_start(objective, home, usual, found.minima)
        bound, is_quadratic = curvature_bound(objective, home, start, found)
    origin = np.array([held.get(name, 0.0) for name in variables])
    return FunctionProblem(
        replace(objective, home=start, curvature_bound=bound),
        _reference(found, start),
        free,
        origin,
        formula,
        known,
        found.minima,
        home,
        is_quadratic,
    )


def formula_of(text: str) -> tuple[Formula, Known | None]:
    """A lone word that isn't a formula was probably meant for one of the gallery."""
    known = GALLERY.get(text.strip().lower())
    try:
        return parse(known.formula if known else text), known
    except Mistake as error:
        mistake, word = error, text.strip()
        if len(word) > 3 and word.replace("-", "").isalpha() and error.end - error.start > 3:
            mistake = Mistake(str(unknown("function", word, GALLERY)), 0, len(text))
    mistake.text = text
    raise mistake


def retyped(scene: Scene, text: str) -> Scene:
    """With another formula, whose letters keep their values. So does the start, if it fits."""
    assert scene.function
    (old, known), (new, _) = formula_of(scene.function.text), formula_of(text)
    values = {name: each.default for name, each in (known.sliders if known else {}).items()}
    kept = tuple(
        each for each in (values | dict(scene.function.values)).items() if each[0] in new.letters
    )
    scene = structs.replace(scene, function=Function(text, kept))
    if new.variables == old.variables:
        return scene
    return structs.replace(
        scene, model=Model(), start=None, views=structs.replace(scene.views, bounds=None)
    )


def _sliders(formula: Formula, known: Known | None) -> dict[str, Slider]:
    symbols = {name: symbol for symbol, name in GREEK.items()}
    return (
        known.sliders
        if known
        else {name: Slider(symbols.get(name, name)) for name in formula.letters}
    )


def _corners(bounds: Bounds) -> Floats:
    return np.array(structs.astuple(bounds), dtype=float).reshape(2, 2).T


def _reference(found: Found, start: Floats) -> Reference:
    size = len(start)
    best, nothing = found.minima[0] if len(found.minima) else start, np.empty((size, 0))
    return Reference(
        loss=found.infimum,
        parameters=best,
        separation="none",
        separated_rows=0,
        aliased=np.empty(0, dtype=np.int64),
        basis=np.eye(size),
        flat=nothing,
        runaway=nothing,
        inverse_hessian=np.eye(size),
        covariance=None,
        size=1 + length(best),
        is_attained=found.is_attained,
    )


def _rough(number: float) -> str:
    return figure(round(number, 6), 4)
