"""What a solver is. It only takes steps: starting, stopping and recording belong to the driver."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from engine.common.arrays import Floats, Integers
from engine.common.errors import InputError, unknown
from engine.common.formatting import figure
from engine.core.anatomy import Anatomy, FormulaTerm, Phase, Polygon, UpdateFormula
from engine.core.capabilities import CONSTRAINTS, GRADIENT, Capability
from engine.core.channels import Channel
from engine.core.config import SolverConfig, StopConfig
from engine.core.objective import Objective, Point
from engine.core.problem import Problem
from engine.core.settings import DefaultContext, Proportion, Setting, Settings, just_above, rounded
from engine.core.theory import ErrorBound, Rate, Spectrum, StepLimits
from engine.core.update import Update


class UnsuitableSolver(InputError):
    """A solver can't work on this problem."""

    def __init__(
        self, sentence: str, brief: str, name: str, instead: str, lack: Capability | None = None
    ) -> None:
        super().__init__(sentence)
        self.brief, self.name, self.instead, self.lack = brief, name, instead, lack


class State(NamedTuple):
    """A State holds all that a run needs in order to go on from an iterate.

    Attributes
    ----------
    point : Point
        The iterate, with its loss and gradient.
    memory : object
        Whatever the method carries from step to step, such as `memory.velocity`.
    length, change : float
        The last step's length and its change of loss, which the stop rules read. They are infinite
        after a step that says nothing of progress, such as a refused one.
    parts : object
        What the last step was made of, for explaining it.
    """

    point: Point
    memory: Any = None
    length: float = math.inf
    change: float = math.inf
    parts: Any = None


def moved(before: Point, after: Point, memory: Any = None, parts: Any = None) -> State:
    """Return the state after a move from one point to another."""
    length = math.dist(after.x.tolist(), before.x.tolist())
    return State(after, memory, length, abs(after.loss - before.loss), parts)


class Step(NamedTuple):
    """A Step is step k of a run, which leads from iterate k to iterate k + 1."""

    objective: Objective
    settings: Settings
    symbols: tuple[str, ...]
    """The symbols of the parameters."""
    k: int
    before: State
    after: State

    def formula(self, *parts: FormulaTerm, where: str = "", **numbers: float) -> UpdateFormula:
        """Return the formula that adds these terms to the iterate."""
        result = FormulaTerm(r"\point^{(k+1)}", self.after.point.x)
        known = {symbol: number for symbol, number in numbers.items() if math.isfinite(number)}
        return UpdateFormula(
            result, FormulaTerm(r"\point^{(k)}", self.before.point.x), parts, known, where
        )


class UpdateInputs(NamedTuple):
    """UpdateInputs are the `parts` of a Rule's step: what its update was given."""

    gradient: Floats
    settings: Settings
    rows: Integers
    """The minibatch, if there was one."""


class Batches(NamedTuple):
    """Batches are the rows for some steps. The i-th takes those from edges[i] to edges[i + 1]."""

    rows: Integers
    edges: Integers


def explain_move(step: Step) -> Anatomy:
    """Show a step as one arrow, for a method that has no explanation of its own."""
    move = step.after.point.x - step.before.point.x
    formula = step.formula(FormulaTerm(r"+\Delta\point^{(k)}", move, "own", "step"))
    return Anatomy(formula, (Phase("The solver moves to its next iterate.", formula.arrows),))


@dataclass(frozen=True)
class Rule:
    """A Rule is a first-order method: a compiled update, which a shared loop runs very many times.

    Parameters
    ----------
    update : Update
        A function that is decorated with `update_rule`.
    explain : callable, optional
        Takes a Step to the formula, shapes and sentences that explain it.
    ahead : Update, optional
        Returns the point at which the update's gradient is taken, if that is not x. It declares
        the same settings and state as the update.
    initial : callable, optional
        Takes the objective to those vectors of the state that don't start at 0, by name.
    derived : callable, optional
        Takes the objective and the settings to further numbers that the update reads as settings.
    batches : callable, optional
        Takes the objective, the settings, a first step and a count to those steps' minibatches.
    helpers : tuple of callable, optional
        What the update calls, which is shown with its code.

    Examples
    --------
    >>> @update_rule("step_size", elementwise=True)
    ... def sign_update(x, gradient, state, settings, k):
    ...     return x - settings.step_size * np.sign(gradient)
    >>> method = Rule(sign_update)
    """

    update: Update
    explain: Callable[[Step], Anatomy] = explain_move
    ahead: Update | None = None
    initial: Callable[[Objective], Mapping[str, Floats]] = lambda objective: {}
    derived: Callable[[Objective, Settings], Mapping[str, float]] = lambda objective, settings: {}
    batches: Callable[[Objective, Settings, int, int], Batches] | None = None
    helpers: tuple[Callable[..., Any], ...] = ()
    kernels = ()

    def __post_init__(self) -> None:
        if self.ahead and self.ahead.names != self.update.names:
            raise TypeError("`ahead` must declare the same settings and state as the update.")

    def begin(self, objective: Objective, point: Point, settings: Settings) -> State:
        return State(point, self.first_memory(objective))

    def first_memory(self, objective: Objective) -> Any:
        """Return the update's state before step 0, which is empty if it has none."""
        memory = self.update.named(np.zeros(objective.size * len(self.update.state_names)))
        for name, vector in self.initial(objective).items():
            memory[name] = vector
        return memory

    def next_move(self, objective: Objective, settings: Settings, state: State, k: int) -> Floats:
        """Return the move that step k would make with the gradient at the iterate."""
        (x, _, gradient), settings = state.point, settings | self.derived(objective, settings)
        return self.update.result(x, gradient, state.memory, settings, k) - x

    @property
    def code(self) -> tuple[Callable[..., Any], ...]:
        return tuple(filter(None, (self.update, self.ahead, *self.helpers)))


