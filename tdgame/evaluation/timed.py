"""Asks an agent for its moves against the clock, and turns its every failure into a fault."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from time import monotonic
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from tdgame.core.agent import Agent
from tdgame.core.arrays import Floats, Ints, States
from tdgame.core.errors import IllegalMoveError
from tdgame.core.moves import Moves
from tdgame.core.player import Player
from tdgame.cube.players import CubePlayer, cubeful
from tdgame.cube.table import Cubes
from tdgame.plugins.act import SerialPlayer, place_of
from tdgame.plugins.tracebacks import explain

if TYPE_CHECKING:
    from tdgame.aec.episode import TimeStep

PENDING, FORFEIT = -2, -1  # in place of the number of a move
DEADLINE, THINKING, START_UP = range(3)  # the readings of a clock
DOUBLES, TAKES = 1, 2  # these add up to the answer to a cube decision


class CubeQuestions(NamedTuple):
    """Would the agent double in these positions, and would it take if it were doubled?"""

    states: States


# A batch of decisions, or one in a game that can only be stepped.
Question: TypeAlias = "Moves | CubeQuestions | TimeStep"


class Fault(NamedTuple):
    cause: str  # "crashed", "illegal move", "out of time", "does not load" or "withdrawn"
    detail: str

    @classmethod
    def late(cls, limit: float) -> Fault:
        return cls("out of time", f"There was no answer within {limit:g} s.")


class Answers(NamedTuple):
    numbers: Ints  # of the move chosen in each decision, from 0, or FORFEIT
    seconds: float  # spent on all of them
    faults: dict[int, Fault]  # by decision


class Request(NamedTuple):
    question: Question
    seed: int
    limit: float  # seconds for a move
    grace: float = math.inf  # more seconds for an agent that may be starting up
    in_batch: bool = True  # whether a Player may first try all the decisions at once
    cubes: Cubes | None = None  # of each decision


class Timed(ABC):
    """Answers every request, with a move or a fault for each decision."""

    @abstractmethod
    def ask(self, request: Request) -> Answers: ...

    def start(self) -> None:  # noqa: B027 - optional
        """Get ready for the first request."""

    def finished_a_game(self) -> None:  # noqa: B027 - optional
        """Hear that a game was played to its end."""

    def close(self) -> None:  # noqa: B027 - optional
        """Release what answering needs."""


class TimedAgent(Timed):
    """Keeps its progress in two arrays, so that another process can watch it."""

    def __init__(self, agent: Agent) -> None:
        self.agent, self._is_cold = agent, True

    @cached_property
    def _cube_player(self) -> CubePlayer:
        assert isinstance(self.agent, Player)
        return cubeful(self.agent)

    def ask(self, request: Request) -> Answers:
        numbers, clock, faults = blank_answers(request.question), np.zeros(3), dict[int, Fault]()
        self.fill(request, numbers, clock, faults.__setitem__)
        return Answers(numbers, float(clock[THINKING]), faults)

    def fill(
        self, request: Request, numbers: Ints, clock: Floats, report: Callable[[int, Fault], None]
    ) -> None:
        """Replace each PENDING in `numbers`, in order, and `report` each fault."""
        pending = np.flatnonzero(numbers == PENDING)
        if isinstance(request.question, CubeQuestions) and not self._cube_player.has_opinion:
            numbers[pending] = TAKES  # its allowance for starting up is kept for its first move
            return
        if request.in_batch and takes_batches(self.agent, request.question) and len(pending) > 1:
            with suppress(Exception, SystemExit):  # one by one will show which decision is at fault
                choose = partial(self._choose, request, pending)
                numbers[pending] = self._timed(choose, request, clock, len(pending))
                return
        decide = self._decider(request)
        for decision in pending.tolist():
            try:
                numbers[decision] = self._timed(partial(decide, decision), request, clock)
            except (Exception, SystemExit) as error:  # an agent can fail in any way
                report(decision, _fault(error, request.limit))
                numbers[decision], self._is_cold = FORFEIT, True

    def _timed(
        self, call: Callable[[], Any], request: Request, clock: Floats, moves: int = 1
    ) -> Any:
        """A first answer that is late is asked for again, so that starting up is never counted."""
        is_cold, self._is_cold, began = self._is_cold, False, monotonic()
        clock[DEADLINE] = began + request.limit + (request.grace if is_cold else 0)
        answer = call()
        seconds = monotonic() - began
        if is_cold:
            clock[START_UP] = max(clock[START_UP], seconds)
        if seconds <= request.limit * moves:
            clock[THINKING] += seconds
            return answer
        if is_cold:
            return self._timed(call, request, clock, moves)
        raise _LateError

    def _choose(self, request: Request, decisions: Ints, rng: Any = None) -> Ints:
        """Return the numbers of the moves that a Player chooses in some of the decisions."""
        moves, cubes = request.question, request.cubes and request.cubes.take(decisions)
        if cubes and isinstance(moves, CubeQuestions):
            doubles, takes = self._cube_player.doubles(moves.states[decisions], cubes)
            return np.where(doubles, DOUBLES, 0) + np.where(takes, TAKES, 0)
        assert isinstance(moves, Moves) and isinstance(self.agent, Player)
        if len(decisions) < moves.decisions:
            rows = [np.arange(moves.first[i], moves.first[i + 1]) for i in decisions]
            moves = moves.take(np.concatenate(rows), np.cumsum([0, *map(len, rows)]))
        rng = rng or np.random.default_rng(request.seed)
        chosen = (
            self._cube_player.choose(moves, cubes, rng) if cubes else self.agent.choose(moves, rng)
        )
        numbers: Ints = chosen - moves.first[:-1]
        return numbers

    def _decider(self, request: Request) -> Callable[[int], int]:
        agent, question = self.agent, request.question
        rng = np.random.default_rng(request.seed)
        if isinstance(agent, SerialPlayer) and isinstance(question, Moves):
            agent.use(rng)
            return partial(agent.decide, question)
        if isinstance(question, Moves | CubeQuestions):
            return lambda decision: int(self._choose(request, np.array([decision]), rng)[0])
        from tdgame.aec.actors import chooser  # Gymnasium is slow to import

        return lambda _: place_of(chooser(agent, rng)(question), question.legal)


def blank_answers(question: Question) -> Ints:
    """Mark each decision as PENDING, except that a forced move needs no answer."""
    if isinstance(question, Moves):
        return np.where(np.diff(question.first) > 1, PENDING, 0)
    return np.full(len(question.states) if isinstance(question, CubeQuestions) else 1, PENDING)


def takes_batches(agent: Agent, question: Question | None = None) -> bool:
    is_batch = question is None or isinstance(question, Moves | CubeQuestions)
    return is_batch and isinstance(agent, Player) and not isinstance(agent, SerialPlayer)


class _LateError(Exception):
    pass


def _fault(error: BaseException, limit: float) -> Fault:
    if isinstance(error, _LateError):
        return Fault.late(limit)
    return Fault(
        "illegal move" if isinstance(error, IllegalMoveError) else "crashed", explain(error)
    )
