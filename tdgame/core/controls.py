"""How a game's moves divide into numbered actions, and what an environment observes.

These defaults serve any game: one action a move, numbered as the rules list them.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tdgame.core.arrays import Ints, State
from tdgame.core.moves import Moves

if TYPE_CHECKING:
    from tdgame.core.game import Game


class Turn(NamedTuple):
    """A move in the making, seen by the mover."""

    state: State
    dice: tuple[int, ...]  # what is left to play; by default, the index of the roll


class Move(NamedTuple):
    """A finished move."""

    after: State
    again: bool


class Controls:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.actions = game.max_moves

    def begin(self, state: State, roll: int) -> Turn:
        return Turn(state, (roll,))

    def completions(self, turn: Turn) -> Moves:
        """List the whole moves that can still be reached, as one decision."""
        return self.game.rules.moves(turn.state, turn.dice[0])

    def legal(self, turn: Turn) -> list[int]:
        return list(range(len(self.completions(turn).after)))

    def step(self, turn: Turn, action: int) -> Turn | Move:
        """Take a legal action."""
        moves, row = self.completions(turn), self.legal(turn).index(action)
        return Move(moves.after[row].copy(), bool(moves.again[row]))

    def towards(self, turn: Turn, moves: Moves, row: int) -> int:
        """Return the next action on the way to one of the turn's completions."""
        return self.legal(turn)[row]

    def observe(self, turn: Turn) -> Any:
        return np.concatenate([turn.state, turn.dice]).astype(np.int16)

    def read(self, observation: Any) -> Turn:
        """Undo `observe`."""
        return Turn(np.array(observation[:-1], np.int8), (int(observation[-1]),))

    def act(self, observation: Any, choose: Callable[[Moves], Ints]) -> int:
        """Return the next action of the whole move that `choose` prefers."""
        turn = self.read(observation["observation"])
        moves = self.completions(turn)
        return self.towards(turn, moves, int(choose(moves)[0]))