@dataclass(frozen=True)
class Procedure:
    """A Procedure is a method with structure: plain Python that calls the compiled objective.

    Parameters
    ----------
    step : callable
        Takes the objective, a State and the settings to the next State. It must not change the
        State that it is given, since a step is taken again in order to be shown.
    explain : callable, optional
        Takes a Step to the formula, shapes and sentences that explain it.
    begin : callable, optional
        Takes the objective, the starting Point and the settings to the first State.
    patience : callable, optional
        Takes the number of parameters to the steps without progress after which a run has stalled.
    helpers : tuple of callable, optional
        What the step calls, which is shown with its code.
    kernels : tuple of Kernel, optional
        What must be compiled for it, besides any of its helpers.

    Examples
    --------
    >>> def newton_step(objective, state, settings):
    ...     x, _, gradient = state.point
    ...     move = np.linalg.solve(objective.hessian(x), -gradient)
    ...     return moved(state.point, objective.at(x + move))
    >>> method = Procedure(newton_step)
    """

    step: Callable[[Objective, State, Settings], State]
    explain: Callable[[Step], Anatomy] = explain_move
    begin: Callable[[Objective, Point, Settings], State] = lambda _, point, __: State(point)
    patience: Callable[[int], float] = lambda size: math.inf
    helpers: tuple[Callable[..., Any], ...] = ()
    kernels: tuple[Callable[..., Any], ...] = ()

    @property
    def code(self) -> tuple[Callable[..., Any], ...]:
        return (self.step, *self.helpers)


Method = Rule | Procedure


