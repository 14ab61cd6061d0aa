"""Many games between two agents at once, in pairs: the same dice, with the seats swapped."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from tdgame.core import perspective
from tdgame.core.arrays import Floats, Ints, State, States
from tdgame.core.game import ONGOING, Game
from tdgame.core.moves import Moves
from tdgame.core.player import Player
from tdgame.evaluation.referee import Conduct, Discipline, Referee
from tdgame.evaluation.seating import points_for_a, seat_players
from tdgame.evaluation.statistics import Z
from tdgame.evaluation.timed import Fault
from tdgame.jit.compiler import kernel
from tdgame.search.simulate import Turn, fair_dice, from_start, simulate

BATCH = 1024  # pairs at once: enough to hide Python, few enough for the processor's cache
_MIX = 1_000_003  # folds one hash into the next
_FNV = 0x100000001B3  # the prime of the Fowler–Noll–Vo hash


class Play(NamedTuple):
    """One turn of a recorded game."""

    by_a: bool
    roll: int
    after: State


@dataclass
class Match:
    """Results from a's side. A row is a pair of games: a moves first in column 0, and b in 1."""

    points: Floats
    hashes: Ints  # equal for games with the same rolls and moves
    stake: float  # the most that a game can be worth, unless a cube goes high
    cut_off: int = 0  # games that reached the cap on turns, and count as draws
    plays: list[list[Any]] = field(default_factory=list)  # of each game, if recorded
    conduct: list[Conduct] = field(default_factory=list)  # of each side
    forfeits: dict[int, tuple[int, Fault]] = field(
        default_factory=dict
    )  # by game: the side, and why

    @classmethod
    def join(cls, parts: Sequence[Match]) -> Match:
        firsts = accumulate((part.games for part in parts), initial=0)
        return cls(
            np.concatenate([part.points for part in parts]),
            np.concatenate([part.hashes for part in parts]),
            max(part.stake for part in parts),
            sum(part.cut_off for part in parts),
            [plays for part in parts for plays in part.plays],
            [sum(side, Conduct()) for side in zip(*(part.conduct for part in parts), strict=True)],
            {
                first + number: forfeit
                for first, part in zip(firsts, parts, strict=False)
                for number, forfeit in part.forfeits.items()
            },
        )

    def refereed_by(self, referees: Sequence[Referee]) -> Match:
        """Add what the referee of each side saw."""
        self.conduct = [referee.conduct for referee in referees]
        for side, referee in enumerate(referees):
            self.forfeits |= {number: (side, fault) for number, fault in referee.faults.items()}
        return self

    @property
    def games(self) -> int:
        return self.points.size

    @property
    def distinct_games(self) -> int:
        return len(np.unique(self.hashes))

    @cached_property
    def distinct_pairs(self) -> int:
        """The size of the sample: the games of a pair share their luck, and repeats add nothing."""
        return len(np.unique(self.hashes[:, 0] * _MIX + self.hashes[:, 1]))

    @property
    def points_per_game(self) -> float:
        return float(self.points.mean())

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of `points_per_game`."""
        mean, pairs = self.points_per_game, self.distinct_pairs
        # As in Wilson's interval, Z² imagined pairs of the best and the worst result join the
        # variance, so that a run of equal results is never taken for certainty.
        squares = pairs * self.points.mean(axis=1).var() + Z**2 * (self.stake**2 + mean**2)
        margin = Z * math.sqrt(squares / (pairs + Z**2) / pairs)
        most = max(self.stake, float(np.abs(self.points).max()))
        return max(mean - margin, -most), min(mean + margin, most)


def play_match(
    game: Game,
    a: Player,
    b: Player,
    games: int,
    seed: int | Sequence[int] | None = None,
    *,
    openings: Ints | None = None,
    record: bool = False,
    discipline: Discipline | None = None,
    solo: bool = False,
) -> Match:
    """Play `games`, rounded up to an even number.

    A row of `openings` numbers the moves that begin one pair's games, before the players take over.
    `seating.py` says who sits where, and what `solo` changes.
    """
    pairs = -(-games // 2)
    book = np.empty((pairs, 0), int) if openings is None else openings
    dice_rng, policy_rng = np.random.default_rng(seed).spawn(2)

    def play(book: Ints) -> Match:
        seating = seat_players(game.players, len(book), solo, dice_rng)
        referees = [Referee(player, discipline) for player in (a, b)]
        policies = [partial(_choose, referee, book, policy_rng) for referee in referees]
        is_alone = solo and game.players == 1  # the same dice would only repeat a game
        dice = fair_dice(dice_rng) if is_alone else partial(shared_dice, len(book), dice_rng)
        turns = simulate(game, from_start(game, len(seating)), policies, dice, seating)
        match = _results(game, seating, turns, record, solo).refereed_by(referees)
        for number, (side, _) in match.forfeits.items():
            lost = number // 2 if game.players == 1 else divmod(number, 2)  # a pair, or a game
            match.points[lost] = match.stake if side else -match.stake
            if record:
                match.plays[number].pop()  # the referee's move, which ended the game
        return match

    return Match.join([play(book[at : at + BATCH]) for at in range(0, pairs, BATCH)])


def _choose(
    referee: Referee, book: Ints, rng: np.random.Generator, moves: Moves, games: Ints, turn: int
) -> Ints:
    if turn < book.shape[1]:
        rows: Ints = moves.first[:-1] + book[games // 2, turn]
        return rows
    return referee.choose(moves, games, rng)


def shared_dice(pairs: int, rng: np.random.Generator, games: Ints) -> Floats:
    return rng.random(pairs)[games // 2]


def extend_hashes(hashes: Ints, games: Ints, turn: Turn) -> None:
    _extend_hashes(hashes, games, turn.rolls, turn.played.after)


@kernel
def _extend_hashes(hashes: Ints, games: Ints, rolls: Ints, after: States) -> None:
    for row in range(len(games)):
        code = hashes[games[row]] * _MIX + rolls[row] + 1
        for cell in range(after.shape[1]):
            code = (code ^ after[row, cell]) * _FNV
        hashes[games[row]] = code


def _results(game: Game, seating: Ints, turns: Iterable[Turn], record: bool, solo: bool) -> Match:
    count = unfinished = len(seating)
    hashes, movers = np.zeros((2, count), np.int64)
    # The points, by seat from the last mover's. In a game that is cut off, all share the win.
    from_mover = np.full(seating.shape, (game.players > 2) / game.players)
    plays: list[list[Play]] = [[] for _ in range(count * record)]
    for turn in turns:
        games, played = turn.games, turn.played
        extend_hashes(hashes, games, turn)
        if len(over := (played.outcome != ONGOING).nonzero()[0]):
            ended = games[over]
            from_mover[ended] = perspective.final_points(game, played.one_each(over))
            movers[ended] = turn.seats[over]
            unfinished -= len(over)
        if record:
            by_a = bool(seating[games[0], turn.seats[0]] == 0)
            for number, roll, state in zip(games, turn.rolls, played.after, strict=True):
                plays[number].append(Play(by_a, roll, state))
    places = (np.arange(game.players) - movers[:, np.newaxis]) % game.players
    points = points_for_a(seating, np.take_along_axis(from_mover, places, axis=1), solo)
    stake = float(max(game.points[0], np.abs(points).max()))
    return Match(points, hashes.reshape(-1, 2), stake, unfinished, plays)
