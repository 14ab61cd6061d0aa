"""What the adapters for other engines share."""

import importlib
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple

import numpy as np

from tdgame.core.agent import Agent
from tdgame.core.arrays import Bools, Floats, Ints, State, States
from tdgame.core.errors import InputError
from tdgame.core.game import ONGOING
from tdgame.core.moves import Moves
from tdgame.core.player import Player, Scores
from tdgame.core.settings import Settings, setting, whole
from tdgame.core.task import Task
from tdgame.cube.decision import CubeDecisions
from tdgame.cube.payoffs import cubeful_values
from tdgame.cube.players import CubePlayer
from tdgame.cube.rules import Cube
from tdgame.cube.table import Cubes

_GAMES = ("backgammon", "nackgammon")  # the engines assume fifteen checkers a side


@dataclass(frozen=True)
class PeerOptions(Settings):
    depth: int = setting(0, whole(0, 3), "turns to look ahead, by the engine's own search")


class CubeVerdict(NamedTuple):
    no_double: float  # a normalised equity
    double_take: float
    doubles: bool
    takes: bool


class Engine(Player):
    """Another program that chooses plays.

    States are backgammon's: their off, their bar, points 1 to 24, own bar, own off.
    """

    holds_gil = True
    module: ClassVar[str]

    engine: Any

    @classmethod
    def create(cls, task: Task, options: Mapping[str, Any]) -> Agent:
        name = cls.__name__.lower()
        if task.name not in _GAMES:
            raise InputError(f"{name} plays {' and '.join(_GAMES)}, not {task.name}.")
        peer = super().create(task, options)
        assert isinstance(peer, Engine)
        try:
            peer.engine = importlib.import_module(cls.module)
        except ImportError:
            raise InputError(
                f'{name} is not installed. In your clone of tdgame, run: pip install ".[peers]"'
            ) from None
        return peer

    @abstractmethod
    def best_play(self, state: State, high: int, low: int, cube: Cube | None) -> Any:
        """Return the bars and points after the engine's choice, as the opponent sees them."""

    def choose(self, moves: Moves, rng: np.random.Generator) -> Ints:
        if moves.states is None or moves.rolls is None:
            return super().choose(moves, rng)
        return self.choose_under(moves, [None] * moves.decisions)

    def choose_under(self, moves: Moves, cubes: Sequence[Cube | None]) -> Ints:
        assert moves.states is not None and moves.rolls is not None
        rows = moves.first[:-1].copy()
        for i in np.flatnonzero(np.diff(moves.first) > 1).tolist():
            legal = moves.after[moves.first[i] : moves.first[i + 1], 1:-1]
            best = self.best_play(moves.states[i], *self._dice(moves.rolls[i]), cubes[i])
            same = (legal == best).all(axis=1)
            if not same.any():
                raise RuntimeError(f"{self.name} chose an illegal play in {moves.states[i]}")
            rows[i] += same.argmax()
        return rows

    def _dice(self, roll: int) -> tuple[int, int]:
        high, low = map(int, self.game.rolls[roll].name)
        return high, low


class Peer(Engine):
    """An engine that also searches, evaluates positions and handles the cube."""

    Options = PeerOptions

    @abstractmethod
    def evaluate(self, after: State) -> Any:
        """Return the mover's chances to win, win a gammon, win a backgammon, and lose those two."""

    @abstractmethod
    def evaluate_cube(self, state: State, cube: Cube) -> CubeVerdict:
        """Return the engine's own cube decision, for a player who may double."""

    def cubeful(self) -> CubePlayer:
        return _PeerWithCube(self)

    def evaluate_plays(self, state: State, high: int, low: int, after: States) -> Iterable[Any]:
        """Evaluate each of a roll's plays as the engine does when it chooses among them."""
        return map(self.evaluate, after)

    def score(self, moves: Moves, rng: np.random.Generator) -> Scores:
        chances = np.eye(len(self.game.points), dtype=np.float32)[moves.outcome]
        for i, (start, end) in enumerate(pairwise(moves.first)):
            rows = start + np.flatnonzero(moves.outcome[start:end] == ONGOING)
            after = moves.after[rows]
            evaluated = (
                map(self.evaluate, after)
                if moves.states is None or moves.rolls is None
                else self.evaluate_plays(moves.states[i], *self._dice(moves.rolls[i]), after)
            )
            for row, estimates in zip(rows, evaluated, strict=True):
                chances[row] = _by_outcome(*estimates)
        return Scores(chances @ self.game.points, chances)


class _PeerWithCube(CubePlayer):
    """The engine moves, doubles and takes by its own logic.

    What the engines do not all report, the equity of each move, is Janowski's from their chances.
    """

    player: Peer

    def choose(self, moves: Moves, cubes: Cubes, rng: np.random.Generator) -> Ints:
        return self.player.choose_under(moves, cubes.each())

    def doubles(self, states: States, cubes: Cubes) -> tuple[Bools, Bools]:
        doubles, takes = verdicts = np.zeros((2, len(states)), bool)
        allowed = cubes.may_double
        verdicts[:, allowed] = self._verdicts(states[allowed], cubes.take(allowed)).T[2:]
        return doubles, takes

    def decide(self, states: States, cubes: Cubes) -> CubeDecisions:
        no_double, double_take = self._verdicts(states, cubes).T[:2]
        return CubeDecisions.of(no_double, double_take, cubes.may_double, None)

    def score(self, moves: Moves, cubes: Cubes) -> Scores:
        chances = self.player.score(moves, self.player.rng).chances
        assert chances is not None
        return Scores(cubeful_values(moves, chances, cubes), chances)

    def _verdicts(self, states: States, cubes: Cubes) -> Floats:
        verdicts = np.zeros((len(states), len(CubeVerdict._fields)))
        for i, cube in enumerate(cubes.each()):
            if cube.may_double:
                verdicts[i] = self.player.evaluate_cube(states[i], cube)
            else:
                verdicts[i, 0] = (
                    self.roll_values(states[[i]], cubes.take(slice(i, i + 1)))[0] @ self.game.odds
                )
        return verdicts


def _by_outcome(
    win: float, gammon: float, backgammon: float, lose_gammon: float, lose_backgammon: float
) -> Floats:
    at_least = [0, backgammon, gammon, win, 1 - lose_gammon, 1 - lose_backgammon, 1]
    return np.diff(np.maximum.accumulate(np.clip(at_least, 0, 1)))