@dataclass(frozen=True, eq=False)
class Solver:
    """A Solver is a method with its names, its settings and its theory, as the catalog lists it.

    Parameters
    ----------
    name : str
        What the command line and lesson files call it.
    title, summary : str
        What the window calls it, and a phrase that says what it does.
    settings : tuple of Setting
        Each becomes a control, an option and a key in lesson files.
    method : Rule, Procedure or dict
        How it takes a step. A dict has a method for each option of the last setting.
    limits : callable, optional
        Takes the Spectrum and the settings to the step sizes that are safe and unstable.
    rate : callable, optional
        Takes the same to its rate of convergence. It is asked only at an optimum with curvature.
    bound : callable, optional
        Takes the same to a bound on the error at every step. It is asked only of a quadratic.
    shapes : callable, optional
        Takes a State to what is always drawn beside the iterate.
    most_steps : callable, optional
        Takes the objective and the settings to a limit of its own on the steps.
    usual_steps : callable, optional
        Takes the objective to its limit on the steps, unless the user has chosen one.
    most_parameters : int, optional
        The size of the largest problem that it accepts.
    needs : tuple of Capability, optional
        What a problem must offer it. By default that is a gradient.
    channels : tuple of Channel, optional
        What a run records besides the loss, such as a step size or multipliers.
    is_proximal : bool, optional
        Whether it treats terms c·|x| apart from the smooth ones.
    seeks_stationary_point : bool, optional
        Whether it only solves ∇f = 0, and so heads for a saddle as readily as for a minimum.
    hovers, stalls : str, optional
        A whole sentence on why it never quite settles, or can rest short of a minimum, if so.

    Examples
    --------
    >>> step_size = Number("step_size", "α", "how far each parameter moves", lambda _: 0.01)
    >>> Solver("sign", "Sign descent", "follows signs", (step_size,), method)  # doctest: +SKIP
    """

    name: str
    title: str
    summary: str
    settings: tuple[Setting, ...]
    method: Method | dict[str, Method]
    limits: Callable[[Spectrum, Settings], StepLimits] = lambda spectrum, settings: StepLimits()
    rate: Callable[[Spectrum, Settings], Rate | None] = lambda spectrum, settings: None
    bound: Callable[[Spectrum, Settings], ErrorBound | None] = lambda spectrum, settings: None
    shapes: Callable[[State], tuple[Polygon, ...]] | None = None
    most_steps: Callable[[Objective, Settings], int] | None = None
    usual_steps: Callable[[Objective], int] | None = None
    most_parameters: int | None = None
    needs: tuple[Capability, ...] = (GRADIENT,)
    channels: tuple[Channel, ...] = ()
    is_proximal: bool = False
    seeks_stationary_point: bool = False
    hovers: str = ""
    stalls: str = ""

    @property
    def methods(self) -> list[Method]:
        return [*self.method.values()] if isinstance(self.method, dict) else [self.method]

    @property
    def keeps_constraints(self) -> bool:
        """Whether it can be given constraints. A user's file is, and does with them as it likes."""
        return CONSTRAINTS in self.needs or SolverConfig(self.name).is_plugin

    def view_of(self, objective: Objective) -> Objective:
        """Return the objective in the form that this solver works on."""
        return objective.composite if self.is_proximal else objective

    def method_for(self, settings: Settings) -> Method:
        if isinstance(self.method, dict):
            return self.method[settings[self.settings[-1].name]]
        return self.method

    def step_limit(self, objective: Objective, settings: Settings, stop: StopConfig) -> int:
        """Return the most steps that this solver and the user's stop rule allow."""
        is_usual = self.usual_steps and stop.max_steps == StopConfig().max_steps
        most = self.usual_steps(objective) if self.usual_steps and is_usual else stop.max_steps
        return min(most, self.most_steps(objective, settings)) if self.most_steps else most

    def chosen(self, entry: SolverConfig) -> dict[str, float | str]:
        """Return the settings that the user gave, checked."""
        declared = {setting.name: setting for setting in self.settings}
        for name, _ in entry.settings:
            if name not in declared:
                raise unknown(f"{self.name} setting", name, declared)
        return {name: declared[name].checked(value) for name, value in entry.settings}

    def in_use(self, settings: Settings) -> tuple[Setting, ...]:
        """Return the settings that have an effect. A fixed step size has no use for c₁."""
        return tuple(
            each
            for each in self.settings
            if not each.only_with or settings[self.settings[-1].name] in each.only_with
        )

    def with_setting(
        self, entry: SolverConfig, name: str, value: float | str | None
    ) -> SolverConfig:
        """Return the entry with a control's new value, which pushes along one that it passes."""
        entry = entry.setting(name, value)
        for lower, low, upper, high in self._out_of_order(dict(entry.settings)):
            if name == upper:
                entry = entry.setting(lower, rounded(0.9 * high))
            else:
                entry = entry.setting(upper, just_above(low))
        return entry

    def allows(self, settings: Settings) -> bool:
        """Return whether `check_order` would accept these settings."""
        used = {each.name: settings[each.name] for each in self.in_use(settings)}
        return not any(self._out_of_order(used))

    def check_order(self, settings: Settings) -> None:
        """Refuse a setting that isn't less than the one that it must stay below."""
        used = {each.name: settings[each.name] for each in self.in_use(settings)}
        for lower, low, upper, high in self._out_of_order(used):
            raise InputError(
                f"{self.title} needs 0 < {lower} < {upper} < 1, but {lower} is {figure(low)} and "
                f"{upper} is {figure(high)}. Lower {lower}, or raise {upper}."
            )

    def _out_of_order(self, values: Mapping[str, Any]) -> Iterator[tuple[str, float, str, float]]:
        for each in self.settings:
            if isinstance(each, Proportion) and {each.name, each.below} <= values.keys():
                low, high = float(values[each.name]), float(values[each.below])
                if low >= high:
                    yield each.name, low, each.below, high

    def defaults(
        self,
        objective: Objective,
        chosen: Mapping[str, float | str],
        steps: int | None = None,
        seed: int = 0,
    ) -> Settings:
        """Return every setting's default, as suits the objective and the chosen settings."""
        defaults = Settings()
        for setting in reversed(self.settings):
            default = setting.default(DefaultContext(objective, defaults | chosen, steps, seed))
            defaults = Settings({setting.name: default}) | defaults
        return defaults

    def check(self, problem: Problem) -> None:
        """Refuse a problem that lacks what this solver needs, and offer one that suits it."""
        others, size = problem.fallback_solvers, problem.objective.size
        if CONSTRAINTS in problem.capabilities and not self.keeps_constraints:
            sentence = f"{self.title} would ignore the constraints. Use {' or '.join(others)}."
            raise UnsuitableSolver(sentence, "ignores constraints", self.name, others[0])
        for need in self.needs:
            if need not in problem.capabilities:
                reason, brief = problem.explain_lack(need)
                sentence = f"{self.title} needs {need.noun}, and {reason}."
                sentence += f" Use {' or '.join(others)}."
                raise UnsuitableSolver(sentence, brief, self.name, others[0], need)
        if self.most_parameters and size > self.most_parameters:
            is_plain = GRADIENT in problem.capabilities and CONSTRAINTS not in problem.capabilities
            raise UnsuitableSolver(
                f"{self.title} takes at most {self.most_parameters} parameters, and this problem "
                f"has {size}. Use fewer, or another solver.",
                "too many parameters",
                self.name,
                instead="l-bfgs" if is_plain else others[-1],
            )
