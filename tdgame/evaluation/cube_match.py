"""Money games with the cube, or whole matches, between two agents. They come in pairs too."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from tdgame.core.arrays import Ints
from tdgame.core.game import Game
from tdgame.core.player import Player
from tdgame.core.transcript import DOUBLE, PASS, TAKE
from tdgame.cube.rules import Cube
from tdgame.cube.table import Cubes
from tdgame.evaluation.cube_games import CubeGames, Doubles
from tdgame.evaluation.match import Match, Play, extend_hashes, shared_dice
from tdgame.evaluation.referee import Conduct, Discipline, Referee
from tdgame.search.simulate import from_start

_USUAL_CUBE = 2  # the interval of a few money games allows for results with this cube


class Action(NamedTuple):
    """A cube action in a recorded game."""

    by_a: bool
    name: str


class RecordedGame(NamedTuple):
    """From a's side."""

    cube: Cube  # and the score, before the game
    a_first: bool
    points: int
    plays: list[Play | Action]


def play_with_cube(
    game: Game,
    a: Player,
    b: Player,
    count: int,
    seed: Sequence[int],
    *,
    cube: Cube,
    record: bool = False,
    discipline: Discipline | None = None,
) -> Match:
    """Play an even `count` of money games, or of matches, each of which is worth 1 or −1.

    With `record`, each entry of the result's `plays` is a list of `RecordedGame`.
    """
    matches = _Matches(game, (a, b), count, seed, cube, record)
    going: Ints = np.arange(count)
    while len(going):
        going = matches.play_a_game(going, discipline)
    return matches.result


class _Matches:
    """Matches side by side, a game at a time. A money game is a match of one game."""

    def __init__(
        self,
        game: Game,
        players: Sequence[Player],
        count: int,
        seed: Sequence[int],
        cube: Cube,
        record: bool,
    ) -> None:
        self._game, self._players, self._pairs = game, players, count // 2
        self._dice_rng, self._rng = np.random.default_rng(seed).spawn(2)
        self._cubes = [cube] * count  # before each match's next game, as a sees it
        self._first = np.arange(count) % 2  # the side that moves first in that game
        self.result = Match(
            np.zeros((self._pairs, 2)),
            np.zeros((self._pairs, 2), np.int64),
            1.0 if cube.length else float(_USUAL_CUBE * game.points[0]),
            plays=[[] for _ in range(count * record)],
            conduct=[Conduct(), Conduct()],
        )

    def play_a_game(self, matches: Ints, discipline: Discipline | None) -> Ints:
        """Play the next game of these matches, and return those that go on."""
        result, first = self.result, self._first[matches]
        referees = [Referee(player, discipline) for player in self._players]
        points, plays = self._play(matches, referees)
        for side, referee in enumerate(referees):
            result.conduct[side] += referee.conduct
            for number, fault in referee.faults.items():
                result.forfeits[int(matches[number])] = side, fault
                del plays[number][-1:]  # the referee's move or pass, which ended the game
        for number, (match, won) in enumerate(zip(matches.tolist(), points.tolist(), strict=True)):
            cube = self._cubes[match]
            if result.plays:
                result.plays[match] += [RecordedGame(cube, not first[number], won, plays[number])]
            self._cubes[match] = cube.next_game(won)
            result.points.flat[match] = np.sign(won) if cube.length else won
        result.cut_off += int((points == 0).sum())
        # Chance decides who begins the next game. The two matches of a pair stay opposite.
        self._first ^= self._dice_rng.integers(2, size=self._pairs).repeat(2)
        return np.array([match for match in matches[points != 0] if self._goes_on(match)], int)

    def _goes_on(self, match: int) -> bool:
        cube = self._cubes[match]
        return bool(cube.length) and not cube.is_over and match not in self.result.forfeits

    def _play(
        self, matches: Ints, referees: Sequence[Referee]
    ) -> tuple[Ints, list[list[Play | Action]]]:
        """Return a's points in each game, and its plays if they are recorded."""
        first, hashes = self._first[matches], self.result.hashes.reshape(-1)
        seating = np.column_stack([first, 1 - first])
        cubes = [self._cubes[m].flipped() if self._first[m] else self._cubes[m] for m in matches]
        games = CubeGames(referees, Cubes.of(self._game, cubes), self._rng, seating)
        plays: list[list[Play | Action]] = [[] for _ in matches]
        if self.result.plays:
            games.on_doubles = partial(_record_doubles, plays, seating)
        starts, dice = (
            from_start(self._game, len(matches)),
            partial(shared_dice, self._pairs, self._dice_rng),
        )
        for turn in games.play(starts, lambda some: dice(matches[some]), opening=True):
            extend_hashes(hashes, matches[turn.games], turn)
            if self.result.plays:
                by_a = bool(seating[turn.games[0], turn.seats[0]] == 0)
                for game, roll, after in zip(
                    turn.games, turn.rolls, turn.played.after, strict=True
                ):
                    plays[game].append(Play(by_a, roll, after))
        return games.points * (1 - 2 * first), plays


def _record_doubles(plays: list[list[Play | Action]], seating: Ints, doubles: Doubles) -> None:
    for game, seat, taken in zip(*doubles, strict=True):
        by_a = bool(seating[game, seat] == 0)
        plays[game] += [Action(by_a, DOUBLE), Action(not by_a, TAKE if taken else PASS)]
