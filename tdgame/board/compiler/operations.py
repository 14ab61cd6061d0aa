"""What Python does with values: operators, loops and attributes. Containers go to the library."""

from __future__ import annotations

import inspect
import operator
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from types import FunctionType
from typing import Any

import numpy as np

from . import library
from .arithmetic import COMPARISONS, calculate
from .calls import IMMUTABLE, Calls
from .primitives import NOTHING, apart, parts
from .scopes import Bound, Super
from .values import SEQUENCES, UNKNOWN, Static, Stream, Value, base, constant

_MOST_UNROLLED, _LONGEST_UNROLLED = 8, 500  # items, and instructions for each
_NUMBERS = {"int", "float"}


class Operations(Calls):
    def __init__(self, owners: Mapping[int, str], fixed: Mapping[type, Mapping[str, Any]]) -> None:
        super().__init__(owners)
        self.fixed = fixed  # the attributes that never change, in any instance of a class
        self._is_unrolling = False

    def truth(self, value: Value) -> str | bool:
        if value.items is not None:
            return bool(value.items)
        if value.is_constant and not isinstance(value.constant, np.ndarray):
            return bool(value.constant)
        if isinstance(value.constant, Static):
            return True
        if self.forms(value) != ["int"]:
            return self.truth(self.use(library.protocols.truth, value))
        return self.compare("ne", value.word, 0)

    def negation(self, condition: str | bool) -> Value:
        if isinstance(condition, bool):
            return constant(not condition)
        return self.boolean(self.let(f"xor i1 {condition}, true"))

    def operate(self, name: str, left: Value, right: Value, in_place: bool = False) -> Value:
        if left.is_constant and right.is_constant:
            is_changed = in_place and not isinstance(left.constant, IMMUTABLE)
            if not is_changed and (result := self.fold(getattr(operator, name), left, right)):
                return result
        if name == "add" and all(
            v.items is not None or type(v.constant) is tuple for v in (left, right)
        ):
            return apart(self, [*parts(self, left), *parts(self, right)])
        if name in ("eq", "ne") and (left.constant is None or right.constant is None):
            return self.identical(left, right, name == "eq")

        def known(a: Value, b: Value) -> Value:
            if {base(self.form(a)), base(self.form(b))} <= _NUMBERS and name != "pow":
                return calculate(self, name, a, b)
            protocols = library.protocols
            function = protocols.compare if name in COMPARISONS else protocols.combine
            return self.use(protocols.update if in_place else function, constant(name), a, b)

        return self.split(left, lambda a: self.split(right, lambda b: known(a, b)))

    def each(self, value: Value, body: Callable[[Value], None]) -> None:
        """Compile a loop over anything."""
        if isinstance(value.constant, Stream):
            return value.constant.run(body)
        if isinstance(numbers := value.constant, range):
            start, step = numbers.start, numbers.step
            return self.repeat(
                str(len(numbers)),
                lambda i: body(
                    self.number(f"add nsw i64 {start}, {self.let(f'mul nsw i64 {i}, {step}')}")
                ),
            )
        if isinstance(value.constant, type) and hasattr(value.constant, "__members__"):
            value = constant(tuple(value.constant))  # type: ignore[arg-type]
        if isinstance(value.constant, list | tuple) and self._unroll(value.constant, body):
            return None
        value = self.runtime(value)
        if {base(form) for form in self.forms(value)} & {"str", "array", "object"}:
            if len(self.forms(value)) == 1:
                return self.each(self.use(library.protocols.iterate, value), body)
            value = self.use(library.protocols.indexable, value)
        items = self.narrow(value, SEQUENCES)
        return self.loop(
            lambda index: self.compare("slt", index, self.whole(self.length(items))),
            lambda index: body(self.item(items, index)),
        )

    def _unroll(self, items: Sequence[Any], body: Callable[[Value], None]) -> bool:
        """Copy a loop's body for each of a few directions, so that it works with constants."""
        is_short = 0 < len(items) <= _MOST_UNROLLED and not self._is_unrolling
        if not (is_short and all(isinstance(item, tuple) for item in items)):
            return False
        self._is_unrolling, before = True, len(self.function.lines)
        try:
            body(constant(items[0]))
            if len(self.function.lines) - before > _LONGEST_UNROLLED:
                self.each(constant(tuple(items[1:])), body)
            else:
                for item in items[1:]:
                    body(constant(item))
        finally:
            self._is_unrolling = False
        return True

    def unpack(self, value: Value, stars: Sequence[bool]) -> Sequence[Value]:
        if value.items is None and type(value.constant) is not tuple:
            value = self.use(library.protocols.indexable, value)
        if not any(stars):
            return [self.settled(item) for item in parts(self, value, len(stars))]
        value, star = self.runtime(value), stars.index(True)
        size, after = self.length(value), len(stars) - star - 1
        self.require(self.compare("sge", self.whole(size), star + after))
        end = self.operate("sub", size, constant(after))
        rest = self.use(library.sequences.section, constant("list"), value, constant(star), end)
        last = [self.let(f"add i64 {self.whole(end)}, {place}") for place in range(after)]
        return [
            *(self.item(value, str(i)) for i in range(star)),
            rest,
            *(self.item(value, i) for i in last),
        ]

    def set_attribute(self, target: Value, name: str, value: Value) -> None:
        def write(known: Value) -> Value:
            kind = self.classes.get(self.form(known))
            if kind is None or base(self.form(known)) != "object":
                self.fail()
            member = inspect.getattr_static(kind, name, None)
            if isinstance(member, property):
                return self.use(member.fset, known, value)
            if kind in self.fixed and name not in self.fields(self.form(known)):
                self.written.add(name)
                self.fail(f"self.{name} is not part of the state. Set it to a number in __init__")
            self.set_field(known, name, value)
            return NOTHING

        self.split(self.runtime(target), write)

    def attribute(self, value: Value, name: str) -> Value:
        if len(self.forms(value)) > 1:
            return self.split(value, lambda known: self.attribute(known, name))
        given, form = value.constant, self.form(value)
        if isinstance(given, Super):
            order = self.classes[self.form(self.narrow(given.receiver, ["object"]))].__mro__
            return self._member(order[order.index(given.after) + 1 :], given.receiver, name)
        if value.is_constant and base(form) == "object" and name in getattr(given, "__dict__", ()):
            return constant(getattr(given, name))
        kind: Any = self.classes.get(form)
        if name in getattr(kind, "_fields", ()):
            index = kind._fields.index(name)
            return constant(given[index]) if value.is_constant else self.item(value, str(index))
        if base(form) == "object" and not value.is_constant and name in self.fields(form):
            return self.field(value, name)
        if kind in self.fixed and name in self.fixed[kind]:
            return constant(self.fixed[kind][name])
        if found := library.member(base(form), name):
            is_property = found in library.PROPERTIES
            return (
                self.use(found, value) if is_property else constant(Bound(constant(found), value))
            )
        if value.is_constant and (form == "static" or hasattr(given, "_value_")):
            return constant(getattr(given, name)) if hasattr(given, name) else self.fail()
        if kind is None:
            usual = f".{name} of this {base(form)} does not compile. Write it as a loop"
            self.fail(library.ADVICE.get(name, usual))
        return self._member(kind.__mro__, value, name)

    def _member(self, classes: Sequence[type], receiver: Value, name: str) -> Value:
        kind = self.classes[self.form(self.narrow(receiver, ["object", "tuple"]))]
        if name == "__class__":
            return constant(kind)
        member = next((vars(c)[name] for c in classes if name in vars(c)), UNKNOWN)
        if member is UNKNOWN or isinstance(member, cached_property):
            self.fail(f".{name} does not compile. Set it in __init__, or make it a @property")
        if isinstance(member, property):
            return self.use(member.fget, receiver)
        if isinstance(member, staticmethod | classmethod):
            return constant(member.__get__(None, kind))
        if inspect.ismemberdescriptor(member) and receiver.is_constant:
            return constant(getattr(receiver.constant, name))
        is_method = isinstance(member, FunctionType) or hasattr(member, "__wrapped__")
        return constant(Bound(constant(member), receiver) if is_method else member)

    def fold(self, function: Callable[..., Any], *operands: Value) -> Value | None:
        try:
            with np.errstate(all="raise"):
                result = function(*(operand.constant for operand in operands))
        except Exception:
            self.fail()
        return (
            constant(result)
            if isinstance(result, IMMUTABLE) or type(result).__module__ == "types"
            else None
        )

    def identical(self, left: Value, right: Value, expected: bool) -> Value:
        if left.is_constant and right.is_constant:
            return constant((left.constant is right.constant) == expected)
        for one, other in (left, right), (right, left):
            is_unique = other.items is not None or self._is_function(other)
            if is_unique or (other.constant is None and "none" not in self.forms(one)):
                return constant(not expected)
        words = self.runtime(left).word, self.runtime(right).word
        return self.boolean(self.compare("eq" if expected else "ne", *words))

    def subscript(self, container: Value, index: Value) -> Value:
        key = index.constant
        if index.site is slice and all(end.is_constant for end in index.items or ()):
            key = slice(*(end.constant for end in index.items or ()))
        if container.items is not None and isinstance(key, int | slice):
            self.require(
                isinstance(key, slice) or -len(container.items) <= key < len(container.items)
            )
            picked = container.items[key]
            return picked if isinstance(picked, Value) else apart(self, picked)
        is_plain = type(container.constant) in (list, tuple, dict, str, range) or isinstance(
            container.constant, tuple
        )
        if is_plain and (index.is_constant or isinstance(key, slice)):
            if folded := self.fold(operator.getitem, container, constant(key)):
                return folded
            if not isinstance(key, slice):
                return constant(container.constant[key])
        return self.use(library.protocols.at, container, index)
