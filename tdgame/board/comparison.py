"""Checks that a game's rules do what the author's objects do in Python."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from tdgame.board.interpreter import Interpreter, outcome_of
from tdgame.board.layout import Misfit
from tdgame.board.notation import plain_name
from tdgame.board.sample import Sample, Step
from tdgame.core.arrays import State
from tdgame.core.game import ONGOING

if TYPE_CHECKING:
    from tdgame.board.game import BoardGame

_REPLAYED = 40  # turns of a sample


def replay(rules: Interpreter, sample: Sample) -> list[tuple[State, Step, State]]:
    """Play turns of a sample again from their states, which must hold all that matters.

    Return each turn with the states before and after it.
    """
    turns, start = [], rules.pack(rules.setup.board({}))
    state = start
    for number, step in enumerate(sample.steps):
        state = state if step.before else start
        try:
            after = rules.pack(rules.setup.board(step.after))
        except Misfit:
            _replay_turn(rules, state, step, None)
        if number % (1 + len(sample.steps) // _REPLAYED) == 0:
            _replay_turn(rules, state, step, after)
        turns.append((state, step, after))
        state = after
    return turns


def _replay_turn(rules: Interpreter, state: State, step: Step, after: State | None) -> None:
    moves = rules.legal(state, step.roll)
    is_steady = sorted(map(plain_name, moves)) == sorted(map(plain_name, step.moves))
    played = rules.play(state, step.roll, step.moves[step.move]) if is_steady and moves else after
    if not (is_steady and played is not None and after is not None):
        rules.result(state)
        raise rules.unsteady(state, step.roll, moves)
    if rules.result(played) != step.scores or not np.array_equal(played, after):
        raise rules.unsteady(state, step.roll, moves)


def misplayed(game: BoardGame, state: State, step: Step, after: State) -> str | None:
    """Name the method in which the rules differ from a turn of a sample, if any."""
    rows = _afterstates(game.moves, game, state, step.roll)
    if after.tobytes() not in rows or len(rows) > max(1, len(step.moves)):
        return "play"
    expected = ONGOING if step.scores is None else outcome_of(step.scores, int(after[0]))
    return None if game.outcome(after) == expected else "result"


def difference(game: BoardGame, state: State, roll: int) -> str | None:
    """Name the method in which compiled and interpreted rules differ on any move, if any."""
    python = game.interpreter
    rows = _afterstates(python.moves, game, state, roll)
    if rows != _afterstates(game.moves, game, state, roll):
        return "play"
    for row in rows:
        after = np.frombuffer(bytearray(row), np.int8)
        scores = python.result(after)
        if game.outcome(after) != (
            ONGOING if scores is None else outcome_of(scores, int(after[0]))
        ):
            return "result"
        if scores and game.players == 1 and not np.isclose(game.scores(after[None]), scores):
            return "result"
    if (odds := game.odds_at(state[np.newaxis])) is not None:
        python.weigh(state, expected := np.zeros(len(game.rolls)))
        return None if np.allclose(odds[0], expected) else "odds"
    return None


def make_room(game: BoardGame, state: State) -> bool:
    """Play in Python a position that failed, to raise its error, or find it has more moves."""
    game.fallback.raise_interrupt()
    python, most = game.interpreter, 0
    if python.result(state) is None:
        for roll in np.flatnonzero(game.setup.odds(python.board(state))):
            choices = python.choices(state, int(roll))
            most = max(most, len(choices))
            for choice in choices:
                python.result(choice.after)
    is_short_of_room = most > game.max_moves
    game.max_moves = 2 * most if is_short_of_room else game.max_moves
    return is_short_of_room


def _afterstates(moves: Any, game: BoardGame, state: State, roll: int) -> dict[bytes, bool]:
    after = np.empty((game.max_moves, len(state)), np.int8)
    again = np.zeros(game.max_moves, bool)
    count = moves(state, roll, after, again)
    if not 1 <= count <= game.max_moves and make_room(game, state):
        return _afterstates(moves, game, state, roll)
    return {after[row].tobytes(): bool(again[row]) for row in range(count)}
