"""Sets and dicts. Both keep their keys in the order in which they were added."""

from collections import Counter, defaultdict
from typing import Any

from tdgame.board.compiler import hashing
from tdgame.board.compiler.hashing import EMPTY, Known
from tdgame.board.compiler.primitives import (
    counting,
    evaluated,
    fail,
    form,
    full_form,
    item,
    keep,
    length,
    new,
    part,
    push,
    set_item,
    set_part,
    stored,
    throw,
)
from tdgame.board.compiler.values import TABLE, VALUES

from .registry import MISSING, method, replaces, shared
from .sequences import pop, to_list

_FACTORIES = {"dict:int": int, "dict:list": list, "dict:set": set, "dict:bool": bool}
_FACTORY = "a defaultdict compiles with int, bool, list or set. Use .get or .setdefault"


@shared
def find(keys: Any, key: Any) -> Any:
    table = part(keys, TABLE)
    if table is None:
        for at in counting(length(keys)):
            if item(keys, at) == key:
                return at
        return EMPTY
    place = hashing.first_place(table, key)
    while (index := item(table, place)) != EMPTY and item(keys, index) != key:
        place = (place + 1) & (length(table) - 1)
    return index


@shared
def _add_new(keys: Any, key: Any) -> None:
    push(keys, key)
    table = part(keys, TABLE)
    if table is not None and 2 * length(keys) <= length(table):
        hashing.enter(table, key, length(keys) - 1)
    elif length(keys) > hashing.SMALL:
        set_part(keys, TABLE, hashing.table_of(keys))


def _remove_at(keys: Any, at: Any) -> Any:
    set_part(keys, TABLE, None)  # the next key to be added makes it again
    key = pop(keys, at)
    return pop(part(keys, VALUES), at) if form(keys) == "dict" else key


@method("set", "add")
def add(keys: Any, key: Any) -> None:
    whole = stored(key)
    if find(keys, whole) == EMPTY:
        _add_new(keys, whole)


@replaces(set, frozenset)
@method("set", "copy")
def to_set(keys: Any = None) -> Any:
    made = new("set")
    if keys is not None:
        add_all(made, keys)
    return made


@method("set", "update")
def add_all(keys: Any, more: Any) -> None:
    for key in more:
        add(keys, key)


@method("set", "discard")
def discard(keys: Any, key: Any) -> None:
    at = find(keys, key)
    if at != EMPTY:
        _remove_at(keys, at)


@method("set", "remove")
def remove(keys: Any, key: Any) -> Any:
    at = find(keys, key)
    return throw(KeyError) if at == EMPTY else _remove_at(keys, at)


@method("set", "pop")
def pop_any(keys: Any) -> Any:
    return _remove_at(keys, -1) if length(keys) else throw(KeyError)


@method("set dict", "clear")
def clear(keys: Any) -> None:
    keep(keys, 0, 0)
    set_part(keys, TABLE, None)
    if form(keys) == "dict":
        keep(part(keys, VALUES), 0, 0)


def _searchable(keys: Known) -> Any:
    return stored(keys) if form(keys) in ("set", "dict") else to_set(keys)


@method("set", "union")
def union(keys: Any, *others: Any) -> Any:
    made = to_set(keys)
    for other in others:
        add_all(made, other)
    return made


@method("set", "intersection")
def intersection(keys: Any, other: Any) -> Any:
    others = _searchable(other)
    return {key for key in keys if key in others}


@method("set", "difference")
def difference(keys: Any, other: Any) -> Any:
    others = _searchable(other)
    return {key for key in keys if key not in others}


@method("set", "symmetric_difference")
def symmetric_difference(keys: Any, other: Any) -> Any:
    others = _searchable(other)
    return union(difference(keys, others), difference(others, keys))


@method("set", "difference_update")
def discard_all(keys: Any, other: Any) -> None:
    for key in to_list(other):
        discard(keys, key)


@method("set", "issubset")
def is_subset(keys: Any, other: Any) -> Any:
    others = _searchable(other)
    return all(key in others for key in keys)


@method("set", "issuperset")
def is_superset(keys: Any, other: Any) -> Any:
    return all(key in keys for key in other)


@method("set", "isdisjoint")
def is_disjoint(keys: Any, other: Any) -> Any:
    return not any(key in keys for key in other)


def enter(mapping: Any, key: Any, value: Any) -> None:
    whole, kept = stored(key), stored(value)
    at = find(mapping, whole)
    if at == EMPTY:
        _add_new(mapping, whole)
        push(part(mapping, VALUES), kept)
    else:
        set_item(part(mapping, VALUES), at, kept)


def look_up(mapping: Any, key: Any) -> Any:
    at = find(mapping, key)
    if at != EMPTY:
        return item(part(mapping, VALUES), at)
    if full_form(mapping) == "dict:counter":
        return 0
    if full_form(mapping) in _FACTORIES:
        return set_default(mapping, key, _FACTORIES[full_form(mapping)]())
    return throw(KeyError) if full_form(mapping) == "dict" else fail(_FACTORY)


@method("dict", "get")
def get(mapping: Any, key: Any, default: Any = None) -> Any:
    at = find(mapping, key)
    return default if at == EMPTY else item(part(mapping, VALUES), at)


@method("dict", "setdefault")
def set_default(mapping: Any, key: Any, default: Any = None) -> Any:
    if key not in mapping:
        enter(mapping, key, default)
    return item(part(mapping, VALUES), find(mapping, key))


@method("dict", "pop")
def pop_value(mapping: Any, key: Any, default: Any = MISSING) -> Any:
    return remove(mapping, key) if default is MISSING or key in mapping else default


@method("dict", "keys")
def keys_of(mapping: Any) -> Any:
    return mapping


@method("dict", "values")
def values_of(mapping: Any) -> Any:
    return part(mapping, VALUES)


@method("dict", "items")
def items_of(mapping: Any) -> Any:
    for at in counting(length(mapping)):
        yield item(mapping, at), item(part(mapping, VALUES), at)


@method("dict", "update")
def update(mapping: Any, more: Known) -> None:
    if full_form(mapping) != "dict:counter":
        merge(mapping, more)
    elif form(more) == "dict":
        for key, count in items_of(more):
            mapping[key] += count
    else:
        for each in more:
            mapping[each] += 1


def merge(mapping: Any, more: Known) -> Any:
    for key, value in items_of(more) if form(more) == "dict" else more:
        enter(mapping, key, value)
    return mapping


@replaces(dict)
def to_dict(pairs: Any = None) -> Any:
    return new("dict") if pairs is None else merge(new("dict"), pairs)


@method("dict", "copy")
def copy_of(mapping: Any) -> Any:
    return merge(new(full_form(mapping)), mapping)


@replaces(dict.fromkeys)
def from_keys(keys: Any, value: Any = None) -> Any:
    return to_dict((key, value) for key in keys)


@replaces(defaultdict)
def default_dict(factory: Any) -> Any:
    return new("dict:" + evaluated(getattr, factory, "__name__", "function"))


@replaces(Counter)
def counter(items: Any = None) -> Any:
    made = new("dict:counter")
    if items is not None:
        update(made, items)
    return made


@method("dict", "most_common")
def most_common(counts: Any, most: Any = None) -> Any:
    return sorted(items_of(counts), key=lambda pair: pair[1], reverse=True)[:most]


@method("dict", "elements")
def repeated_keys(counts: Any) -> Any:
    return (key for key, count in items_of(counts) for _ in counting(count))


@method("dict", "total")
def total_count(counts: Any) -> Any:
    return sum(values_of(counts))
