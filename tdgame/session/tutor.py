"""Grades a person's moves: hints before, a verdict after, and a review at the end."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tdgame.core.game import ONGOING
from tdgame.core.player import Player
from tdgame.cube.decision import CubeDecision, CubeDecisions
from tdgame.cube.players import cubeful
from tdgame.cube.table import Cubes
from tdgame.search.evaluator import Evaluator
from tdgame.search.proof import WIN, Proof
from tdgame.search.ranking import Ranking, Scorer, rank, with_played
from tdgame.search.simulate import score_scale

from .doubling import NO_DOUBLE, CubeAction, Doubling
from .ply import Decision, Ply

# The least loss, in points, of each grade. With dice they are GNU Backgammon's classic ones.
# Without, values swing further, so they are the wider steps that lichess uses.
_GRADES = ("inaccuracy", "mistake", "blunder")
_LOSSES_WITH_DICE, _LOSSES_WITHOUT = (0.04, 0.08, 0.16), (0.1, 0.2, 0.3)
_NEGLIGIBLE = 0.0005  # shows as 0.000
_OBVIOUS, _HOPELESS = 0.2, -0.9  # where eXtreme Gammon stops counting a cube decision

MISSED_WIN, ALLOWED_LOSS = "missed win", "allowed loss"


class RatedMove(NamedTuple):
    """A move, and what it is worth to its mover."""

    ply: Ply
    value: float
    chances: dict[str, float]  # by outcome; empty if the evaluator knows only values
    proof: Proof | None = None


class Verdict(NamedTuple):
    played: RatedMove
    best: RatedMove
    loss: float
    grade: str  # forced, best, good, or one of _GRADES
    spread: float  # between the best choice and the worst
    reason: str = ""  # MISSED_WIN or ALLOWED_LOSS, which are blunders whatever they cost

    @property
    def is_error(self) -> bool:
        return self.grade not in ("forced", "best")

    @property
    def is_choice(self) -> bool:
        """Whether it counts towards an error rate: not a forced move, nor an obvious non-double."""
        ply = self.played.ply
        if isinstance(ply, CubeAction) and ply.name == NO_DOUBLE and not self.loss:
            return _NEGLIGIBLE < self.spread < _OBVIOUS and self.played.value > _HOPELESS
        return self.grade != "forced"


class Review(NamedTuple):
    verdicts: dict[int, Verdict]  # on each of the person's moves, by its place in the game

    @property
    def losses(self) -> list[float]:
        return [verdict.loss for verdict in self.verdicts.values() if verdict.is_choice]

    @property
    def error_rate(self) -> float | None:
        """Thousandths of a point lost for each move that had an alternative."""
        return 1000 * float(np.mean(self.losses)) if self.losses else None

    def worst(self, count: int | None = 5) -> list[int]:
        """Return the places of the errors: the blunders first, and then by their cost."""
        errors = {n: (v.grade == "blunder", v.loss) for n, v in self.verdicts.items() if v.is_error}
        return sorted(errors, key=errors.__getitem__, reverse=True)[:count]


class Tutor:
    def __init__(self, evaluator: Player) -> None:
        self.evaluator = evaluator
        self._rankings: WeakKeyDictionary[Decision, Ranking] = WeakKeyDictionary()
        self._graded: WeakKeyDictionary[Decision, dict[int, Ranking]] = WeakKeyDictionary()

    @property
    def name(self) -> str:
        return self.evaluator.name

    def hints(self, decision: Decision, count: int = 5) -> list[RatedMove]:
        """Return the best moves, the best first."""
        ranking = self._ranking(decision)
        return [_rated(decision, ranking, row) for row in ranking.order[:count]]

    def cube_decision(self, decision: Doubling) -> CubeDecision:
        """Return the three equities behind the advice, for the player on roll."""
        return self._decide(decision)[0]

    def verdict(self, ply: Ply) -> Verdict:
        decision = ply.decision
        if isinstance(ply, CubeAction):
            return grade(ply, self._ranking(decision))
        graded = self._graded.setdefault(decision, {})
        if ply.row not in graded:
            ranking, played = self._ranking(decision), np.array([ply.row])
            graded[ply.row] = with_played(
                self.evaluator, decision.moves, ranking, played, self._scorer(decision)
            )
        return grade(ply, graded[ply.row])

    def review(self, plies: Sequence[Ply]) -> Review:
        return Review({n: self.verdict(ply) for n, ply in enumerate(plies) if ply.decision.yours})

    def _decide(self, decision: Doubling) -> CubeDecisions:
        return cubeful(self.evaluator).decide(decision.state[np.newaxis], decision.cubes)

    def _ranking(self, decision: Decision) -> Ranking:
        if decision not in self._rankings:
            if isinstance(decision, Doubling):
                self._rankings[decision] = cube_ranking(decision, self._decide(decision), 0)
            else:
                self._rankings[decision] = rank(
                    self.evaluator, decision.moves, self._scorer(decision)
                )
        return self._rankings[decision]

    def _scorer(self, decision: Decision) -> Scorer | None:
        """A win is proven only if it comes before the game is cut off."""
        player, turns = self.evaluator, decision.game.max_turns - decision.turn
        if (
            decision.cube
            or not isinstance(player, Evaluator)
            or type(player).score is not Evaluator.score
        ):
            return scorer(player, decision.cubes)
        return lambda moves, _: player.search(moves, turns)


def scorer(player: Player, cubes: Cubes | None) -> Scorer | None:
    return None if cubes is None else cubeful(player).scorer(cubes)


def cube_ranking(decision: Doubling, found: CubeDecisions, at: int) -> Ranking:
    """Rank a cube decision's two actions for the player who takes them."""
    take, drop = found.double_take[at], found.double_pass[at]
    values = (
        -np.array([take, drop])
        if decision.offered
        else np.array([found.no_double[at], min(take, drop)])
    )
    chances = None
    if found.chances is not None:
        chances = np.tile(found.chances[at], (2, 1)).astype(np.float32)
        decision.game.exclude_outcomes(np.tile(decision.state, (2, 1)), chances)
        chances = chances[:, ::-1] if decision.offered else chances
    best = int(not found.takes[at] if decision.offered else found.doubles[at])
    return Ranking(np.array([best, 1 - best]), values, chances)


