"""The pruning network: a tiny network that picks the few moves worth the main network's time.

It reads the bare state, and learns by distillation to predict the main network's choice.
Its output is a log-probability among the moves of one decision, and not a value. In an unusual
position it can miss every good move.
"""

import numpy as np

from tdgame.core.arrays import Floats, Ints, States
from tdgame.core.game import ONGOING, Game
from tdgame.core.moves import Moves
from tdgame.search.expectimax import MoveFilter

from .network import Network

NAME = "scout"  # of its tensors in a model file
HIDDEN = (64,)
WORTHWHILE = 10  # moves a decision, on average, from which pruning saves time
FOR_LEARNING, FOR_REPLIES, FOR_PLAY = MoveFilter(4, 2.5), MoveFilter(4, 3.0), MoveFilter(6, 4.0)
_TEMPERATURE = 0.02  # points: a move that loses this much is taught to be e times less likely


def shortlist(
    pruner: Network, game: Game, moves: Moves, keep: MoveFilter, bias: Floats | None = None
) -> tuple[Moves, Ints]:
    logits = _logits(pruner, game, moves)
    if bias is not None:
        logits += bias
    if len(ending := np.flatnonzero(moves.outcome != ONGOING)):  # a move that ends the game is kept
        decisions = moves.first.searchsorted(ending, side="right") - 1
        logits[ending] = logits[moves.best(logits)[decisions]] + 0.01
    return moves.shortlist(logits, *keep)


def gradient(pruner: Network, game: Game, moves: Moves, values: Floats) -> tuple[Floats, ...]:
    """Return the gradient of the cross-entropy from the main network's `values` to its choice."""
    logits = _logits(pruner, game, moves)
    wanted = logits + _softmax(moves, values / _TEMPERATURE) - _softmax(moves, logits)
    return pruner.gradient(
        _cells(game, moves), np.where(moves.again, -wanted, wanted)[:, np.newaxis]
    )


def cells_read(game: Game) -> int:
    return game.feature_count if game.features_only else len(game.start)


def _cells(game: Game, moves: Moves) -> States:
    return game.rules.inputs(moves.after) if game.features_only else moves.after


def _logits(pruner: Network, game: Game, moves: Moves) -> Floats:
    logits = pruner.predict(_cells(game, moves)).ravel()
    return np.negative(logits, out=logits, where=moves.again) if moves.again.any() else logits


def _softmax(moves: Moves, logits: Floats) -> Floats:
    starts, counts = moves.first[:-1], np.diff(moves.first)
    odds = np.exp(np.maximum(logits - logits[moves.best(logits)].repeat(counts), -20))
    shares: Floats = odds / np.add.reduceat(odds, starts).repeat(counts)
    return shares
