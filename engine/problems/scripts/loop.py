"""The passages of a script that run a solver: its own source, its settings, and a loop.

A solver that can't be copied gives way to one that can, and the script and the user are told so.
"""

import re
from contextlib import suppress
from string import Template
from typing import NamedTuple

import numpy as np

from engine.common.errors import InputError
from engine.core.config import SolverConfig
from engine.core.curvature import diagonalize
from engine.core.objective import Objective, Point, slopes_with_lasso
from engine.core.solver import Procedure, Rule, State
from engine.problems.scripts import constrained
from engine.problems.scripts.excerpt import Excerpt, NotPortable
from engine.running.run import Run
from engine.solvers.catalog import SOLVERS

MAX_STEPS = 1_000_000
SUBSTITUTES = ("newton", "proximal-gradient", "nelder-mead")
METHODS = {
    "value": "(self, x):\n        return $value",
    "at": "(self, x):\n        return Point(x, self.value(x), $gradient)",
    "observe": " = at",
    "at_before_curvature": " = at",
    "at_each": "(self, points):\n        return (np.array([self.value(x) for x in points]),)",
    "steepest": "(self, point):\n        slopes = slopes_with_lasso(point.x, point.gradient, "
    "self.lasso)\n        return point._replace(gradient=slopes)",
    "hessian": "(self, x):\n        return $hessian",
    "curvature": "(self, x, expected=False):\n        return diagonalize($curvature)",
}
"""What follows the name of each method that a solver may call on its objective."""


class Calls(NamedTuple):
    """Calls are the expressions in the free parameters x that give a script its objective."""

    value: str
    gradient: str
    hessian: str
    information: str = ""
    """The Hessian that a statistical model expects, if that differs."""
    batch_gradient: str = ""
    """The gradient as the rows in `batch` estimate it."""


class SolverScript(NamedTuple):
    title: str
    imports: set[str]
    text: str
    """It takes `x` from the start to the last iterate."""
    caveat: str = ""
    """A sentence that says that the solver in focus isn't the one that is run, or else ""."""


def solver_script(run: Run, calls: Calls) -> SolverScript:
    """Return code that repeats a run, or else code that solves its problem in another way."""
    if len(run.problem.objective.constraints):
        return _constrained_script(run, calls)
    if not run.entry.is_plugin:
        with suppress(NotPortable):
            return _script(run, calls)
    why = "is in a file of its own" if run.entry.is_plugin else "needs more than numpy"
    for name in SUBSTITUTES:
        with suppress(InputError, NotPortable):
            other = Run(run.problem, SOLVERS[name], SolverConfig(name), run.start, run.stop)
            caveat = f"The script runs {other.solver.title}, not {run.solver.title}, which {why}."
            return _script(other, calls)._replace(caveat=caveat)
    raise InputError("No solver for this problem can be written as a script.")


def _constrained_script(run: Run, calls: Calls) -> SolverScript:
    why = "is in a file of its own" if run.entry.is_plugin else "needs more than numpy"
    title = "a short augmented Lagrangian method"
    caveat = f"The script runs {title} of its own, not {run.solver.title}, which {why}."
    text = Template(constrained.SOURCE).substitute(calls._asdict())
    return SolverScript(title, set(), text, caveat)


def caveat_for(run: Run) -> str:
    """Return what the user must be told if a script can't run this solver, or else ""."""
    return solver_script(run, Calls(*Calls._fields)).caveat


