"""What was played in one game of a session."""

from __future__ import annotations

from dataclasses import dataclass, field

from tdgame.core.game import Outcome

from .ply import Ply

CUT_OFF = Outcome("cut off", 0)  # of a game that reaches its `max_turns`


@dataclass
class GameRecord:
    number: int  # in the session, from 1
    set_up: str | None = None  # the position and roll that it began from, if not the start
    plies: list[Ply] = field(default_factory=list)

    @property
    def outcome(self) -> Outcome | None:
        """The person's result, once the game is over."""
        if not self.plies:
            return None
        last = self.plies[-1]
        too_long = len(self.plies) >= last.decision.game.max_turns
        return last.outcome or (CUT_OFF if too_long else None)
