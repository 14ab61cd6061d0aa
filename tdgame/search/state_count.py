"""Whether a game has so few positions that going through all of them takes a moment."""

from functools import cache

import numpy as np

from tdgame.core.game import ONGOING, Game
from tdgame.jit.index import StateIndex

_TINY = 20_000  # positions


@cache
def is_tiny(game: Game) -> bool:
    """Count the positions, as far as it takes. Random play would miss those that need skill."""
    index, done = StateIndex(len(game.start), game.symmetries), 0
    index.add(game.start[np.newaxis])
    while done < len(index) <= _TINY:
        end = min(done + 100, len(index))
        moves = game.rules.expand_all_rolls(index.at(np.arange(done, end)))
        index.add(moves.after[moves.outcome == ONGOING])
        done = end
    return len(index) <= _TINY
