r"""The shapes and terms in which a step explains itself. The window draws them for any solver.

Points are in the whole parameter space, and a view projects them onto its plane.

In a formula's LaTeX, `\point` stands for the problem's own letter, such as x or β. A step's number
is a superscript in brackets, as in `\point^{(k)}` and `v^{(k-1)}`, and a subscript is a component.
"""

import math
from collections.abc import Mapping
from typing import Literal, NamedTuple

from engine.common.arrays import Floats, Integers

Tone = Literal["own", "ink", "other", "quiet"]
"""A Tone is the solver's own colour, that of text, one that contrasts with both, or a faint one."""


class Arrow(NamedTuple):
    """An Arrow leads from one point to another.

    Attributes
    ----------
    start, end : ndarray
        Its tail and its head.
    label : str
        The words beside it, which may be empty.
    tone : Tone
        Its colour.
    is_part : bool
        Whether it is one of the arrows that lie head to tail and add up to the step.
    """

    start: Floats
    end: Floats
    label: str
    tone: Tone
    is_part: bool = False


class Marker(NamedTuple):
    """A Marker is a labelled point.

    Attributes
    ----------
    place : ndarray
        A point of the parameter space or, in a Section, the pair (t, loss).
    refused : bool
        Whether it is a rejected trial, which is drawn as a cross.
    """

    place: Floats
    label: str
    tone: Tone = "ink"
    refused: bool = False


class Polyline(NamedTuple):
    """A Polyline joins some points, such as the ends of the line that a method searches.

    Attributes
    ----------
    places : ndarray of shape (count, n)
        The points, in order.
    """

    places: Floats
    label: str = ""
    tone: Tone = "quiet"


class Curve(NamedTuple):
    """A Curve is a backdrop to a step, such as a contour. A zoom to the step may cut it off.

    Attributes
    ----------
    places : ndarray of shape (count, n)
        Points close together along it, in order.
    """

    places: Floats
    label: str
    tone: Tone
    dashed: bool = False


class Polygon(NamedTuple):
    """A Polygon joins every pair of its corners, as a simplex does.

    Attributes
    ----------
    corners : ndarray of shape (count, n)
        The vertices.
    was : ndarray, optional
        The vertices before the step, row for row, from which it is animated.
    """

    corners: Floats
    was: Floats | None = None


class Ellipse(NamedTuple):
    """An Ellipse is the set of points centre + d with dᵀ spread⁻¹ d = 1.

    Attributes
    ----------
    centre : ndarray of shape (n,)
        Its centre.
    spread : ndarray of shape (n, n)
        Its shape matrix, which is positive semidefinite. For a ball of radius r it is r²I.
    """

    centre: Floats
    spread: Floats
    label: str
    tone: Tone
    dashed: bool = False


Shape = Arrow | Marker | Polyline | Curve | Polygon | Ellipse


class InsetCurve(NamedTuple):
    """An InsetCurve is one curve of a Section.

    Attributes
    ----------
    points : ndarray of shape (count, 2)
        The pairs (t, value).
    """

    points: Floats
    label: str
    tone: Tone
    dashed: bool = False


class Section(NamedTuple):
    """A Section is a graph of the loss along a line. `sections.section` makes one.

    Attributes
    ----------
    across : str
        The title of the horizontal axis.
    curves : tuple of InsetCurve
        The first is what the step minimizes, usually the loss. It sets the graph's range.
    spots : tuple of Marker
        Points on the graph, in its own two coordinates.
    lowest : float, optional
        A value that the range must also reach down to.
    """

    across: str
    curves: tuple[InsetCurve, ...]
    spots: tuple[Marker, ...] = ()
    lowest: float = math.inf


class Bars(NamedTuple):
    """Bars are a chart of one number for each parameter, or for each of some constraints.

    Attributes
    ----------
    values : ndarray of shape (n,)
        The heights of the bars.
    before : ndarray, optional
        Their heights before the step.
    names, symbols : tuple of str, optional
        What the bars stand for, if not the parameters. The symbols serve where room is short.
    """

    title: str
    values: Floats
    before: Floats | None = None
    names: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()


