"""What Python's syntax does to anything but numbers: truth, operators, indexing and iteration."""

import operator
from typing import Any

from tdgame.board.compiler.array_primitives import dtype_of
from tdgame.board.compiler.hashing import EMPTY, Known
from tdgame.board.compiler.primitives import (
    apply,
    attribute,
    checked_index,
    class_of,
    counting,
    evaluated,
    fail,
    field_names,
    form,
    is_apart,
    is_constant,
    is_slice,
    item,
    length,
    same_word,
    set_item,
    stored,
    unrolled,
)

from . import array_functions, arrays, mappings, sequences, strings
from .registry import replaces, shared

_ORDERED = ("list", "tuple", "str")


def _defines(kind: type, name: str) -> bool:
    return getattr(kind, name, None) is not getattr(object, name, None)


def _has(value: Any, name: Any) -> Any:
    return form(value) == "object" and evaluated(_defines, class_of(value), name)


def truth(value: Known) -> Any:
    if form(value) in ("int", "float"):
        return value != 0
    if form(value) == "array":
        return any(arrays.elements(value)) if value.size == 1 else fail()
    if _has(value, "__bool__"):
        return value.__bool__()
    if form(value) in ("object", "function"):
        return value.__len__() > 0 if _has(value, "__len__") else True
    return value is not None and length(value) > 0


def iterate(value: Any) -> Any:
    if form(value) == "object":
        yield from value.__iter__()
    else:
        for index in counting(length(value)):
            yield value[index]


def indexable(value: Known) -> Any:
    """Return a container whose items `item` can read."""
    return stored(value) if form(value) in ("list", "tuple", "set", "dict") else list(value)


def has_length(value: Known, count: Any) -> Any:
    return form(value) in ("list", "tuple") and length(value) == count


def at(container: Known, index: Known) -> Any:
    if form(container) == "array":
        return arrays.get(container, index)
    if form(container) == "dict":
        return mappings.look_up(container, index)
    if form(container) == "object":
        return container.__getitem__(index)
    whole = stored(container)
    if form(whole) not in _ORDERED:
        fail()
    if is_slice(index):
        return sequences.picked(form(whole), whole, *sequences.span(index, length(whole)))
    found = item(whole, checked_index(index, length(whole)))
    return chr(found) if form(whole) == "str" else found


def set_at(container: Known, index: Known, value: Any) -> None:
    if form(container) == "array":
        arrays.assign(container, index, value)
    elif form(container) == "dict":
        mappings.enter(container, index, value)
    elif form(container) == "object":
        container.__setitem__(index, value)
    elif form(container) != "list":
        fail()
    elif is_slice(index):
        sequences.set_slice(container, index, value)
    else:
        set_item(container, checked_index(index, length(container)), value)


def delete_at(container: Known, index: Any) -> None:
    if form(container) == "dict":
        mappings.remove(container, index)
    elif form(container) != "list":
        fail()
    elif is_slice(index):
        sequences.set_slice(container, index, [])
    else:
        sequences.pop(container, index)


def contains(container: Known, value: Any) -> Any:
    if is_constant(container) and evaluated(isinstance, container, range):
        first, step = evaluated(getattr, container, "start"), evaluated(getattr, container, "step")
        if not isinstance(value, int | float):
            return False
        return (value - first) % step == 0 and 0 <= (value - first) // step < len(container)
    if form(container) in ("set", "dict") and not (is_constant(container) and len(container) <= 8):
        return mappings.find(container, value) != EMPTY
    if form(container) == "str":
        return strings.find(container, value) >= 0
    if form(container) == "array":
        return (container == value).any()
    if _has(container, "__contains__"):
        return container.__contains__(value)
    for each in unrolled(container) if is_apart(container) and len(container) < 9 else container:
        if each == value:
            return True
    return False


def compare(name: Any, left: Any, right: Any) -> Any:
    if form(left) == "array" or form(right) == "array":
        return arrays.elementwise(name, left, right)
    if name in ("eq", "ne"):
        return _are_equal(left, right) == (name == "eq")
    if form(left) == form(right) == "set":
        small, large = (left, right) if name in ("lt", "le") else (right, left)
        return mappings.is_subset(small, large) and (
            name in ("le", "ge") or len(small) < len(large)
        )
    if form(left) == form(right) and form(left) in _ORDERED:
        return apply(name, _order(left, right), 0)
    return fail()


