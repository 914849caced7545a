"""An excerpt of Talweg's own source: some functions with all that they use, as plain Python."""

import ast
import builtins
import inspect
import sys
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from engine.jit.kernels import Kernel

COMPILERS = ("update_rule", "inlined")
"""These decorators only compile a function that also runs as it stands."""
LIBRARIES = {*sys.stdlib_module_names, "numpy"}


class NotPortable(Exception):
    """Some code needs more than numpy and the standard library."""


class Excerpt:
    """An Excerpt gathers definitions from the engine, each after those that it uses.

    Annotations are not followed, so the script must not evaluate them.

    Attributes
    ----------
    imports : set of str
        The import statements that the definitions need.
    passages : list of str
        The source of each definition.
    """

    def __init__(self) -> None:
        self.imports: set[str] = set()
        self.passages: list[str] = []
        self._modules: dict[str, str] = {}

    def add(self, definition: Callable[..., Any], if_unnamed: str = "") -> str:
        """Add a module's function, class or lambda, and return the name that it goes by."""
        plain = inspect.unwrap(
            definition.function if isinstance(definition, Kernel) else definition
        )
        if plain.__name__ != "<lambda>":
            self._add(plain.__module__, plain.__name__)
            return str(plain.__name__)
        place = plain.__code__.co_firstlineno
        nodes = ast.walk(ast.parse("\n".join(_top_level(plain.__module__)[0])))
        found = [each for each in nodes if isinstance(each, ast.Lambda) and each.lineno == place]
        if len(found) != 1 or not if_unnamed:
            raise NotPortable("a lambda")
        arguments, result = ast.unparse(found[0].args), ast.unparse(found[0].body)
        source = f"def {if_unnamed}({arguments}):\n    return {result}"
        self._copy(plain.__module__, source.splitlines(), ast.parse(source).body[0])
        return if_unnamed

    def _add(self, module: str, name: str) -> None:
        lines, statements = _top_level(module)
        match statement := statements.get(name):
            case None:
                if not hasattr(builtins, name):
                    raise NotPortable(name)
            case ast.ImportFrom(module=str(source)) if source.startswith("engine."):
                self._add(source, name)
            case ast.ImportFrom(module=str(source)) if source.partition(".")[0] in LIBRARIES:
                self.imports.add(f"from {source} import {name}")
            case ast.Import(names=[library]) if library.name in LIBRARIES:
                self.imports.add(ast.unparse(statement))
            case ast.Import() | ast.ImportFrom():
                raise NotPortable(name)
            case _ if name in self._modules:
                if self._modules[name] != module:
                    raise NotPortable(f"two definitions of {name}")
            case _:
                self._modules[name] = module
                self._copy(module, lines, statement)

    def _copy(self, module: str, lines: list[str], statement: ast.stmt) -> None:
        kept = [
            each
            for each in getattr(statement, "decorator_list", ())
            if not ast.unparse(each).startswith(COMPILERS)
        ]
        parts = [*_evaluated(statement), *(node for each in kept for node in ast.walk(each))]
        names = [node for node in parts if isinstance(node, ast.Name)]
        bound = {node.id for node in names if not isinstance(node.ctx, ast.Load)}
        bound |= {node.arg for node in parts if isinstance(node, ast.arg)}
        bound |= {node.name for node in parts if isinstance(node, ast.FunctionDef)}
        for name in dict.fromkeys(node.id for node in names if node.id not in bound):
            self._add(module, name)
        source = lines[statement.lineno - 1 : statement.end_lineno]
        passage = "\n".join([*(f"@{ast.unparse(each)}" for each in kept), *source])
        if passage not in self.passages:  # one statement may define several names
            self.passages.append(passage)


def _evaluated(node: ast.AST) -> Iterator[ast.AST]:
    """Yield a node and all beneath it, except annotations and its own decorators."""
    yield node
    for field, value in ast.iter_fields(node):
        if field not in ("annotation", "returns", "decorator_list"):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from _evaluated(child)


@cache
def _top_level(module: str) -> tuple[list[str], dict[str, ast.stmt]]:
    """Return a module's lines, and the statement that gives each of its names a value."""
    try:
        source = inspect.getsource(sys.modules[module])
    except OSError:
        raise NotPortable(module) from None
    statements: dict[str, ast.stmt] = {}
    for statement in ast.parse(source).body:
        match statement:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                statements[name] = statement
            case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
                statements |= {each.asname or each.name: statement for each in aliases}
            case ast.Assign() | ast.AnnAssign():
                names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
                statements |= {
                    each.id: statement for each in names if isinstance(each.ctx, ast.Store)
                }
    return source.splitlines(), statements
