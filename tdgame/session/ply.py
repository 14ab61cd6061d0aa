"""One move by one side, and the position that it is made in."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from tdgame.core import perspective
from tdgame.core.arrays import State
from tdgame.core.controls import Move, Turn
from tdgame.core.errors import IllegalMoveError, InputError
from tdgame.core.game import ONGOING, Game, Outcome
from tdgame.core.moves import Moves
from tdgame.core.notation import as_typed
from tdgame.core.player import Player
from tdgame.core.transcript import DOUBLE
from tdgame.cube.players import cubeful
from tdgame.cube.rules import Cube
from tdgame.cube.table import Cubes


@dataclass(frozen=True, eq=False)
class Decision:
    """A position and a roll."""

    game: Game
    state: State
    roll: int
    yours: bool  # whether the person decides
    cube: Cube | None = None  # with the score, as the player on roll sees them
    # Unless the person decides: how many seats after theirs the player who does sits.
    other_seat: int = field(default=1, kw_only=True)
    turn: int = field(default=0, kw_only=True)  # the moves so far, which count towards `max_turns`

    def __str__(self) -> str:
        """`POSITION [ROLL]`, as `position` and `hint` read it."""
        if self.cube:
            return self.game.notation.write_id(self.state, self.cube, self.roll)
        return f"{self.game.notation.write_position(self.state)} {self.dice}".strip()

    @cached_property
    def moves(self) -> Moves:
        # A copy, because the rules' own buffers have room for thousands of moves.
        return copy.deepcopy(self.game.rules.moves(self.state, self.roll))

    @property
    def cubes(self) -> Cubes | None:
        """The cube as a batch of one."""
        return self.cube and Cubes.of(self.game, [self.cube])

    @property
    def you_are_on_roll(self) -> bool:
        """Whether the state and the cube are seen from the person's side."""
        return self.yours

    @property
    def seat(self) -> int:
        """Who decides, in seats after the person's."""
        return 0 if self.yours else self.other_seat

    @property
    def dice(self) -> str:
        return self.game.rolls[self.roll].name

    @property
    def forced(self) -> bool:
        return len(self.moves.after) == 1

    @property
    def must_pass(self) -> bool:
        return self.forced and Ply(self, 0).name.lower() == "pass"

    def ply(self, row: int) -> Ply:
        return Ply(self, row)

    def choose(self, player: Player, rng: np.random.Generator) -> Ply:
        if (cubes := self.cubes) is None:
            return self.ply(int(player.choose(self.moves, rng)[0]))
        return self.ply(int(cubeful(player).choose(self.moves, cubes, rng)[0]))

    def read(self, text: str) -> Ply:
        """Return the move that a person typed, or say what is wrong with it."""
        if self.cube and text.strip().lower() in (DOUBLE, "redouble"):
            raise IllegalMoveError("You cannot double now: a double comes before the roll.")
        read = partial(self.game.notation.read_move, self.state, self.roll)
        try:
            return Ply(self, read(text))
        except InputError:
            if as_typed(text) in (text, ""):
                raise
        return Ply(self, read(as_typed(text)))

    def follow(self, actions: Sequence[int]) -> Turn | Ply:
        """Take the actions, checking each, and return the half-made or the finished move."""
        controls = self.game.controls
        turn: Turn | Move = controls.begin(self.state, self.roll)
        for action in actions:
            if isinstance(turn, Move) or action not in controls.legal(turn):
                raise IllegalMoveError("That move is not legal here.")
            turn = controls.step(turn, action)
        return turn if isinstance(turn, Turn) else Ply(self, _row(self.moves, turn))


@dataclass(frozen=True)
class Ply:
    decision: Decision
    row: int  # among the decision's moves

    @property
    def after(self) -> State:
        after: State = self.decision.moves.after[self.row]
        return after

    @property
    def cube_after(self) -> Cube | None:
        """The cube, seen from the same side as `after`."""
        cube = self.decision.cube
        return cube if cube is None or self.decision.moves.again[self.row] else cube.flipped()

    @property
    def next_seat(self) -> int:
        """Who is on roll in `after`, in seats after the person's."""
        decision, players = self.decision, self.decision.game.players
        again = bool(decision.moves.again[self.row])
        return (
            decision.seat + perspective.shift(players, decision.state, self.after, again)
        ) % players

    @property
    def yours_next(self) -> bool:
        """Whether `after` is seen from the person's side."""
        return self.next_seat == 0

    @property
    def outcome(self) -> Outcome | None:
        """The person's result, if this move ends the game."""
        index = int(self.decision.moves.outcome[self.row])
        if index == ONGOING:
            return None
        decision, game = self.decision, self.decision.game
        if game.players == 1:
            return Outcome("score", game.scores(self.after[np.newaxis]).item())
        name, points = game.outcomes[perspective.views(game)[-decision.seat, index]]
        return Outcome(name, decision.cube.points(points) if decision.cube else points)

    @cached_property
    def name(self) -> str:
        decision = self.decision
        return decision.game.notation.write_move(decision.state, decision.roll, self.after)

    @property
    def label(self) -> str:
        """The name, in the numbers that the person's board shows."""
        decision = self.decision
        if decision.yours:
            return self.name
        return decision.game.notation.write_opponent_move(decision.state, decision.roll, self.after)

    @cached_property
    def certain_loss(self) -> float | None:
        """The mover's expected points, if this move loses or the opponent wins with every roll."""
        game, moves = self.decision.game, self.decision.moves
        if game.players != 2:
            return None
        if (outcome := moves.outcome[self.row]) != ONGOING:
            return float(game.points[outcome]) if game.points[outcome] < 0 else None
        if moves.again[self.row]:
            return None
        replies = game.rules.expand_all_rolls(self.after[np.newaxis])
        won = np.where(replies.outcome == ONGOING, 0, game.points[replies.outcome])
        best = won[replies.best(won)]
        odds = (
            game.odds if (varying := game.odds_at(self.after[np.newaxis])) is None else varying[0]
        )
        return -float(odds @ best) if (best[odds > 0] > 0).all() else None

    def steps(self) -> list[tuple[State, int]]:
        """Divide the move into its actions, each with the position that it is taken in."""
        decision, controls = self.decision, self.decision.game.controls
        steps, goal = [], Move(self.after, bool(decision.moves.again[self.row]))
        turn: Turn | Move = controls.begin(decision.state, decision.roll)
        while isinstance(turn, Turn):
            moves = controls.completions(turn)
            action = int(controls.towards(turn, moves, _row(moves, goal)))
            steps.append((turn.state, action))
            turn = controls.step(turn, action)
        return steps


def _row(moves: Moves, move: Move) -> int:
    return int(((moves.after == move.after).all(axis=1) & (moves.again == move.again)).argmax())
