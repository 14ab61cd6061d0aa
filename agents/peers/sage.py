"""Open Sage, through the package bgsage."""

from functools import cached_property
from typing import Any

import numpy as np

from tdgame.core.arrays import State

from .peer import Peer


class Sage(Peer):
    """Open Sage's networks and search."""

    module = "bgsage"

    @cached_property
    def _analyser(self) -> Any:
        level = f"{self.options.depth + 1}ply"  # it counts the move itself
        return self.engine.BgBotAnalyzer(eval_level=level, cubeful=False, parallel_threads=1)

    def best_play(self, state: State, high: int, low: int) -> Any:
        ranked = self._analyser.checker_play(board_of(state), high, low, jacoby=False).moves
        their_bar, *rest = ranked[0].board
        return np.negative([*rest[::-1], -their_bar])

    def judge(self, after: State) -> Any:
        analysis = self._analyser.post_move_analytics(board_of(-after[::-1]), jacoby=False)
        return analysis.probs.to_list()


def board_of(state: State) -> list[int]:
    """Return the opponent's bar, points 1 to 24 signed, and the mover's bar."""
    return [-int(state[1]), *state[2:27].tolist()]
