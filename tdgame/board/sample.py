"""A few random games on the author's own objects, which show what the state must hold."""

from __future__ import annotations

import pickle
import random
from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from tdgame.board.layout import Field, Layout, Misfit, leaves
from tdgame.board.setup import Setup, containers, is_state, snapshot

_GAMES, _TURNS, _LONGEST = 12, 240, 1500  # no game starts after _TURNS; it costs every start-up


class Step(NamedTuple):
    """A turn. Positions hold the attributes that differ from the start's."""

    before: dict[str, Any]
    roll: int
    moves: list[Any]
    move: int  # an index, unless there are no moves
    after: dict[str, Any]
    scores: list[float] | None


class Sample:
    def __init__(
        self, setup: Setup, games: int = _GAMES, seed: int = 0, longest: int = _LONGEST
    ) -> None:
        self.setup = setup
        self.steps: list[Step] = []
        self._start = {name: snapshot(value) for name, value in setup.attributes.items()}
        rng = random.Random(seed)
        if setup.result(setup.board(self._fresh())) is not None:
            raise setup.error("result must return None at the start.", "result")
        for _ in range(games):
            if len(self.steps) < _TURNS:
                self._play_one(rng, longest)
        self.changed = {name for step in self.steps for name in step.after}

    def likely_state(self) -> set[str]:
        """Guess what else the rules can change, where the compiler cannot tell.

        A list that is still blank is likely to be state, and a varied one to be a table.
        """
        return {
            name
            for name, value in self.setup.attributes.items()
            if name != "dice"
            and is_state(value)
            and isinstance(value, list | dict | np.ndarray)
            and len(set(leaves(value, value))) <= 2
        }

    def layout(self, written: Collection[str]) -> Layout:
        """Lay out the attributes that have changed, and those that may."""
        start, owners = self.setup.attributes, dict[int, str]()
        fields = [Field("player", int(start["player"]), 0, 1, 1)]
        for name, example in start.items():
            may_change = name in self.changed or name in written
            if name == "player" or not (may_change and is_state(example)):
                continue
            for row in containers(example):
                if id(row) in owners and name in self.changed:
                    raise self.setup.error(
                        f"self.{name} has a list that is also in self.{owners[id(row)]}. Give "
                        "each its own, as in [[0] * n for _ in range(n)]."
                    )
                owners[id(row)] = name
            seen = leaves(example, example)
            for step in self.steps:
                with suppress(Misfit):  # replaying the step will name the line
                    seen += leaves(step.after[name], example) if name in step.after else ()
            seen += [largest] if (largest := self.setup.max_values.get(name)) else ()
            words = sorted(self.setup.words)
            fields.append(Field.fitting(name, example, fields[-1].end, seen, words))
        return Layout(fields)

    def _play_one(self, rng: random.Random, longest: int) -> None:
        setup, before = self.setup, dict[str, Any]()
        board = setup.board(self._fresh())
        for _ in range(longest):
            weights = setup.odds(board)
            roll = rng.choices(range(len(weights)), weights)[0]
            board.roll = setup.throws[roll]
            moves = sorted(setup.moves(board), key=repr)  # a set of strings has no fixed order
            move = int(rng.random() * len(moves))
            if moves:
                setup.play(board, moves[move])
            else:
                board.player = (board.player + 1) % setup.players
            board.roll = setup.no_roll
            after = self._changes(board)
            is_sound = board.player in range(setup.players)
            scores = setup.result(board) if is_sound else None
            self.steps.append(Step(before, roll, moves, move, after, scores))
            if scores is not None or not is_sound:
                return
            before = after

    def _fresh(self) -> dict[str, Any]:
        return {n: pickle.loads(s) for n, s in self._start.items() if isinstance(s, bytes)}

    def _changes(self, board: Any) -> dict[str, Any]:
        changes = {}
        for name, value in vars(board).items():
            taken = snapshot(value)
            if name != "roll" and taken != self._start.get(name):
                changes[name] = pickle.loads(taken) if isinstance(taken, bytes) else value
        return changes
