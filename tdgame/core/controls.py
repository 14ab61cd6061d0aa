"""How a game's moves divide into numbered actions, and what an environment observes.

These defaults serve any game: one action a move, numbered as the rules list them.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tdgame.core.arrays import Bools, Ints, State, States
from tdgame.core.errors import InputError
from tdgame.core.moves import Moves

if TYPE_CHECKING:
    from tdgame.core.game import Game

NO_ROLL = -1  # what an observer who is not on roll sees, by default


class Turn(NamedTuple):
    """A move in the making, seen by the mover."""

    state: State
    dice: tuple[int, ...]  # what is left to play; by default, the index of the roll


class Move(NamedTuple):
    """A finished move."""

    after: State
    again: bool


class Controls:
    bounds = (-128, 2**15 - 1)  # of the numbers in an observation

    def __init__(self, game: Game) -> None:
        self.game = game
        # The environment's agents, the first to move first.
        self.seats = tuple(f"player_{seat}" for seat in range(game.players))
        self.actions = game.max_moves

    def begin(self, state: State, roll: int) -> Turn:
        return Turn(state, (roll,))

    def roll(self, turn: Turn) -> int:
        """Return the index of the roll that began a turn of one action."""
        return turn.dice[0]

    def completions(self, turn: Turn) -> Moves:
        """List the whole moves that can still be reached, as one decision."""
        return self.game.rules.moves(turn.state, self.roll(turn))

    def legal(self, turn: Turn) -> list[int]:
        return list(range(len(self._listed(turn)[0])))

    def step(self, turn: Turn, action: int) -> Turn | Move:
        """Take a legal action."""
        (after, again), row = self._listed(turn), self.legal(turn).index(action)
        return Move(after[row].copy(), bool(again[row]))

    def towards(self, turn: Turn, moves: Moves, row: int) -> int:
        """Return the next action on the way to one of the turn's completions."""
        return self.legal(turn)[row]

    def observe(self, turn: Turn) -> Any:
        """Return the array that the mover sees. A turn without dice is nobody's to play."""
        return np.concatenate([turn.state, turn.dice or (NO_ROLL,)]).astype(np.int16)

    def watch(self, state: State) -> Any:
        """Return the array that the waiting player sees: by default, the mover's side of things."""
        return self.observe(Turn(state, ()))

    def read(self, observation: Any) -> Turn:
        """Undo `observe`, for an array that has the right shape and is within bounds."""
        *cells, roll = observation.tolist()
        if max(cells) > 127 or roll not in range(len(self.game.rolls)):
            raise InputError(f"This observation holds no state and roll of {self.game.name}.")
        return Turn(np.array(cells, np.int8), (roll,))

    @cached_property
    def example(self) -> Any:
        """An observation, for its shape and type."""
        return self.watch(self.game.start)

    def act(
        self,
        observation: Any,
        choose: Callable[[Moves], Ints],
        plan: dict[Any, tuple[Moves, int]] | None = None,
    ) -> int:
        """Return the next action of the whole move that `choose` prefers.

        An agent that passes the same `plan` each time chooses once for all the steps of a move.
        """
        turn, mask = self.checked(observation)
        planned = plan.pop((turn.state.tobytes(), turn.dice), None) if plan else None
        if planned is None:
            moves = self.completions(turn)
            planned = moves, int(choose(moves)[0])
        action = self.towards(turn, *planned)
        if not mask[action]:
            raise InputError(f"This action_mask forbids a legal move of {self.game.name}.")
        if plan is not None and len(turn.dice) > 1:
            plan.clear()
            if isinstance(rest := self.step(turn, action), Turn):
                plan[rest.state.tobytes(), rest.dice] = planned
        return action

    def _listed(self, turn: Turn) -> tuple[States, Bools]:
        """Call the rules directly, which is several times faster than a batch of one."""
        most = self.game.max_moves
        after, again = np.empty((2 * most, len(turn.state)), np.int8), np.zeros(2 * most, bool)
        count = self.game.moves(turn.state, self.roll(turn), after, again)
        if not 1 <= count <= most:
            self.completions(turn)  # says what is wrong
        return after[:count], again

    def checked(self, observation: Any) -> tuple[Turn, list[int]]:
        """Read an observation, and keep anything but a real position from the compiled rules."""
        game, (low, high) = self.game, self.bounds
        try:
            cells = np.asarray(observation["observation"])
            mask = np.asarray(observation["action_mask"]).tolist()
            numbers = cells.ravel().tolist()
            fits = (cells.shape, len(mask)) == (self.example.shape, self.actions)
            fits = fits and low <= min(numbers) and max(numbers) <= high
            fits = fits and (cells.dtype.kind in "biu" or (cells % 1 == 0).all())
        except (LookupError, TypeError, ValueError):
            fits = False
        if not fits:
            raise InputError(
                f"An observation of {game.name} is a dict of `observation`, {self.example.shape} "
                f"whole numbers from {low} to {high}, and `action_mask`, {self.actions} flags. "
                f'Take it from tdgame.env("{game.argument}").last().'
            )
        if any(mask):
            turn = self.read(cells.astype(self.example.dtype, copy=False))
            game.notation.check(turn.state)
            if turn.dice and not game.is_over(turn.state):
                return turn, mask
        raise InputError("There is no move to make: the game is over, or it is the other's turn.")
