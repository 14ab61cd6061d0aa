"""Plays a position's moves or cube actions out."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from tdgame.api.hint import read_question
from tdgame.core import perspective
from tdgame.core.arrays import Floats, Ints, State
from tdgame.core.errors import InputError
from tdgame.core.game import ONGOING
from tdgame.core.moves import Moves
from tdgame.core.notation import Position
from tdgame.core.player import Player
from tdgame.core.run import choose_seed
from tdgame.core.settings import checked, whole
from tdgame.cube.decision import CubeDecision
from tdgame.cube.players import cubeful
from tdgame.cube.rules import Cube
from tdgame.cube.table import Cubes
from tdgame.evaluation.rollout import Starts, roll_out
from tdgame.evaluation.statistics import margin
from tdgame.lookup.agents import AgentLike, default_agent, load
from tdgame.lookup.models import find_task_for
from tdgame.lookup.tasks import find_game
from tdgame.parallel.pool import count_workers
from tdgame.search.ranking import rank
from tdgame.session.default_search import with_default_search

DEFAULT_GAMES, FEWEST_GAMES = 360, 10
_CANDIDATES, _WITHIN = 5, 0.15  # moves that are played out by default, and how near the best
_ROUNDING = 1e-5  # no interval is narrower than the digits that are shown

Interval = tuple[float, float]
Progress = Callable[[int, int], None]


class RolledMove(NamedTuple):
    move: str
    after: str  # a position, with the next player on roll
    value: float  # the mover's expected points; with a cube, its normalised equity
    interval: Interval  # 95%
    loss: float  # against the first move
    loss_interval: Interval  # narrower than the two intervals suggest, since the dice are shared


@dataclass(frozen=True)
class Rollout:
    position: str
    roll: str | None
    agent: str
    games: int  # for each move or cube action
    seed: int
    notes: tuple[str, ...]
    state: State = field(repr=False, compare=False)
    stakes: Cube | None = None  # the cube and the score
    value: float = 0.0  # of the best move or action, or of the position before the roll
    interval: Interval = (0.0, 0.0)
    moves: list[RolledMove] = field(default_factory=list)  # the best first
    cube: CubeDecision | None = None  # in place of moves, if there is a cube and no roll
    cube_intervals: dict[str, Interval] = field(default_factory=dict)

    def as_json(self) -> dict[str, Any]:
        keys = "position", "roll", "agent", "games", "seed", "notes", "value", "interval"
        result = {key: getattr(self, key) for key in keys}
        result["moves"] = [move._asdict() for move in self.moves]
        if self.cube:
            result["cube"] = self.cube.as_json() | {"interval": self.cube_intervals}
        return result


def rollout(
    game: Any,
    position: str,
    roll: str | int | None = None,
    agent: AgentLike | None = None,
    *,
    games: int | None = None,
    moves: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    options: Mapping[str, Any] | None = None,
    on_progress: Progress | None = None,
) -> Rollout:
    """Play each of the best `moves` out `games` times (360), with the agent on both sides.

    Without a roll it plays out the cube actions, or the position itself if it has no cube.
    `on_progress` hears how many games are done, and of how many.
    """
    rules = find_game(find_task_for(game, options, agent), "rollout")
    if not rules.has_dice:
        raise InputError(f"{rules.name} has no dice, so there is no luck to average. Use hint.")
    asked = read_question(rules, position.strip())
    asked = asked if roll is None else asked.with_roll(rules.notation.read_roll(str(roll)))
    games = checked("games", DEFAULT_GAMES if games is None else games, whole(FEWEST_GAMES, 10**7))
    moves = None if moves is None else checked("moves", moves, whole(1, 10**4))
    seed = choose_seed(seed)
    player = load(default_agent(rules, advice=True) if agent is None else agent, rules)
    if not isinstance(player, Player):
        raise InputError(f"{player.name} must be a tdgame.Player to play {rules.name}.")
    if asked.cube:
        cubeful(player).check(asked.cube)

    def play(starts: Starts) -> Floats:
        parts: list[Floats] = []
        for part in roll_out(player, starts, games, seed, count_workers(workers)):
            parts.append(part)
            if on_progress:
                on_progress(sum(map(len, parts)), games)
        return np.concatenate(parts)

    name, rolled = rules.notation.write_position(asked.state), asked.roll
    roll_name = None if rolled is None else rules.rolls[rolled].name
    result = Rollout(
        name, roll_name, player.name, games, seed, asked.notes, asked.state, asked.cube
    )
    if rolled is not None:
        found = _moves(player, asked, rolled, moves, play)
        return replace(result, value=found[0].value, interval=found[0].interval, moves=found)
    if asked.cube:
        return _cube_actions(player, result, asked.cube, play)
    value, interval = _estimate(play(Starts(asked.state[np.newaxis], np.zeros(1, int)))[:, 0])
    return replace(result, value=value, interval=interval)


def _moves(
    player: Player, asked: Position, roll: int, count: int | None, play: Callable[[Starts], Floats]
) -> list[RolledMove]:
    game, moves = player.game, player.game.rules.moves(asked.state, roll)
    cubes = Cubes.of(game, [asked.cube]) if asked.cube else None
    rows = _candidates(player, moves, cubes, count)
    played, going = moves.one_each(rows), moves.outcome[rows] == ONGOING
    seats = -perspective.shifts(game, played)[going] % game.players
    ended = played.one_each(np.flatnonzero(~going))
    starts = Starts(played.after[going], seats)
    if cubes:
        starts = starts._replace(cubes=cubes.flipped().repeat(len(seats)), may_double=seats > 0)
    sampled = _normalised(play(starts), cubes) if going.any() else np.empty((2, 0))
    results = np.empty((len(sampled), len(rows)))
    results[:, going] = sampled
    results[:, ~going] = (
        cubes.payoffs()[0, ended.outcome] if cubes else perspective.final_points(game, ended)[:, 0]
    )
    order = np.argsort(-results.mean(axis=0).round(6), kind="stable")
    after, results = played.after[order], results.T[order]
    names = game.notation.write_moves(asked.state, roll, after)
    return [
        RolledMove(name, reached, *_estimate(own), *_estimate(results[0] - own))
        for name, reached, own in zip(
            names, game.notation.write_positions(after), results, strict=True
        )
    ]


def _candidates(player: Player, moves: Moves, cubes: Cubes | None, count: int | None) -> Ints:
    """Return the rows of the moves that a search likes best, or of all if it has no opinion."""
    searching = with_default_search(player)
    if not player.can_score or (cubes and not cubeful(searching).has_opinion):
        return np.arange(len(moves.after))[:count]
    order, values, *_ = rank(searching, moves, cubeful(searching).scorer(cubes) if cubes else None)
    near = int((values >= values.max() - _WITHIN).sum()) if player.game.players > 1 else len(order)
    return order[: count or max(2, min(near, _CANDIDATES))]


def _cube_actions(
    player: Player, result: Rollout, cube: Cube, play: Callable[[Starts], Floats]
) -> Rollout:
    cubes = Cubes.of(player.game, [cube, cube.doubled()] if cube.may_double else [cube])
    count = len(cubes.rows)
    starts = Starts(
        np.tile(result.state, (count, 1)), np.zeros(count, int), cubes, np.zeros(count, bool)
    )
    values, intervals = zip(*map(_estimate, _normalised(play(starts), cubes).T), strict=True)
    decision = CubeDecision(values[0], values[-1], 1.0, cube.may_double)
    named = {"no_double": intervals[0]}
    if cube.may_double:
        named |= {"double_take": intervals[1], "double_pass": (1.0, 1.0)}
    best = "double_take" if decision.takes else "double_pass"
    interval = named[best if decision.doubles else "no_double"]
    return replace(
        result, value=decision.value, interval=interval, cube=decision, cube_intervals=named
    )


def _normalised(results: Floats, cubes: Cubes | None) -> Floats:
    """Turn utilities into equities, under the first of the cubes."""
    if cubes is None:
        return results
    middle, unit = cubes.scale()
    normalised: Floats = (results - middle[0]) / unit[0]
    return normalised


def _estimate(samples: Floats) -> tuple[float, Interval]:
    mean, half = float(samples.mean()), float(margin(samples)) + _ROUNDING
    return round(mean, 5) + 0.0, (round(mean - half, 5), round(mean + half, 5))
