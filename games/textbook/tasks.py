"""Each task is a table of (probability, next state, reward, terminated) by state and action."""

from tdgame.core.settings import checked, number, whole
from tdgame.gym.table_env import Grid, Outcomes, TableEnv

_WIND = (0, 0, 0, 1, 1, 1, 2, 2, 1, 0)  # how far each column blows upwards
_STEPS = (-1, 0), (0, 1), (1, 0), (0, -1)  # up, right, down and left
_MAZE = (".......#G", "..#....#.", "S.#....#.", "..#......", ".....#...", ".........")


def random_walk(
    states: int = 5, left_reward: float = 0, render_mode: str | None = None
) -> TableEnv:
    """Examples 6.2 and 7.1. Step left or right from the middle; leaving on the right pays 1."""
    states = checked("states", states, whole(1, 100_000))
    left_reward = checked("left_reward", left_reward, number())

    def go(to: int) -> Outcomes:
        reward = left_reward if to < 0 else float(to == states)
        return [(1, min(max(to, 0), states - 1), reward, not 0 <= to < states)]

    table = [[go(state - 1), go(state + 1)] for state in range(states)]
    return TableEnv(
        table, states // 2, grid=Grid(["." * states], "←→"), gamma=1, render_mode=render_mode
    )


def windy_gridworld(render_mode: str | None = None) -> TableEnv:
    """Example 6.5. Cross a grid through an upward wind, at a cost of 1 a step."""
    height, width, start, goal = 7, len(_WIND), 30, 37

    def go(state: int, down: int, right: int) -> Outcomes:
        row, column = divmod(state, width)
        row = min(max(row + down - _WIND[column], 0), height - 1)
        after = row * width + min(max(column + right, 0), width - 1)
        return [(1, after, -1, after == goal)]

    table = [[go(state, *step) for step in _STEPS] for state in range(height * width)]
    rows = ["." * width] * 3 + ["S......G.."] + ["." * width] * 3
    grid = Grid(rows, "↑→↓←", [str(wind) for wind in _WIND], "cells that the wind blows upwards")
    return TableEnv(table, start, grid=grid, render_mode=render_mode)


def dyna_maze(render_mode: str | None = None) -> TableEnv:
    """Example 8.1. Find a way round the walls; only the goal pays."""
    height, width, cells = len(_MAZE), len(_MAZE[0]), "".join(_MAZE)

    def go(state: int, down: int, right: int) -> Outcomes:
        row, column = divmod(state, width)
        after = min(max(row + down, 0), height - 1) * width + min(max(column + right, 0), width - 1)
        at_goal = cells[after] == "G"
        return [(1, state if cells[after] == "#" else after, float(at_goal), at_goal)]

    table = [[go(state, *step) for step in _STEPS] for state in range(len(cells))]
    grid = Grid(_MAZE, "↑→↓←")
    return TableEnv(table, cells.index("S"), grid=grid, gamma=0.95, render_mode=render_mode)


def maximization_bias(arms: int = 10, render_mode: str | None = None) -> TableEnv:
    """Example 6.7. From A, right ends with 0. Left leads to B, whose arms all pay N(−0.1, 1)."""
    a, b = 0, 1
    table: list[list[Outcomes]] = [
        [[(1, b, 0, False)], [(1, a, 0, True)]],
        [[(1, b, -0.1, True)]] * checked("arms", arms, whole(1, 1000)),
    ]
    return TableEnv(table, a, noise={b: 1}, gamma=1, render_mode=render_mode)


def conditioning(delay: int = 5, withheld: float = 0.1, render_mode: str | None = None) -> TableEnv:
    """Section 15.6. A cue comes at a random time, and most often a reward `delay` steps later.

    State 0 is the wait, and state t is t − 1 steps after the cue. There is nothing to choose.
    """
    delay = checked("delay", delay, whole(1, 1000))
    withheld = checked("withheld", withheld, number(0, 1))
    cue = 0.005  # so rare that the wait itself predicts almost nothing
    last = delay + 2
    outcomes: list[Outcomes] = [[(1, min(t + 1, last), 0, t == last)] for t in range(last + 1)]
    outcomes[0] = [(1 - cue, 0, 0, False), (cue, 1, 0, False)]
    outcomes[delay] = [(1 - withheld, delay + 1, 1, False), (withheld, delay + 1, 0, False)]
    return TableEnv([[only] for only in outcomes], 0, gamma=0.95, render_mode=render_mode)
