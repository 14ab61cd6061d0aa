"""Open Sage, through the package bgsage."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from tdgame.core.arrays import State, States

from .peer import Peer


class Sage(Peer):
    """Open Sage's networks and search."""

    module = "bgsage"

    def best_play(self, state: State, high: int, low: int) -> Any:
        their_bar, *rest = self._ranked(state, high, low)[0].board
        return np.negative([*rest[::-1], -their_bar])

    def judge(self, after: State) -> Any:
        analyser, board = _analyser(self.engine, self.options.depth), board_of(-after[::-1])
        if not self.options.depth:
            return analyser.post_move_analytics(board, jacoby=False).probs.to_list()
        # The public call searches with a cube, even for a cubeless analyser.
        return analyser._analyzer._strategy_nply.evaluate_board(board, board)["probs"]

    def judge_plays(self, state: State, high: int, low: int, after: States) -> Iterator[Any]:
        """It values a play differently when it knows the position that the play left."""
        plays = {tuple(play.board): play for play in self._ranked(state, high, low)}
        for reached in after:
            play = plays.get(tuple(board_of(-reached[::-1])))
            yield play.probs.to_list() if play else self.judge(reached)  # it lists no pass

    def _ranked(self, state: State, high: int, low: int) -> Any:
        analyser = _analyser(self.engine, self.options.depth)
        return analyser.checker_play(board_of(state), high, low, jacoby=False).moves


@cache
def _analyser(engine: Any, depth: int) -> Any:
    level = f"{depth + 1}ply"  # it counts the move itself
    return engine.BgBotAnalyzer(eval_level=level, cubeful=False, parallel_threads=1)


def board_of(state: State) -> list[int]:
    """Return the opponent's bar, points 1 to 24 signed, and the mover's bar."""
    return [-int(state[1]), *state[2:27].tolist()]