def _script(run: Run, calls: Calls) -> SolverScript:
    method, excerpt = run.method, Excerpt()
    objective = run.solver.view_of(run.problem.objective)
    settings = {each.name: run.settings[each.name] for each in run.solver.in_use(run.settings)}
    if isinstance(method, Rule):
        settings |= method.derived(objective, run.settings)
        before, body = _rule(method, objective, calls, excerpt)
    else:
        before, body = _procedure(method, excerpt)
    adapter = _objective_class(objective, calls, excerpt, before + body)
    values = ", ".join(f"{name}={_literal(value)}" for name, value in settings.items())
    loop = f"for k in range({run.trace.last:_}):  # as many steps as Talweg took\n{body}"
    if not run.outcome:
        loop = (
            f"for k in range({MAX_STEPS:_}):\n    recent = [*recent[-50:], x]\n{body}"
            "    if k > 50 and np.ptp(recent, axis=0).max() <= 1e-13 * np.abs(x).max():\n"
            "        break\n"
        )
        before += "recent = []\n"
    source = re.sub(r"(?m)^([A-Z].* = .*)\n\n\n(?=[A-Z])", r"\1\n", "\n\n\n".join(excerpt.passages))
    text = (
        f"\n# {run.solver.title}, from Talweg's own source.\n\n\n{source}\n\n\n{adapter}"
        f"settings = SimpleNamespace({values})\n{before}{loop}"
    )
    imports = {*excerpt.imports, "from types import SimpleNamespace"} - {"import numpy as np"}
    return SolverScript(run.solver.title, imports, text)


def _rule(rule: Rule, objective: Objective, calls: Calls, excerpt: Excerpt) -> tuple[str, str]:
    """Return the lines that come before the loop, and its body."""
    initial, update = rule.initial(objective), excerpt.add(rule.update)
    vectors = (
        f"{name}={_literal(initial[name]) if name in initial else 'np.zeros(len(x))'}"
        for name in rule.update.state_names
    )
    slope, first = calls.gradient, ""
    if rule.ahead:
        first = f"    ahead = {excerpt.add(rule.ahead)}(x, None, state, settings, k)\n"
        slope = re.sub(r"\bx\b", "ahead", slope)
    elif rule.batches:
        if not (slope := calls.batch_gradient):
            raise NotPortable("minibatches")
        first = (
            f"    shuffled, (first, end) = {excerpt.add(rule.batches)}(objective, settings, k, 1)\n"
            "    batch = shuffled[first:end]\n"
        )
    return (
        f"state = SimpleNamespace({', '.join(vectors)})\n",
        f"{first}    x = {update}(x, {slope}, state, settings, k)\n",
    )


def _procedure(procedure: Procedure, excerpt: Excerpt) -> tuple[str, str]:
    first = f"{excerpt.add(State)}(objective.at(x))"
    if procedure.begin is not Procedure.begin:
        first = f"{excerpt.add(procedure.begin, 'begin')}(objective, objective.at(x), settings)"
    step = excerpt.add(procedure.step)
    return (
        f"state = {first}\n",
        f"    state = {step}(objective, state, settings)\n    x = state.point.x\n",
    )


def _objective_class(objective: Objective, calls: Calls, excerpt: Excerpt, loop: str) -> str:
    """Return a class with whatever the solver asks of its objective, or "" if it asks nothing."""
    code = "".join([*excerpt.passages, loop])
    asked = {*re.findall(r"(?<![\w.])objective\.(\w+)", code)}
    if not asked:
        return ""
    asked |= {"value", "at"} if asked & METHODS.keys() else set()
    asked |= {"lasso"} if "steepest" in asked else set()
    is_expected = "expected=True" in code and calls.information
    expressions = calls._asdict() | {"curvature": is_expected or calls.hessian}
    members = [
        "\n".join(
            f"    {name} = {_literal(getattr(objective, name))}"
            for name in sorted(asked - METHODS.keys())
        )
    ]
    for name, rest in METHODS.items():
        if name in asked:
            member = f"    {'def ' * rest.startswith('(')}{name}{rest}"
            members.append(Template(member).substitute(expressions))
    body = "\n\n".join(filter(None, members))
    for helper in (Point, diagonalize, slopes_with_lasso):
        if f"{helper.__name__}(" in body:
            excerpt.add(helper)
    return (
        f'class Objective:\n    """The problem, as the solver asks for it."""\n\n{body}\n\n\n'
        "objective = Objective()\n"
    )


def _literal(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"np.array({value.tolist()!r})"
    if isinstance(value, np.generic):
        value = value.item()
    if not isinstance(value, str | int | float):
        raise NotPortable(repr(value))
    return repr(value)
