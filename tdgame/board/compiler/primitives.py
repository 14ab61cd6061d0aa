"""The few operations in which the library is written. Each writes its own instructions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from .flow import TOP, UNUSUAL
from .memory import Memory
from .values import (
    BOOL,
    DATA,
    FLOAT,
    INT,
    LENGTH,
    SEQUENCES,
    Static,
    Stream,
    Value,
    base,
    constant,
)

NOTHING = constant(None)


@dataclass
class Primitive(Static):
    write: Callable[..., Value | None]


def primitive(write: Callable[..., Value | None]) -> Any:
    return Primitive(write)


def apart(m: Memory, items: Sequence[Value]) -> Value:
    """Make a tuple whose items stay in registers until it is stored."""
    if all(item.is_constant for item in items):
        return constant(tuple(item.constant for item in items))
    return Value(items=tuple(items), site=m.site)


def parts(m: Memory, value: Value, count: int | None = None) -> Sequence[Value]:
    """Take apart a sequence whose length is known, or must be `count`."""
    if value.items is not None or (value.is_constant and isinstance(value.constant, tuple)):
        found = value.items if value.items is not None else [constant(c) for c in value.constant]
        m.require(count in (None, len(found)))
        return found
    value = m.narrow(value, SEQUENCES)
    length = m.length(value)
    if count is None:
        m.require(length.is_constant, "the length of this sequence varies. Pass its items singly")
        count = length.constant
    m.require(m.compare("eq", m.whole(length), count))
    return [m.item(value, str(index)) for index in range(count)]


@primitive
def fail(m: Memory, advice: Value | None = None) -> None:
    m.fail(advice.constant if advice else UNUSUAL)


@primitive
def throw(m: Any, error: Value) -> None:
    m.raise_unless(False, error.constant)


@primitive
def form(m: Memory, value: Value) -> Value:
    return constant(base(m.form(value)))


@primitive
def full_form(m: Memory, value: Value) -> Value:
    return constant(m.form(value))


@primitive
def is_flag(m: Memory, value: Value) -> Value:
    return constant(m.form(value) == "int" and m.runtime(value).type == BOOL)


@primitive
def as_number(m: Memory, value: Value, flag: Value = NOTHING) -> Value:
    if type(value.constant) is int and not flag.constant:
        return value
    return Value(m.whole(value), BOOL if flag.constant else INT)


@primitive
def same_word(m: Memory, left: Value, right: Value) -> Value:
    if left.items is not None or right.items is not None:
        return constant(False)
    return m.boolean(m.compare("eq", m.runtime(left).word, m.runtime(right).word))


@primitive
def to_float(m: Memory, value: Value) -> Value:
    return m.boxed(m.real(value))


@primitive
def to_int(m: Memory, value: Value) -> Value:
    double = m.real(value)
    m.require(m.let(f"fcmp olt double {double}, 1.0e18"))
    m.require(m.let(f"fcmp ogt double {double}, -1.0e18"))
    return m.number(f"fptosi double {double} to i64")


@primitive
def square_root(m: Memory, value: Value) -> Value:
    m.require(m.let(f"fcmp oge double {(double := m.real(value))}, 0.0"))
    return m.boxed(m.let(f"call double @llvm.sqrt.f64(double {double})"))


@primitive
def ones_in(m: Memory, value: Value) -> Value:
    return m.number(f"call i64 @llvm.ctpop.i64(i64 {m.whole(value)})")


@primitive
def leading_zeros(m: Memory, value: Value) -> Value:
    return m.number(f"call i64 @llvm.ctlz.i64(i64 {m.whole(value)}, i1 false)")


@primitive
def counting(m: Memory, times: Value) -> Value:
    def run(body: Callable[[Value], None]) -> None:
        m.repeat(m.whole(times), lambda index: body(Value(index, INT)))

    return constant(Stream(run))


@primitive
def unrolled(m: Memory, items: Value) -> Value:
    """Iterate with a copy of the loop's body for each item, so that constants stay constant."""

    def run(body: Callable[[Value], None]) -> None:
        for part in parts(m, items):
            body(part)

    return constant(Stream(run))


@primitive
def mapped(m: Any, function: Value, *tuples: Value) -> Value:
    """`tuple(map(function, ...))` for tuples of a known length, with the items kept apart."""
    rows = zip(*(parts(m, given) for given in tuples), strict=True)
    return apart(m, [m.call(function, list(row)) for row in rows])


@primitive
def is_apart(m: Memory, value: Value) -> Value:
    return constant(value.items is not None or type(value.constant) is tuple)


@primitive
def stored(m: Memory, value: Value) -> Value:
    return m.runtime(value)


@primitive
def new(m: Memory, form: Value, length: Value | None = None) -> Value:
    return m.new(form.constant, length)


