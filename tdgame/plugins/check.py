"""Tests a game's rules, and explains what they get wrong."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.jit.compiler import is_compiled
from tdgame.jit.index import StateIndex
from tdgame.plugins.validator import Finish, RuleError, Turn, Validator, explained

if TYPE_CHECKING:
    from tdgame.board.game import BoardGame

_TURNS_A_GAME = 25  # long games are fewer, so that a check takes seconds
_NO_END = (
    "No game ends within max_turns, which is {:,}. Does {} see the end, and does {} make progress?"
)


@dataclass
class Report:
    game: str
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # facts for the author to compare with the rules
    games: int = 0
    turns: int = 0
    stopped: str | None = None  # why there were no more games: "games", "turns" or "fault"
    agent: str | None = None  # if that was tested, and not the rules

    @property
    def ok(self) -> bool:
        return not self.faults

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"ok": self.ok}


def check_game(game: Game, games: int) -> Report:
    """Play up to `games` random games, and report the first fault of each kind."""
    from tdgame.board.game import BoardGame

    report = Report(game.name, stopped="fault")
    if isinstance(game, BoardGame):
        _check_board(game, games, report)
    else:
        _check_low_level(game, games, report)
    if report.ok:
        report.stopped = "games" if report.games == games else "turns"
    return report


def _check_board(game: BoardGame, games: int, report: Report) -> None:
    from tdgame.board.validation import checked_games

    results = []
    try:
        for played in checked_games(game):
            report.games, report.turns = report.games + 1, report.turns + played.turns
            results += [played.scores] if played.scores else []
            if report.games == games or report.turns >= games * _TURNS_A_GAME:
                break
    except InputError as fault:
        report.faults.append(str(fault))
        return
    if not results:
        report.faults.append(_NO_END.format(game.max_turns, "result", "play"))
        return
    scores = np.array(results)
    if game.players == 1:
        report.notes.append(f"The scores ran from {scores.min():g} to {scores.max():g}.")
    else:
        is_best = scores == scores.max(axis=1, keepdims=True)
        wins = is_best[is_best.sum(axis=1) == 1].sum(axis=0)
        by_seat = ", ".join(f"player {seat} won {count}" for seat, count in enumerate(wins))
        report.notes.append(f"{by_seat.capitalize()}, and {len(scores) - wins.sum()} were shared.")
    if cut_off := report.games - len(results):
        report.notes.append(f"{cut_off} reached max_turns, which is {game.max_turns:,}.")
    report.notes.append(f"The state is {', '.join(game.layout.fields)}.")
    report.notes.append(_how_it_runs(game, game.fallback.notice))


def _how_it_runs(game: Game, notice: str | None) -> str:
    if notice or not game.rules.compiled:
        return notice or "The rules run as plain Python."
    return "The rules compile, and agreed with Python on every move."


def _check_low_level(given: Game, games: int, report: Report) -> None:
    from tdgame.board.compiled import DIFFERS
    from tdgame.board.plain import PlainRules, compile_game, in_python

    game, turns = in_python(given), []
    tests = [_same_in_python, _distinct_moves, _symmetries, _positions, _move_names]

    def look(turn: Turn) -> None:
        turns.append((turn.state, turn.roll))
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
        return
    report.games, report.turns = len(finishes), sum(finish.turns for finish in finishes)
    if all(finish.points is None for finish in finishes):
        report.faults.append(_NO_END.format(game.max_turns, "outcome", "moves"))
        return
    report.notes = _notes(game, finishes)
    if report.ok and not game.rules.compiled:
        compile_game(given)
        rules = given.rules
        if isinstance(rules, PlainRules):
            if line := next(filter(None, map(rules.difference, turns)), None):
                report.faults.append(f"{line}: {DIFFERS}.")
            report.notes.append(_how_it_runs(given, rules.fallback.notice))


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
    return notes
