"""Open Sage, through the package bgsage."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from tdgame.core.arrays import State, States
from tdgame.cube.rules import OWN, THEIRS, Cube

from .peer import CubeVerdict, Peer


class Sage(Peer):
    """Open Sage's networks and search."""

    module = "bgsage"

    def best_play(self, state: State, high: int, low: int, cube: Cube | None) -> Any:
        their_bar, *rest = self._ranked(state, high, low, cube)[0].board
        return np.negative([*rest[::-1], -their_bar])

    def evaluate(self, after: State) -> Any:
        analyser = _analyser(self.engine, self.options.depth, cubeful=False)
        board = board_of(-after[::-1])
        if not self.options.depth:
            return analyser.post_move_analytics(board, jacoby=False).probs.to_list()
        # The public call searches with a cube, even for a cubeless analyser.
        return analyser._analyzer._strategy_nply.evaluate_board(board, board)["probs"]

    def evaluate_plays(self, state: State, high: int, low: int, after: States) -> Iterator[Any]:
        """It values a play differently when it knows the position that the play left."""
        plays = {tuple(play.board): play for play in self._ranked(state, high, low)}
        for reached in after:
            play = plays.get(tuple(board_of(-reached[::-1])))
            yield play.probs.to_list() if play else self.evaluate(reached)  # it lists no pass

    def evaluate_cube(self, state: State, cube: Cube) -> CubeVerdict:
        analyser = _analyser(self.engine, self.options.depth, cubeful=True)
        found = analyser.cube_action(board_of(state), **stakes_of(cube))
        return CubeVerdict(found.equity_nd, found.equity_dt, found.should_double, found.should_take)

    def _ranked(self, state: State, high: int, low: int, cube: Cube | None = None) -> Any:
        analyser = _analyser(self.engine, self.options.depth, cubeful=cube is not None)
        stakes = stakes_of(cube) if cube else {"jacoby": False}
        return analyser.checker_play(board_of(state), high, low, **stakes).moves


def stakes_of(cube: Cube) -> dict[str, Any]:
    away, their_away = cube.away
    return {
        "cube_value": cube.value,
        "cube_owner": {OWN: "player", THEIRS: "opponent"}.get(cube.owner, "centered"),
        "away1": away,
        "away2": their_away,
        "is_crawford": cube.crawford,
        "jacoby": cube.jacoby,
        "beaver": False,
    }


@cache
def _analyser(engine: Any, depth: int, *, cubeful: bool) -> Any:
    level = f"{depth + 1}ply"  # it counts the move itself
    return engine.BgBotAnalyzer(eval_level=level, cubeful=cubeful, parallel_threads=1)


def board_of(state: State) -> list[int]:
    """Return the opponent's bar, points 1 to 24 signed, and the mover's bar."""
    return [-int(state[1]), *state[2:27].tolist()]
