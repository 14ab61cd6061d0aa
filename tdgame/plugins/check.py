"""Tests a game's rules, and explains what they get wrong."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from tdgame.core.game import Game
from tdgame.jit.compiler import is_compiled
from tdgame.jit.index import StateIndex
from tdgame.plugins.validator import Finish, RuleError, Turn, Validator, explained

_TURNS_A_GAME = 25  # long games are fewer, so that a check takes seconds


@dataclass
class Report:
    game: str
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # facts for the author to compare with the rules
    games: int = 0
    turns: int = 0
    agent: str | None = None  # if that was tested, and not the rules

    @property
    def ok(self) -> bool:
        return not self.faults

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"ok": self.ok}


def check_game(game: Game, games: int) -> Report:
    """Play up to `games` random games, and report the first fault of each kind."""
    report = Report(game.name)
    tests = [_same_in_python, _distinct_moves, _symmetries, _positions, _move_names]

    def look(turn: Turn) -> None:
        for test in tests.copy():
            try:
                test(validator, turn)
            except RuleError as fault:
                report.faults.append(str(fault))
                tests.remove(test)

    try:
        validator = Validator(game)
        finishes = validator.play(games, games * _TURNS_A_GAME, look)
    except RuleError as fault:
        report.faults.insert(0, str(fault))
        return report
    report.games, report.turns = len(finishes), sum(finish.turns for finish in finishes)
    if all(finish.points is None for finish in finishes):
        report.faults.append(
            f"No game ends within max_turns, which is {game.max_turns:,}. "
            "Does outcome see the end, and does moves make progress?"
        )
    else:
        report.notes = _notes(game, finishes)
    return report


def _same_in_python(validator: Validator, turn: Turn) -> None:
    game = validator.game
    has_kernel = is_compiled(game.moves) or is_compiled(game.outcome)
    if has_kernel and (name := validator.differs_from_python(turn)):
        raise RuleError(
            f"{name} gives another answer compiled than in Python, after a turn "
            f"{validator.where(turn.state, turn.roll)}. A kernel reads each global once, when it "
            "is compiled, and its whole numbers have 64 bits."
        )


def _distinct_moves(validator: Validator, turn: Turn) -> None:
    if len({after.tobytes() for after in turn.after}) < len(turn.after):
        where = validator.where(turn.state, turn.roll)
        raise RuleError(
            f"moves lists an afterstate twice {where}. A move is known by its afterstate."
        )


def _symmetries(validator: Validator, turn: Turn) -> None:
    index = StateIndex(len(turn.state), validator.game.symmetries)

    def choices(turn: Turn) -> set[tuple[int, bool, int]]:
        outcomes = map(validator.outcome, turn.after)
        return set(zip(index.add(turn.after).tolist(), turn.again.tolist(), outcomes, strict=True))

    expected = choices(turn) if len(validator.game.symmetries) else None
    for order in validator.game.symmetries:
        if expected != choices(validator.moves(turn.state[list(order)], turn.roll)):
            raise RuleError(
                f"The symmetry {list(map(int, order))} changes the moves or their outcomes "
                f"{validator.where(turn.state, turn.roll)}. List just the true symmetries."
            )


def _positions(validator: Validator, turn: Turn) -> None:
    where = validator.where(turn.state)
    with explained(f"The notation {where}"):
        notation = validator.game.notation
        text = notation.write_position(turn.state)
        if text.split() != [text]:
            raise RuleError(
                f"write_position gives {text!r}. A position is one word, without spaces."
            )
        if not np.array_equal(notation.read_position(text).state, turn.state):
            raise RuleError(f"read_position({text!r}) does not give back the state {where}.")
        if sum(turn.state.tobytes()) % 7 < 1 or np.array_equal(turn.state, validator.game.start):
            notation.draw(turn.state, True)  # slow, so only now and then
            notation.draw(turn.after[0], False)


def _move_names(validator: Validator, turn: Turn) -> None:
    where, notation = validator.where(turn.state, turn.roll), validator.game.notation
    with explained(f"The notation of a move {where}"):
        after = turn.after[sum(turn.state.tobytes()) % len(turn.after)]
        text = notation.write_move(turn.state, turn.roll, after)
        if not np.array_equal(turn.after[notation.read_move(turn.state, turn.roll, text)], after):
            raise RuleError(
                f"read_move takes {text!r} for another move {where}. Is the name unique?"
            )


def _notes(game: Game, finishes: list[Finish]) -> list[str]:
    points = [finish.points for finish in finishes if finish.points is not None]
    won, lost = sum(p > 0 for p in points), sum(p < 0 for p in points)
    by_last = sum(finish.last_mover_won for finish in finishes)
    notes = [
        f"The first mover won {won}, drew {len(points) - won - lost} and lost {lost}.",
        f"The winner made the last move in {by_last} of {won + lost}.",
    ]
    if won + lost and not by_last:
        notes[-1] += " If that is wrong: outcome speaks for the player on roll, not the last mover."
    if cut_off := len(finishes) - len(points):
        notes.append(f"{cut_off} reached max_turns, which is {game.max_turns:,}.")
    if not game.rules.compiled:
        notes.append("The rules run as plain Python. @tdgame.kernel on both would be much faster.")
    return notes
