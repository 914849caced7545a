"""A numpy script that solves a Scene's typed problem with its solver.

The formulas enter it as the grammar read them, so they can only ever be arithmetic.
"""

from string import Template
from textwrap import fill

from engine.formulas.spellings import name_parts, python_name
from engine.problems.function.typed import TypedProblem
from engine.problems.scripts.loop import Calls, solver_script
from engine.problems.scripts.opening import opening
from engine.running.run import Run

SCRIPT = '''

@np.errstate(all="ignore")
def f(point):$names
    return np.nan_to_num($formula, nan=np.inf, posinf=np.inf)  # it is infinite where undefined
$constraints

@np.errstate(all="ignore")
def derivative(function, point, h=1e-4):
    """By central differences over four points, which get some eleven digits right.

    Every variable is nudged in the same call, each along a new axis of the points.
    """
    nudges = h * np.eye(len(point)).reshape(len(point), -1, *[1] * (point.ndim - 1))
    up, down, far_up, far_down = (function(point[:, None] + k * nudges) for k in (1, -1, 2, -2))
    return (8 * (up - down) - far_up + far_down) / (12 * h)


def gradient(point):
    return derivative($smooth, point)


x = np.array($start)  # the start
$solver
point = x
print("point", point)
print("f", ${sign}f(point))
'''
CONSTRAINTS = '''

@np.errstate(all="ignore")
def constraints(point):
    """Each must be at most 0, or exactly 0 if it is an equality."""$names
    values = [$formulas
    ]
    return np.stack(np.broadcast_arrays(*values, point[0])[:-1], axis=-1)


is_equality = np.array($is_equality)
'''
CALLS = Calls("f(x)", "gradient(x)", "derivative(gradient, x, h=1e-3)")


def function_script(run: Run, problem: TypedProblem) -> str:
    solver, lasso = solver_script(run, CALLS), run.solver.view_of(problem.objective).lasso
    formula, names, is_maximized = problem.formula, _names(problem), problem.typed.is_maximized
    python = f"-({formula.python})" if is_maximized else formula.python
    if {*formula.tape().names_in([formula.place])}.isdisjoint(problem.names):
        python += " + 0 * point[0]"
    constraints = Template(CONSTRAINTS).substitute(
        names=names,
        formulas="".join(f"\n        {each.python}," for each in formula.stated),
        is_equality=[each.sign == "=" for each in formula.stated],
    )
    penalty = f"np.tensordot({lasso.tolist()}, np.abs(near), 1)"
    body = Template(SCRIPT).substitute(
        names='\n    """The function, negated, since the solver minimizes."""' * is_maximized
        + names,
        formula=python,
        constraints=constraints * bool(formula.constraints),
        smooth=f"lambda near: f(near) - {penalty}" if lasso.any() else "f",
        start=run.start.tolist(),
        solver=solver.text,
        sign="-" * is_maximized,
    )
    return opening("A function", "maximized" if is_maximized else "minimized", solver) + body


def _names(problem: TypedProblem) -> str:
    """Return the lines that give each variable and each letter its value."""
    values, counts = problem.objective.values, problem.formula.counts
    parts = map(name_parts, (*problem.names, *values))
    stems = dict.fromkeys(stem for stem, number in parts if number)
    listed = ", ".join(map(python_name, problem.names))
    unpacked = fill(listed, 92, subsequent_indent=" " * 5)
    lines = [
        *(f"{stem}_ = {{}}" for stem in stems),
        f"{listed} = point" if 1 < len(problem.names) < 4 else f"({unpacked},) = point",
        *(f"{python_name(k)} = {counts.get(k, float(value))!r}" for k, value in values.items()),
    ]
    return "".join(f"\n    {line}" for line in lines)
