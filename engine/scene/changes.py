"""Changes to a Scene, and what is kept of it when its problem or a solver is exchanged."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from engine.common.errors import InputError, Interpretation
from engine.core.assessment import Remedy
from engine.core.capabilities import CONSTRAINTS
from engine.core.config import SolverConfig
from engine.core.problem import Problem
from engine.core.solver import Solver, UnsuitableSolver
from engine.problems.spec import ProblemSpec
from engine.scene.scene import USUAL_SOLVERS, Scene
from engine.scene.start import start_values
from engine.scene.views import Views
from engine.solvers.catalog import SOLVERS

NEW_VARIABLE_START = 1.0


def with_other_problem(scene: Scene, spec: ProblemSpec) -> Scene:
    """Return a fresh Scene of a problem, with the solvers that can take it.

    Their settings and the stop rule stay for another function, or the same table read afresh.
    """
    opened = Scene(spec, views=Views(scene.views.page) if spec.table else Views())
    if spec.kind == scene.problem.kind and opened.table_name == scene.table_name:
        start = _carried(named_start(scene), spec)
        opened = replace(opened, solvers=scene.solvers, stop=scene.stop, start=start)
        return opened if spec.table else _with_likely_solvers(opened)
    kept = [
        each.name
        for each in scene.solvers
        if each.is_plugin or spec.offers >= {*SOLVERS[each.name].needs}
    ]
    names = kept if spec.table else dict.fromkeys(kept)
    opened = replace(opened, solvers=tuple(map(SolverConfig, names)) or USUAL_SOLVERS)
    return opened if spec.table else _with_likely_solvers(opened)


def _with_likely_solvers(scene: Scene) -> Scene:
    """Return the Scene with solvers that keep to constraints if, and only if, it has any."""
    spec = scene.problem
    default = spec.default_solver(USUAL_SOLVERS[0].name)
    return _keeping(scene, lambda solver: solver.keeps_constraints == spec.is_constrained, default)


def suited_to_constraints(scene: Scene, problem: Problem) -> Scene:
    """Return the Scene without the solvers that its constraints, or the lack of any, rule out."""

    def suits(solver: Solver) -> bool:
        try:
            solver.check(problem)
        except UnsuitableSolver:
            return not (solver.keeps_constraints or CONSTRAINTS in problem.capabilities)
        return True

    return _keeping(scene, suits, problem.fallback_solvers[0])


def _keeping(scene: Scene, suits: Callable[[Solver], bool], default: str) -> Scene:
    """Return the Scene with the solvers that suit it, or else with the default alone."""
    kept = [each for each in scene.solvers if each.name not in SOLVERS or suits(SOLVERS[each.name])]
    return replace(scene, solvers=tuple(kept) or (SolverConfig(default),))


def with_retyped_problem(scene: Scene, spec: ProblemSpec, earlier: dict[str, float]) -> Scene:
    """Return the Scene with a problem typed over its own, and the start if that still suits.

    `earlier` has the values of a start that a half-typed problem could not keep.
    """
    if spec == scene.problem:
        return scene
    edited = _with_likely_solvers(scene.with_problem(spec))
    if any(isinstance(each, str) for each in edited.start or ()):  # it still follows the sliders
        return edited
    return replace(edited, start=_carried(earlier | named_start(scene), spec))


def named_start(scene: Scene) -> dict[str, float]:
    """Return the start that the user chose, by the names of the problem's variables."""
    names, held = scene.problem.variables, dict(scene.hold)
    numbers = {name: value for name, (_, value) in scene.problem.numbers.items()}
    try:
        start = start_values(scene.start or (), numbers, dict.fromkeys(names, NEW_VARIABLE_START))
    except InputError:
        return {}
    given = names if len(start) == len(names) else [name for name in names if name not in held]
    return dict(zip(given, start, strict=False)) | held if start and names else {}


def _carried(start: dict[str, float], spec: ProblemSpec) -> tuple[float, ...] | None:
    """Return the start of another problem, or None if it should begin at its own default."""
    carried = {name: start.get(name, NEW_VARIABLE_START) for name in spec.variables}
    is_of_use = not start.keys().isdisjoint(carried) and spec.suits_start(carried)
    return tuple(carried.values()) if is_of_use else None


def with_edited_problem(scene: Scene, spec: ProblemSpec) -> Scene:
    """Return the Scene with an edit of its problem. A table's plots follow its model's columns."""
    old, scene = scene.problem, scene.with_problem(spec, scene.problem.keeps_view_in(spec))
    if old.has_same_columns(spec):
        return scene
    return replace(scene, views=scene.views.changed(paired=(), histograms=()))


def remodelled(scene: Scene, **fields: Any) -> Scene:
    """Return the Scene with these fields of its problem changed."""
    return with_edited_problem(scene, scene.problem.changed(**fields))


def interpreted(scene: Scene, interpretation: Interpretation) -> Scene:
    """Return the Scene with an answer to a question about its table."""
    return with_edited_problem(scene, scene.problem.interpreted(interpretation))


def without_unsuited(scene: Scene, error: UnsuitableSolver) -> Scene:
    """Return the Scene with the solver that the error offers, in place of those it rules out."""
    kept = [
        entry
        for entry in scene.solvers
        if entry.name != error.name
        and (entry.is_plugin or error.lack not in SOLVERS[entry.name].needs)
    ]
    offered = [SolverConfig(error.instead)] * all(entry.name != error.instead for entry in kept)
    return replace(scene, solvers=(*offered, *kept))


def remedied(scene: Scene, remedy: Remedy, place: int) -> Scene:
    """Return the Scene with a remedy applied, for the solver at this place in it."""
    old, solvers = scene.solvers[place], list(scene.solvers)
    settings = tuple({**dict(old.settings), **remedy.settings}.items())
    solvers[place] = (
        SolverConfig(remedy.solver) if remedy.solver else SolverConfig(old.name, settings)
    )
    if remedy.changes_units:  # a step size that was chosen suits the old ones
        solvers = [each.setting("step_size", None) for each in solvers]
    stop, start = replace(scene.stop, **remedy.stop), remedy.start or scene.start
    return remodelled(
        replace(scene, solvers=tuple(solvers), stop=stop, start=start), **remedy.problem
    )
