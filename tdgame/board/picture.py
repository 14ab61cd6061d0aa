"""Draws a grid, and attributes by name, for the terminal."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from enum import Enum
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from rich.text import Text

MARKS = ("X", "O", "#", "@", "%", "&")
_COLOURS = ("red", "yellow", "cyan", "green", "magenta", "blue")


def column_name(column: int) -> str:
    """a to z, then aa."""
    return (column_name(column // 26 - 1) if column >= 26 else "") + chr(ord("a") + column % 26)


def plain(value: Any) -> Any:
    """Return a value in the types that JSON has."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


def draw_grid(grid: list[list[int]], pieces: int, marked: Collection[tuple[int, ...]]) -> Text:
    """Draw the numbers 1 to `pieces` as players' marks, and any other as it is."""
    from rich.text import Text

    def cell(number: int) -> tuple[str, str]:
        if 1 <= number <= pieces:
            return MARKS[number - 1], f"bold {_COLOURS[number - 1]}"
        return (str(number), "bold") if number else ("·", "dim")

    cells = [[cell(number) for number in row] for row in grid]
    for down, across in marked:
        cells[down][across] = "+", "green"
    heads = [column_name(column) for column in range(len(grid[0]))]
    width = 1 + max(len(heads[-1]), *(len(shown) for row in cells for shown, _ in row))
    margin, text = len(str(len(grid))), Text()
    text.append(" " * margin + "".join(head.rjust(width) for head in heads), "dim")
    for number, row in enumerate(cells, 1):
        text.append(f"\n{number:>{margin}}", "dim")
        for shown, style in row:
            text.append(shown.rjust(width), style)
    return text


def draw_attributes(attributes: Mapping[str, Any]) -> Text:
    from rich.text import Text

    margin, lines = 2 + max(map(len, attributes)), []
    for name, value in attributes.items():
        rows = _rows(value)
        width = max((len(word) for row in rows for word in row), default=0)
        for number, row in enumerate(rows):
            label = Text(("" if number else name).ljust(margin), "dim")
            lines.append(Text.assemble(label, " ".join(word.rjust(width) for word in row)))
    return Text("\n").join(lines)


def _rows(value: Any) -> list[list[str]]:
    if isinstance(value, dict):
        return [[f"{key}:", *row] for key, item in value.items() for row in _rows(item)]
    if not isinstance(value, list):
        return [[_word(value)]]
    if any(isinstance(item, list | dict) for item in value):
        return [row for item in value for row in _rows(item)]
    return [[_word(item) for item in value]]


def _word(value: Any) -> str:
    return (
        "yes" if value is True else "no" if value is False else "-" if value is None else str(value)
    )
