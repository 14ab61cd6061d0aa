"""Lays an agent's values and actions out on a page, for the tasks that have a shape."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from gymnasium.envs.toy_text import BlackjackEnv, CliffWalkingEnv, FrozenLakeEnv, TaxiEnv
from gymnasium.spaces import Box

from tdgame.core.arrays import Floats
from tdgame.gym.table_env import Grid, TableEnv
from tdgame.gym.task import GymTask

Values = Callable[[Any], Floats]  # an observation's action values, or its one state value
_LARGEST = 64  # cells a side that can still be read


@dataclass
class Map:
    title: str
    values: Floats  # by row and column; NaN where there is none
    symbols: list[list[str]]  # the greedy action, or what else is in the cell
    rows: Sequence[str] = ()  # labels
    columns: Sequence[str] = ()
    axes: tuple[str, str] = ("", "")  # what the columns and the rows stand for
    walls: set[tuple[int, int]] = field(default_factory=set)  # the cells with one on their right
    start: tuple[int, int] | None = None  # the row and column where episodes begin
    strategy: bool = False  # the actions matter more than the values, and take the colours


def maps(task: GymTask, values: Values, *, tiled: bool = False) -> list[Map]:
    env: Any = task.env.unwrapped
    space = task.env.observation_space
    if isinstance(space, Box) and space.shape == (2,) and space.is_bounded():
        if tiled:
            return [_plane(task, values, *np.linspace(space.low, space.high, 15).T)]
        low, high = np.ceil(space.low.astype(float)), np.floor(space.high.astype(float))
        fits = (low <= high).all() and (high - low < _LARGEST).all()
        if not fits:
            return []
        return [_plane(task, values, *(np.arange(a, b + 1) for a, b in np.c_[low, high]))]
    if (space, task.env.action_space) != (env.observation_space, env.action_space):
        return []
    if isinstance(env, BlackjackEnv):
        return [_blackjack(values, soft) for soft in (0, 1)]
    if isinstance(env, TaxiEnv):
        return [_taxi(env, values, place, carrying) for carrying in (0, 1) for place in range(4)]
    if (grid := _grid(env)) is None or max(len(grid.rows), len(grid.rows[0])) > _LARGEST:
        return []
    cells = [
        [r * len(row) + c if letter in ".SF" else letter for c, letter in enumerate(row)]
        for r, row in enumerate(grid.rows)
    ]
    chart = _fill("", cells, grid.symbols, values)
    if (letters := "".join(grid.rows)).count("S") == 1:
        chart.start = divmod(letters.index("S"), len(grid.rows[0]))
    chart.columns, chart.axes = grid.columns, (grid.caption, "")
    return [chart]


def _grid(env: Any) -> Grid | None:
    if isinstance(env, FrozenLakeEnv):
        return Grid([row.tobytes().decode() for row in np.ascontiguousarray(env.desc)], "←↓→↑")
    if isinstance(env, CliffWalkingEnv):
        return Grid(["." * 12] * 3 + ["S" + "C" * 10 + "G"], "↑→↓←")
    return env.grid if isinstance(env, TableEnv) else None


def _blackjack(values: Values, soft: int) -> Map:
    totals, shown = range(21, 11 if soft else 3, -1), [*range(2, 11), 1]
    cells = [[(total, card, soft) for card in shown] for total in totals]
    chart = _fill("With a usable ace" if soft else "Without a usable ace", cells, "SH", values)
    chart.rows, chart.columns = list(map(str, totals)), [*map(str, shown[:-1]), "A"]
    chart.axes, chart.strategy = ("dealer shows", "player's total"), True
    return chart


def _taxi(env: Any, values: Values, place: int, carrying: int) -> Map:
    passenger, destination = (4, place) if carrying else (place, (place + 1) % 4)
    cells = [[env.encode(r, c, passenger, destination) for c in range(5)] for r in range(5)]
    title = f"{'Drop at' if carrying else 'Pick up at'} {'RGYB'[place]}"
    chart = _fill(title, cells, "↓↑→←PD", values)
    chart.walls = {(r, c) for r in range(5) for c in range(4) if env.desc[r + 1, 2 * c + 2] == b"|"}
    return chart


def _plane(task: GymTask, values: Values, xs: Floats, ys: Floats) -> Map:
    cells = [[np.array([x, y]) for x in xs] for y in ys[::-1]]
    chart = _fill("", cells, [str(task.action(a)) for a in range(task.actions)], values)
    chart.columns, chart.rows = (
        [f"{value:.3g}" * (len(axis) < 15 or k % 7 == 0) for k, value in enumerate(axis)]
        for axis in (xs, ys[::-1])
    )
    chart.axes = "observation[0]", "observation[1]"
    return chart


def _fill(title: str, cells: list[list[Any]], symbols: Sequence[str], values: Values) -> Map:
    """Each cell is an observation, or a letter to show as it is."""
    chart = Map(title, np.full((len(cells), len(cells[0])), np.nan), [])
    for r, row in enumerate(cells):
        chart.symbols.append([cell if isinstance(cell, str) else "" for cell in row])
        for c, cell in enumerate(row):
            if isinstance(cell, str) or np.isnan(q := values(cell)).all():
                continue
            if len(q) == 1:
                chart.values[r, c] = q[0]
            elif np.nanmin(q) < np.nanmax(q) or np.isnan(q).any():  # else it has never been there
                best = int(np.nanargmax(q))
                chart.values[r, c], chart.symbols[r][c] = q[best], symbols[best]
    return chart
