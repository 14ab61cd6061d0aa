"""Judges a person's moves: hints before, a verdict after, and a review at the end."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tdgame.search.evaluator import Evaluator

from .ply import Decision, Ply

# The least loss, in points, of each grade. With dice they are GNU Backgammon's classic ones.
# Without, values swing further, so they are the wider steps that lichess uses.
_GRADES = ("inaccuracy", "mistake", "blunder")
_LOSSES_WITH_DICE, _LOSSES_WITHOUT = (0.04, 0.08, 0.16), (0.1, 0.2, 0.3)
_NEGLIGIBLE = 0.0005  # shows as 0.000


class RatedMove(NamedTuple):
    """A move, and what it is worth to its mover."""

    ply: Ply
    value: float
    chances: dict[str, float]  # by outcome; empty if the evaluator knows only values


class Verdict(NamedTuple):
    played: RatedMove
    best: RatedMove
    loss: float
    grade: str  # forced, best, good, or one of _GRADES


class Review(NamedTuple):
    verdicts: dict[int, Verdict]  # on each of the person's moves, by its place in the game

    @property
    def losses(self) -> list[float]:
        return [v.loss for v in self.verdicts.values() if v.grade != "forced"]

    @property
    def error_rate(self) -> float | None:
        """Thousandths of a point lost for each move that had an alternative."""
        return 1000 * float(np.mean(self.losses)) if self.losses else None

    def worst(self, count: int = 5) -> list[int]:
        """Return the places of the costliest moves, the worst first."""
        places = [place for place, verdict in self.verdicts.items() if verdict.loss]
        return sorted(places, key=lambda place: -self.verdicts[place].loss)[:count]


class Tutor:
    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self._known: WeakKeyDictionary[Decision, _Ratings] = WeakKeyDictionary()

    @property
    def name(self) -> str:
        return self.evaluator.name

    def hints(self, decision: Decision, count: int = 5) -> list[RatedMove]:
        """Return the best moves, the best first."""
        ratings = self._ratings(decision)
        return [ratings.of(Ply(decision, row)) for row in ratings.order[:count]]

    def verdict(self, ply: Ply) -> Verdict:
        decision = ply.decision
        ratings = self._ratings(decision)
        played, best = ratings.closer_look(ply), ratings.of(Ply(decision, ratings.order[0]))
        loss = best.value - played.value
        if loss < _NEGLIGIBLE:
            return Verdict(played, played, 0.0, "forced" if decision.forced else "best")
        steps = _LOSSES_WITH_DICE if decision.game.has_dice else _LOSSES_WITHOUT
        grade = ("good", *_GRADES)[sum(loss >= step for step in steps)]
        return Verdict(played, best, loss, grade)

    def review(self, plies: Sequence[Ply]) -> Review:
        return Review({n: self.verdict(ply) for n, ply in enumerate(plies) if ply.decision.yours})

    def _ratings(self, decision: Decision) -> _Ratings:
        if decision not in self._known:
            self._known[decision] = _Ratings(self.evaluator, decision)
        return self._known[decision]


class _Ratings:
    """The evaluator's view of one decision's moves."""

    def __init__(self, evaluator: Evaluator, decision: Decision) -> None:
        self._evaluator, self._rng = evaluator, np.random.default_rng(0)
        self._values, self._chances = evaluator.score(decision.moves, self._rng)
        self.order: list[int] = np.argsort(-self._values, kind="stable").tolist()
        self._searched = {self.order[0]}

    def of(self, ply: Ply) -> RatedMove:
        chances = [] if self._chances is None else self._chances[ply.row].tolist()
        names = (outcome.name for outcome in self._evaluator.game.outcomes)
        return RatedMove(ply, float(self._values[ply.row]), dict(zip(names, chances, strict=False)))

    def closer_look(self, ply: Ply) -> RatedMove:
        """Search drops unlikely moves early, but a move that was played deserves the full depth."""
        if ply.row not in self._searched:
            self._searched.add(ply.row)
            alone = ply.decision.moves.take(np.array([ply.row]), np.arange(2))
            values, chances = self._evaluator.score(alone, self._rng)
            self._values[ply.row] = values[0]
            if self._chances is not None and chances is not None:
                self._chances[ply.row] = chances[0]
            self.order.sort(key=lambda row: -self._values[row])
        return self.of(ply)
