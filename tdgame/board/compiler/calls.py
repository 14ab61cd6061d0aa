"""Calls: the author's functions become LLVM's, and the library's are inlined."""

from __future__ import annotations

import ast
import inspect
import itertools
import math
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import is_dataclass
from functools import partial
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from tdgame.board.source import Line, is_authors

from . import library
from .code import Ended, Function
from .flow import DEPTH, Merge
from .memory import Memory
from .primitives import NOTHING, Primitive, apart
from .scopes import (
    Bound,
    Closure,
    Frame,
    Scope,
    Variable,
    closure_of,
    is_generator,
    names_in,
    parameters,
    stores_in,
    surely_set,
)
from .values import FAILED, Static, Stream, Value, constant

IMMUTABLE = (int, float, str, tuple, frozenset, range, type(None), np.generic, np.dtype, type)
_PURE = {abs, bool, chr, divmod, float, frozenset, int, len, max, min, ord, range, str, sum, tuple}
_PURE |= {getattr(math, name) for name in dir(math) if callable(getattr(math, name))}
_PURE_ITERATORS = {itertools.product, itertools.combinations, itertools.permutations}
_MOST_GROWTH = 8000  # instructions inlined in one function. More would take long to compile.
_MOST_INLINED, _MOST_NESTED = 6, 900  # calls of one function inside itself


