"""What was played in one game of a session."""

from __future__ import annotations

from dataclasses import dataclass, field

from tdgame.core.game import Outcome
from tdgame.cube.rules import Cube

from .doubling import CubeAction
from .ply import Ply

CUT_OFF = Outcome("cut off", 0)  # of a game that reaches its `max_turns`


@dataclass
class GameRecord:
    number: int  # in the session, from 1
    cube: Cube | None = None  # with the score, at its start and from the person's side
    set_up: str | None = None  # the position and roll that it began from, if not the start
    plies: list[Ply] = field(default_factory=list)

    @property
    def turns(self) -> int:
        """The number of moves, which leaves out the cube actions."""
        if self.cube is None:
            return len(self.plies)
        return sum(not isinstance(ply, CubeAction) for ply in self.plies)

    @property
    def cube_after(self) -> Cube | None:
        """The cube and the score for the next game. An unfinished game leaves the score alone."""
        return self.cube and self.cube.next_game(int(self.outcome.points) if self.outcome else 0)

    @property
    def outcome(self) -> Outcome | None:
        """The person's result, once the game is over."""
        if not self.plies:
            return None
        last = self.plies[-1]
        too_long = self.turns >= last.decision.game.max_turns
        return last.outcome or (CUT_OFF if too_long else None)
