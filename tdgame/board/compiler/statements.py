"""Compiles statements."""

from __future__ import annotations

import ast
import importlib
from collections.abc import Callable, Sequence
from typing import NoReturn

from . import library
from .expressions import OPERATORS, Expressions
from .flow import RAISED
from .primitives import NOTHING
from .values import Value, constant

_MOST_ROUNDS = 10**8  # of a while loop. Python then takes over, where Ctrl-C can stop it.


class Statements(Expressions):
    def block(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            self.visit(statement)

    def _branch(
        self, condition: str | bool, yes: Callable[[], object], no: Callable[[], object]
    ) -> None:
        self.either(condition, lambda: (yes(), NOTHING)[1], lambda: (no(), NOTHING)[1])

    def visit_Expr(self, node: ast.Expr) -> None:
        self.evaluate(node.value)

    def visit_Pass(self, node: ast.stmt) -> None:
        pass

    visit_Nonlocal = visit_Global = visit_Pass

    def visit_Assign(self, node: ast.Assign) -> None:
        value = self.evaluate(node.value)
        for target in node.targets:
            self.assign(target, value := self.runtime(value) if len(node.targets) > 1 else value)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, self.evaluate(node.value))

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        def updated(old: Value) -> Value:
            return self.operate(OPERATORS[type(node.op)], old, self.evaluate(node.value), True)

        target = node.target
        if isinstance(target, ast.Name):
            self.set(target.id, updated(self.get(target.id)))
        elif isinstance(target, ast.Attribute):
            owner, name = self.evaluate(target.value), self._mangled(target.attr)
            self.set_attribute(owner, name, updated(self.attribute(owner, name)))
        else:
            container, index = self.evaluate(target.value), self.evaluate(target.slice)
            value = updated(self.subscript(container, index))
            self.use(library.protocols.set_at, container, index, value)

    def visit_Delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if isinstance(target, ast.Subscript):
                container, index = self.evaluate(target.value), self.evaluate(target.slice)
                self.use(library.protocols.delete_at, container, index)
            elif not isinstance(target, ast.Name):
                self.fail()

    def visit_Return(self, node: ast.Return) -> NoReturn:
        assert self.frame.returns
        self.frame.returns.add(self.evaluate(node.value) if node.value else NOTHING)

    def visit_If(self, node: ast.If) -> None:
        self._branch(
            self.test(node.test), lambda: self.block(node.body), lambda: self.block(node.orelse)
        )

    def visit_For(self, node: ast.For) -> None:
        done = self.name()

        def body(item: Value) -> None:
            self._round(node.body, done, lambda: self.assign(node.target, item))

        with self.path(done):
            self.each(self.evaluate(node.iter), body)
            self.block(node.orelse)
        self.place(done)

    def visit_While(self, node: ast.While) -> None:
        rounds, top, finished, done = self.slot(), self.name(), self.name(), self.name()
        self.store(0, rounds)
        self.arrive(top)
        with self.path(top):
            self._branch(self.test(node.test), lambda: None, lambda: self.jump(finished))
            self.store(count := self.let(f"add i64 {self.load(rounds)}, 1"), rounds)
            self.require(self.compare("slt", count, _MOST_ROUNDS), "this loop does not end")
            self._round(node.body, done, lambda: None)
        with self.path(done):
            self.place(finished)
            self.block(node.orelse)
        self.place(done)

    def _round(self, body: Sequence[ast.stmt], done: str, begin: Callable[[], None]) -> None:
        again, loops = self.name(), self.frame.loops
        loops.append((again, done))
        with self.path(again):
            begin()
            self.block(body)
        loops.pop()
        self.place(again)

    def visit_Continue(self, node: ast.Continue) -> NoReturn:
        self.jump(self.frame.loops[-1][0])

    def visit_Break(self, node: ast.Break) -> NoReturn:
        self.jump(self.frame.loops[-1][1])

    def visit_Assert(self, node: ast.Assert) -> None:
        self.require(self.test(node.test))

    def visit_Raise(self, node: ast.Raise) -> NoReturn:
        self.fail(RAISED)

    def visit_Try(self, node: ast.Try) -> None:
        """A missing index, key or item goes to its handler. Any other error gives up the call."""
        if node.finalbody:
            self.fail("`finally` does not compile. Put its lines after the others")
        frame, outer, done = self.frame, self.frame.handlers, self.name()
        handlers = [(self._caught(handler), self.name()) for handler in node.handlers]
        with self.path(done):
            frame.handlers = (*handlers, *outer)
            try:
                self.block(node.body)
            finally:
                frame.handlers = outer
            self.block(node.orelse)
        for handler, (_, label) in zip(node.handlers, handlers, strict=True):
            with self.path(done):
                self.place(label)
                self.block(handler.body) if handler.name is None else self.fail(RAISED)
        self.place(done)

    def _caught(self, handler: ast.ExceptHandler) -> object:
        return self.evaluate(handler.type).constant if handler.type else Exception

    def visit_FunctionDef(self, node: ast.FunctionDef) -> None:
        if node.decorator_list:
            self.fail("a decorator on a nested function does not compile. Leave it out")
        self.set(node.name, self.visit_Lambda(node))

    def visit_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            name = alias.name if alias.asname else alias.name.partition(".")[0]
            self.set(alias.asname or name, self._module(name))

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        for alias in node.names:
            found = self.attribute(self._module(node.module or ""), alias.name)
            self.set(alias.asname or alias.name, found)

    def _module(self, name: str) -> Value:
        try:
            return constant(importlib.import_module(name))
        except (ImportError, ValueError):
            self.fail("this import does not compile. Move it to the top of the file")

    def visit_Match(self, node: ast.Match) -> None:
        subject, done = self.settled(self.evaluate(node.subject)), self.name()
        with self.path(done):
            for case in node.cases:
                otherwise = self.name()
                with self.path(done):
                    self._pattern(case.pattern, subject, otherwise)
                    self._unless(self.test(case.guard) if case.guard else True, otherwise)
                    self.block(case.body)
                self.place(otherwise)
        self.place(done)

    def _unless(self, condition: str | bool, label: str) -> None:
        self._branch(condition, lambda: None, lambda: self.jump(label))

    def _pattern(self, pattern: ast.pattern, subject: Value, otherwise: str) -> None:
        if isinstance(pattern, ast.MatchValue | ast.MatchSingleton):
            given = pattern.value
            expected = self.evaluate(given) if isinstance(given, ast.expr) else constant(given)
            self._unless(self.truth(self.operate("eq", subject, expected)), otherwise)
        elif isinstance(pattern, ast.MatchAs):
            if pattern.pattern:
                self._pattern(pattern.pattern, subject, otherwise)
            if pattern.name:
                self.set(pattern.name, subject)
        elif isinstance(pattern, ast.MatchOr):
            matched = self.name()
            with self.path(otherwise):
                for choice in pattern.patterns:
                    following = self.name()
                    with self.path(matched):
                        self._pattern(choice, subject, following)
                    self.place(following)
            self.place(matched)
        elif isinstance(pattern, ast.MatchSequence):
            count = len(pattern.patterns)
            if any(isinstance(part, ast.MatchStar) for part in pattern.patterns):
                self.fail("* in a pattern does not compile. Test the length with if")
            fits = self.use(library.protocols.has_length, subject, constant(count))
            self._unless(self.truth(fits), otherwise)
            for part, item in zip(
                pattern.patterns, self.unpack(subject, [False] * count), strict=True
            ):
                self._pattern(part, item, otherwise)
        elif isinstance(pattern, ast.MatchClass) and not (pattern.patterns or pattern.kwd_attrs):
            fits = self.use(isinstance, subject, self.evaluate(pattern.cls))
            self._unless(self.truth(fits), otherwise)
        else:
            self.fail("this pattern does not compile. Use if and elif")
