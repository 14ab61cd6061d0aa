"""Random positions of the kinds that good play avoids, and that a person will still reach."""

from collections.abc import Sequence

import numpy as np

from tdgame.core.arrays import State

from .rules import BAR, OWN_BAR, OWN_OFF, SIZE

CHECKERS = 15


class _Table:
    """Sets up one side's checkers, and after `turn` the other's."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng, self.state = rng, np.zeros(SIZE, np.int8)

    def draw(self, low: int, high: int) -> int:
        return int(self.rng.integers(low, high + 1))

    def make(self, points: Sequence[int]) -> None:
        self.state[np.array(points) + 1] = 2

    def scatter(self, low: int, high: int, count: int | None = None, evenness: float = 3) -> None:
        """Drop some checkers, or all that remain, on the open points from `low` to `high`."""
        cells = [cell for cell in range(low + 1, high + 2) if self.state[cell] >= 0] or [OWN_BAR]
        left = CHECKERS - self.state.clip(0).sum()
        shares = self.rng.dirichlet([evenness] * len(cells))
        self.state[cells] += self.rng.multinomial(count or left, shares)

    def turn(self) -> None:
        self.state = -self.state[::-1]


def position(rng: np.random.Generator) -> State:
    table = _Table(rng)
    _KINDS[rng.integers(len(_KINDS))](table)
    if rng.random() < 0.5:
        table.turn()
    return table.state


def _prime(table: _Table) -> None:
    """A wall anywhere up to the midpoint, with checkers trapped behind it."""
    front = table.draw(1, 10)
    back = front + min(6, table.draw(4, 8)) - 1
    table.make(range(front, back + 1))
    table.scatter(front, back + table.draw(2, 9))
    table.turn()
    table.state[OWN_OFF] = max(0, table.draw(-12, 10))
    table.scatter(BAR - front + 1, BAR, table.draw(1, 3))
    table.scatter(1, table.draw(2, 13))


def _back_game(table: _Table) -> None:
    table.make(table.rng.choice(range(20, BAR), table.draw(2, 4), replace=False).tolist())
    table.scatter(table.draw(1, 5), table.draw(8, 24))
    table.turn()
    table.scatter(table.draw(1, 4), table.draw(7, 13))


def _late_hit(table: _Table) -> None:
    """One side was bearing off, and has a checker or two sent back."""
    table.state[OWN_OFF] = table.draw(1, 12)
    table.scatter(BAR - 3, BAR, table.draw(1, 2))
    table.scatter(1, table.draw(2, 6))
    table.turn()
    table.scatter(table.draw(1, 5), table.draw(8, 24))


def _stacks(table: _Table) -> None:
    for _ in range(2):
        table.scatter(1, table.draw(16, 24), evenness=0.15)
        table.turn()


_KINDS = _prime, _prime, _back_game, _late_hit, _stacks
