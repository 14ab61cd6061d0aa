"""Rollouts: the value of positions, from playing them out many times.

All positions get the same dice, so their differences are surer than their values. The luck of each
roll, which is how much better it was than the average roll, is taken out of the result. Luck is 0
on average, so this variance reduction adds no bias, however poor the estimates of it are.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from tdgame.core import perspective
from tdgame.core.arrays import Bools, Floats, Ints, States
from tdgame.core.game import ONGOING
from tdgame.core.moves import Moves
from tdgame.core.player import Player
from tdgame.cube.players import CubePlayer, cubeful
from tdgame.cube.table import Cubes
from tdgame.evaluation.cube_games import CubeGames
from tdgame.evaluation.rollout_play import is_open, rollout_referee
from tdgame.parallel.pool import parallel_map
from tdgame.search import expectimax
from tdgame.search.evaluator import Evaluator
from tdgame.search.simulate import Dice, Turn, simulate

_JOB = 192  # games at once: enough to hide Python, and few enough to show progress


class Starts(NamedTuple):
    """Positions to play out, each just before a roll."""

    states: States
    seats: Ints  # of the player whose result counts, where 0 is on roll
    cubes: Cubes | None = None
    may_double: Bools | None = None  # whether the player on roll still has the cube decision


def roll_out(
    player: Player, starts: Starts, games: int, seed: int, workers: int
) -> Iterator[Floats]:
    """Yield results without their luck, a row a game and a column a start. With a cube: utilities.

    They depend on the seed, and not on the number of workers.
    """
    size = max(1, _JOB // len(starts.states))
    jobs = [(min(size, games - at), (seed, at)) for at in range(0, games, size)]
    in_threads = player.game.rules.compiled and not player.holds_gil
    return parallel_map(partial(_play, player, starts), jobs, workers if in_threads else 1)


def _play(player: Player, starts: Starts, job: tuple[int, tuple[int, int]]) -> Floats:
    games, (dice_rng, rng) = job[0], np.random.default_rng(job[1]).spawn(2)
    start = np.tile(np.arange(len(starts.states)), games)

    def dice(going: Ints) -> Floats:
        return dice_rng.random(games)[going // len(starts.states)]

    play = _without_cube if starts.cubes is None else _with_cube
    return play(player, starts, start, dice, rng).reshape(games, -1)


def _without_cube(
    player: Player, starts: Starts, start: Ints, dice: Dice, rng: np.random.Generator
) -> Floats:
    game, results, referee = player.game, np.zeros(len(start)), rollout_referee(player)

    def policy(moves: Moves, games: Ints, turn: int) -> Ints:
        return referee.choose(moves, games, rng)

    for turn in simulate(game, starts.states[start], [policy], dice, opening=False):
        seats = (starts.seats[start[turn.games]] - turn.seats) % game.players  # from the mover
        if player.can_score:
            luck = _luck(player, turn, partial(_roll_values, player, turn, rng))
            # What the mover gains, the others lose between them.
            results[turn.games] -= np.where(seats, -luck / max(1, game.players - 1), luck)
        if len(over := np.flatnonzero(turn.played.outcome != ONGOING)):
            points = perspective.final_points(game, turn.played.one_each(over))
            results[turn.games[over]] += points[np.arange(len(over)), seats[over]]
    return results


def _with_cube(
    player: Player, starts: Starts, start: Ints, dice: Dice, rng: np.random.Generator
) -> Floats:
    assert starts.cubes is not None and starts.may_double is not None
    cube_player, luck = cubeful(player), np.zeros(len(start))
    games = CubeGames([rollout_referee(player)], starts.cubes.take(start), rng)
    states, may_double = starts.states[start], starts.may_double[start]
    for turn in games.play(states, dice, opening=False, may_double=may_double):
        if cube_player.has_opinion:
            cubes = games.cubes(turn.games)
            own = (
                _luck(player, turn, partial(_roll_equities, cube_player, turn, cubes))
                * cubes.scale()[1]
            )
            luck[turn.games] += np.where(turn.seats, -own, own)
    return np.where(starts.seats[start], -1, 1) * (games.utilities - luck)


def _roll_equities(cube_player: CubePlayer, turn: Turn, cubes: Cubes, rows: Ints) -> Floats:
    return cube_player.roll_values(turn.states[rows], cubes.take(rows))


def _roll_values(player: Player, turn: Turn, rng: np.random.Generator, rows: Ints) -> Floats:
    """Return the mover's value after the best move for each roll, in some of a turn's games."""
    moves = player.game.rules.expand_all_rolls(turn.states[rows])
    if isinstance(player, Evaluator):
        values: Floats = expectimax.best_pruned_moves(player, moves)[1] @ player.game.points
    else:
        values = player.score(moves, rng).values
        values = values[moves.best(values)]
    return values.reshape(len(rows), -1)


def _luck(player: Player, turn: Turn, roll_values: Callable[[Ints], Floats]) -> Floats:
    game, luck = player.game, np.zeros(len(turn.states))
    if len(rows := np.flatnonzero(is_open(player, turn.states))):
        values, odds = roll_values(rows), game.odds_at(turn.states[rows])
        mean = (values * (game.odds if odds is None else odds)).sum(axis=1)
        luck[rows] = values[np.arange(len(rows)), turn.rolls[rows]] - mean
    return luck
