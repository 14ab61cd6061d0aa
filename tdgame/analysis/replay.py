"""Plays a file's games through by the rules. The file's first player takes the person's side."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from tdgame.core.errors import InputError
from tdgame.core.game import ONGOING, Game, Outcome
from tdgame.core.transcript import DOUBLE, TAKE, Entry, GameTranscript, Transcript, at_line
from tdgame.cube.rules import MAX_LENGTH, THEIRS, Cube, CubeGame
from tdgame.session.doubling import NO_DOUBLE, Doubling
from tdgame.session.ply import Decision, Ply
from tdgame.session.record import GameRecord


@dataclass
class PlayedGame(GameRecord):
    names: tuple[str, str] = ("", "")
    conceded: Outcome | None = None  # the first player's result, if it ended off the board

    @property
    def outcome(self) -> Outcome | None:
        return super().outcome or self.conceded


def replay(game: Game, transcript: Transcript) -> list[PlayedGame]:
    if transcript.cube and not isinstance(game, CubeGame):
        raise InputError(f"These games have a cube, and {game.name} has none.")
    if not 0 <= transcript.length <= MAX_LENGTH:
        raise InputError(f"A match has {MAX_LENGTH} points at most, not {transcript.length}.")
    games: list[PlayedGame] = []
    for number, written in enumerate(transcript.games, 1):
        if written.names[0] == written.names[1]:
            written.names = written.names[0], f"{written.names[1]} (2)"
        record = PlayedGame(number, _cube(transcript, number - 1), names=written.names)
        _Replay(game, record).run(written)
        if _shows_jacoby(record, written):
            return replay(game, replace(transcript, jacoby=True))
        games.append(record)
    return games


def _shows_jacoby(record: PlayedGame, written: GameTranscript) -> bool:
    """GNU Backgammon's files do not name the rule, but then a gammon on the board scores 1."""
    unturned = record.cube == Cube() and not any(entry.cube for entry in written.entries)
    return bool(unturned and record.outcome and abs(record.outcome.points) > written.points == 1)


def _cube(transcript: Transcript, index: int) -> Cube | None:
    if not transcript.length:
        return Cube(jacoby=transcript.jacoby) if transcript.cube else None
    written, match_point = transcript.games[index], transcript.length - 1
    if not 0 <= min(written.score) <= max(written.score) <= match_point:
        raise at_line(written.line, f"The match to {transcript.length} is over at this score.")
    before = max(transcript.games[index - 1].score) if index else min(written.score)
    # A double in what would be the Crawford game shows that the rule was not in use.
    crawford = transcript.crawford and before < max(written.score) == match_point
    crawford &= not any(entry.cube for entry in written.entries)
    return Cube(length=transcript.length, score=written.score, crawford=crawford)


class _Replay:
    def __init__(self, game: Game, record: PlayedGame) -> None:
        self.game, self.record, self.plies = game, record, record.plies
        self.state, self.cube, self.yours = game.start, record.cube, True
        self.offered = False
        self.beaverer: bool | None = None  # whether the first player made an unanswered beaver

    def run(self, written: GameTranscript) -> None:
        entries, line = written.entries, written.line
        try:
            if written.position:
                self._set_up(written.position)
            if entries and entries[0].seat:
                self._pass_the_turn()
            for entry in entries:
                line = entry.line
                self._follow(entry, is_last=entry is entries[-1])
        except InputError as error:
            raise at_line(line, error) from None
        if written.winner is not None and not self.record.outcome:
            self._concede(written.winner == 0, written.points)

    def _set_up(self, text: str) -> None:
        self.state, self.record.set_up = self.game.notation.read_line(text).state, text
        if self.game.outcome(self.state) != ONGOING:
            raise InputError("The game is already over in this position.")

    def _follow(self, entry: Entry, *, is_last: bool) -> None:
        if self.record.outcome:
            if entry.move or entry.cube:
                raise InputError("The game is already over.")
            return  # some sites roll once more
        if self.beaverer is not None and entry.cube:
            self._answer_beaver(entry.cube)
            return
        self.beaverer = None
        if self.offered:
            self._answer(entry)
            return
        self._skip_passes(entry)
        if entry.cube:
            self._double(entry.cube)
        else:
            self._move(entry, is_last)

    def _skip_passes(self, entry: Entry) -> None:
        """Files leave out the turn of a player who cannot move, whatever they might roll."""
        if entry.seat is None and (self.game.has_dice or (entry.move or "").lower() == "pass"):
            return
        if entry.seat is not None and (entry.seat == 0) == self.yours:
            return
        rolls = range(len(self.game.rolls))
        decisions = [Decision(self.game, self.state, r, self.yours, self.cube) for r in rolls]
        if all(decision.must_pass for decision in decisions):
            self._make(decisions[0].ply(0), keep=not self.game.has_dice)

    def _double(self, action: str) -> None:
        if self.cube is None or action != DOUBLE:
            raise InputError("Nobody has doubled." if self.cube else "This game has no cube.")
        if self.cube.owner == THEIRS:
            raise InputError("The other player owns the cube.")
        if self.cube.value >= self.cube.limit:
            raise InputError("The cube can go no higher.")
        self._act(DOUBLE)
        self.offered = True

    def _answer(self, entry: Entry) -> None:
        if not entry.cube:
            raise InputError("The double has been neither taken nor passed.")
        self._act(TAKE if entry.cube == DOUBLE else entry.cube)
        self.offered = False
        if entry.cube == DOUBLE:
            self._answer_beaver(DOUBLE)

    def _answer_beaver(self, action: str) -> None:
        assert self.cube is not None
        if action == DOUBLE:
            if self.cube.length or self.cube.value >= self.cube.limit:
                raise InputError("A beaver is not allowed here.")
            self.cube = self.cube.doubled()
            self.beaverer = not (self.yours if self.beaverer is None else self.beaverer)
            return
        if action != TAKE:
            points = self.cube.value // 2
            self.record.conceded = Outcome(action, points if self.beaverer else -points)
        self.beaverer = None

    def _move(self, entry: Entry, is_last: bool) -> None:
        roll = self.game.notation.read_roll(entry.roll) if self.game.has_dice else 0
        if self.cube and self.cube.may_double and self.plies:
            self._act(NO_DOUBLE)
        decision = Decision(self.game, self.state, roll, self.yours, self.cube)
        if not entry.move and is_last and not decision.must_pass:
            return  # the player resigned, or ran out of time
        self._make(decision.read(entry.move or "pass"))

    def _act(self, action: str) -> None:
        assert self.cube is not None
        yours = self.yours != self.offered
        self._make(Doubling.of(self.game, self.state, yours, self.cube, self.offered).read(action))

    def _make(self, ply: Ply, *, keep: bool = True) -> None:
        self.plies += [ply] * keep
        self.state, self.cube, self.yours = ply.after, ply.cube_after, ply.yours_next

    def _pass_the_turn(self) -> None:
        self.yours, self.cube = False, self.cube and self.cube.flipped()

    def _concede(self, first_wins: bool, points: float) -> None:
        """Sites cap a resignation at the points that the winner needs, or write nonsense."""
        value = self.cube.value if self.cube else 1
        level = min(max(1, math.ceil(points / value)), int(self.game.points.max()))
        self.record.conceded = Outcome("resigned", value * (level if first_wins else -level))
