"""Ints of up to 126 bits, for bitboards of 64 squares. They lie in the arena, as floats do.

Only a program that has such a constant makes them. In any other, a shift that overflows gives up.
"""

from __future__ import annotations

from .memory import Memory
from .values import INT, LONG, Value

_PLAIN = {"add": "add", "sub": "sub", "mul": "mul", "and_": "and", "or_": "or", "xor": "xor"}
TOO_LARGE = "a number here grows too large for compiled code. Split it, or use a list"


def widened(m: Memory, value: Value) -> str:
    if m.form(value) == "int":
        return m.let(f"sext i64 {m.whole(value)} to i128")
    return m.load(m.pointer(m.runtime(value)), "number", "i128")


def calculate_long(m: Memory, name: str, left: Value, right: Value) -> Value:
    a, b = widened(m, left), widened(m, right)
    if name in ("floordiv", "mod"):
        m.require(m.let(f"icmp ult i128 {m.let(f'or i128 {a}, {b}')}, {1 << 64}"), TOO_LARGE)
        a, b = (m.let(f"trunc i128 {number} to i64") for number in (a, b))
        m.require(m.compare("ne", b, 0))
        word = m.let(f"{'urem' if name == 'mod' else 'udiv'} i64 {a}, {b}")
        result = m.let(f"zext i64 {word} to i128")
    elif name in ("lshift", "rshift"):
        m.require(m.let(f"icmp ult i128 {b}, 126"), TOO_LARGE)
        result = m.let(f"{'shl' if name == 'lshift' else 'ashr'} i128 {a}, {b}")
        if name == "lshift":
            m.require(m.let(f"icmp eq i128 {m.let(f'ashr i128 {result}, {b}')}, {a}"), TOO_LARGE)
    elif name in _PLAIN:
        if name == "mul":
            m.require(_fits(m, a, 64), TOO_LARGE)
            m.require(_fits(m, b, 62), TOO_LARGE)
        result = m.let(f"{_PLAIN[name]} i128 {a}, {b}")
    else:
        m.fail()
    small = Value(m.let(f"trunc i128 {result} to i64"), INT)
    if name == "and_" and any(v.is_constant and 0 <= v.constant < 1 << 62 for v in (left, right)):
        return small
    return m.either(_fits(m, result, 62), lambda: small, lambda: _boxed(m, result))


def _fits(m: Memory, number: str, bits: int) -> str:
    return m.let(f"icmp ult i128 {m.let(f'add i128 {number}, {1 << bits}')}, {2 << bits}")


def _boxed(m: Memory, number: str) -> Value:
    m.require(_fits(m, number, 126), TOO_LARGE)
    return m.boxed(number, LONG)
