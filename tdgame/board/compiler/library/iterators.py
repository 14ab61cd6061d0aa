"""The built-in functions on iterables, and those of itertools."""

import functools
import itertools
import math
import operator
from typing import Any

from tdgame.board.compiler.array_primitives import offset_of
from tdgame.board.compiler.hashing import Known
from tdgame.board.compiler.primitives import (
    as_number,
    counting,
    endless,
    fail,
    form,
    is_constant,
    is_endless,
    item,
    length,
    mapped,
    unrolled,
)

from .protocols import indexable
from .registry import MISSING, replaces, replaces_starred


@replaces(range)
def numbers(first: Any, stop: Any = None, step: Any = 1) -> Any:
    if stop is None:
        return counting(as_number(first))
    count = (stop - first + step - (1 if step > 0 else -1)) // step
    return (offset_of((first, at), (1, step)) for at in counting(count))


@replaces(enumerate)
def numbered(items: Any, start: Any = 0) -> Any:
    number = start
    for each in items:
        yield number, each
        number += 1


@replaces(reversed)
def backwards(items: Any) -> Any:
    listed = indexable(items)
    size = length(listed)
    return (item(listed, size - 1 - at) for at in counting(size))


@replaces(zip)
def zipped(*sources: Any, strict: Any = False) -> Any:
    if len(sources) == 2 and is_endless(sources[0]):
        return _beside(sources[0], sources[1])
    if len(sources) == 2 and is_endless(sources[1]):
        return ((left, right) for right, left in _beside(sources[1], sources[0]))
    listed = mapped(indexable, sources)
    sizes = mapped(length, listed)
    if strict and min(sizes) != max(sizes):
        fail()
    return (mapped(lambda items: item(items, at), listed) for at in counting(min(sizes)))  # noqa: B023


def _beside(stream: Any, items: Any) -> Any:
    listed = indexable(items)
    for at, each in sliced(enumerate(stream), length(listed)):
        yield each, item(listed, at)


@replaces_starred(zip)
def columns(rows: Any) -> Any:
    listed = [indexable(row) for row in rows]
    width = min((length(row) for row in listed), default=0)
    return (tuple(item(row, at) for row in listed) for at in counting(width))


@replaces(map)
def applied(function: Any, *sources: Any) -> Any:
    if len(sources) == 1:
        return (function(each) for each in sources[0])
    return (function(*row) for row in zipped(*sources))


@replaces(filter)
def filtered(function: Any, items: Any) -> Any:
    return (each for each in items if (each if function is None else function(each)))


@replaces(iter)
def iterator(items: Any) -> Any:
    yield from items


@replaces(next)
def first_of(items: Known, default: Any = MISSING) -> Any:
    if form(items) != "stream":
        fail("next() compiles only on a generator written inside it. Use a list and an index")
    for each in items:
        return each
    return fail() if default is MISSING else default


@replaces(any)
def is_any(items: Any) -> Any:
    for each in items:  # noqa: SIM110
        if each:
            return True
    return False


@replaces(all)
def are_all(items: Any) -> Any:
    for each in items:  # noqa: SIM110
        if not each:
            return False
    return True


@replaces(sum)
def total(items: Any, start: Any = 0) -> Any:
    result = start
    for each in items:
        result = result + each
    return result


@replaces(math.prod)
def product_of(items: Any, start: Any = 1) -> Any:
    return reduced(lambda result, each: result * each, items, start)


@replaces(functools.reduce)
def reduced(function: Any, items: Any, start: Any = MISSING) -> Any:
    is_begun = start is not MISSING
    if start is not MISSING:
        result = start
    for each in items:
        result = function(result, each) if is_begun else each
        is_begun = True
    return result


def _extreme(is_better: Any, values: Any, key: Any, default: Any) -> Any:
    if len(values) == 2 and key is None:
        return values[1] if is_better(values[1], values[0]) else values[0]
    is_first = True
    for each in values[0] if len(values) == 1 else unrolled(values):
        rank = each if key is None else key(each)
        if is_first:
            best, record, is_first = each, rank, False
        elif is_better(rank, record):
            best, record = each, rank
    if is_first:
        return fail() if default is MISSING else default
    return best


@replaces(max)
def largest(*values: Any, key: Any = None, default: Any = MISSING) -> Any:
    return _extreme(lambda a, b: a > b, values, key, default)


@replaces(min)
def smallest(*values: Any, key: Any = None, default: Any = MISSING) -> Any:
    return _extreme(lambda a, b: a < b, values, key, default)


@replaces(itertools.chain)
def chained(*sources: Any) -> Any:
    return flattened(mapped(indexable, sources))


@replaces(itertools.chain.from_iterable)
@replaces_starred(itertools.chain)
def flattened(sources: Any) -> Any:
    return (each for items in sources for each in items)


