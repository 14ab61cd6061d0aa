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


def proofs_of(scores: Scores) -> list[Proof | None] | None:
    return scores.proofs if isinstance(scores, ProvenScores) else None


def joined(parts: Sequence[Scores]) -> Scores:
    """Put the scores of one search after those of another."""
    if not parts:
        return Scores(np.empty(0, np.float32), None)
    values, chances = map(np.concatenate, zip(*parts, strict=True))
    proofs = [proof for part in parts for proof in proofs_of(part) or ()]
    return ProvenScores.of(values, chances, proofs or None)
