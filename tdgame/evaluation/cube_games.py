"""Plays many games with the cube side by side, for tournaments and rollouts."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tdgame.core.arrays import Bools, Floats, Ints, States
from tdgame.core.game import ONGOING
from tdgame.core.moves import Moves
from tdgame.cube.table import Cubes
from tdgame.evaluation.referee import Referee
from tdgame.search.simulate import Dice, Policy, Turn, simulate


class Doubles(NamedTuple):
    """Doubles that were offered in some games, and the answers."""

    games: Ints
    seats: Ints  # of the doublers
    taken: Bools


class CubeGames:
    """Games from any positions and cubes. Seat 0 is on roll, and does not double before this roll.

    `seating[g, s]` is the referee of seat s in game g. Without it, the first has all seats.
    """

    def __init__(
        self,
        referees: Sequence[Referee],
        cubes: Cubes,
        rng: np.random.Generator,
        seating: Ints | None = None,
    ) -> None:
        self._referees, self._game = referees, cubes.table.game
        self._rng, self._seating = rng, seating
        self._cubes = cubes._replace(rows=cubes.rows.copy())
        self.points = np.zeros(len(cubes.rows), np.int64)  # for seat 0; none until a game ends
        self.utilities: Floats = cubes.scale()[0]  # of those points
        self.on_doubles: Callable[[Doubles], None] = lambda doubles: None

    def cubes(self, games: Ints) -> Cubes:
        """Return the games' present cubes, each seen by its player on roll."""
        return self._cubes.take(games)

    def play(
        self, starts: States, dice: Dice, *, opening: bool, may_double: Bools | None = None
    ) -> Iterator[Turn]:
        """Yield each turn while the cubes are still those under which it was played.

        In the games marked `may_double`, seat 0 has the cube decision before its first roll too.
        """
        game, games = self._game, np.arange(len(starts))
        if may_double is not None:
            asked = games[may_double]
            passed = self._offer(asked, np.zeros_like(asked), starts[asked])
            games = np.setdiff1d(games, asked[passed])
        if not len(games):
            return
        policies = [self._policy(referee, games) for referee in self._referees]
        seating = None if self._seating is None else self._seating[games]
        for turn in simulate(
            game, starts[games], policies, lambda some: dice(games[some]), seating, opening=opening
        ):
            yield (turn := turn._replace(games=games[turn.games]))
            self._after(turn)

    def _policy(self, referee: Referee, games: Ints) -> Policy:
        def choose(moves: Moves, some: Ints, turn: int) -> Ints:
            return referee.choose(moves, games[some], self._rng, self.cubes(games[some]))

        return choose

    def _after(self, turn: Turn) -> None:
        """Score the games that are over, and let the next player of each other game double."""
        outcome, over = turn.played.outcome, turn.played.outcome != ONGOING
        self._finish(turn.games[over], turn.seats[over], outcome[over])
        going = np.flatnonzero(~over)
        self._cubes.rows[turn.games[going]] ^= 1
        passed = self._offer(turn.games[going], 1 - turn.seats[going], turn.played.after[going])
        outcome[going[passed]] = len(self._game.outcomes) // 2  # a single loss, which ends the game

    def _offer(self, games: Ints, seats: Ints, states: States) -> Bools:
        """Settle the cube decisions of the players on roll. Say which games end with a pass."""
        cubes, seating = self.cubes(games), self._seating
        doubler = np.zeros_like(seats) if seating is None else seating[games, seats]
        taker = doubler if seating is None else seating[games, 1 - seats]
        doubled, taken = np.zeros((2, len(games)), bool)

        def ask(referee: Referee, own: Ints) -> tuple[Bools, Bools]:
            return referee.doubles(states[own], games[own], self._rng, cubes.take(own))

        for index, referee in enumerate(self._referees):
            if len(own := np.flatnonzero(cubes.may_double & (doubler == index))):
                doubled[own], taken[own] = ask(referee, own)
        for index, referee in enumerate(self._referees):
            if len(own := np.flatnonzero(doubled & (taker == index) & (taker != doubler))):
                taken[own] = ask(referee, own)[1]
        passed, taken = doubled & ~taken, doubled & taken
        if doubled.any():
            self.on_doubles(Doubles(games[doubled], seats[doubled], taken[doubled]))
            single_win = np.full(passed.sum(), len(self._game.outcomes) // 2 - 1)
            self._finish(games[passed], seats[passed], single_win)
            self._cubes.rows[games[taken]] = cubes.take(taken).doubled().rows
        return passed

    def _finish(self, games: Ints, seats: Ints, outcomes: Ints) -> None:
        cubes, signs = self.cubes(games), 1 - 2 * seats.astype(np.int64)
        results = zip(cubes.each(), self._game.points[outcomes].tolist(), strict=True)
        self.points[games] = signs * [cube.points(result) for cube, result in results]
        self.utilities[games] = signs * cubes.tree.utilities[cubes.rows, outcomes]
