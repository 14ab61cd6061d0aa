"""Functions' syntax trees, and the names that are in reach inside them."""

from __future__ import annotations

import ast
import builtins
import linecache
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from types import FunctionType
from typing import Any, NamedTuple, TypeAlias

from .flow import Merge
from .values import Static, Value, constant

Definition: TypeAlias = ast.FunctionDef | ast.Lambda
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Variable(NamedTuple):
    slot: str  # its word, and whether it is set
    key: Any  # of its type


@dataclass(eq=False)
class Scope:
    function: FunctionType  # the outermost, for its file, its globals and its closure
    key: tuple[Any, ...]
    parent: Scope | None = None
    stores: Counter[str] = field(default_factory=Counter)  # how often each local name is set
    names: dict[str, Value | Variable] = field(default_factory=dict)
    certain: frozenset[str] = frozenset()  # the names that every call sets
    is_direct: bool = False  # a name that is set once needs no variable

    def owner(self, name: str) -> Scope | None:
        if name in self.stores:
            return self
        return self.parent.owner(name) if self.parent else None

    def outer(self, name: str) -> Value | None:
        code = self.function.__code__
        if name in code.co_freevars:
            cells = self.function.__closure__ or ()
            return constant(cells[code.co_freevars.index(name)].cell_contents)
        for names in self.function.__globals__, vars(builtins):
            if name in names:
                return constant(names[name])
        return None


@dataclass(eq=False)
class Closure(Static):
    node: Definition
    scope: Scope  # that it was defined in
    defaults: dict[str, Value]


@dataclass
class Bound(Static):
    function: Value
    receiver: Value


@dataclass
class Super(Static):
    after: type
    receiver: Value


@dataclass(eq=False)
class Frame:
    scope: Scope
    calls: tuple[Definition, ...]  # that were inlined to get here
    returns: Merge | None = None
    yields: Callable[[Value], None] | None = None
    loops: list[tuple[str, str]] = field(default_factory=list)  # where continue and break go
    handlers: tuple[tuple[Any, str], ...] = ()  # the errors that are caught here, and their labels


def closure_of(function: FunctionType) -> Closure | None:
    """Find a function's source, if it has any."""
    code = function.__code__
    text = "".join(linecache.getlines(code.co_filename, function.__globals__))
    found = _definitions(text).get((code.co_firstlineno, code.co_name), [])
    if len(found) > 1:  # lambdas that share a line
        ends = {(line, column) for _, line, _, column in code.co_positions()}
        found = [node for node in found if (node.end_lineno, node.end_col_offset) in ends]
    if len(found) != 1:
        return None
    names = code.co_varnames[: code.co_argcount]
    defaults = dict(zip(reversed(names), reversed(function.__defaults__ or ()), strict=False))
    defaults |= function.__kwdefaults__ or {}
    values = {name: constant(default) for name, default in defaults.items()}
    return Closure(found[0], Scope(function, ()), values)


@lru_cache(64)
def _definitions(text: str) -> dict[tuple[int, str], list[Definition]]:
    found: dict[tuple[int, str], list[Definition]] = {}
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.FunctionDef):
            first = (node.decorator_list[0] if node.decorator_list else node).lineno
            found.setdefault((first, node.name), []).append(node)
        elif isinstance(node, ast.Lambda):
            found.setdefault((node.lineno, "<lambda>"), []).append(node)
    return found


def parameters(node: Definition) -> list[ast.arg]:
    given = node.args
    rest = [name for name in (given.vararg, given.kwarg) if name]
    return [*given.posonlyargs, *given.args, *given.kwonlyargs, *rest]


@cache
def stores_in(node: Definition) -> Counter[str]:
    stores = Counter(parameter.arg for parameter in parameters(node))
    for part in _own_nodes(node):
        if isinstance(part, ast.Name) and not isinstance(part.ctx, ast.Load):
            stores[part.id] += 1
        elif isinstance(part, ast.FunctionDef | ast.MatchAs | ast.MatchStar) and part.name:
            stores[part.name] += 1
        elif isinstance(part, ast.alias):
            stores[(part.asname or part.name).partition(".")[0]] += 1
    for part in ast.walk(node):
        if isinstance(part, ast.NamedExpr):
            stores[part.target.id] += 2
        elif isinstance(part, ast.Nonlocal):
            stores.update(name for name in part.names if name in stores)
    for part in _own_nodes(node):
        for name in part.names if isinstance(part, ast.Nonlocal | ast.Global) else ():
            del stores[name]
    return stores


@cache
def surely_set(node: Definition) -> frozenset[str]:
    """Name the parameters, and what is assigned outside any loop or branch."""
    body = node.body if isinstance(node.body, list) else []
    targets = [target for line in body if isinstance(line, ast.Assign) for target in line.targets]
    stored = (part for target in targets for part in ast.walk(target) if isinstance(part, ast.Name))
    names = {part.id for part in stored if isinstance(part.ctx, ast.Store)}
    return frozenset(names.union(parameter.arg for parameter in parameters(node)))


@cache
def is_generator(node: Definition) -> bool:
    return any(isinstance(part, ast.Yield | ast.YieldFrom) for part in _own_nodes(node))


def names_in(node: ast.AST) -> list[str]:
    return sorted({part.id for part in ast.walk(node) if isinstance(part, ast.Name)})


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    for part in ast.iter_child_nodes(node):
        yield part
        if not isinstance(part, (ast.FunctionDef, ast.Lambda, *_COMPREHENSIONS)):
            yield from _own_nodes(part)
