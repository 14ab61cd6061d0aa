"""Verdicts on many plies at once, which is much faster than the tutor's one at a time."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tdgame.core.arrays import Floats, Ints
from tdgame.core.player import Player
from tdgame.cube.players import cubeful
from tdgame.cube.table import Cubes
from tdgame.search.ranking import Ranking, rank, with_played
from tdgame.session.depth import at_depth
from tdgame.session.doubling import NO_DOUBLE, CubeAction
from tdgame.session.ply import Decision, Ply
from tdgame.session.tutor import Verdict, cube_ranking, grade, scorer

# A choice that leads all others by so much at depth 0 stays the best at any depth.
_CLEAR_MOVE, _CLEAR_CUBE = 0.08, 0.15


def verdicts(player: Player, plies: Sequence[Ply]) -> dict[Ply, Verdict]:
    """Grade every ply but the use of a dead cube. With dice, search only where it could matter."""
    actions = [p for p in plies if isinstance(p, CubeAction) and p.decision.cube.may_double]
    moves = [p for p in plies if not isinstance(p, CubeAction)]
    rankings: dict[Ply, Ranking] = {}
    if player.game.has_dice and (quick := at_depth(player, 0)) is not player:
        rankings = _rank_moves(quick, moves) | _rank_actions(quick, actions)
        moves = [p for p in moves if _lead(p, rankings[p]) < _CLEAR_MOVE]
        actions = [p for p in actions if p.name != NO_DOUBLE or _lead(p, rankings[p]) < _CLEAR_CUBE]
    rankings |= _rank_moves(player, moves) | _rank_actions(player, actions)
    return {ply: grade(ply, ranking) for ply, ranking in rankings.items()}


def luck(player: Player, plies: Sequence[Ply], opening: Ply | None) -> Floats:
    """Return how much better each move's roll was for its player than the mean roll, at depth 0."""
    game, decisions = player.game, [ply.decision for ply in plies]
    if not (game.has_dice and plies):
        return np.zeros(len(plies))
    values = _roll_values(player, decisions)
    expected = values @ game.odds
    if opening is plies[0]:  # either player might have won the opening roll
        first = decisions[0]
        other = Decision(game, first.state, 0, False, first.cube and first.cube.flipped())
        expected[0] = (values[0] - _roll_values(player, [other])[0]) @ game.opening_odds / 2
    gained: Floats = values[np.arange(len(plies)), [d.roll for d in decisions]] - expected
    return gained


def _roll_values(player: Player, decisions: Sequence[Decision]) -> Floats:
    quick, states = at_depth(player, 0), np.array([decision.state for decision in decisions])
    if (cubes := _cubes(decisions)) is not None:
        return cubeful(quick).roll_values(states, cubes)
    moves = player.game.rules.expand_all_rolls(states)
    order, values, _ = rank(quick, moves)
    return values[order[moves.first[:-1]]].reshape(len(states), -1)


def _rank_moves(player: Player, plies: Sequence[Ply]) -> dict[Ply, Ranking]:
    if not plies:
        return {}
    decisions = [ply.decision for ply in plies]
    states, rolls = np.array([d.state for d in decisions]), np.array([d.roll for d in decisions])
    moves, cubes = player.game.rules.expand(states, rolls), _cubes(decisions)
    played: Ints = moves.first[:-1] + np.array([ply.row for ply in plies], np.int64)
    score = scorer(player, cubes)
    order, values, chances = with_played(player, moves, rank(player, moves, score), played, score)
    return {
        ply: Ranking(order[a:b] - a, values[a:b], None if chances is None else chances[a:b])
        for ply, a, b in zip(plies, moves.first, moves.first[1:], strict=False)
    }


def _rank_actions(player: Player, actions: Sequence[CubeAction]) -> dict[Ply, Ranking]:
    decisions = [action.decision for action in actions]
    if (cubes := _cubes(decisions)) is None:
        return {}
    found = cubeful(player).decide(np.array([decision.state for decision in decisions]), cubes)
    return {action: cube_ranking(action.decision, found, at) for at, action in enumerate(actions)}


def _cubes(decisions: Sequence[Decision]) -> Cubes | None:
    cubes = [decision.cube for decision in decisions if decision.cube]
    return Cubes.of(decisions[0].game, cubes) if cubes else None


def _lead(ply: Ply, ranking: Ranking) -> float:
    others = np.delete(ranking.values, ply.row)
    return float(ranking.values[ply.row] - others.max(initial=-np.inf))
