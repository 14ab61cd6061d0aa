"""Compiles expressions."""

from __future__ import annotations

import ast
import operator
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from tdgame.board.source import Line, is_authors

from . import library
from .operations import Operations
from .primitives import NOTHING, apart, parts
from .scopes import Bound, Closure, Frame, Scope, Super, names_in
from .values import Stream, Value, constant

OPERATORS = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv",
    ast.Mod: "mod", ast.Pow: "pow", ast.LShift: "lshift", ast.RShift: "rshift", ast.BitOr: "or_",
    ast.BitXor: "xor", ast.BitAnd: "and_", ast.MatMult: "matmul", ast.Eq: "eq", ast.NotEq: "ne",
    ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge",
    ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert",
}  # fmt: skip


class Expressions(Operations):
    def visit(self, node: ast.expr | ast.stmt) -> Any:
        """Compile a node with the method that is named after its class."""
        outer, function = (self.site, self.line), self.frame.scope.function
        self.site = self.frame.scope.key, node
        if is_authors(function.__module__):
            self.line = Line(function.__code__.co_filename, node.lineno)
        try:
            method = getattr(self, f"visit_{type(node).__name__}", None)
            if method is None:
                self.fail(f"`{ast.unparse(node).split()[0]}` does not compile. Write it without")
            self.last_line = self.line
            return method(node)
        finally:
            self.site, self.line = outer

    def evaluate(self, node: ast.expr) -> Value:
        value: Value = self.visit(node)
        return value

    def test(self, node: ast.expr) -> str | bool:
        if isinstance(node, ast.BoolOp):
            return self.truth(self.visit_BoolOp(node, lambda part: self.boolean(self.test(part))))
        return self.truth(self.evaluate(node))

    def assign(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Name):
            self.set(target.id, value)
        elif isinstance(target, ast.Attribute):
            self.set_attribute(self.evaluate(target.value), self._mangled(target.attr), value)
        elif isinstance(target, ast.Subscript):
            container, index = self.evaluate(target.value), self.evaluate(target.slice)
            self.use(library.protocols.set_at, container, index, self.settled(value))
        else:
            assert isinstance(target, ast.Tuple | ast.List)
            stars = [isinstance(part, ast.Starred) for part in target.elts]
            for part, item in zip(target.elts, self.unpack(value, stars), strict=True):
                self.assign(part.value if isinstance(part, ast.Starred) else part, item)

    def _mangled(self, name: str) -> str:
        path = self.frame.scope.function.__qualname__.split(".")
        is_private = name.startswith("__") and not name.endswith("__") and len(path) > 1
        return f"_{path[-2].lstrip('_')}{name}" if is_private else name

    def visit_Constant(self, node: ast.Constant) -> Value:
        return constant(node.value)

    def visit_Name(self, node: ast.Name) -> Value:
        return self.get(node.id)

    def visit_Attribute(self, node: ast.Attribute) -> Value:
        return self.attribute(self.evaluate(node.value), self._mangled(node.attr))

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Value:
        self.set(node.target.id, value := self.settled(self.evaluate(node.value)))
        return value

    def visit_BinOp(self, node: ast.BinOp) -> Value:
        left = self.evaluate(node.left)
        return self.operate(OPERATORS[type(node.op)], left, self.evaluate(node.right))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Value:
        if isinstance(node.op, ast.Not):
            return self.negation(self.test(node.operand))
        name, value = OPERATORS[type(node.op)], self.evaluate(node.operand)
        folded = self.fold(getattr(operator, name), value) if value.is_constant else None
        return folded or self.use(library.protocols.unary, constant(name), value)

    def visit_BoolOp(
        self, node: ast.BoolOp, evaluate: Callable[[ast.expr], Value] | None = None
    ) -> Value:
        def rest(index: int) -> Value:
            value = (evaluate or self.evaluate)(node.values[index])
            if index + 1 == len(node.values):
                return value
            branches = [lambda: rest(index + 1), lambda: value]
            return self.either(
                self.truth(value), *branches[:: 1 if isinstance(node.op, ast.And) else -1]
            )

        return rest(0)

    def visit_IfExp(self, node: ast.IfExp) -> Value:
        return self.either(
            self.test(node.test),
            lambda: self.evaluate(node.body),
            lambda: self.evaluate(node.orelse),
        )

    def visit_Compare(self, node: ast.Compare) -> Value:
        def rest(left: Value, index: int) -> Value:
            sign, right = node.ops[index], self.evaluate(node.comparators[index])
            if isinstance(sign, ast.Is | ast.IsNot):
                result = self.identical(left, right, isinstance(sign, ast.Is))
            elif isinstance(sign, ast.In | ast.NotIn):
                known = left.is_constant and right.is_constant
                found = self.fold(operator.contains, right, left) if known else None
                found = found or self.use(library.protocols.contains, right, left)
                result = found if isinstance(sign, ast.In) else self.negation(self.truth(found))
            else:
                result = self.operate(OPERATORS[type(sign)], left, right)
            if index + 1 == len(node.ops):
                return result
            return self.either(self.truth(result), lambda: rest(right, index + 1), lambda: result)

        return rest(self.evaluate(node.left), 0)

    def visit_Slice(self, node: ast.Slice) -> Value:
        ends = (
            self.evaluate(end) if end else NOTHING for end in (node.lower, node.upper, node.step)
        )
        return Value(items=tuple(ends), site=slice)

    def visit_Subscript(self, node: ast.Subscript) -> Value:
        return self.subscript(self.evaluate(node.value), self.evaluate(node.slice))

    def visit_Tuple(self, node: ast.Tuple) -> Value:
        if any(isinstance(part, ast.Starred) for part in node.elts):
            items = self._items(node.elts)
            return apart(self, items) if isinstance(items, list) else self.use(tuple, items)
        return apart(self, [self.evaluate(part) for part in node.elts])

    def visit_List(self, node: ast.List) -> Value:
        items = self._items(node.elts)
        return self.filled("list", items) if isinstance(items, list) else items

    def visit_Set(self, node: ast.Set) -> Value:
        items = self._items(node.elts)
        return self.use(set, apart(self, items) if isinstance(items, list) else items)

    def _items(self, nodes: Sequence[ast.expr]) -> list[Value] | Value:
        """Return the items of a display, or a list of them if their number is not known."""
        items: list[Value] = []
        gathered = None
        for node in nodes:
            value = self.evaluate(node.value if isinstance(node, ast.Starred) else node)
            if not isinstance(node, ast.Starred):
                value = apart(self, [self.settled(value)])
            if gathered is None and (value.items is not None or type(value.constant) is tuple):
                items += parts(self, value)
            else:
                gathered = gathered or self.filled("list", items)
                self.use(library.sequences.extend, gathered, value)
        return gathered or items

    def visit_Dict(self, node: ast.Dict) -> Value:
        made = self.new("dict")
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None:
                self.use(library.mappings.merge, made, self.evaluate(value))
            else:
                self.use(library.mappings.enter, made, self.evaluate(key), self.evaluate(value))
        return made

    def visit_GeneratorExp(
        self, node: ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp
    ) -> Value:
        first, outer, site = self.evaluate(node.generators[0].iter), self.frame, self.site
        targets = Counter(name for loop in node.generators for name in names_in(loop.target))

        def made() -> Value:
            if not isinstance(node, ast.DictComp):
                return self.evaluate(node.elt)
            return apart(self, [self.evaluate(node.key), self.evaluate(node.value)])

        def clauses(index: int, emit: Callable[[Value], None]) -> None:
            if index == len(node.generators):
                return emit(made())
            loop = node.generators[index]

            def body(item: Value) -> None:
                self.assign(loop.target, item)
                filtered(0)

            def filtered(at: int) -> Value:
                if at == len(loop.ifs):
                    clauses(index + 1, emit)
                    return NOTHING
                return self.either(
                    self.test(loop.ifs[at]), lambda: filtered(at + 1), lambda: NOTHING
                )

            return self.each(self.evaluate(loop.iter) if index else first, body)

        def run(body: Callable[[Value], None]) -> None:
            scope = Scope(
                outer.scope.function, site, outer.scope, Counter(set(targets)), is_direct=True
            )
            emit = self.resumed(body)
            with self.inside(Frame(scope, outer.calls)):
                self.site = site
                clauses(0, emit)

        return constant(Stream(run))

    def visit_ListComp(self, node: ast.ListComp) -> Value:
        return self.runtime(self.visit_GeneratorExp(node))

    def visit_SetComp(self, node: ast.SetComp) -> Value:
        return self.use(set, self.visit_GeneratorExp(node))

    def visit_DictComp(self, node: ast.DictComp) -> Value:
        return self.use(dict, self.visit_GeneratorExp(node))

    def visit_JoinedStr(self, node: ast.JoinedStr) -> Value:
        pieces = [self.evaluate(part) for part in node.values]
        return self.use(library.strings.join, constant(""), apart(self, pieces))

    def visit_FormattedValue(self, node: ast.FormattedValue) -> Value:
        if node.format_spec or node.conversion not in (-1, ord("s")):
            self.fail("a format in an f-string does not compile. Leave it out")
        return self.use(str, self.evaluate(node.value))

    def visit_Lambda(self, node: ast.Lambda | ast.FunctionDef) -> Value:
        spec = node.args
        pairs = [*zip([*spec.posonlyargs, *spec.args][::-1], spec.defaults[::-1], strict=False)]
        pairs += [(p, d) for p, d in zip(spec.kwonlyargs, spec.kw_defaults, strict=True) if d]
        defaults = {parameter.arg: self.evaluate(default) for parameter, default in pairs}
        return constant(Closure(node, self.frame.scope, defaults))

    def visit_Yield(self, node: ast.Yield) -> Value:
        assert self.frame.yields
        self.frame.yields(self.evaluate(node.value) if node.value else NOTHING)
        return NOTHING

    def visit_YieldFrom(self, node: ast.YieldFrom) -> Value:
        assert self.frame.yields
        self.each(self.evaluate(node.value), self.frame.yields)
        return NOTHING

    def visit_Call(self, node: ast.Call) -> Value:
        if isinstance(node.func, ast.Attribute):  # a method depends on the form of its object
            name, receiver = self._mangled(node.func.attr), self.evaluate(node.func.value)
            return self.split(
                receiver, lambda known: self._invoke(self.attribute(known, name), node)
            )
        return self._invoke(self.evaluate(node.func), node)

    def _invoke(self, callee: Value, node: ast.Call) -> Value:
        if callee.constant is super:
            scope = self.frame.scope
            first = self.get(scope.function.__code__.co_varnames[0])
            return constant(Super((scope.outer("__class__") or self.fail()).constant, first))
        given: list[Value] = []
        for place, argument in enumerate(node.args):
            if not isinstance(argument, ast.Starred):
                given.append(self.evaluate(argument))
                continue
            value = self.evaluate(argument.value)
            if len(node.args) == 1 and (whole := library.starred(callee.constant)):
                return self.use(whole, value)
            if value.items is None and type(value.constant) is not tuple:
                value = self.use(library.protocols.indexable, value)
            others = len(given) + len(node.args) - place - 1 + len(node.keywords)
            given += self._spread(callee, value, others)
        named: dict[str, Value] = {}
        for keyword in node.keywords:
            value = self.evaluate(keyword.value)
            if keyword.arg:
                named[keyword.arg] = value
            elif value.is_constant:
                named |= {name: constant(item) for name, item in value.constant.items()}
            else:
                self.fail("** does not compile. Pass the arguments by name")
        return self.call(callee, given, named)

    def _spread(self, callee: Value, value: Value, others: int) -> Sequence[Value]:
        """Take apart `*value`, into as many arguments as the function lacks."""
        if self.length(value).is_constant:
            return parts(self, value)
        function = callee.constant
        if isinstance(function, Bound):
            function, others = function.function.constant, others + 1
        if hasattr(function, "_fields"):
            return parts(self, value, len(function._fields) - others)
        closure = self.closure(function)
        if closure.node.args.vararg or closure.defaults:
            return parts(self, value)
        return parts(self, value, len(closure.node.args.args) - others)
