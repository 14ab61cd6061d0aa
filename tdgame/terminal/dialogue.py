"""Asks for moves and commands, and says what happens in the session."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from rich.text import Text

from tdgame.core.errors import InputError
from tdgame.core.transcript import DOUBLE, PASS, TAKE
from tdgame.session.doubling import NO_DOUBLE, CubeAction, Doubling
from tdgame.session.ply import Ply
from tdgame.session.recording import Recorder
from tdgame.session.session import Score, Session
from tdgame.session.tutor import Tutor

from . import advice
from .score_sheet import score_sheet
from .screen import NO, QUIT, YES, Screen
from .wording import (
    describe_cube,
    describe_match,
    describe_player,
    describe_result,
    describe_score,
    describe_seat,
    why_no_tutor,
)


class Dialogue:
    def __init__(
        self, session: Session, tutoring: bool = True, recorder: Recorder | None = None
    ) -> None:
        self.recorder = recorder
        self.session, self.tutoring, self.screen = session, tutoring, Screen()
        self.notation = session.game.notation
        self.commands: dict[str, Callable[[], None]] = {
            "hint": self.hint,
            "undo": self.undo,
            "board": self.board,
            "position": self.position,
            "score": self.score,
            "review": self.review,
            "tutor": self.tutor,
            "new": self.new,
            "help": self.help,
        }

    def run(self) -> Score:
        """Play until `quit` or the end of the input."""
        session, say = self.session, self.screen.say
        against = f" against {describe_player(session.opponent)}" * (session.game.players > 1)
        say(f"{session.game.name}{against}.", "bold")
        if session.tutor and self.tutoring:
            say(f"Your tutor is {describe_player(session.tutor.evaluator)}.")
        say(f"{self.notation.move_help}\nOr type hint, undo, help or quit.")
        self._go_on(session.plies)
        with suppress(EOFError):
            while True:
                for note in self.recorder.try_saving(session) if self.recorder else ():
                    say(note, "red")
                line = self.screen.ask(*self._prompt())
                try:
                    self._obey(line)
                except InputError as error:
                    say(str(error), "red")
        for file in self.recorder.files if self.recorder else ():
            say(f"The games are in {file}")
        say(describe_score(session.score, session.game.players))
        return session.score

    def hint(self) -> None:
        """List the best moves, or the cube actions."""
        tutor, decision = self._tutor(), self.session.decision
        self.screen.say(advice.hints(tutor.hints(decision)))
        if isinstance(decision, Doubling):
            self.screen.say(advice.cube_decision(tutor.cube_decision(decision)))

    def undo(self) -> None:
        """Take back your last move. The dice stay the same."""
        self.screen.say(f"You take back {self.session.undo().name}.")
        self.board()

    def board(self) -> None:
        """Show the board again."""
        session = self.session
        if session.outcome:
            state, yours = session.plies[-1].after, session.plies[-1].yours_next
        else:
            state, yours = session.decision.state, session.decision.you_are_on_roll
        self.screen.say()
        self.screen.say(self.notation.draw(state, yours))
        marks, tally = self.notation.marks(state, yours), self.notation.tally(state)
        if marks or tally:
            sides = ["You", session.opponent.name]
            for side in range(2):
                sides[side] += f" ({marks[side]})" if marks else ""
                for name, counts in tally.items():
                    sides[side] += f" {counts[side if yours else 1 - side]} {name}"
            self.screen.say("    ".join(sides[: 1 if session.game.players > 2 else 2]))
        if session.cube and not session.outcome:
            self.screen.say(describe_cube(session.cube, session.opponent.name))
        if session.tutor and self.tutoring and not session.outcome:
            self.screen.say(advice.chances(session.tutor.hints(session.decision, 1)[0]))

    def position(self) -> None:
        """Print this position. With POSITION [ROLL] after it, play on from that one."""
        self.screen.say(str(self.session.decision))

    def score(self) -> None:
        """Show the score sheet."""
        self.screen.say(score_sheet(self.session))

    def review(self) -> None:
        """Sum up your play in this game."""
        self.screen.say(advice.review(self._tutor().review(self.session.plies)))

    def tutor(self) -> None:
        """Switch the tutor's comments off or on."""
        self._tutor()
        self.tutoring = not self.tutoring
        self.screen.say(f"The tutor is {'on' if self.tutoring else 'off'}.")

    def new(self) -> None:
        """Start a new game."""
        self.session.rematch()
        self.screen.say(f"\nGame {len(self.session.match_records)}", "bold")
        self._go_on(self.session.plies)

    def help(self) -> None:
        """Show this list."""
        self.screen.say(self.notation.move_help)
        for name, command in self.commands.items():
            self.screen.say(Text.assemble((f"  {name:10}", "bold"), command.__doc__ or ""))
        self.screen.say(Text.assemble((f"  {'quit':10}", "bold"), "Leave, as Ctrl-D does."))

    def _prompt(self) -> tuple[str, str]:
        """Return the question, and the answer that Enter gives."""
        session = self.session
        if session.outcome:
            in_match = session.cube and session.cube.length and not session.match_is_over
            return f"{'Next game' if in_match else 'Play again'}? (yes, no or undo) ", ""
        if isinstance(decision := session.decision, Doubling):
            return (
                ("Take or pass? ", "") if decision.offered else ("Roll or double? [roll] ", "roll")
            )
        return f"You roll {decision.dice}. Your move: " if decision.dice else "Your move: ", ""

    def _obey(self, line: str) -> None:
        word, *rest = line.split(maxsplit=1)
        word, over = word.lower(), self.session.outcome is not None
        if word == "position" and rest:
            for note in self.session.set_up(rest[0]):
                self.screen.say(note, "yellow")
            if self.recorder and self.notation.match_format:
                self.screen.say("A match file holds only games from the start, so not this one.")
            self._go_on([])
        elif word in self.commands and not rest:
            self.commands[word]()
        elif word in QUIT or (over and word in NO):
            raise EOFError
        elif over and word in YES:
            self.new()
        elif word == "?":
            self.help()
        elif over:
            raise InputError("The game is over. Type yes, no or undo.")
        else:
            self._move(self.session.decision.read(line))

    def _move(self, ply: Ply) -> None:
        session, rolls = self.session, isinstance(ply, CubeAction) and ply.name == NO_DOUBLE
        self._announce([ply])
        if session.tutor and self.tutoring and not ply.decision.forced:
            verdict = session.tutor.verdict(ply)
            if verdict.is_choice:
                self.screen.say(advice.verdict(verdict))
        answers = session.play(ply)
        if not rolls or session.decision.must_pass:  # else the board is as it was shown
            self._go_on(answers)

    def _go_on(self, answers: Iterable[Ply]) -> None:
        """Tell of the opponent's moves and of forced passes, up to the person's next choice."""
        session = self.session
        self._announce(answers)
        while not session.outcome and session.decision.must_pass:
            ply = session.decision.ply(0)
            self._announce([ply, *session.play(ply)])
        self.board()
        if session.outcome:
            self.screen.say_result(
                describe_result(session, session.record),
                session.outcome.points,
                session.score,
                session.game.players,
            )
            if session.cube:
                self.score()
            if session.match_is_over:
                self.screen.say(describe_match(session), "bold")
            if session.tutor and self.tutoring:
                self.review()

    def _announce(self, plies: Iterable[Ply]) -> None:
        for ply in plies:
            decision = ply.decision
            who, s = describe_seat(self.session, decision.seat), "" if decision.yours else "s"
            if isinstance(ply, CubeAction):
                stake = 2 * ply.decision.cube.value
                verbs = {
                    DOUBLE: f"double{s} to {stake}",
                    TAKE: f"take{s}",
                    PASS: f"pass{s and 'es'}",
                }
                if ply.name in verbs:
                    self.screen.say(f"{who} {verbs[ply.name]}.", "bold")
                continue
            rolls = (f" roll{s} ", (decision.dice, "bold"), " and") if decision.dice else ()
            plays = (" cannot move",) if decision.must_pass else (f" play{s} ", (ply.label, "bold"))
            self.screen.say(Text.assemble(who, *rolls, *plays, "."))

    def _tutor(self) -> Tutor:
        if self.session.tutor is None:
            raise InputError(why_no_tutor(self.session.game))
        return self.session.tutor
