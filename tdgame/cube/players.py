"""How players move, double and take when there is a cube."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Protocol, TypeVar, runtime_checkable

import numpy as np

from tdgame.core.arrays import Bools, Floats, Ints, States
from tdgame.core.errors import InputError
from tdgame.core.moves import Moves
from tdgame.core.player import Player, Scores
from tdgame.cube.decision import CubeDecisions
from tdgame.cube.payoffs import CubePayoffs, cubeful_values
from tdgame.cube.rules import Cube
from tdgame.cube.table import Cubes
from tdgame.jit.index import fingerprints
from tdgame.search import expectimax
from tdgame.search.deepening import deepened
from tdgame.search.effort import has_budget
from tdgame.search.evaluator import Evaluator
from tdgame.search.proof import joined
from tdgame.search.ranking import Scorer

T = TypeVar("T")


class CubePlayer:
    """A player's decisions under a cube and a score. Each call takes a cube for each decision.

    This base is for a player with no opinion: it moves as ever, never doubles, and always takes.
    """

    def __init__(self, player: Player) -> None:
        self.player, self.game = player, player.game

    @property
    def has_opinion(self) -> bool:
        """Whether it can `score` and `decide`."""
        return type(self).decide is not CubePlayer.decide

    def check(self, cube: Cube) -> None:
        """Raise InputError if it cannot play under this cube or score."""

    def score(self, moves: Moves, cubes: Cubes) -> Scores:
        """Return every move's normalised equity for its mover."""
        raise self._no_opinion()

    def decide(self, states: States, cubes: Cubes) -> CubeDecisions:
        """Value the cube actions of the players about to roll."""
        raise self._no_opinion()

    def choose(self, moves: Moves, cubes: Cubes, rng: np.random.Generator) -> Ints:
        if not self.has_opinion:
            return self.player.choose(moves, rng)
        return moves.best(self.score(moves, cubes).values)

    def doubles(self, states: States, cubes: Cubes) -> tuple[Bools, Bools]:
        """Say whether it would double if it were on roll, and take if it were the other player."""
        if not self.has_opinion:
            return np.zeros(len(states), bool), np.ones(len(states), bool)
        decisions = self.decide(states, cubes)
        return decisions.doubles, decisions.takes

    def scorer(self, cubes: Cubes) -> Scorer:
        """Return what `search.ranking` needs to rank the moves under these cubes."""
        return lambda moves, decisions: self.score(moves, cubes.take(decisions))

    def roll_values(self, states: States, cubes: Cubes) -> Floats:
        """Return the equity after the best move for each roll, a row a state, to measure luck."""
        rolls, moves = len(self.game.rolls), self.game.rules.expand_all_rolls(states)
        values = self.score(moves, cubes.repeat(rolls)).values
        return values[moves.best(values)].reshape(-1, rolls)

    def _no_opinion(self) -> InputError:
        return InputError(
            f"{self.player.name} does not know the chances of gammons, so it cannot judge a cube "
            "or a score. Use an agent such as pretrained."
        )


class SearchingCubePlayer(CubePlayer):
    """Any evaluator: expectimax carries the cube along, with Janowski's formula at its leaves."""

    player: Evaluator

    def __init__(self, player: Evaluator, depth: int | None = None) -> None:
        super().__init__(player)
        self.depth = player.options.depth if depth is None else depth

    def score(self, moves: Moves, cubes: Cubes) -> Scores:
        payoffs = CubePayoffs.for_search(cubes, self.depth)
        values, estimates = expectimax.score(self.player, moves, self.depth, payoffs)
        assert estimates is not None
        return Scores(values, estimates[:, : len(self.game.outcomes)])

    def decide(self, states: States, cubes: Cubes) -> CubeDecisions:
        payoffs, outcomes = CubePayoffs.for_search(cubes, self.depth), len(self.game.outcomes)
        # Between moves the errors of pruning cancel, but here they would count against a double.
        # Beyond depth 1 it costs little to look at all of the doubler's moves.
        prunes = self.depth < 2
        estimates = expectimax.look_ahead(self.player, states, self.depth, payoffs, prunes)
        no_double, double_take = estimates[:, outcomes : outcomes + 2].T
        return CubeDecisions.of(no_double, double_take, cubes.may_double, estimates[:, :outcomes])

    def choose(self, moves: Moves, cubes: Cubes, rng: np.random.Generator) -> Ints:
        payoffs = CubePayoffs.for_search(cubes, self.depth)
        return expectimax.choose(self.player, moves, self.depth, payoffs)

    def roll_values(self, states: States, cubes: Cubes) -> Floats:
        """Luck is measured at depth 0, since it takes all the rolls."""
        # A rollout meets many positions twice, with the cube turned and without.
        _, firsts, which = np.unique(fingerprints(states), return_index=True, return_inverse=True)
        moves, _ = self.player.prune(self.game.rules.expand_all_rolls(states[firsts]))
        chances = expectimax.evaluate_moves(self.player, moves, 0)[1]
        rolls = len(self.game.rolls)
        moves, rows = _gathered(moves, (which[:, np.newaxis] * rolls + np.arange(rolls)).ravel())
        values = cubeful_values(moves, chances[rows], cubes.repeat(rolls))
        return values[moves.best(values)].reshape(-1, rolls)


def _gathered(moves: Moves, decisions: Ints) -> tuple[Moves, Ints]:
    """Return the moves of these decisions, which may repeat, and their rows."""
    counts = np.diff(moves.first)[decisions]
    first = np.append(0, counts.cumsum())
    rows = np.arange(first[-1]) + (moves.first[decisions] - first[:-1]).repeat(counts)
    return moves._replace(states=None, rolls=None).take(rows, first), rows


class _DeepeningCubePlayer(SearchingCubePlayer):
    """Spends the player's nodes or time on each decision in turn."""

    def score(self, moves: Moves, cubes: Cubes) -> Scores:
        return joined(self._each(SearchingCubePlayer.score, moves.each(), cubes))

    def decide(self, states: States, cubes: Cubes) -> CubeDecisions:
        found = self._each(SearchingCubePlayer.decide, states[:, np.newaxis], cubes)
        return CubeDecisions.joined(found) if found else super().decide(states, cubes)

    def choose(self, moves: Moves, cubes: Cubes, rng: np.random.Generator) -> Ints:
        def choose(player: SearchingCubePlayer, one: Moves, cube: Cubes) -> int:
            return int(player.choose(one, cube, rng)[0]) if len(one.after) > 1 else 0

        rows: Ints = moves.first[:-1] + np.array(self._each(choose, moves.each(), cubes), int)
        return rows

    def _each(self, ask: Callable[..., T], questions: Iterable[Any], cubes: Cubes) -> list[T]:
        def search(question: Any, cube: Cubes, player: Evaluator, depth: int) -> T:
            return ask(SearchingCubePlayer(player, depth), question, cube)

        return [
            deepened(self.player, partial(search, question, cubes.take(slice(i, i + 1))))
            for i, question in enumerate(questions)
        ]


@runtime_checkable
class _HasCubeLogic(Protocol):
    def cubeful(self) -> CubePlayer: ...


def cubeful(player: Player) -> CubePlayer:
    """Let a player meet the cube. One with cube logic of its own has a method of this name."""
    if isinstance(player, _HasCubeLogic):
        return player.cubeful()
    if isinstance(player, Evaluator) and player.knows_chances:
        return (_DeepeningCubePlayer if has_budget(player.options) else SearchingCubePlayer)(player)
    return CubePlayer(player)
