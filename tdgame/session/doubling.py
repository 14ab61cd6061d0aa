"""Cube decisions and the actions taken in them. They stand among a game's moves as plies."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from tdgame.core.arrays import State
from tdgame.core.errors import IllegalMoveError
from tdgame.core.game import Game, Outcome
from tdgame.core.player import Player
from tdgame.core.transcript import DOUBLE, PASS, TAKE
from tdgame.cube.players import cubeful
from tdgame.cube.rules import Cube
from tdgame.cube.table import Cubes

from .ply import Decision, Ply

NO_DOUBLE = "no double"

_WORDS = {
    NO_DOUBLE: ("roll", "r", "no", "n", "no redouble"),
    DOUBLE: ("d", "redouble"),
    TAKE: ("t", "accept"),
    PASS: ("p", "drop"),
}


@dataclass(frozen=True, eq=False)
class Doubling(Decision):
    """Whether to double before the roll, or whether to take a double that is offered.

    In both, the state and the cube are seen by the player on roll, and the cube is not yet turned.
    `yours` says whether the person decides.
    """

    cube: Cube
    offered: bool = False

    @classmethod
    def of(cls, game: Game, state: State, yours: bool, cube: Cube, offered: bool) -> Doubling:
        return cls(game, state, 0, yours, cube, offered)

    def __str__(self) -> str:
        return self.game.notation.write_id(self.state, self.cube, doubled=self.offered)

    @property
    def actions(self) -> tuple[str, str]:
        return (TAKE, PASS) if self.offered else (NO_DOUBLE, DOUBLE)

    @property
    def cubes(self) -> Cubes:
        return Cubes.of(self.game, [self.cube])

    @property
    def you_are_on_roll(self) -> bool:
        return self.yours != self.offered

    @property
    def dice(self) -> str:
        return ""

    @property
    def forced(self) -> bool:
        return False

    def ply(self, row: int) -> CubeAction:
        return CubeAction(self, row)

    def choose(self, player: Player, rng: np.random.Generator) -> CubeAction:
        doubles, takes = cubeful(player).doubles(self.state[np.newaxis], self.cubes)
        return self.ply(int(not takes[0] if self.offered else doubles[0]))

    def read(self, text: str) -> CubeAction:
        typed = " ".join(text.lower().split())
        for row, action in enumerate(self.actions):
            if typed in (action, *_WORDS[action]):
                return self.ply(row)
        choices = "take or pass" if self.offered else "roll or double"
        raise IllegalMoveError(f"{text!r} is not a cube action here. Type {choices}.")

    def follow(self, actions: object) -> Ply:
        raise IllegalMoveError("The cube comes first: no checker can move yet.")


@dataclass(frozen=True)
class CubeAction(Ply):
    decision: Doubling  # whose `actions` the row indexes

    @property
    def name(self) -> str:
        return self.decision.actions[self.row]

    @property
    def label(self) -> str:
        return self.name

    @property
    def after(self) -> State:
        return self.decision.state

    @property
    def cube_after(self) -> Cube:
        return self.decision.cube.doubled() if self.name == TAKE else self.decision.cube

    @property
    def next_seat(self) -> int:
        return int(not self.decision.you_are_on_roll)

    @property
    def outcome(self) -> Outcome | None:
        if self.name != PASS:
            return None
        points = self.decision.cube.points(1)
        return Outcome(PASS, -points if self.decision.yours else points)

    def steps(self) -> list[tuple[State, int]]:
        return []
