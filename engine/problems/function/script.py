"""A numpy script that minimizes a Scene's function with its solver.

The formula enters it as the grammar read it, so it can only ever be arithmetic.
"""

from string import Template

from engine.formulas.parser import python_name
from engine.problems.function.problem import FunctionProblem
from engine.problems.scripts.loop import Calls, solver_script
from engine.problems.scripts.opening import opening
from engine.running.run import Run

SCRIPT = '''

@np.errstate(all="ignore")
def f(point):
    $variables = point$values
    return np.nan_to_num($formula, nan=np.inf, posinf=np.inf)  # it is infinite where undefined


@np.errstate(all="ignore")
def derivative(function, point, h=1e-4):
    """By central differences over four points, which get some eleven digits right."""

    def slope(nudge):
        near = function(point + nudge) - function(point - nudge)
        return (8 * near - function(point + 2 * nudge) + function(point - 2 * nudge)) / (12 * h)

    return np.array([slope(nudge) for nudge in h * np.eye(len(point))])


def gradient(point):
    return derivative($smooth, point)


x = np.array($start)  # the start
$solver
point = x
print("point", point)
print("f", f(point))
'''
CALLS = Calls("f(x)", "gradient(x)", "derivative(gradient, x, h=1e-3)")


def function_script(run: Run, problem: FunctionProblem) -> str:
    solver, lasso = solver_script(run, CALLS), run.solver.view_of(problem.objective).lasso
    values = [
        f"\n    {python_name(name)} = {float(each)!r}"
        for name, each in problem.objective.values.items()
    ]
    body = Template(SCRIPT).substitute(
        values="".join(values),
        variables=", ".join(problem.names) if len(problem.names) > 1 else f"({problem.names[0]},)",
        formula=problem.formula.python,
        smooth=f"lambda near: f(near) - np.abs(near) @ {lasso.tolist()}" if lasso.any() else "f",
        start=run.start.tolist(),
        solver=solver.text,
    )
    return opening("A function", "minimized", solver) + body
