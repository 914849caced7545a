"""A tape lists the operations of a formula, each on earlier ones, and differentiates them."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.common.values import require
from engine.formulas import machine as m

Node = float | str | tuple[int, int, int]
"""A number, a name, or an operation with the places of its two operands."""
SMALL_POWER, MAX_NODES = 16, 300_000
TOO_LARGE = f"With its derivatives, a formula can take {MAX_NODES:,} operations. Use fewer terms."


class Program(NamedTuple):
    """A Program is code for the machine, whose registers hold the inputs and then each result."""

    inputs: tuple[float | str, ...]
    code: Floats
    outputs: tuple[int, ...]
    """The register of each root."""
    counts: tuple[int, ...]
    """How many rows must run for each root's stage, and for the stages before it."""


class Tape:
    """A Tape stores expressions as nodes, known by their places. Equal expressions share one."""

    def __init__(self, nodes: Sequence[Node] = ()) -> None:
        self.nodes = list(nodes)
        self._places = {node: place for place, node in enumerate(nodes)}

    def put(self, node: Node) -> int:
        if node not in self._places:
            require(len(self.nodes) < MAX_NODES, TOO_LARGE)
            self._places[node] = len(self.nodes)
            self.nodes.append(node)
        return self._places[node]

    def number(self, place: int) -> float | None:
        node = self.nodes[place]
        return node if isinstance(node, float) else None

    def apply(self, operation: int, a: int, b: int | None = None) -> int:
        """Return the place of an operation, folding constants and expanding small whole powers."""
        b = a if b is None else b
        first, second = self.number(a), self.number(b)
        if first is not None and second is not None:
            with np.errstate(all="ignore"):
                return self.put(float(m.operate(operation, np.float64(first), np.float64(second))))
        if operation == m.POWER and second and second.is_integer() and abs(second) <= SMALL_POWER:
            power = self._whole_power(a, int(abs(second)))
            return power if second > 0 else self.apply(m.DIVIDE, self.put(1.0), power)
        if operation == m.POWER and first == math.e:
            return self.apply(m.EXP, b)
        return self.put((operation, a, b))

    def _whole_power(self, base: int, power: int) -> int:
        if power == 1:
            return base
        root = self._whole_power(base, power // 2)
        square = self.apply(m.MULTIPLY, root, root)
        return self.apply(m.MULTIPLY, square, base) if power % 2 else square

    @np.errstate(all="ignore")
    def value(self, root: int, values: Mapping[str, float]) -> float:
        """Work out an expression in which every name has one of these values."""
        known = dict[int, float]()
        for place in self.needed([root]):
            if isinstance(node := self.nodes[place], tuple):
                known[place] = m.operate(node[0], known[node[1]], known[node[2]])
            else:
                known[place] = np.float64(values[node] if isinstance(node, str) else node)
        return float(known[root])

    def names_in(self, roots: Sequence[int]) -> list[str]:
        """Return the names that some expressions depend on, in the order in which they came."""
        return [node for each in self.needed(roots) if isinstance(node := self.nodes[each], str)]

    def jacobian(self, roots: Sequence[int], names: Sequence[str]) -> list[list[int]]:
        """Return the places of each root's derivatives, by the chain rule from the names forward.

        Only the derivatives that aren't 0 are carried along, so a sparse Jacobian costs little.
        """
        zero, slopes = self.put(0.0), dict[int, dict[str, int]]()
        for place in self.needed(roots):
            node = self.nodes[place]
            if not isinstance(node, tuple):
                slopes[place] = {name: self.put(1.0) for name in names if name == node}
                continue
            of_a, of_b = slopes[node[1]], slopes[node[2]]
            found = (
                (name, self._slope(place, *node, of_a.get(name, zero), of_b.get(name, zero)))
                for name in of_a | of_b
            )
            slopes[place] = {name: slope for name, slope in found if slope != zero}
        return [[slopes[root].get(name, zero) for name in names] for root in roots]

    def gradient(self, root: int, names: Sequence[str]) -> list[int]:
        """Return the places of one expression's derivatives, by the chain rule in reverse.

        That takes a few operations for each of the expression's own, however many the names are.
        """
        if len(names) < 3:  # forward is then as short, and keeps the formula's own shape
            return self.jacobian([root], names)[0]
        zero, one, varying = self.put(0.0), self.put(1.0), self.varying([root], names)
        adjoints = {root: one}
        for place in sorted(varying, reverse=True):
            if isinstance(node := self.nodes[place], tuple):
                for operand in varying.intersection(node[1:]):
                    seeds = (one if each == operand else zero for each in node[1:])
                    share = self._chained(adjoints[place], self._slope(place, *node, *seeds))
                    adjoints[operand] = self._sum(adjoints.get(operand, zero), share)
        return [adjoints.get(self.put(name), zero) for name in names]

    def varying(self, roots: Sequence[int], names: Sequence[str]) -> set[int]:
        """Return the places of those parts of some expressions that depend on any of the names."""
        found, wanted = set[int](), set(names)
        for place in self.needed(roots):
            node = self.nodes[place]
            if not found.isdisjoint(node[1:]) if isinstance(node, tuple) else node in wanted:
                found.add(place)
        return found

    def _slope(self, f: int, operation: int, a: int, b: int, da: int, db: int) -> int:
        """Return the derivative of f = operation(a, b), from those of a and b."""
        do, put, chain = self.apply, self.put, self._chained
        if operation == m.ADD:
            return self._sum(da, db)
        if operation == m.SUBTRACT:
            return da if self.number(db) == 0 else do(m.SUBTRACT, da, db)
        if operation in (m.MULTIPLY, m.CHAIN):
            return self._sum(chain(b, da), chain(a, db))
        if operation == m.DIVIDE:
            return do(m.DIVIDE, self._sum(da, chain(do(m.NEGATE, f), db)), b)
        if operation == m.POWER:
            by_base = do(m.MULTIPLY, b, do(m.POWER, a, do(m.SUBTRACT, b, put(1.0))))
            return self._sum(chain(by_base, da), chain(do(m.MULTIPLY, f, do(m.LOG, a)), db))
        return chain(self._outer_slopes(f, a)[operation](), da)

    def _outer_slopes(self, f: int, a: int) -> dict[int, Callable[[], int]]:
        do, one = self.apply, self.put(1.0)

        def arc() -> int:
            return do(m.DIVIDE, one, do(m.SQRT, do(m.SUBTRACT, one, do(m.MULTIPLY, a, a))))

        return {
            m.NEGATE: lambda: self.put(-1.0),
            m.SQRT: lambda: do(m.DIVIDE, self.put(0.5), f),
            m.EXP: lambda: f,
            m.LOG: lambda: do(m.DIVIDE, one, a),
            m.SIN: lambda: do(m.COS, a),
            m.COS: lambda: do(m.NEGATE, do(m.SIN, a)),
            m.TAN: lambda: do(m.ADD, one, do(m.MULTIPLY, f, f)),
            m.ASIN: arc,
            m.ACOS: lambda: do(m.NEGATE, arc()),
            m.ATAN: lambda: do(m.DIVIDE, one, do(m.ADD, one, do(m.MULTIPLY, a, a))),
            m.SINH: lambda: do(m.COSH, a),
            m.COSH: lambda: do(m.SINH, a),
            m.TANH: lambda: do(m.POWER, do(m.COSH, a), self.put(-2.0)),
            m.ABS: lambda: do(m.SIGN, a),
            m.SIGN: lambda: self.put(0.0),
        }

    def _sum(self, a: int, b: int) -> int:
        return a if self.number(b) == 0 else b if self.number(a) == 0 else self.apply(m.ADD, a, b)

    def _chained(self, outer: int, inner: int) -> int:
        if 0 in (self.number(outer), self.number(inner)):
            return self.put(0.0)
        if 1 in (self.number(outer), self.number(inner)):
            return inner if self.number(outer) == 1 else outer
        return self.apply(m.CHAIN, outer, inner)

    def needed(self, roots: Sequence[int]) -> list[int]:
        needed, pending = set[int](), [*roots]
        while pending:
            if (place := pending.pop()) not in needed:
                needed.add(place)
                pending += node[1:] if isinstance(node := self.nodes[place], tuple) else ()
        return sorted(needed)

    def program(self, variables: Sequence[str], *stages: Sequence[int]) -> Program:
        """Return a program that computes each stage's roots in turn. Its first inputs are named."""
        order, counts = dict[int, None](), list[int]()
        for roots in stages:
            order |= dict.fromkeys(self.needed(roots))
            counts += [sum(isinstance(self.nodes[place], tuple) for place in order)] * len(roots)
        leaves = {self.put(name): name for name in variables} | {
            place: node for place in order if not isinstance(node := self.nodes[place], tuple)
        }
        steps = {place: node for place in order if isinstance(node := self.nodes[place], tuple)}
        register = {place: index for index, place in enumerate([*leaves, *steps])}
        code = [(operation, register[a], register[b]) for operation, a, b in steps.values()]
        return Program(
            tuple(leaves.values()),
            np.array(code, dtype=float).reshape(-1, 3),
            tuple(register[root] for roots in stages for root in roots),
            tuple(counts),
        )
