"""A series of games between a person and an agent."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from tdgame.core.arrays import State
from tdgame.core.errors import InputError
from tdgame.core.game import ONGOING, Game, Outcome
from tdgame.core.player import Player
from tdgame.core.settings import checked, whole
from tdgame.core.transcript import DOUBLE
from tdgame.cube.rules import Cube, starting_cube

from .doubling import CubeAction, Doubling
from .ply import Decision, Ply
from .record import GameRecord
from .tutor import Tutor

_COIN, _DICE, _OPPONENT = range(3)  # streams of random numbers


class Score(NamedTuple):
    """The person's results in the finished games."""

    wins: int = 0
    draws: int = 0
    losses: int = 0
    points: float = 0
    points_against: float = 0

    def after(self, points: float, players: int = 2) -> Score:
        """With more than two players, `points` is a share. A lone player's games count as draws."""
        change = points > 0, points == 0, points < 0, max(points, 0), max(-points, 0)
        if players > 2:
            change = points == 1, 0 < points < 1, points == 0, points, 1 - points
        elif players == 1:
            change = False, True, False, points, 0
        return Score._make(old + new for old, new in zip(self, change, strict=True))


class Session:
    """Between calls it is the person's turn, or the game is over."""

    def __init__(
        self,
        opponent: Player,
        tutor: Tutor | None,
        first: bool | None,
        seed: int | None,
        cube: Cube | None = None,
    ) -> None:
        """With `cube`, from `starting_cube`, the games are for money or make up matches."""
        self.game, self.opponent, self.tutor, self.first = opponent.game, opponent, tutor, first
        self.seed = secrets.randbits(63) if seed is None else _checked_seed(seed)
        self.starting_cube = cube
        self.records: list[GameRecord] = []  # every game so far, finished or not
        self.rematch()

    @property
    def record(self) -> GameRecord:
        """The game in play."""
        return self.records[-1]

    @property
    def number(self) -> int:
        return self.record.number

    @property
    def plies(self) -> list[Ply]:
        return self.record.plies

    @property
    def outcome(self) -> Outcome | None:
        """The person's result, once the game is over."""
        return self.record.outcome

    @property
    def score(self) -> Score:
        results = (record.outcome.points for record in self.records if record.outcome)
        return reduce(partial(Score.after, players=self.game.players), results, Score())

    @property
    def match_records(self) -> list[GameRecord]:
        """The games of the present match, or all of them outside match play."""
        first = len(self.records) - 1
        while first and _is_same_match(self.records[first - 1], self.records[first]):
            first -= 1
        return self.records[first:]

    @property
    def cube(self) -> Cube | None:
        """The cube as it stands, and the score before this game, from the person's side."""
        if not self.plies or (cube := self.plies[-1].cube_after) is None:
            return self.record.cube
        return cube if self.plies[-1].yours_next else cube.flipped()

    @property
    def match_is_over(self) -> bool:
        return bool((after := self.record.cube_after) and after.is_over)

    @property
    def decision(self) -> Decision:
        """What the person has to decide: a move, or a `Doubling`."""
        if self.outcome:
            raise InputError("The game is over. Undo a move, or start a new game.")
        return self._decision

    @property
    def can_undo(self) -> bool:
        return any(map(_was_chosen, self.plies))

    def play(self, ply: Ply) -> list[Ply]:
        """Make the person's move, and return the opponent's answers."""
        if ply.decision is not self.decision:
            raise InputError(f"{ply.name} is a move from another position.")
        with self._all_or_nothing():
            self._make(ply)
            return self._let_opponent_move()

    def undo(self) -> Ply:
        """Go back to the person's last choice, with the same dice, and return what they played."""
        if not self.can_undo:
            raise InputError("You have no move to take back.")
        while not _was_chosen(ply := self.plies.pop()):
            pass
        self._decision = ply.decision
        return ply

    def rematch(self) -> None:
        """Start the next game, or match. A game that is left unfinished scores nothing."""
        with self._all_or_nothing():
            self._begin()
            self._let_opponent_move()

    def set_up(self, text: str) -> tuple[str, ...]:
        """Start a game from `POSITION [ROLL]`, with the person on roll. Say what it ignores."""
        notation = self.game.notation
        position = notation.read_line(text)
        state, roll, notes = position.state, position.roll, position.notes
        if self.game.outcome(state) != ONGOING:
            raise InputError("That game is already over. Give a position with moves to make.")
        cube = self.starting_cube and (position.cube or self.starting_cube)
        if position.cube and not cube and position.cube != starting_cube(self.game, cube=True):
            notes += ("This game has no cube and no score. To follow them, play with --cube.",)
        offered = bool(cube and position.doubled)
        self._open_record(cube.flipped() if cube and offered else cube)
        if cube and (offered or (roll is None and cube.may_double)):
            self._decision = Doubling.of(self.game, state, True, cube, offered)
        else:
            self._decision = self._rolled(state, 0, cube, roll=roll)
        self.record.set_up = str(self._decision)
        return notes

    def history(self) -> dict[str, Any]:
        """Return plain JSON, from which `replay` rebuilds the session."""
        games = [
            {"set_up": record.set_up, "moves": [ply.name for ply in record.plies]}
            for record in self.records
        ]
        cube = self.starting_cube
        rules = cube and {"jacoby": cube.jacoby, "match": cube.length}
        return {"seed": str(self.seed), "first": self.first, "cube": rules, "games": games}

    def replay(self, history: Any) -> None:
        """Put a history's games in place of these. The opponent's moves are taken as written."""
        with self._all_or_nothing():
            try:
                self.seed, self.records = _checked_seed(int(history["seed"])), []
                self.first = None if history["first"] is None else bool(history["first"])
                self.starting_cube = _read_cube(self.game, history.get("cube"))
                for game in history["games"]:
                    self._begin() if game["set_up"] is None else self.set_up(game["set_up"])
                    for move in game["moves"]:
                        self._make(self.decision.read(move))
                self._let_opponent_move()
            except (AttributeError, LookupError, TypeError, ValueError) as error:
                raise InputError(f"That is not a history of {self.game.name}: {error}") from None

    def _begin(self) -> None:
        cube = self.record.cube_after if self.records else None
        if not (cube and cube.length) or cube.is_over:
            cube = self.starting_cube
        self._open_record(cube)
        seat = self._first_seat()
        cube = cube.flipped() if seat and cube else cube
        self._decision = self._rolled(self.game.start, seat, cube, opening=True)

    def _first_seat(self) -> int:
        """Return who begins, in seats after the person's."""
        players = self.game.players
        if self.first is not None:
            return 0 if self.first else players - 1
        # An opening roll is a new toss each game. Without dice, players take turns to start.
        game = self.number if self.game.has_dice else 1
        toss = np.random.default_rng([self.seed, _COIN, game]).integers(players)
        return int(toss + 1 + self.number - game) % players

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """Leave the session as it was if the opponent, who may be anyone's plugin, fails."""
        before = vars(self) | {"records": self.records.copy()}
        lengths = [(record, len(record.plies)) for record in self.records[-1:]]
        try:
            yield
        except Exception:
            vars(self).update(before)
            for record, length in lengths:
                del record.plies[length:]
            raise

    def _open_record(self, cube: Cube | None) -> None:
        self.records.append(GameRecord(len(self.records) + 1, cube))

    def _make(self, ply: Ply) -> None:
        self.plies.append(ply)
        state, yours, cube = ply.after, ply.yours_next, ply.cube_after
        if isinstance(ply, CubeAction) and ply.name == DOUBLE:
            self._decision = Doubling.of(self.game, state, not yours, ply.cube_after, True)
        elif cube and cube.may_double and not isinstance(ply, CubeAction):
            self._decision = Doubling.of(self.game, state, yours, cube, False)
        else:
            self._decision = self._rolled(state, ply.next_seat, cube)

    def _let_opponent_move(self) -> list[Ply]:
        done = len(self.plies)
        while not (self.outcome or self._decision.yours):
            self._make(self._decision.choose(self.opponent, self._random(_OPPONENT)))
        return self.plies[done:]

    def _rolled(
        self,
        state: State,
        seat: int,
        cube: Cube | None,
        *,
        opening: bool = False,
        roll: int | None = None,
    ) -> Decision:
        if roll is None:
            uniform = self._random(_DICE).random(1)
            roll = int(self.game.throw(uniform, opening, state[np.newaxis])[0])
        turn = self.record.turns
        return Decision(self.game, state, roll, seat == 0, cube, other_seat=seat or 1, turn=turn)

    def _random(self, stream: int) -> np.random.Generator:
        """Chance depends only on the place in the series, so undoing never rerolls."""
        return np.random.default_rng([self.seed, stream, self.number, self.record.turns])


def _is_same_match(earlier: GameRecord, later: GameRecord) -> bool:
    """A game that is set up at some score begins a new match."""
    before, now = earlier.cube_after, later.cube
    if before is None or now is None:
        return True
    return (before.length, before.score) == (now.length, now.score) and not (
        now.length and later.set_up
    )


def _read_cube(game: Game, rules: Any) -> Cube | None:
    if rules is None:
        return None
    match = rules["match"] or None
    return starting_cube(game, cube=not match, jacoby=bool(rules["jacoby"]), match=match)


def _checked_seed(seed: int) -> int:
    return int(checked("seed", seed, whole(0, 2**63 - 1)))


def _was_chosen(ply: Ply) -> bool:
    return ply.decision.yours and not ply.decision.must_pass
