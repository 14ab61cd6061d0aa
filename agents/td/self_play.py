"""An agent plays itself, many games at once, and each position gets its λ-return."""

from typing import NamedTuple

import numpy as np

from tdgame.core.arrays import Floats, States
from tdgame.core.game import ONGOING
from tdgame.search import expectimax
from tdgame.search.evaluator import Evaluator

from .returns import Steps, lambda_returns

_LONGEST_WANDER = 24  # turns


class Style(NamedTuple):
    """How a round of games is played and scored."""

    lam: float
    gamma: float
    epsilon: float  # the chance of a random move
    wander: float  # the share of games that open with a run of random moves
    practice: float = 0.0  # the share that start from one of the game's practice positions
    all_rolls: bool = False  # judge the rolls that did not come too, and take the luck out


class Experience(NamedTuple):
    states: States
    targets: Floats  # chances for the player about to roll
    steps: int  # moves played


def play_games(player: Evaluator, games: int, style: Style, rng: np.random.Generator) -> Experience:
    game = player.game
    states, live = np.tile(np.asarray(game.start, np.int8), (games, 1)), np.arange(games)
    kind = rng.random(games)  # low draws wander and high ones practise, so that few games do both
    wander = rng.integers(1, _LONGEST_WANDER, games) * (kind < style.wander)
    for number in np.flatnonzero(kind >= 1 - style.practice):
        states[number] = game.practice(rng)
    seen, steps = [], []
    for turn in range(game.max_turns):
        dice, urge = rng.random((2, len(live)))
        moves = game.rules.expand(states, game.throw(dice, opening=turn == 0))
        played, chances = expectimax.best_moves(player, moves, hasty=True)

        cut = urge < style.epsilon
        if turn < _LONGEST_WANDER:
            cut |= turn < wander[live]
        if len(exploring := cut.nonzero()[0]):
            first = moves.first[exploring]
            counts = moves.first[exploring + 1] - first
            other = first + (rng.random(len(first)) * counts).astype(int)
            cut[exploring], played[exploring] = other != played[exploring], other

        seen.append(states)
        steps.append(Steps(live, chances, moves.again[played], cut))
        going = moves.outcome[played] == ONGOING
        states, live = moves.after.take(played[going], axis=0), live[going]
        if not len(live):
            break
    # The opening roll may have odds of its own, so no game's first position is learnt.
    states = np.concatenate(seen)[games:]
    history = Steps(*(np.concatenate(column)[games:] for column in zip(*steps, strict=True)))
    # What a roll gained over the average roll is noise. It averages 0, so it can be taken away.
    luck = history.best - expectimax.look_ahead(player, states, 1) if style.all_rolls else None
    targets = lambda_returns(history, style.lam, style.gamma, luck=luck)
    return Experience(states, targets, games + len(states))
