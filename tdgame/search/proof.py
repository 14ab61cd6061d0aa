"""Results that a search has proven by the rules, whatever the evaluator thinks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from tdgame.core.arrays import Floats
from tdgame.core.player import Scores

WIN, DRAW, LOSS, SCORE = "win", "draw", "loss", "score"


class Proof(NamedTuple):
    """What a move leads to for its mover. No defence does better, and no other follow-up."""

    result: str  # WIN, DRAW or LOSS; a lone player has a SCORE
    moves: int | None = None  # the most that the winner needs, counting its own alone

    def __str__(self) -> str:
        verb = {WIN: "wins", DRAW: "draws", LOSS: "loses", SCORE: "exact"}[self.result]
        return f"{verb} in {self.moves}" if self.moves else verb

    def as_json(self) -> dict[str, Any]:
        return {"result": self.result, "in": self.moves, "text": str(self)}


class ProvenScores(Scores):
    """Scores that also have a proof, or None, for each move."""

    proofs: list[Proof | None] | None

    @classmethod
    def of(cls, values: Floats, chances: Floats | None, proofs: list[Proof | None] | None) -> Self:
        scores = cls(values, chances)
        scores.proofs = proofs
        return scores


def preferences(proofs: Sequence[Proof | None]) -> Floats:
    """Order moves of equal value: quick wins, slow wins, all else, slow losses, quick losses."""
    signs = {WIN: 1, LOSS: -1}
    return np.array([signs.get(p.result, 0) / (1 + (p.moves or 0)) if p else 0.0 for p in proofs])


def best_row(scores: ProvenScores, last_resort: Floats | None = None) -> int:
    """Return the best move of one decision. `last_resort` settles what is still a tie."""
    ties = () if last_resort is None else (-last_resort,)
    return int(np.lexsort((*ties, -preferences(scores.proofs or ()), -scores.values))[0])


def merged(scores: ProvenScores, sooner: ProvenScores) -> ProvenScores:
    """Take over the quicker proofs from a search of the same moves that was cut off sooner.

    A longer game may offer more points, so only values that are known to be exact are taken: a
    move's own proven one, or a win as large as the best move's.
    """
    assert scores.proofs and sooner.proofs and scores.chances is not None
    best = best_row(scores)
    for row, (own, new) in enumerate(zip(scores.proofs, sooner.proofs, strict=True)):
        if not (new and new.moves) or sooner.values[row] != scores.values[row if own else best]:
            continue
        if new.moves < (own.moves or 0) if own else new.result == WIN:
            scores.proofs[row], scores.values[row] = new, sooner.values[row]
            scores.chances[row] = np.asarray(sooner.chances)[row]
    return scores


def proofs_of(scores: Scores) -> list[Proof | None] | None:
    return scores.proofs if isinstance(scores, ProvenScores) else None


def joined(parts: Sequence[Scores]) -> Scores:
    """Put the scores of one search after those of another."""
    if not parts:
        return Scores(np.empty(0, np.float32), None)
    values, chances = map(np.concatenate, zip(*parts, strict=True))
    proofs = [proof for part in parts for proof in proofs_of(part) or ()]
    return ProvenScores.of(values, chances, proofs or None)
