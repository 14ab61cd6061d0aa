"""Fair first moves, so that players who never vary do not replay one game without dice."""

from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np

from tdgame.core.agent import Agent
from tdgame.core.arrays import Floats, Ints, States
from tdgame.core.game import ONGOING, Game
from tdgame.core.moves import Moves
from tdgame.core.player import Player
from tdgame.core.task import Task
from tdgame.jit.index import fingerprints
from tdgame.search.evaluator import RulesOnly, SearchOptions
from tdgame.search.expectimax import evaluate_moves
from tdgame.search.simulate import random_play
from tdgame.solver.solver import move_values, solve_if_small

_MOST = 5_000  # different openings
_LINES = 400  # searched from each opening of a game that is too large to solve


def is_mixed(player: Player) -> bool:
    return player.policy(player.game.rules.moves(player.game.start, 0)) is not None


def needs_openings(agent: Agent) -> bool:
    """Dice vary games, and so does a mixed policy. Even a random search mostly repeats itself."""
    if isinstance(agent, Player) and isinstance(agent.game, Game):
        return not (agent.game.has_dice or agent.game.players == 1 or is_mixed(agent))
    from tdgame.aec.actors import RandomActor

    return not isinstance(agent, RandomActor)


def openings_for(task: Task, count: int, seed: Sequence[int]) -> Ints:
    """Return the first moves of each of `count` pairs of games."""
    rng = np.random.default_rng(seed)
    if isinstance(task, Game):
        return fair_openings(task, count, rng)
    from tdgame.evaluation.external_match import random_openings

    return random_openings(cast(Any, task), count, rng)


def fair_openings(game: Game, count: int, rng: np.random.Generator) -> Ints:
    """Return `count` rows of move numbers, as short and as different as they can be.

    No move in them changes who should win: exactly so in a small game, and otherwise as far as a
    short search sees. They take at most a third of a typical game, and repeat if that is too few.
    """
    sample = np.concatenate(list(random_play(game, 20)))
    value = _evaluator(game, sample)
    states, lines = game.start[np.newaxis], np.empty((1, 0), int)
    while len(lines) < min(count, _MOST) and lines.shape[1] < len(sample) / 20 / 3:
        moves = game.rules.expand_all_rolls(states)
        parent = np.arange(len(states)).repeat(np.diff(moves.first))
        values = value(moves)
        keeps_value = values > values[moves.best(values)][parent] - 1e-4
        rows = np.flatnonzero(keeps_value & (moves.outcome == ONGOING))
        _, distinct = np.unique(fingerprints(moves.after[rows]), return_index=True)
        if not len(rows := rng.permutation(rows[distinct])[:count]):
            break
        numbers = rows - moves.first[parent[rows]]
        states, lines = moves.after[rows], np.column_stack([lines[parent[rows]], numbers])
    return lines[np.arange(count) % len(lines)]


def _evaluator(game: Game, sample: States) -> Callable[[Moves], Floats]:
    if solver := solve_if_small(game):
        return lambda moves: move_values(game, moves, solver.value)
    width = len(game.rules.expand_all_rolls(sample).after) / len(sample)
    lines = _LINES if game.rules.compiled else _LINES / 10
    depth = max(1, int(np.log(lines) / np.log(max(width, 2))))
    evaluator = RulesOnly(game, SearchOptions())
    return lambda moves: evaluate_moves(evaluator, moves, depth)[0]