def _are_equal(left: Any, right: Any) -> Any:
    if _has(left, "__eq__"):
        if evaluated(hasattr, class_of(left), "__dataclass_fields__"):
            return class_of(left) is class_of(right) and _have_equal_fields(left, right)
        return left.__eq__(right)
    if form(left) == "stream" or form(right) == "stream":
        fail("a range or a dict's items cannot be compared when compiled. Make it a list")
    if form(left) != form(right):
        return False
    if form(left) in ("none", "object", "function"):
        return same_word(left, right)
    if is_apart(left) and is_apart(right):
        return len(left) == len(right) and _have_equal_parts(left, right)
    return length(left) == length(right) and _have_equal_items(left, right)


def _have_equal_parts(left: Any, right: Any) -> Any:
    if len(left) > 4:
        return _have_equal_items(left, right)
    return len(left) == 0 or (left[0] == right[0] and _have_equal_parts(left[1:], right[1:]))


@shared
def _have_equal_fields(left: Any, right: Any) -> Any:
    for name in unrolled(field_names(left)):
        if attribute(left, name) != attribute(right, name):
            return False
    return True


@shared
def _have_equal_items(left: Any, right: Any) -> Any:
    if same_word(left, right):
        return True
    if form(left) == "set":
        return mappings.is_subset(left, right)
    if form(left) == "dict":
        return all(key in right and right[key] == value for key, value in left.items())
    return all(item(left, index) == item(right, index) for index in counting(length(left)))


@shared
def _order(left: Any, right: Any) -> Any:
    for index in counting(min(length(left), length(right))):
        if item(left, index) != item(right, index):
            return -1 if item(left, index) < item(right, index) else 1
    return length(left) - length(right)


def combine(name: Any, left: Any, right: Any) -> Any:
    if name == "matmul":
        return array_functions.dot(left, right)
    if form(left) == "array" or form(right) == "array":
        return arrays.elementwise(name, left, right)
    if name == "pow":
        return _power(left, right)
    if name == "add" and form(left) == form(right) and form(left) in _ORDERED:
        return sequences.joined(stored(left), stored(right))
    if name == "mul" and form(left) in _ORDERED:
        return sequences.repeated(stored(left), right)
    if name == "mul" and form(right) in _ORDERED:
        return sequences.repeated(stored(right), left)
    if name == "or_" and form(left) == form(right) == "dict":
        return mappings.merge(mappings.copy_of(left), right)
    if form(left) in ("set", "dict") and name in _SET_OPERATORS:
        return _SET_OPERATORS[name](left, right)
    if name == "mod" and form(left) == "str":
        fail("% on a string does not compile. Use an f-string")
    return fail()


_SET_OPERATORS = {
    "or_": mappings.union,
    "and_": mappings.intersection,
    "sub": mappings.difference,
    "xor": mappings.symmetric_difference,
}


def update(name: Any, target: Any, value: Any) -> Any:
    """An operator such as `+=`, which changes a list, set, dict or array in place."""
    if form(target) == "list" and name == "add":
        sequences.extend(target, value)
    elif form(target) in ("set", "dict") and name == "or_":
        target.update(value)
    elif form(target) == "set":
        result = combine(name, target, value)
        mappings.clear(target)
        mappings.add_all(target, result)
    elif form(target) == "array":
        arrays.fill(target, combine(name, target, value))
    elif form(target) == "list":
        target[:] = combine(name, target, value)
    else:
        return combine(name, target, value)
    return target


@replaces(pow)
def _power(number: Any, exponent: Any) -> Any:
    if form(exponent) != "int" or exponent < 0:
        fail("a power compiles only with a whole exponent of 0 or more")
    if is_constant(number) and form(number) == "int" and number == 2:
        return 1 << exponent
    result = 1
    for _ in counting(exponent):
        result *= number
    return result


@replaces(operator.neg)
def _negative(value: Any) -> Any:
    return -value


def unary(name: Any, value: Known) -> Any:
    if name == "invert" and form(value) == "array" and dtype_of(value).kind == "b":
        return array_functions.neither(value)
    return -1 - value if name == "invert" else 0 - value if name == "neg" else value
