"""The passages of a script that keep a model within its region."""

from engine.problems.regression.script.templates import filled
from engine.problems.scripts.loop import Calls, SolverScript
from engine.problems.tabular.problem import TableProblem, table_of
from engine.running.run import Run

TITLE = "accelerated projected gradient"
PROJECTIONS = {
    "nonnegative": "    return np.maximum(slopes, 0)",
    "l2": "    return slopes * radius / max(np.linalg.norm(slopes), radius)",
    "l1": """\
    sums = np.sort(np.abs(slopes))[::-1].cumsum()
    cut = max(((sums - radius) / np.arange(1, len(slopes) + 1)).max(), 0)
    return np.sign(slopes) * np.maximum(np.abs(slopes) - cut, 0)""",
}
LOOP = '''$radius

def project(slopes):
    """The nearest point of the region."""
$projection


def step(x, alpha):
    """Step against the gradient, and return to the region."""
    after = x - alpha * $gradient
$shrink    after[$first:] = project(after[$first:])
    return after


def slope_at(x):
    return $gradient


alpha, ahead, streak = 1.0, x, 0
for k in range(100_000):
    after = step(ahead, alpha)
    change = slope_at(after) - slope_at(ahead)
    if not alpha * np.linalg.norm(change) <= np.linalg.norm(after - ahead):  # it is too long
        alpha /= 2
        continue
    if np.abs(after - ahead).max() <= 1e-14 * np.abs(after).max():
        x = after
        break
    streak = 0 if (ahead - after) @ (after - x) > 0 else streak + 1  # momentum may mislead
    x, ahead = after, after + streak / (streak + 3) * (after - x)
else:
    print("It has not converged. Scale the columns, or allow more steps.")
'''
SHRINK = "    after = np.sign(after) * np.maximum(np.abs(after) - alpha * l1$free, 0)\n"


def region_caveat(run: Run) -> str:
    return f"The script runs {TITLE}, not {run.solver.title}, so its steps differ."


def region_script(run: Run, calls: Calls) -> SolverScript:
    """Return code that solves a confined model by projecting, whichever solver the run has."""
    problem = table_of(run.problem)
    model, is_whole = problem.sample.model, len(problem.free) == len(problem.held)
    text = filled(
        LOOP,
        radius=_radius(problem),
        projection=PROJECTIONS[model.region or ""],
        gradient=calls.gradient,
        shrink=filled(SHRINK, free="" if is_whole else "[free]") * bool(model.l1),
        first=int(model.intercept and 0 in problem.free),
    )
    return SolverScript(TITLE, set(), text, region_caveat(run))


def _radius(problem: TableProblem) -> str:
    """Return the lines that set a ball's radius, less the share of any held terms."""
    model = problem.sample.model
    if model.region == "nonnegative":
        return ""
    lines = f"radius = {model.radius!r}  # in {problem.solver_units}\n"
    if (held := problem.held[model.intercept :]).any():
        l1, l2 = float(abs(held).sum()), float(held @ held)
        rest = f"radius - {l1!r}" if model.region == "l1" else f"np.sqrt(radius**2 - {l2!r})"
        lines += f"radius = {rest}  # what the held terms leave\n"
    return lines
