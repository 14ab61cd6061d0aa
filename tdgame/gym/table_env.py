"""A Gymnasium environment that is nothing but its table, and so always learns compiled."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

Outcomes = Sequence[tuple[float, int, float, bool]]  # probability, next state, reward, terminated


class Grid(NamedTuple):
    """How states lie on a page, row by row."""

    rows: Sequence[str]  # a letter for each state, "." for none or "#" for a wall
    symbols: Sequence[str]  # one for each action
    columns: Sequence[str] = ()  # a label under each
    caption: str = ""  # what those labels mean


class TableEnv(gymnasium.Env[int, int]):
    """`table[s][a]` lists the outcomes of action a in state s, as Gymnasium's `P` does.

    Where a state has fewer actions than the space, the other numbers name them again in turn.
    `noise[s]` is the standard deviation of normal noise on the reward for leaving s.
    """

    metadata: dict[str, Any] = {"render_modes": ["ansi"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        table: Sequence[Sequence[Outcomes]],
        start: int,
        *,
        noise: Mapping[int, float] | None = None,
        grid: Grid | None = None,
        gamma: float | None = None,  # the discount under which its values are usually quoted
        render_mode: str | None = None,
    ) -> None:
        self.choices = [len(actions) for actions in table]
        width = max(self.choices)
        self.P = [[actions[a % len(actions)] for a in range(width)] for actions in table]
        self.initial_state_distrib = (np.arange(len(table)) == start).astype(np.float64)
        self.noise, self.grid, self.gamma = dict(noise or {}), grid, gamma
        self.observation_space: Any = Discrete(len(table))
        self.action_space: Any = Discrete(width)
        self.render_mode, self.s = render_mode, start

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.s = self._draw(self.initial_state_distrib)
        return self.s, {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if not self.action_space.contains(action):
            raise ValueError(f"{action!r} is not an action of {self.action_space}.")
        outcomes, noise = self.P[self.s][action], self.noise.get(self.s, 0)
        _, self.s, reward, terminated = outcomes[self._draw([outcome[0] for outcome in outcomes])]
        return self.s, float(self.np_random.normal(reward, noise)), terminated, False, {}

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        rows = self.grid.rows if self.grid else ["." * len(self.P)]
        cells = [list(row) for row in rows]
        row, column = divmod(self.s, len(rows[0]))
        cells[row][column] = "@"
        return "".join(" ".join(row) + "\n" for row in cells)

    def _draw(self, odds: Any) -> int:
        return int(np.argmax(np.cumsum(odds) > self.np_random.random()))
