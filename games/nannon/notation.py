"""Nannon as text. Spots are numbered the way the mover goes, from home to safety."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy as np

from tdgame.core.arrays import State
from tdgame.core.errors import IllegalMoveError, InputError, MalformedMoveError
from tdgame.core.notation import Notation, Position

from .controls import PASS
from .rules import CHECKERS, HOME, OWN_HOME, OWN_SAFE, SPOTS, THEIR_HOME, THEIR_SAFE, cell

if TYPE_CHECKING:
    from rich.text import Text

_SAFE = SPOTS + 1
_PLACES = {str(spot): spot for spot in range(_SAFE + 1)}
_PLACES |= dict.fromkeys(["home", "h", "bar"], HOME) | dict.fromkeys(["safe", "s", "off"], _SAFE)
_OWN, _THEIRS = ("●", "bold yellow"), ("○", "bold red")


class NannonNotation(Notation):
    """A position is the mover's checkers at home, the spots, and the other's at home: 1XX..OO1."""

    move_help = "Type a move as 2/5, home/3 or 5/safe, or only the place that it starts from."

    def write_position(self, state: State) -> str:
        spots = "".join(".XO"[mark] for mark in state[cell(1) : cell(SPOTS) + 1].tolist())
        return f"{state[OWN_HOME]}{spots}{-state[THEIR_HOME]}"

    def read_position(self, text: str) -> Position:
        if not (found := re.fullmatch(r"([0-3])([XO.]{6})([0-3])", "".join(text.upper().split()))):
            raise InputError(
                f"{text!r} is not a position. Write the mover's checkers at home, the six spots "
                "with X for the mover, and the other side's at home: 1XX..OO1"
            )
        own, spots, theirs = int(found[1]), found[2], int(found[3])
        safe = CHECKERS - own - spots.count("X"), CHECKERS - theirs - spots.count("O")
        marks = ["O.X".index(letter) - 1 for letter in spots]
        state = np.array([-safe[1], -theirs, *marks, own, safe[0]], np.int8)
        self.check(state)
        return Position(state)

    def check(self, state: State) -> None:
        for side in (state.tolist(), (-state[::-1]).tolist()):
            spots, waiting = side[THEIR_HOME + 1 : OWN_HOME], side[OWN_HOME:]
            if max(spots) > 1 or min(waiting) < 0 or spots.count(1) + sum(waiting) != CHECKERS:
                raise InputError("That is impossible: a side has three checkers, one to a spot.")
        if state[OWN_SAFE] == CHECKERS:
            raise InputError("That is impossible: the player to move has already won.")

    def write_move(self, state: State, roll: int, after: State) -> str:
        return self._write_move(state, roll, after, range(_SAFE))

    def write_opponent_move(self, state: State, roll: int, after: State) -> str:
        return self._write_move(state, roll, after, range(_SAFE, 0, -1))

    def _write_move(self, state: State, roll: int, after: State, numbers: range) -> str:
        left = state + after[::-1]
        source = next((spot for spot in range(_SAFE) if left[cell(spot)] > 0), None)
        if source is None:
            return "pass"
        target = source + roll + 1
        hit = "*" if state[cell(target)] < 0 else ""
        start = numbers[source] if source else "home"
        return f"{start}/{numbers[target] if target < _SAFE else 'safe'}{hit}"

    def read_move(self, state: State, roll: int, text: str) -> int:
        controls, typed = self.game.controls, text.strip()
        legal = controls.legal(controls.begin(state, roll))
        words = re.findall(r"[^\s/*,-]+", typed.lower())
        if words == ["pass"] or (not words and legal == [PASS]):
            source, why = PASS, "you must move if you can"
        elif len(words) in (1, 2) and _PLACES.keys() >= set(words) and _PLACES[words[0]] < _SAFE:
            source, why = _PLACES[words[0]], ""
            target = min(source + roll + 1, _SAFE)
            if state[cell(source)] <= 0:
                why = f"you have no checker {f'on {source}' if source else 'at home'}"
            elif len(words) == 2 and _PLACES[words[1]] != target:
                source, why = -1, f"the die takes that checker to {_name(target)}"
            else:
                why = f"{target} is {'blocked' if state[cell(target)] < 0 else 'already yours'}"
        else:
            raise MalformedMoveError(f"{typed!r} is not a move. {self.move_help}")
        if source in legal:
            return legal.index(source)
        names = self.write_moves(state, roll, self.game.rules.moves(state, roll).after)
        raise IllegalMoveError(
            f"{typed} is not legal with a {roll + 1}: {why}. Choose from {', '.join(names)}."
        )

    def marks(self, state: State, on_roll: bool = True) -> tuple[str, str]:
        return _OWN[0], _THEIRS[0]

    def draw(self, state: State, on_roll: bool = True) -> Text:
        from rich.text import Text

        view = state if on_roll else -state[::-1]

        def checkers(index: int, align: str) -> tuple[str, str]:
            mark, style = _OWN if view[index] > 0 else _THEIRS
            return format(mark * abs(view[index]), f"{align}3"), style

        wall, numbers = ("│", "blue"), "".join(f"{spot:>3} " for spot in range(1, _SAFE))
        spots = [part for spot in range(1, _SAFE) for part in (checkers(cell(spot), "^"), wall)]

        def edge(before: str, left: int, line: str, right: int, behind: str) -> Text:
            frame = f" {line[0]}{line[1].join(['───'] * SPOTS)}{line[2]} ", "blue"
            parts = checkers(left, "<"), frame, checkers(right, ">")
            return Text.assemble((f"{before} ", "dim"), *parts, (f" {behind}", "dim"))

        lines = [
            Text(f"{'':9}{numbers}", "bold"),
            edge("home", OWN_HOME, "┌┬┐", OWN_SAFE, "safe"),
            Text.assemble(("→ ".rjust(9), _OWN[1]), wall, *spots, (" ←", _THEIRS[1])),
            edge("safe", THEIR_SAFE, "└┴┘", THEIR_HOME, "home"),
        ]
        return Text("\n").join(lines)

    def tally(self, state: State) -> dict[str, tuple[int, int]]:
        own, theirs = (
            sum((_SAFE - spot) * max(int(side[cell(spot)]), 0) for spot in range(_SAFE))
            for side in (state, -state[::-1])
        )
        return {"pips": (own, theirs)}


def _name(spot: int) -> str:
    return "safety" if spot == _SAFE else str(spot)