class Batch(NamedTuple):
    """A Batch holds the indices of the training rows that the step used."""

    rows: Integers


class Weights(NamedTuple):
    """Weights say how much each training row counts in the step."""

    values: Floats


class Phase(NamedTuple):
    """A Phase is one moment of a step, with all that is shown of it.

    Attributes
    ----------
    sentence : str
        What happens, as a whole sentence with its numbers.
    shapes : tuple of Shape
        What is drawn on the landscape.
    inset : Section or Bars, optional
        The small graph beside the formula.
    rows : Batch or Weights, optional
        What is marked on the plot of the data.
    """

    sentence: str
    shapes: tuple[Shape, ...]
    inset: Section | Bars | None = None
    rows: Batch | Weights | None = None


class FormulaTerm(NamedTuple):
    """A FormulaTerm is one term of the update.

    Attributes
    ----------
    latex : str
        The term in LaTeX, with its sign.
    value : ndarray of shape (n,)
        The vector that it comes to in this step.
    tone : Tone
        The colour of the term and of its arrow.
    label : str
        The arrow's label.
    gradient_power : int
        For an input, 1 if it is in the gradient's units and 2 if in their square. Its rounding
        noise is then shown as 0.
    """

    latex: str
    value: Floats
    tone: Tone = "ink"
    label: str = ""
    gradient_power: int = 0


class UpdateFormula(NamedTuple):
    """An UpdateFormula states that result = origin + the sum of the parts. See `Step.formula`.

    Attributes
    ----------
    result, origin : FormulaTerm
        The new point and the old one.
    parts : tuple of FormulaTerm
        The terms of the move.
    numbers : mapping of str to float
        This step's scalars, by symbol.
    where : str
        In LaTeX, what a symbol in the parts stands for.
    inputs : tuple of FormulaTerm
        The vectors from which the parts are worked out, in order, such as a gradient and its
        running mean. Each has a column of numbers, and its label is its tooltip. If there are
        none, a method that needs the gradient is shown with the gradient at the iterate.
    """

    result: FormulaTerm
    origin: FormulaTerm
    parts: tuple[FormulaTerm, ...]
    numbers: Mapping[str, float]
    where: str = ""
    inputs: tuple[FormulaTerm, ...] = ()

    @property
    def terms(self) -> tuple[FormulaTerm, ...]:
        return self.result, self.origin, *self.parts, *self.inputs

    @property
    def arrows(self) -> tuple[Arrow, ...]:
        """The parts as arrows, head to tail from the origin."""
        arrows, tail = [], self.origin.value
        for part in self.parts:
            arrows.append(Arrow(tail, tail + part.value, part.label, part.tone, is_part=True))
            tail = arrows[-1].end
        return tuple(arrows)


class Parabola(NamedTuple):
    """A Parabola models the rise of the loss at x + t·direction as slope·t + bend·t²/2."""

    direction: Floats
    slope: float
    bend: float


class Anatomy(NamedTuple):
    """An Anatomy explains one step. A method's `explain` returns it.

    Attributes
    ----------
    formula : UpdateFormula
        The update, whose parts must add up to the move.
    phases : tuple of Phase
        In order. The last shows the whole step, with the arrows of the formula.
    move : str
        What this kind of step is called, if the method has several.
    model : Parabola, optional
        The quadratic model along the step's line, if the method has one.

    Examples
    --------
    >>> def explain(step):
    ...     move = step.after.point.x - step.before.point.x
    ...     formula = step.formula(FormulaTerm("+p", move, "own", "step"))
    ...     return Anatomy(formula, (Phase("It takes the step p.", formula.arrows),))
    """

    formula: UpdateFormula
    phases: tuple[Phase, ...]
    move: str = ""
    model: Parabola | None = None