@primitive
def length(m: Memory, value: Value) -> Value:
    return m.length(value)


@primitive
def item(m: Memory, value: Value, index: Value) -> Value:
    """Read an item, or a string's code point, whose index is known to be in range."""
    return m.item(m.narrow(value, [*SEQUENCES, "str"]), m.whole(index))


@primitive
def set_item(m: Memory, value: Value, index: Value, given: Value) -> None:
    m.set_item(m.changing(value), m.whole(index), given)


@primitive
def push(m: Memory, value: Value, given: Value) -> None:
    m.push(m.changing(value), given)


@primitive
def keep(m: Memory, value: Value, first: Value, count: Value) -> None:
    """Shorten a container to `count` items, from `first` on."""
    value, skipped = m.changing(value), m.let(f"shl i64 {m.whole(first)}, 3")
    m.set_header(value, LENGTH, m.whole(count))
    for index, step in (DATA, skipped), (DATA + 1, m.let(f"sub i64 0, {m.whole(first)}")):
        m.set_header(value, index, m.let(f"add i64 {m.whole(m.header(value, index))}, {step}"))


@primitive
def part(m: Memory, value: Value, index: Value) -> Value:
    return m.part(m.runtime(value), index.constant)


@primitive
def set_part(m: Memory, value: Value, index: Value, given: Value) -> None:
    m.set_part(m.changing(value), index.constant, given)


@primitive
def writable(m: Memory, value: Value) -> Value:
    return m.changing(value)


@primitive
def checked_index(m: Any, index: Value, count: Value) -> Value:
    """Count a negative index from the end, and raise an error for one that is out of range."""
    at, size = m.whole(index), m.whole(count)
    if index.is_constant and (index.constant >= 0 or count.is_constant):
        place = int(index.constant) + (count.constant if index.constant < 0 else 0)
        m.raise_unless(m.compare("ult", place, size), IndexError)
        return constant(place)
    wrapped = m.let(f"add i64 {at}, {size}")
    at = m.let(f"select i1 {m.compare('slt', at, 0)}, i64 {wrapped}, i64 {at}")
    m.raise_unless(m.compare("ult", at, size), IndexError)
    return Value(at, INT)


@primitive
def bounds(m: Memory, given: Value) -> Value:
    """Return the start, stop and step of a slice."""
    return apart(m, given.items or ())


@primitive
def new_object(m: Memory, kind: Value, names: Value | None = None) -> Value:
    m.widen(m.fact(("fields", m.class_form(kind.constant))), names.constant if names else ())
    return m.new_object(kind.constant)


@primitive
def class_of(m: Memory, value: Value) -> Value:
    return constant(m.classes.get(m.form(value)))


@primitive
def field_names(m: Memory, value: Value) -> Value:
    return constant(tuple(m.fields(m.form(value))))


@primitive
def set_field(m: Memory, value: Value, name: Value, given: Value) -> None:
    m.set_field(value, name.constant, given)


@primitive
def arena_top(m: Memory) -> Value:
    return Value(m.load(m.context(TOP), "context"), INT)


@primitive
def free_from(m: Memory, top: Value) -> None:
    m.store(top.word, m.context(TOP), "context")
    m.do('call void asm sideeffect "", "~{memory}"()')  # the same bytes may now change region


@primitive
def evaluated(m: Memory, function: Value, *arguments: Value) -> Value:
    """Call a Python function while compiling."""
    m.require(all(given.is_constant for given in arguments), "give this argument as a constant")
    return constant(function.constant(*(given.constant for given in arguments)))


@primitive
def is_constant(m: Memory, value: Value) -> Value:
    return constant(value.is_constant)


@primitive
def endless(m: Memory, stream: Value) -> Value:
    """Mark a generator that must not be gathered into a list."""
    return constant(Stream(stream.constant.run, is_endless=True))


@primitive
def is_endless(m: Memory, value: Value) -> Value:
    return constant(isinstance(value.constant, Stream) and value.constant.is_endless)


@primitive
def number_type(m: Memory, items: Value) -> Value:
    """Return bool, int or float for a sequence of numbers, even an empty one, and else None."""
    kinds = m.holds(m.runtime(items), "item")
    if not kinds or not kinds <= BOOL | INT | FLOAT:
        return NOTHING
    return constant(float if kinds & FLOAT else int if kinds & INT else bool)


@primitive
def is_slice(m: Memory, value: Value) -> Value:
    return constant(value.site is slice)


@primitive
def apply(m: Any, name: Value, left: Value, right: Value) -> Value:
    """Apply the operator that the `operator` module calls `name`."""
    result: Value = m.operate(name.constant, left, right)
    return result


@primitive
def attribute(m: Any, value: Value, name: Value) -> Value:
    result: Value = m.attribute(value, name.constant)
    return result
