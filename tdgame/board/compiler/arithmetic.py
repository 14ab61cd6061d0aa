"""Python's operators on ints and floats. A result that needs more than a word gives up."""

from __future__ import annotations

from .long_ints import TOO_LARGE, calculate_long, widened
from .memory import Memory
from .values import BOOL, INT, LONG_FORM, LOWEST_INT, Value

_CHECKED = {"add": "sadd", "sub": "ssub", "mul": "smul"}
_BITWISE = {"and_": "and", "or_": "or", "xor": "xor"}
_REAL = {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}
COMPARISONS = {"eq": "eq", "ne": "ne", "lt": "slt", "le": "sle", "gt": "sgt", "ge": "sge"}

DECLARATIONS = [
    *(
        f"declare {{i64, i1}} @llvm.{name}.with.overflow.i64(i64, i64)"
        for name in _CHECKED.values()
    ),
    "declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)",
    "declare i64 @llvm.ctpop.i64(i64)",
    "declare i64 @llvm.ctlz.i64(i64, i1)",
    "declare double @llvm.sqrt.f64(double)",
]


def calculate(memory: Memory, name: str, left: Value, right: Value) -> Value:
    """Apply the operator that the `operator` module calls `name`, to two numbers."""
    m = memory
    if name == "truediv" or "float" in (m.form(left), m.form(right)):
        return _calculate_reals(m, name, m.real(left), m.real(right))
    if LONG_FORM in (m.form(left), m.form(right)) or (name == "lshift" and m.has_long_ints):
        if name not in COMPARISONS:
            return calculate_long(m, name, left, right)
        a, b = widened(m, left), widened(m, right)
        return m.boolean(m.let(f"icmp {COMPARISONS[name]} i128 {a}, {b}"))
    left, right = m.runtime(left), m.runtime(right)
    a, b = left.word, right.word
    if name in COMPARISONS:
        return m.boolean(m.compare(COMPARISONS[name], a, b))
    if name in _BITWISE:
        are_flags = left.type == right.type == BOOL
        return Value(m.let(f"{_BITWISE[name]} i64 {a}, {b}"), BOOL if are_flags else INT)
    if name in _CHECKED:
        pair = m.let(f"call {{i64, i1}} @llvm.{_CHECKED[name]}.with.overflow.i64(i64 {a}, i64 {b})")
        overflows = m.let(f"extractvalue {{i64, i1}} {pair}, 1")
        m.require(m.let(f"xor i1 {overflows}, true"), TOO_LARGE)
        result = m.number(f"extractvalue {{i64, i1}} {pair}, 0")
        if m.has_long_ints:  # where the lowest words would be taken for long ints
            m.require(m.compare("sge", result.word, LOWEST_INT), TOO_LARGE)
        return result
    if name == "rshift":
        m.require(m.compare("sge", b, 0))
        places = m.let(f"select i1 {m.compare('slt', b, 63)}, i64 {b}, i64 63")
        return m.number(f"ashr i64 {a}, {places}")
    if name == "lshift":
        m.require(m.compare("ult", b, 64), TOO_LARGE)
        shifted = m.number(f"shl i64 {a}, {b}")
        m.require(m.compare("eq", m.let(f"ashr i64 {shifted.word}, {b}"), a), TOO_LARGE)
        return shifted
    if name in ("floordiv", "mod"):
        return _divide(m, name, a, b)
    m.fail()


def _divide(m: Memory, name: str, a: str, b: str) -> Value:
    """The machine rounds towards zero, and Python rounds down."""
    m.require(m.compare("ne", b, 0))
    m.require(m.compare("ne", a, -(1 << 63)))
    rest = m.let(f"srem i64 {a}, {b}")
    signs_differ = m.compare("slt", m.let(f"xor i64 {rest}, {b}"), 0)
    is_off = m.let(f"and i1 {signs_differ}, {m.compare('ne', rest, 0)}")
    if name == "mod":
        return m.number(f"add i64 {rest}, {m.let(f'select i1 {is_off}, i64 {b}, i64 0')}")
    return m.number(f"sub i64 {m.let(f'sdiv i64 {a}, {b}')}, {m.boolean(is_off).word}")


def _calculate_reals(m: Memory, name: str, a: str, b: str) -> Value:
    if name in COMPARISONS:
        return m.boolean(m.let(f"fcmp {'une' if name == 'ne' else 'o' + name} double {a}, {b}"))
    if name not in _REAL:
        m.fail("this operator does not compile for floats. Use whole numbers")
    if name == "truediv":
        m.require(m.let(f"fcmp une double {b}, 0.0"))
    return m.boxed(m.let(f"{_REAL[name]} double {a}, {b}"))
