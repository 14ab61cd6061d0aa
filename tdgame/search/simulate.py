"""Random games, as a sample of the positions that a game has."""

from collections.abc import Iterator

import numpy as np

from tdgame.core.arrays import States
from tdgame.core.game import ONGOING, Game
from tdgame.jit.index import fingerprints


def random_play(game: Game, games: int) -> Iterator[States]:
    """Yield the positions of the unfinished games before each turn. They are the same each time."""
    rng = np.random.default_rng(0)
    states = np.tile(game.start, (games, 1))
    for turn in range(game.max_turns):
        yield states
        rolls = game.throw(rng.random(len(states)), opening=turn == 0)
        # Games that share a decision share the listing of its moves, which in Python is slow.
        _, distinct, place = np.unique(fingerprints(states) + rolls, True, True)
        moves = game.rules.expand(states[distinct], rolls[distinct])
        rows = rng.integers(moves.first[place], moves.first[place + 1])
        states = moves.after.take(rows[moves.outcome[rows] == ONGOING], axis=0)
        if not len(states):
            return
