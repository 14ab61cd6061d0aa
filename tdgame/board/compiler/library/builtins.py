"""The other built-in functions, and those of math, operator and copy."""

import copy
import math
import operator
from typing import Any

import numpy as np

from tdgame.board.compiler.hashing import Known
from tdgame.board.compiler.primitives import (
    apply,
    as_number,
    attribute,
    class_of,
    counting,
    evaluated,
    fail,
    field_names,
    form,
    full_form,
    is_constant,
    is_flag,
    item,
    leading_zeros,
    length,
    new,
    new_object,
    ones_in,
    set_field,
    set_item,
    square_root,
    stored,
    to_float,
    to_int,
    unrolled,
)
from tdgame.board.compiler.values import LONG_FORM

from . import array_functions, mappings, strings
from .registry import getter, method, replaces

_CLASSES = {"int": int, "float": float, "none": type(None), "str": str, "list": list}
_CLASSES |= {"tuple": tuple, "set": set, "dict": dict, "array": np.ndarray}


@replaces(type)
def type_of(value: Known) -> Any:
    return bool if is_flag(value) else class_of(value) or _CLASSES[form(value)]


@replaces(isinstance)
def is_instance(value: Known, kinds: Any) -> Any:
    return evaluated(issubclass, type_of(value), kinds)


@replaces(getattr)
def get_attribute(value: Any, name: Any) -> Any:
    if is_constant(name):
        return attribute(value, name)
    for known in unrolled(field_names(value)):
        if known == name:
            return attribute(value, known)
    return fail("getattr compiles only for attributes that change. Use a dict, or if and elif")


@replaces(setattr)
def set_attribute(target: Any, name: Any, value: Any) -> None:
    for known in unrolled(field_names(target)):
        if known == name:
            set_field(target, known, value)
            return
    fail("setattr does not compile for this attribute. Assign to it by name")


@replaces(len)
def size_of(value: Known) -> Any:
    if form(value) == "object":
        return value.__len__()
    return length(stored(value) if form(value) == "stream" else value)


@replaces(bool, np.bool_)
def to_bool(value: Any = False) -> Any:
    return not not value  # noqa: SIM208


@replaces(int, np.int64, math.trunc)
def to_whole(value: Known = 0) -> Any:
    if form(value) == "str":
        return strings.to_number(value)
    if full_form(value) == LONG_FORM:
        return value
    return to_int(value) if form(value) == "float" else as_number(value)


@replaces(float)
def to_real(value: Known) -> Any:
    return to_float(value)


@method("int float", "item")
def itself(value: Any) -> Any:
    return value


@getter
@method("int", "value")
def enum_value(member: Any) -> Any:
    return member


@replaces(abs)
def absolute(value: Known) -> Any:
    if form(value) == "array":
        return array_functions.absolute(value)
    return -value if value < 0 else value


@replaces(divmod)
def divide(number: Any, divisor: Any) -> Any:
    return number // divisor, number % divisor


@replaces(math.floor)
def floor(value: Any) -> Any:
    return int(value) - (int(value) > value)


@replaces(math.ceil)
def ceiling(value: Any) -> Any:
    return int(value) + (int(value) < value)


@replaces(round)
def nearest(value: Any) -> Any:
    below = floor(value)
    return below + (value - below > 0.5 or (value - below == 0.5 and below % 2 == 1))


@replaces(math.sqrt)
def root(value: Known) -> Any:
    return square_root(value)


@replaces(math.gcd)
def common_divisor(left: Any, right: Any) -> Any:
    while right:
        left, right = right, left % right
    return abs(left)


@method("int", "bit_count")
def bit_count(value: Any) -> Any:
    if full_form(value) == LONG_FORM:
        return ones_in(abs(value) >> 62) + ones_in(abs(value) & (1 << 62) - 1)
    return ones_in(abs(value))


@method("int", "bit_length")
def bit_length(value: Any) -> Any:
    if full_form(value) == LONG_FORM:
        return 126 - leading_zeros(abs(value) >> 62)
    return 64 - leading_zeros(abs(value))


@replaces(operator.itemgetter)
def item_getter(index: Any) -> Any:
    return lambda items: items[index]


def _stand_in_for_operator(name: str) -> None:
    @replaces(getattr(operator, name))
    def operate(left: Any, right: Any) -> Any:
        return apply(name, left, right)


for _name in ("add", "sub", "mul", "and_", "or_", "xor", "eq", "ne", "lt", "le", "gt", "ge"):
    _stand_in_for_operator(_name)


@replaces(math.isqrt)
def whole_root(value: Any) -> Any:
    return int(square_root(value)) if value < 1 << 52 else fail()


@replaces(math.comb)
def ways_to_choose(count: Any, chosen: Any) -> Any:
    ways = 1 if count >= 0 and chosen >= 0 else fail()
    for taken in counting(chosen):
        ways = ways * (count - taken) // (taken + 1)
    return ways


def _copied(value: Known, copy_part: Any) -> Any:
    if form(value) == "array":
        return value.copy()
    if form(value) == "set":
        return set(value)
    if form(value) == "dict":
        pairs = ((key, copy_part(each)) for key, each in value.items())
        return mappings.merge(new(full_form(value)), pairs)
    if form(value) in ("list", "tuple"):
        whole, made = stored(value), new(full_form(value), length(value))
        for at in counting(length(value)):
            set_item(made, at, copy_part(item(whole, at)))
        return made
    if form(value) != "object" or evaluated(hasattr, class_of(value), "__members__"):
        return value
    if evaluated(hasattr, class_of(value), "__deepcopy__"):
        fail("__deepcopy__ does not compile. Call a method of your own")
    twin = new_object(class_of(value))
    for name in unrolled(field_names(value)):
        set_field(twin, name, copy_part(attribute(value, name)))
    return twin


@replaces(copy.copy)
def shallow_copy(value: Any) -> Any:
    return _copied(value, lambda part: part)


@replaces(copy.deepcopy)
def deep_copy(value: Any) -> Any:
    return _copied(value, deep_copy)
