"""Lists, tuples and deques, and what strings share with them."""

import bisect
from collections import deque
from typing import Any

from tdgame.board.compiler.hashing import Known
from tdgame.board.compiler.primitives import (
    as_number,
    bounds,
    checked_index,
    counting,
    fail,
    form,
    item,
    keep,
    length,
    new,
    push,
    set_item,
    stored,
    throw,
    writable,
)

from .registry import method, replaces


def span(cut: Any, size: Any) -> Any:
    """Return a slice's first index, its number of items and its step."""
    start, stop, given = bounds(cut)
    step = 1 if given is None else as_number(given)
    if step > 0:
        first = _end(start, 0, size, 0, size)
        return first, max(0, (_end(stop, size, size, 0, size) - first + step - 1) // step), step
    last = _end(start, size - 1, size, -1, size - 1)
    return last, max(0, (_end(stop, -1, size, -1, size - 1) - last + step + 1) // step), step


def _end(index: Known, default: Any, size: Any, low: Any, high: Any) -> Any:
    if index is None:
        return default
    return max(low, min(high, index + size if index < 0 else index))


def picked(kind: Any, items: Any, first: Any, count: Any, step: Any) -> Any:
    made = new(kind, count)
    for at in counting(count):
        set_item(made, at, item(items, first + at * step))
    return made


def section(kind: Any, items: Any, first: Any, end: Any) -> Any:
    return picked(kind, items, first, end - first, 1)


@replaces(list, deque)
@method("list", "copy")
def to_list(items: Known = ()) -> Any:
    if form(items) in ("list", "tuple", "set", "dict"):
        return section("list", stored(items), 0, length(items))
    return [each for each in items]  # noqa: C416


@replaces(tuple)
def to_tuple(items: Known = ()) -> Any:
    listed = stored(items) if form(items) in ("list", "tuple") else to_list(items)
    return section("tuple", listed, 0, length(listed))


def joined(left: Any, right: Any) -> Any:
    made = new(form(left), length(left) + length(right))
    for i in counting(length(left)):
        set_item(made, i, item(left, i))
    for j in counting(length(right)):
        set_item(made, length(left) + j, item(right, j))
    return made


def repeated(items: Any, times: Any) -> Any:
    made = new(form(items), length(items) * max(times, 0))
    for copy in counting(times):
        for at in counting(length(items)):
            set_item(made, copy * length(items) + at, item(items, at))
    return made


def set_slice(items: Any, cut: Any, given: Any) -> None:
    first, count, step = span(cut, length(items))
    source = to_list(given)
    if length(source) == count:
        for at in counting(count):
            set_item(items, first + at * step, item(source, at))
    elif step == 1:
        rest = section("list", items, first + count, length(items))
        keep(items, 0, first)
        extend(items, source)
        extend(items, rest)
    else:
        fail()


@method("list", "append")
def append(items: Any, value: Any) -> None:
    push(items, value)


@method("list", "extend")
def extend(items: Any, more: Known) -> None:
    for value in to_list(more) if form(more) == "list" else more:  # it may be the same list
        push(items, value)


@method("list", "insert")
def insert(items: Any, index: Any, value: Any) -> None:
    size = length(items)
    place = _end(index, 0, size, 0, size)
    push(items, value)
    for at in counting(size - place):
        set_item(items, size - at, item(items, size - at - 1))
    set_item(items, place, value)


@method("list", "appendleft")
def append_left(items: Any, value: Any) -> None:
    insert(items, 0, value)


@method("list", "pop")
def pop(items: Any, index: Any = -1) -> Any:
    size = length(items)
    place = checked_index(index, size)
    value = item(items, place)
    if place == 0:
        keep(items, 1, size - 1)
        return value
    for at in counting(size - place - 1):
        set_item(items, place + at, item(items, place + at + 1))
    keep(items, 0, size - 1)
    return value


@method("list", "popleft")
def pop_left(items: Any) -> Any:
    return pop(items, 0)


@method("list", "remove")
def remove(items: Any, value: Any) -> None:
    pop(items, index_of(items, value))


@method("list", "clear")
def clear(items: Any) -> None:
    keep(items, 0, 0)


@method("list tuple", "index")
def index_of(items: Any, value: Any, start: Any = 0, stop: Any = None) -> Any:
    size, whole = length(items), stored(items)
    for at in range(_end(start, 0, size, 0, size), _end(stop, size, size, 0, size)):
        if item(whole, at) == value:
            return at
    return throw(ValueError)


@method("list tuple", "count")
def count_of(items: Any, value: Any) -> Any:
    return sum(each == value for each in items)


@method("list", "reverse")
def reverse(items: Any) -> None:
    for at in counting(length(items) >> 1):
        near, far = item(items, at), item(items, length(items) - 1 - at)
        set_item(items, at, far)
        set_item(items, length(items) - 1 - at, near)


@method("list", "sort")
def sort(items: Any, key: Any = None, reverse: Any = False) -> None:
    """An insertion sort: it is stable, and quickest for the short lists of a game."""
    keys = writable(items) if key is None else [key(each) for each in items]
    for end in counting(length(items)):
        value, rank = item(items, end), item(keys, end)
        at = end
        while at > 0 and (item(keys, at - 1) < rank if reverse else rank < item(keys, at - 1)):
            set_item(items, at, item(items, at - 1))
            if key is not None:
                set_item(keys, at, item(keys, at - 1))
            at -= 1
        set_item(items, at, value)
        set_item(keys, at, rank)


@replaces(sorted)
def to_sorted(items: Any, key: Any = None, reverse: Any = False) -> Any:
    listed = to_list(items)
    sort(listed, key, reverse)
    return listed


@method("list", "rotate")
def rotate(items: Any, steps: Any = 1) -> None:
    before = to_list(items)
    for at, value in enumerate(before):
        set_item(items, (at + steps) % length(before), value)


def _bisected(items: Any, is_before: Any) -> Any:
    low, high = 0, len(items)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if is_before(items[middle]) else (low, middle)
    return low


@replaces(bisect.bisect_left)
def place_before(items: Any, value: Any) -> Any:
    return _bisected(items, lambda each: each < value)


@replaces(bisect.bisect_right)
def place_after(items: Any, value: Any) -> Any:
    return _bisected(items, lambda each: not value < each)


@replaces(bisect.insort)
def insert_in_order(items: Any, value: Any) -> None:
    insert(items, place_after(items, value), value)