def grade(ply: Ply, ranking: Ranking) -> Verdict:
    """Compare a move or a cube action with the best one in its decision's ranking."""
    decision = ply.decision
    played, spread = _rated(decision, ranking, ply.row), float(np.ptp(ranking.values))
    if decision.forced:
        return Verdict(played, played, 0.0, "forced", spread)
    for reason, find in (MISSED_WIN, _missed_win), (ALLOWED_LOSS, _avoided_loss):
        if not isinstance(ply, CubeAction) and (row := find(ply, ranking)) is not None:
            better = _rated(decision, ranking, row)
            return Verdict(
                played, better, max(better.value - played.value, 0), "blunder", spread, reason
            )
    best = _rated(decision, ranking, ranking.order[0])
    if (loss := best.value - played.value) < _NEGLIGIBLE:
        is_slower = played.proof and played.proof.result == WIN and played.proof != best.proof
        return Verdict(played, best if is_slower and best.proof else played, 0.0, "best", spread)
    steps = _LOSSES_WITH_DICE if decision.game.has_dice else _LOSSES_WITHOUT
    return Verdict(
        played,
        best,
        loss,
        ("good", *_GRADES)[sum(loss >= step * score_scale(decision.game) for step in steps)],
        spread,
    )


def _missed_win(ply: Ply, ranking: Ranking) -> int | None:
    """Return the row that wins at once, unless the move does too, or plays on for more points."""
    moves, points = ply.decision.moves, ply.decision.game.points
    if ply.decision.game.players == 1:
        return None
    won = np.where(moves.outcome == ONGOING, 0, points[moves.outcome])
    row = int(won.argmax())
    plays_for_more = ranking.values[ply.row] > won[row] + _NEGLIGIBLE
    return row if won[ply.row] <= 0 < won[row] and not plays_for_more else None


def _avoided_loss(ply: Ply, ranking: Ranking) -> int | None:
    """If the move loses in one, return the best row that does not, unless that risks more."""
    if (lost := ply.certain_loss) is None:
        return None
    for row in ranking.order.tolist():
        if ranking.values[row] > lost - _NEGLIGIBLE and Ply(ply.decision, row).certain_loss is None:
            return int(row)
    return None


def _rated(decision: Decision, ranking: Ranking, row: int) -> RatedMove:
    chances = [] if ranking.chances is None else ranking.chances[row].tolist()
    by_name = dict(zip((outcome.name for outcome in decision.game.outcomes), chances, strict=False))
    proof = ranking.proofs[row] if ranking.proofs else None
    return RatedMove(decision.ply(int(row)), float(ranking.values[row]), by_name, proof)
