"""Exploring starts: random positions that good play avoids, and that a person still reaches."""

from collections.abc import Sequence

import numpy as np

from tdgame.core.arrays import State

from .rules import BAR, CHECKERS, OWN_BAR, OWN_OFF, SIZE


class _Board:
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
    board = _Board(rng)
    _KINDS[rng.integers(len(_KINDS))](board)
    if rng.random() < 0.5:
        board.turn()
    return board.state


def _prime(board: _Board) -> None:
    """A wall anywhere up to the midpoint, with checkers trapped behind it."""
    front = board.draw(1, 10)
    back = front + min(6, board.draw(4, 8)) - 1
    board.make(range(front, back + 1))
    board.scatter(front, back + board.draw(2, 9))
    board.turn()
    board.state[OWN_OFF] = max(0, board.draw(-8, 10))  # often hit late, while bearing off
    board.scatter(BAR - front + 1, BAR, board.draw(1, 3))
    board.scatter(1, board.draw(2, 13))


def _two_primes(board: _Board) -> None:
    """Each side has checkers behind the other's wall, so that the one with spare pips wins."""
    for _ in range(2):
        front = board.draw(3, 6)
        board.make(range(front, front + min(6, board.draw(4, 8))))
        board.scatter(BAR - 2, BAR, board.draw(1, 2))
        board.turn()
    for _ in range(2):
        board.scatter(3, board.draw(8, 18))
        board.turn()


def _back_game(board: _Board) -> None:
    board.make(board.rng.choice(range(20, BAR), board.draw(2, 4), replace=False).tolist())
    board.scatter(board.draw(1, 5), board.draw(8, 24))
    board.turn()
    board.scatter(board.draw(1, 4), board.draw(7, 13))


def _late_hit(board: _Board) -> None:
    """One side was bearing off, and has a checker or two sent back."""
    board.state[OWN_OFF] = board.draw(1, 12)
    board.scatter(BAR - 3, BAR, board.draw(1, 2))
    board.scatter(1, board.draw(2, 6))
    board.turn()
    board.scatter(board.draw(1, 5), board.draw(8, 24))


def _stacks(board: _Board) -> None:
    for _ in range(2):
        board.scatter(1, board.draw(16, 24), evenness=0.15)
        board.turn()


def _bear_off(board: _Board) -> None:
    """A race with gaps and heaps, in which one side may have to save the gammon."""
    board.state[OWN_OFF] = board.draw(0, 12)
    board.scatter(1, board.draw(3, 6), evenness=0.7)
    board.turn()
    if stragglers := board.draw(0, 5):
        board.scatter(7, board.draw(9, 18), stragglers)
    board.scatter(1, 6, evenness=0.7)


# A bear-off is over in a few moves, so it takes more of them to teach as much.
_KINDS = _prime, _prime, _two_primes, _back_game, _late_hit, _stacks, *[_bear_off] * 4
