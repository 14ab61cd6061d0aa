"""Positions as people paste them: GNU Backgammon's IDs and eXtreme Gammon's XGID."""

import base64
import re
from typing import NamedTuple

import numpy as np

from tdgame.core.arrays import Ints, State, States
from tdgame.core.errors import InputError
from tdgame.jit.compiler import kernel

from .rules import BAR, OWN_BAR, OWN_OFF, THEIR_BAR, THEIR_OFF

_ID_LENGTH = 14
_BASE64 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/".ljust(256)
_LABELS = re.compile(r"(?:gnu ?backgammon\s+)?(?:position|match|gnubg) ?id\s*[:=]?", re.IGNORECASE)
_IDS = re.compile(r"([A-Za-z0-9+/]{14})(?:==)?(?:[\s:]+([A-Za-z0-9+/]{12}))?")
_XGID = re.compile(
    r"(?:(?i:xgid)\s*[=:]?\s*)?([-a-pA-P]{26}):([0-9]{1,2}):(-1|0|1):(-1|1):([1-6]{2}|00|[DBRdbr])"
    r":([0-9]{1,5}):([0-9]{1,5}):([0-3]):([0-9]{1,5})(?::[0-9]{1,2})?"
)
# An ID among the board and the analysis that a program copies with it.
_ID_IN_TEXT = re.compile(
    r"XGID\s*[=:]\s*[-\w:]+(?=\s+[XO]:|\s*\n\s*[^\d\s])"
    r"|Position ID\s*:\s*\S{14}\s+Match ID\s*:\s*\S{12}(?=\s*\n\s*[^\d\s])"
)


class Pasted(NamedTuple):
    own: list[int]  # checkers on points 1 to 24 and the bar
    theirs: list[int]  # the same, from their side
    dice: str = ""
    cube: int = 1
    doubled: bool = False
    match: int = 0  # its length
    score: tuple[int, int] = (0, 0)  # the mover's first

    @property
    def notes(self) -> tuple[str, ...]:
        ignored = [f"the cube on {self.cube}"] * (self.cube > 1)
        ignored += ["the offered double"] * self.doubled
        score = "the score of {}-{}".format(*self.score)
        ignored += [f"{score} in a match to {self.match}"] if self.match else []
        ignored += [score] * (any(self.score) and not self.match)
        note = (
            f"This advice is for a single game without a cube. It ignores {' and '.join(ignored)}."
        )
        return (note,) if ignored else ()

    def state(self, checkers: int) -> State:
        """Checkers that are not on the board are off."""
        if (most := max(sum(self.own), sum(self.theirs))) > checkers:
            raise InputError(f"That is impossible: a side has {most} checkers, and not {checkers}.")
        points = list(zip(self.own[:-1], self.theirs[-2::-1], strict=True))
        if any(map(all, points)):
            raise InputError("That is impossible: both sides have checkers on one point.")
        left = [sum(self.theirs) - checkers, -self.theirs[-1]]
        right = [self.own[-1], checkers - sum(self.own)]
        return np.array(left + [own - theirs for own, theirs in points] + right, np.int8)


def without_clipboard_text(text: str) -> str:
    """Keep only the ID of a position that was copied with its picture."""
    found = _ID_IN_TEXT.findall(text)
    return found[0] if len(found) == 1 else text


def read(text: str) -> Pasted | None:
    text = text.strip()
    if found := _IDS.fullmatch(text) or _IDS.fullmatch(_LABELS.sub("", text).strip()):
        pasted = _read_position_id(found[1])
        return _with_match_id(pasted, found[2]) if pasted and found[2] else pasted
    return _read_xgid(*found.groups()) if (found := _XGID.fullmatch(text)) else None


def _bits(encoded: str) -> int:
    return int.from_bytes(base64.b64decode(encoded + "=="), "little")


def _read_position_id(encoded: str) -> Pasted | None:
    counts = list(map(len, f"{_bits(encoded):080b}"[::-1].split("0")))
    if len(counts) <= 2 * BAR or any(counts[2 * BAR :]):
        return None
    return Pasted(counts[BAR : 2 * BAR], counts[:BAR])


def _with_match_id(pasted: Pasted, encoded: str) -> Pasted:
    bits = _bits(encoded)

    def field(start: int, length: int) -> int:
        return bits >> start & (1 << length) - 1

    dice, scores = f"{field(15, 3)}{field(18, 3)}", (field(36, 15), field(51, 15))
    if not re.fullmatch("[1-6]{2}|00", dice):
        raise InputError(f"{encoded} is not a Match ID. Copy it again, or leave it out.")
    return pasted._replace(
        dice=dice.strip("0"),
        cube=2 ** field(0, 4),
        doubled=bool(field(12, 1)),
        match=field(21, 15),
        score=(scores[field(6, 1)], scores[1 - field(6, 1)]),
    )


def _read_xgid(
    board: str, cube: str, _owner: str, turn: str, dice: str, *rest: str
) -> Pasted | None:
    """The board runs from the top player's bar to the bottom player's, who has the capitals."""
    score = int(rest[0]), int(rest[1])
    if turn == "-1":
        board, score = board[::-1].swapcase(), (score[1], score[0])
    if board[0].isupper() or board[-1].islower():
        return None
    own = [ord(letter) - ord("A") + 1 if letter.isupper() else 0 for letter in board[1:]]
    theirs = [ord(letter) - ord("a") + 1 if letter.islower() else 0 for letter in board[-2::-1]]
    rolled = dice.strip("0") if dice.isdigit() else ""
    return Pasted(own, theirs, rolled, 2 ** int(cube), dice.isalpha(), int(rest[3]), score)


def position_ids(states: States) -> list[str]:
    digits = np.zeros((len(states), _ID_LENGTH), np.uint8)
    _write_digits(np.ascontiguousarray(states), digits)
    text = digits.tobytes().translate(_BASE64).decode()
    return [text[at : at + _ID_LENGTH] for at in range(0, len(text), _ID_LENGTH)]


@kernel
def _write_digits(states: States, digits: Ints) -> None:
    """A point is a 1 for each checker, then a 0. Bytes fill from their low bit, unlike base64."""
    for row in range(len(states)):
        state, bit = states[row], 0
        for index in range(2 * BAR):
            count = -state[BAR - index] if index < BAR else state[index - BAR + 2]
            for _ in range(count):
                place = min(bit, 79) ^ 7
                digits[row, place // 6] |= 32 >> place % 6
                bit += 1
            bit += 1


def fault(state: State, checkers: int) -> str | None:
    """Say why no game reaches the state."""
    cells = state.tolist()
    if max(cells[THEIR_OFF], cells[THEIR_BAR], -cells[OWN_BAR], -cells[OWN_OFF]) > 0:
        return "a checker is on the other side's bar or tray"
    if sum(cells) or sum(map(abs, cells)) != 2 * checkers:
        return f"each side must have {checkers} checkers"
    if cells[OWN_OFF] == checkers:
        return "the player on roll has already borne off every checker"
    if cells[OWN_BAR] and cells[THEIR_BAR] and min(cells[2:8]) > 1 and max(cells[20:26]) < -1:
        return "both sides are on the bar against a closed board"
    return None
