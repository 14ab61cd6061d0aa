"""Stands between a match and an agent: times its moves, and makes it forfeit a game for a fault."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tdgame.core.agent import Agent
from tdgame.core.arrays import Bools, Ints, States
from tdgame.core.moves import Moves
from tdgame.core.player import Player
from tdgame.core.run import read_move_time
from tdgame.cube.players import CubePlayer, cubeful
from tdgame.cube.table import Cubes
from tdgame.evaluation.timed import (
    DOUBLES,
    FORFEIT,
    TAKES,
    CubeQuestions,
    Fault,
    Question,
    Request,
    Timed,
    TimedAgent,
)
from tdgame.plugins.act import ActAgent, SerialPlayer
from tdgame.plugins.program import line_of

if TYPE_CHECKING:
    from tdgame.aec.episode import TimeStep


class Discipline(NamedTuple):
    """How a tournament treats faults. In a match without one, an agent's fault is an error."""

    move_time: float = math.inf
    quiet: bool = True  # whether what entries print is dropped

    @classmethod
    def of(cls, move_time: str | float | None) -> Discipline:
        return cls() if move_time is None else cls(read_move_time(move_time))


class ForfeitError(Exception):
    """Ends a game that can only be stepped."""


@dataclass
class Conduct:
    """How one agent behaved in some games."""

    seconds: float = 0.0
    moves: int = 0
    forfeits: Counter[str] = field(default_factory=Counter)  # by cause
    examples: dict[str, str] = field(default_factory=dict)  # the first of each cause

    def __add__(self, other: Conduct) -> Conduct:
        totals = self.seconds + other.seconds, self.moves + other.moves
        return Conduct(*totals, self.forfeits + other.forfeits, other.examples | self.examples)


class Referee:
    """Watches one agent through one batch of games."""

    def __init__(self, agent: Agent, discipline: Discipline | None) -> None:
        self.agent, self.conduct = agent, Conduct()
        self.faults: dict[int, Fault] = {}  # by game
        self._limit = discipline.move_time if discipline else math.inf
        self._timed: Timed | None = None
        if discipline and (self._limit < math.inf or not _is_built_in(agent)):
            self._timed = agent if isinstance(agent, Timed) else TimedAgent(agent)

    @cached_property
    def _cube_player(self) -> CubePlayer:
        assert isinstance(self.agent, Player)
        return cubeful(self.agent)

    def choose(
        self, moves: Moves, games: Ints, rng: np.random.Generator, cubes: Cubes | None = None
    ) -> Ints:
        """Return the rows to play. A forfeit becomes a move that loses all there is to lose."""
        assert isinstance(self.agent, Player)
        if self._timed is None:
            began = perf_counter()
            rows = (
                self._cube_player.choose(moves, cubes, rng)
                if cubes
                else self.agent.choose(moves, rng)
            )
            self._count(perf_counter() - began, len(games))
            return rows
        numbers, seconds, faults = self._timed.ask(self._request(moves, rng, cubes))
        game, counts = self.agent.game, np.diff(moves.first)
        assert moves.states is not None and moves.rolls is not None
        if cubes:  # it may have failed at the cube decision before this roll
            numbers[np.isin(games, list(self.faults))] = FORFEIT
        for decision in np.flatnonzero((numbers < 0) | (numbers >= counts)).tolist():
            cause, detail = faults.get(decision, Fault("illegal move", "It named no move."))
            if cause not in ("does not load", "withdrawn"):
                detail += f" (at {line_of(game, moves.states[decision], moves.rolls[decision])})"
            self._forfeit(games[decision], cause, detail)
            # With several players, the last of the worst outcomes is that all the others win.
            worst = np.flatnonzero(game.points == game.points.min())[-1]
            numbers[decision], moves.outcome[moves.first[decision]] = 0, worst
        self._count(seconds, int((counts > 1).sum()) - len(faults))
        chosen: Ints = moves.first[:-1] + numbers
        return chosen

    def doubles(
        self, states: States, games: Ints, rng: np.random.Generator, cubes: Cubes
    ) -> tuple[Bools, Bools]:
        """Say where the agent would double, and would take. Where it fails, it does neither."""
        if self._timed is None:
            began = perf_counter()
            answers = self._cube_player.doubles(states, cubes)
            self._count(perf_counter() - began, 0)
            return answers
        numbers, seconds, faults = self._timed.ask(self._request(CubeQuestions(states), rng, cubes))
        for decision, fault in faults.items():
            self._forfeit(games[decision], *fault)
            numbers[decision] = 0
        self._count(seconds, 0)
        return numbers & DOUBLES > 0, numbers & TAKES > 0

    def act(self, step: TimeStep, game: int, rng: np.random.Generator) -> int | None:
        """Return the action in a game that can only be stepped, or raise ForfeitError."""
        if self._timed is None:
            from tdgame.aec.actors import chooser

            began = perf_counter()
            action = chooser(self.agent, rng)(step)
            self._count(perf_counter() - began, 1)
            return action
        (number,), seconds, faults = self._timed.ask(self._request(step, rng))
        if number == FORFEIT:
            self._forfeit(game, *faults[0])
            raise ForfeitError
        self._count(seconds, 1)
        return step.legal[int(number)]

    def _request(
        self, question: Question, rng: np.random.Generator, cubes: Cubes | None = None
    ) -> Request:
        return Request(question, int(rng.integers(2**32)), self._limit, cubes=cubes)

    def _count(self, seconds: float, moves: int) -> None:
        self.conduct.seconds += seconds
        self.conduct.moves += moves

    def _forfeit(self, game: int, cause: str, detail: str) -> None:
        if game in self.faults:
            return
        self.faults[int(game)] = Fault(cause, detail)
        self.conduct.forfeits[cause] += 1
        self.conduct.examples.setdefault(cause, detail)


def _is_built_in(agent: Agent) -> bool:
    is_wrapper = isinstance(agent, SerialPlayer | ActAgent | Timed)
    return type(agent).__module__.startswith("tdgame.") and not is_wrapper