class Calls(Memory):
    frame: Frame

    def __init__(self, owners: Mapping[int, str]) -> None:
        super().__init__(owners)
        self._closures: dict[FunctionType, Closure | None] = {}

    def start_module(self) -> None:
        super().start_module()
        self._compiled: dict[Any, str] = {}
        self._sizes: dict[Any, int] = {}
        self._open: list[Any] = []

    @abstractmethod
    def block(self, statements: Sequence[ast.stmt]) -> None: ...

    @abstractmethod
    def evaluate(self, node: ast.expr) -> Value: ...

    @contextmanager
    def inside(self, frame: Frame) -> Iterator[None]:
        outer = self.frame, self.site, self.line
        self.frame = frame
        try:
            yield
        finally:
            self.frame, self.site, self.line = outer

    def get(self, name: str) -> Value:
        scope = self.frame.scope.owner(name)
        if scope is None:
            return self.frame.scope.outer(name) or self.fail()
        found = scope.names.get(name) or self._variable(scope, name)
        if isinstance(found, Value):
            return found
        self.require(self.compare("ne", self.load(self.offset(found.slot, 1)), 0))
        return self.typed(self.load(found.slot), self.read(self.fact(found.key)))

    def set(self, name: str, value: Value) -> None:
        scope = self.frame.scope.owner(name)
        if scope is None:
            self.fail(f"{name} is global. Keep what changes in attributes that __init__ sets")
        found = scope.names.get(name)
        if scope.stores[name] == 1 and not isinstance(found, Variable):
            is_fixed = value.is_constant and name in scope.certain
            if scope.is_direct or is_fixed or self._is_function(value):
                scope.names[name] = value
                return
        value = self.runtime(value)
        variable = found if isinstance(found, Variable) else self._variable(scope, name)
        self.widen(self.fact(variable.key), value.type)
        self.store(value.word, variable.slot)
        self.store(1, self.offset(variable.slot, 1))

    def use(self, function: Any, *arguments: Value) -> Value:
        return self.call(constant(function), arguments)

    def call(
        self, callee: Value, given: Sequence[Value], named: Mapping[str, Value] | None = None
    ) -> Value:
        function, named = callee.constant, dict(named or {})
        if isinstance(function, Bound):
            return self.call(function.function, [function.receiver, *given], named)
        if isinstance(function, MethodType):
            return self.call(
                constant(function.__func__), [constant(function.__self__), *given], named
            )
        if isinstance(function, partial):
            named = {key: constant(value) for key, value in function.keywords.items()} | named
            return self.call(
                constant(function.func), [*map(constant, function.args), *given], named
            )
        if isinstance(function, Primitive):
            return function.write(self, *given) or NOTHING
        if callee.word:
            return self.split(callee, lambda one: self.call(self.function_in(one), given, named))
        if not (callable(function) or isinstance(function, Closure)):
            self.fail()
        if folded := self._folded(function, given, named):
            return folded
        if isinstance(function, type) and is_authors(function.__module__):
            return self._construct(function, given, named)
        closure = self.closure(function)
        arguments = self._bind(closure, given, named)
        if self._is_library(closure):
            return self._call_library(closure, arguments, parameters(closure.node))
        node = closure.node
        if is_generator(node):
            arguments = {name: self.settled(value) for name, value in arguments.items()}
        if (
            is_generator(node)
            or isinstance(node, ast.Lambda)
            or node.args.vararg
            or node.args.kwarg
        ):
            return self._inline(closure, arguments)
        if any(self._is_function(value) or value.site is slice for value in arguments.values()):
            return self._inline(closure, arguments)
        return self._outline(closure, arguments, (node, closure.scope))

    def closure(self, function: Any) -> Closure:
        if isinstance(function, Closure):
            return function
        name = getattr(function, "__name__", type(function).__name__)
        function = library.replacement(function)
        while not isinstance(function, FunctionType) and hasattr(function, "__wrapped__"):
            function = function.__wrapped__  # a cache, or Numba's dispatcher
        module = getattr(function, "__module__", None) or ""
        is_readable = is_authors(module) or module.startswith("tdgame.board.")
        if not (isinstance(function, FunctionType) and is_readable):
            self.fail(library.ADVICE.get(name, f"{name}() does not compile. Write it as a loop"))
        if function not in self._closures:
            self._closures[function] = closure_of(function)
        return self._closures[function] or self.fail(
            f"the source of {name} cannot be found. Define it with def, in a file"
        )

    def raise_unless(self, condition: str | bool, error: type[Exception]) -> None:
        """Go to the innermost handler of the error. Without one, Python must raise it."""
        for caught, label in self.frame.handlers:
            if issubclass(error, caught):
                self.either(condition, lambda: NOTHING, partial(self.jump, label))
                return
        self.require(condition)

    def settled(self, value: Value) -> Value:
        """Run an iterator now, since it may be read later, or more than once."""
        return self.runtime(value) if isinstance(value.constant, Stream) else value

    def _is_function(self, value: Value) -> bool:
        given = value.constant
        is_static = isinstance(given, Static) and not isinstance(given, Stream)
        return is_static or (value.is_constant and self.form(value) == "static")

    def _is_library(self, closure: Closure) -> bool:
        return not is_authors(closure.scope.function.__module__)

    def _variable(self, scope: Scope, name: str) -> Variable:
        variable = scope.names[name] = Variable(self.slot(2), (scope.key, name))
        return variable

    def _folded(
        self, function: Any, given: Sequence[Value], named: dict[str, Value]
    ) -> Value | None:
        if isinstance(function, Closure) or not (function in _PURE or function in _PURE_ITERATORS):
            return None
        if not all(value.is_constant for value in [*given, *named.values()]) or "key" in named:
            return None
        try:
            options = {name: value.constant for name, value in named.items()}
            result = function(*(value.constant for value in given), **options)
        except Exception:
            self.fail()
        if function in _PURE_ITERATORS:
            result = tuple(itertools.islice(result, library.MOST_FOLDED))
            return constant(result) if len(result) < library.MOST_FOLDED else None
        is_view = any(isinstance(value.constant, np.ndarray) for value in given)
        is_safe = isinstance(result, IMMUTABLE) and not (is_view and isinstance(result, tuple))
        return constant(result) if is_safe else None

    def _construct(self, kind: type, given: Sequence[Value], named: dict[str, Value]) -> Value:
        if issubclass(kind, tuple) or is_dataclass(kind):  # their constructors have no source
            try:
                bound = inspect.signature(kind).bind(*given, **named)
            except TypeError:
                self.fail()
            bound.apply_defaults()
            fields = {
                n: v if isinstance(v, Value) else constant(v) for n, v in bound.arguments.items()
            }
            if issubclass(kind, tuple):
                return self.filled(self.class_form(kind), list(fields.values()))
            made = self.new_object(kind)
            for name, value in fields.items():
                self.set_field(made, name, value)
            if finish := getattr(kind, "__post_init__", None):
                self.use(finish, made)
            return made
        if issubclass(kind, int):  # an IntEnum
            return given[0]
        made = self.new_object(kind)
        self.call(constant(inspect.getattr_static(kind, "__init__")), [made, *given], named)
        return made

    def _bind(
        self, closure: Closure, given: Sequence[Value], named: dict[str, Value]
    ) -> dict[str, Value]:
        spec = closure.node.args
        names = [parameter.arg for parameter in [*spec.posonlyargs, *spec.args]]
        arguments = closure.defaults | dict(zip(names, given, strict=False)) | named
        if spec.vararg:
            arguments[spec.vararg.arg] = apart(self, given[len(names) :])
        if spec.kwarg:
            arguments[spec.kwarg.arg] = constant({})
        expected = [parameter.arg for parameter in parameters(closure.node)]
        if arguments.keys() != set(expected) or (len(given) > len(names) and not spec.vararg):
            self.fail("this call does not compile with these arguments. Use its simplest form")
        return {name: arguments[name] for name in expected}

    def _call_library(
        self, closure: Closure, arguments: dict[str, Value], unsplit: Sequence[ast.arg]
    ) -> Value:
        for place, parameter in enumerate(unsplit):
            name, value = parameter.arg, arguments[parameter.arg]
            if getattr(parameter.annotation, "id", "") == "Known" and len(self.forms(value)) > 1:
                rest = unsplit[place + 1 :]
                return self.split(
                    value,
                    partial(
                        lambda n, r, v: self._call_library(closure, arguments | {n: v}, r),
                        name,
                        rest,
                    ),
                )
        if (
            closure.scope.function in library.SHARED
            and closure.scope.parent is None
            and not closure.scope.key
        ):
            arguments = {name: self.runtime(value) for name, value in arguments.items()}
            key = closure.node, *(value.type for value in arguments.values())
            return self._outline(closure, arguments, key)
        return self._inline(closure, arguments)

    def _inline(self, closure: Closure, arguments: dict[str, Value]) -> Value:
        calls, key = (*self.frame.calls, closure.node), (self.site, closure.node)
        if calls.count(closure.node) > _MOST_INLINED:
            self.fail("this generator or function calls itself. Let it return a list")
        if not is_generator(closure.node):
            return self._run(closure, arguments, key, calls)

        def run(body: Callable[[Value], None]) -> None:
            self._run(closure, arguments, key, calls, self.resumed(body))

        return constant(Stream(run))

    def resumed(self, body: Callable[[Value], None]) -> Callable[[Value], None]:
        """Let a loop's body be compiled in its own frame, from inside the iterator's."""
        frame, site, line = self.frame, self.site, self.line

        def resume(item: Value) -> None:
            with self.inside(frame):
                self.site, self.line = site, line
                body(item)

        return resume

    def _run(
        self,
        closure: Closure,
        arguments: dict[str, Value],
        key: Any,
        calls: tuple[Any, ...] = (),
        yields: Callable[[Value], None] | None = None,
    ) -> Value:
        node, outer = closure.node, closure.scope
        is_direct = self._is_library(closure) or isinstance(node, ast.Lambda)
        scope = Scope(outer.function, key, outer, stores_in(node), {}, surely_set(node), is_direct)
        returns = Merge(self)
        # An error in an inlined function of the library reaches its caller's handlers.
        is_within = self._is_library(closure) and calls and not yields
        handlers = self.frame.handlers if is_within else ()
        with self.inside(Frame(scope, calls, returns, yields, handlers=handlers)):
            with self.path():
                for name, value in arguments.items():
                    self.site = key, name
                    if (
                        node.args.vararg
                        and name == node.args.vararg.arg
                        and scope.stores[name] == 1
                    ):
                        scope.names[name] = value
                    else:
                        self.set(name, value)
                if isinstance(node, ast.Lambda):
                    returns.add(self.evaluate(node.body))
                self.block(node.body)
                returns.add(NOTHING)
            self.site = key, "return"
            return returns.result()

    def _outline(self, closure: Closure, arguments: dict[str, Value], key: Any) -> Value:
        """Compile the function once, for all the types that it is passed."""
        is_nested = bool(closure.scope.key)
        instance, key = key, (closure.node, closure.scope.key) if is_nested else key
        values = {name: self.runtime(value) for name, value in arguments.items()}
        for name, value in values.items():
            self.widen(self.fact((key, "argument", name)), value.type)
        shared = [
            "ptr noalias %context",
            *(f"ptr {slot}" for slot in self._captured(closure, set())),
        ]
        if instance not in self._compiled:
            self._compiled[instance] = self.name("@")
            self._define_function(closure, list(values), key, instance, shared)
        listed = ", ".join([*shared, *(f"i64 {value.word}" for value in values.values())])
        is_recursive = instance in self._open
        if is_recursive:
            depth = self.load(self.context(DEPTH), "context")
            self.require(self.compare("slt", depth, _MOST_NESTED))
            self.store(self.let(f"add i64 {depth}, 1"), self.context(DEPTH), "context")
        hint = "" if is_recursive else self._inlining(closure, self._sizes[instance])
        word = self.let(f"call i64 {self._compiled[instance]}({listed}){hint}")
        if is_recursive:
            self.store(depth, self.context(DEPTH), "context")
        self.require(self.compare("ne", word, FAILED))
        return self.typed(word, self.read(self.fact((key, "result"))))

    def _inlining(self, closure: Closure, size: int) -> str:
        """Have LLVM inline the author's function, so that its loops see the caller's constants."""
        if self._is_library(closure) or self.function.inlined + size > _MOST_GROWTH:
            return ""
        self.function.inlined += size
        return " alwaysinline"

    def _define_function(
        self, closure: Closure, names: list[str], key: Any, instance: Any, shared: list[str]
    ) -> None:
        words = {name: self.name() for name in names}
        listed = ", ".join([*shared, *(f"i64 {word}" for word in words.values())])
        outer, self.function = (
            self.function,
            Function(f"define internal i64 {self._compiled[instance]}({listed})"),
        )
        self._open.append(instance)
        with self.inside(self.frame), self.path():
            if not self._is_library(closure):
                self.line = Line(closure.scope.function.__code__.co_filename, closure.node.lineno)
            kinds = {name: self.read(self.fact((key, "argument", name))) for name in names}
            result = self._run(closure, {n: Value(words[n], kinds[n]) for n in names}, key)
            self.site = key, "return"
            result = self.runtime(result)
            self.widen(self.fact((key, "result")), result.type)
            self.do(f"ret i64 {result.word}")
            raise Ended
        self._open.pop()
        self._sizes[instance] = self.function.size
        self.finish_function()
        self.function = outer

    def _captured(self, closure: Closure, seen: Any) -> list[str]:
        """List the slots of the enclosing functions' variables that a nested function uses."""
        slots: list[str] = []
        seen.add(closure)
        for name in names_in(closure.node) if closure.scope.key else ():
            scope = closure.scope.owner(name)
            if scope is None or name in stores_in(closure.node):
                continue
            found = scope.names.get(name) or self._variable(scope, name)
            if isinstance(found, Variable):
                slots.append(found.slot)
            elif isinstance(found.constant, Closure):
                slots += self._captured(found.constant, seen) if found.constant not in seen else []
            elif not found.is_constant:
                self.fail(f"a nested function cannot use {name} here. Pass it as an argument")
        return sorted({*slots})
