"""The hash tables of sets and dicts. This runs compiled, and in Python for constants."""

from typing import Any, TypeAlias

Known: TypeAlias = Any  # a parameter for which the code is compiled once for each form
SMALL = 8  # so few keys are found faster without a table
EMPTY = -1
_MASK = (1 << 31) - 1


def hash_of(key: Known) -> int:
    if isinstance(key, int | float):
        return int(key) % _MASK
    code = 0
    if isinstance(key, tuple):
        for part in key:
            code = (code * 1000003 + hash_of(part)) & _MASK
    elif isinstance(key, str):
        for letter in key:
            code = (code * 31 + ord(letter)) & _MASK
    return code


def first_place(table: list[int], key: Any) -> int:
    return (hash_of(key) * 2654435761 >> 20) & (len(table) - 1)


def enter(table: list[int], key: Any, index: int) -> None:
    place = first_place(table, key)
    while table[place] != EMPTY:
        place = (place + 1) & (len(table) - 1)
    table[place] = index


def table_of(keys: Any) -> list[int] | None:
    """Return a table that holds the index of each key, and is at most a quarter full."""
    if len(keys) <= SMALL:
        return None
    table = [EMPTY] * (4 << len(keys).bit_length())
    for index, key in enumerate(keys):
        enter(table, key, index)
    return table
