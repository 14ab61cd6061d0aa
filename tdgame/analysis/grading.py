"""Verdicts on many plies at once, which is much faster than the tutor's one at a time."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tdgame.core.arrays import Floats, Ints
from tdgame.core.moves import Moves
from tdgame.core.player import Player
from tdgame.cube.players import cubeful
from tdgame.cube.table import Cubes
from tdgame.search.evaluator import Evaluator
from tdgame.search.ranking import Ranking, rank, with_played
from tdgame.session.default_search import at_depth
from tdgame.session.doubling import NO_DOUBLE, CubeAction
from tdgame.session.ply import Decision, Ply
from tdgame.session.tutor import Verdict, cube_ranking, grade, scorer

# With dice, another level of search changes values little, so only close choices get it. These
# margins, in points, are for going on from depth 0 and from depth 1.
_MOVE_MARGINS, _CUBE_MARGIN = (0.06, 0.015), 0.15
_RIVALS = 2  # moves that are searched beyond depth 1, beside the one played
_DECIDED = 0.001  # a spread of values under which no choice matters


def verdicts(player: Player, plies: Sequence[Ply]) -> dict[Ply, Verdict]:
    """Grade every ply but the use of a dead cube."""
    actions = [p for p in plies if isinstance(p, CubeAction) and p.decision.cube.may_double]
    moves = [p for p in plies if not isinstance(p, CubeAction)]
    if player.game.has_dice and isinstance(player, Evaluator) and player.options.depth:
        rankings = _deepen(player, moves, actions)
    else:
        rankings = _rank_moves(player, moves) | _rank_actions(player, actions)
    return {ply: grade(ply, ranking) for ply, ranking in rankings.items()}


def _deepen(player: Evaluator, moves: list[Ply], actions: list[CubeAction]) -> dict[Ply, Ranking]:
    """Search level by level, and stop wherever the choice that was made is clearly the best."""
    quick = at_depth(player, 0)
    rankings = _rank_moves(quick, moves) | _rank_actions(quick, actions)
    actions = [p for p in actions if p.name != NO_DOUBLE or _lead(p, rankings[p]) < _CUBE_MARGIN]
    rankings |= _rank_actions(player, actions)
    moves = [p for p in moves if _is_close(p, rankings[p], _MOVE_MARGINS[0])]
    rankings |= _rank_moves(at_depth(player, 1), moves)
    moves = [p for p in moves if _is_close(p, rankings[p], _MOVE_MARGINS[1])]
    if player.options.depth > 1 and moves:
        rankings |= _search_rivals(player, {ply: rankings[ply] for ply in moves})
    return rankings


def _search_rivals(player: Player, rankings: dict[Ply, Ranking]) -> dict[Ply, Ranking]:
    """Search each move that was played, and its best rivals. The other moves rank below them."""
    chosen = [_with_rivals(ply, ranking) for ply, ranking in rankings.items()]
    moves, cubes = _expand(list(rankings))
    owners = np.arange(len(chosen)).repeat(list(map(len, chosen)))
    alone = moves.one_each(moves.first[owners] + np.concatenate(chosen))
    deep = rank(player, alone, scorer(player, cubes and cubes.take(owners)))
    searched = {}
    for at, ((ply, (order, values, chances, _)), rows) in enumerate(
        zip(rankings.items(), chosen, strict=True)
    ):
        values = np.minimum(values, deep.values[owners == at].max())
        values[rows] = deep.values[owners == at]
        if chances is not None and deep.chances is not None:
            chances[rows] = deep.chances[owners == at]
        first = rows[np.argsort(-values[rows], kind="stable")]
        searched[ply] = Ranking(np.append(first, order[~np.isin(order, rows)]), values, chances)
    return searched


def _with_rivals(ply: Ply, ranking: Ranking) -> Ints:
    order, values, *_ = ranking
    rivals = order[order != ply.row][:_RIVALS]
    return np.append(ply.row, rivals[values[rivals] >= values[order[0]] - _MOVE_MARGINS[1]])


def luck(player: Player, plies: Sequence[Ply], opening: Ply | None) -> Floats:
    """Return how much better each move's roll was for its player than the mean roll, at depth 0."""
    game, decisions = player.game, [ply.decision for ply in plies]
    if not (game.has_dice and plies):
        return np.zeros(len(plies))
    values = _roll_values(player, decisions)
    odds = game.odds_at(np.array([decision.state for decision in decisions]))
    expected = (values * (game.odds if odds is None else odds)).sum(axis=1)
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
    order, values, *_ = rank(quick, moves)
    return values[order[moves.first[:-1]]].reshape(len(states), -1)


def _rank_moves(player: Player, plies: Sequence[Ply]) -> dict[Ply, Ranking]:
    if not plies:
        return {}
    moves, cubes = _expand(plies)
    played: Ints = moves.first[:-1] + np.array([ply.row for ply in plies], np.int64)
    score = scorer(player, cubes)
    ranking = rank(player, moves, score)
    order, values, chances, _ = with_played(player, moves, ranking, played, score)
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


def _expand(plies: Sequence[Ply]) -> tuple[Moves, Cubes | None]:
    decisions = [ply.decision for ply in plies]
    states, rolls = np.array([d.state for d in decisions]), np.array([d.roll for d in decisions])
    return decisions[0].game.rules.expand(states, rolls), _cubes(decisions)


def _cubes(decisions: Sequence[Decision]) -> Cubes | None:
    cubes = [decision.cube for decision in decisions if decision.cube]
    return Cubes.of(decisions[0].game, cubes) if cubes else None


def _is_close(ply: Ply, ranking: Ranking, margin: float) -> bool:
    return _lead(ply, ranking) < margin and bool(np.ptp(ranking.values) > _DECIDED)


def _lead(ply: Ply, ranking: Ranking) -> float:
    others = np.delete(ranking.values, ply.row)
    return float(ranking.values[ply.row] - others.max(initial=-np.inf))