@replaces(itertools.product)
def crossed(*sources: Any, repeat: Any = 1) -> Any:
    pools = mapped(indexable, sources)
    if is_constant(repeat) and len(sources) * repeat <= 4:
        return _nested(pools, repeat * len(sources), ())
    return cross_all(list(pools) * repeat)


def _nested(pools: Any, count: Any, chosen: Any) -> Any:
    if len(chosen) == count:
        yield chosen
    else:
        for each in pools[len(chosen) % len(pools)]:
            yield from _nested(pools, count, (*chosen, each))


@replaces_starred(itertools.product)
def cross_all(pools: Any) -> Any:
    rows: Any = [()]
    for pool in [list(pool) for pool in pools]:
        rows = [(*row, each) for row in rows for each in pool]
    return rows


def _choices(items: Any, count: Any, gap: Any) -> Any:
    """Yield the tuples whose indices rise by at least `gap`."""
    pool, places = indexable(items), [at * gap for at in counting(count)]
    while not places or places[-1] < length(pool):
        yield tuple([item(pool, place) for place in places])
        at = count - 1
        while at >= 0 and places[at] == length(pool) - 1 - (count - 1 - at) * gap:
            at -= 1
        if at < 0:
            return
        places[at] += 1
        for later in range(at + 1, count):
            places[later] = places[later - 1] + gap


@replaces(itertools.combinations)
def combinations(items: Any, r: Any) -> Any:
    return _choices(items, r, 1)


@replaces(itertools.combinations_with_replacement)
def combinations_with_repeats(items: Any, r: Any) -> Any:
    return _choices(items, r, 0)


@replaces(itertools.permutations)
def permutations(items: Any, r: Any = None) -> Any:
    pool = indexable(items)
    rows: Any = [()]
    for _ in counting(length(pool) if r is None else r):
        rows = [(*row, at) for row in rows for at in counting(length(pool)) if at not in row]
    return (tuple([item(pool, at) for at in row]) for row in rows)


@replaces(itertools.pairwise)
def pairs(items: Any) -> Any:
    listed = indexable(items)
    return ((item(listed, at), item(listed, at + 1)) for at in counting(length(listed) - 1))


@replaces(itertools.accumulate)
def running_sums(items: Any, func: Any = operator.add, initial: Any = None) -> Any:
    sums: list[Any] = [] if initial is None else [initial]
    for each in items:
        sums.append(func(sums[-1], each) if sums else each)
    return sums


@replaces(itertools.count)
def count_from(start: Any = 0, step: Any = 1) -> Any:
    return endless(_counted(start, step))


def _counted(start: Any, step: Any) -> Any:
    number = start
    while True:
        yield number
        number += step


@replaces(itertools.takewhile)
def while_true(function: Any, items: Any) -> Any:
    for each in items:
        if not function(each):
            return
        yield each


@replaces(itertools.groupby)
def groups(items: Any, key: Any = None) -> Any:
    found: list[Any] = []
    for each in items:
        rank = each if key is None else key(each)
        if not found or found[-1][0] != rank:
            found.append((rank, []))
        found[-1][1].append(each)
    return found


@replaces(itertools.repeat)
def copies(value: Any, times: Any = None) -> Any:
    return cycled([value]) if times is None else (value for _ in counting(times))


@replaces(itertools.cycle)
def cycled(items: Any) -> Any:
    listed = list(items)
    return endless(listed[at % len(listed)] for at in count_from())


@replaces(itertools.islice)
def sliced(items: Any, first: Any, end: Any = MISSING, step: Any = 1) -> Any:
    start, stop = (0, first) if end is MISSING else (first or 0, end)
    if start < 0 or step < 1 or (stop is not None and stop < 0):
        fail()
    if stop == 0:
        return
    for at, each in enumerate(items):
        if at >= start and (at - start) % step == 0:
            yield each
        if at + 1 == stop:
            return


@replaces(itertools.dropwhile)
def from_first_false(function: Any, items: Any) -> Any:
    is_begun = False
    for each in items:
        is_begun = is_begun or not function(each)
        if is_begun:
            yield each


@replaces(itertools.compress)
def selected(data: Any, selectors: Any) -> Any:
    return (each for each, is_kept in zipped(data, selectors) if is_kept)


@replaces(itertools.starmap)
def applied_to_rows(function: Any, rows: Any) -> Any:
    return (function(*row) for row in rows)


@replaces(itertools.zip_longest)
def zipped_to_longest(*sources: Any, fillvalue: Any = None) -> Any:
    listed = mapped(indexable, sources)
    for at in counting(max(mapped(length, listed))):
        yield mapped(lambda items: item(items, at) if at < length(items) else fillvalue, listed)  # noqa: B023
