"""Positions as people paste them: GNU Backgammon's IDs and eXtreme Gammon's XGID."""

import base64
import re
from typing import NamedTuple

import numpy as np

from tdgame.core.arrays import Ints, State, States
from tdgame.core.errors import InputError
from tdgame.cube.rules import CENTRED, MAX_LENGTH, MAX_VALUE, OWN, THEIRS, Cube
from tdgame.jit.compiler import kernel

from .rules import BAR, OWN_BAR, OWN_OFF, THEIR_BAR, THEIR_OFF

_ID_LENGTH = 14
_BASE64 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/".ljust(256)
_LABELS = re.compile(r"(?:gnu ?backgammon\s+)?(?:position|match|gnubg) ?id\s*[:=]?", re.IGNORECASE)
_IDS = re.compile(r"([A-Za-z0-9+/]{14})(?:==)?(?:[\s:]+([A-Za-z0-9+/]{12}))?")
# The first bit and the width of each field of a Match ID.
_FIELDS = {
    "cube": (0, 4),  # its logarithm
    "owner": (4, 2),
    "mover": (6, 1),
    "crawford": (7, 1),
    "playing": (8, 3),
    "decider": (11, 1),
    "doubled": (12, 1),
    "die": (15, 3),
    "other die": (18, 3),
    "length": (21, 15),
    "score 0": (36, 15),
    "score 1": (51, 15),
    "no jacoby": (66, 1),
}
_MATCH_ID_BYTES = 9
_XGID = re.compile(
    r"(?:(?i:xgid)\s*[=:]?\s*)?([-a-pA-P]{26}):([0-9]{1,2}):(-1|0|1):(-1|1):([1-6]{2}|00|[DBRdbr])"
    r":([0-9]{1,5}):([0-9]{1,5}):([0-3]):([0-9]{1,5})(?::([0-9]{1,2}))?"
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
    cube: Cube | None = None  # as the player on roll sees it
    doubled: bool = False  # whether that player has just doubled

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
    field = {name: bits >> start & (1 << width) - 1 for name, (start, width) in _FIELDS.items()}
    dice, mover = f"{field['die']}{field['other die']}", field["mover"]
    if not re.fullmatch("[1-6]{2}|00", dice):
        raise InputError(f"{encoded} is not a Match ID. Copy it again, or leave it out.")
    cube = Cube(
        value=2 ** field["cube"],
        owner={mover: OWN, 1 - mover: THEIRS}.get(field["owner"], CENTRED),
        length=field["length"],
        score=(field[f"score {mover}"], field[f"score {1 - mover}"]),
        crawford=bool(field["crawford"]),
        jacoby=not field["no jacoby"],
    )
    return pasted._replace(
        dice=dice.strip("0"), cube=_checked(cube), doubled=bool(field["doubled"])
    )


def match_id(cube: Cube, dice: str = "", doubled: bool = False) -> str:
    """The player on roll is player 1, whom GNU Backgammon draws at the bottom."""
    die, other_die = map(int, dice or "00")
    field = {
        "cube": cube.value.bit_length() - 1,
        "owner": {OWN: 1, THEIRS: 0, CENTRED: 3}[cube.owner],
        "mover": 1,
        "crawford": cube.crawford,
        "playing": 1,
        "decider": not doubled,
        "doubled": doubled,
        "die": die,
        "other die": other_die,
        "length": cube.length,
        "score 0": cube.score[1],
        "score 1": cube.score[0],
        "no jacoby": not cube.jacoby,
    }
    bits = sum(field[name] << start for name, (start, _) in _FIELDS.items())
    return base64.b64encode(bits.to_bytes(_MATCH_ID_BYTES, "little")).decode()


def _read_xgid(
    board: str, power: str, owner: str, turn: str, dice: str, *rest: str
) -> Pasted | None:
    """The board runs from the top player's bar to the bottom player's, who has the capitals.

    In place of the dice, D is a double, B a double that was beavered, and R a raccoon of that.
    """
    score, theirs_score, flags, length, limit = (int(field or 0) for field in rest)
    cube = Cube(2 ** int(power), int(owner), length, (score, theirs_score), flags % 2 == 1)
    cube = cube._replace(
        jacoby=cube.crawford, limit=min(2**limit, MAX_VALUE) if limit else MAX_VALUE
    )
    if turn == "-1":
        board, cube = board[::-1].swapcase(), cube.flipped()
    if board[0].isupper() or board[-1].islower():
        return None
    dice = dice.upper()
    cube = {"B": cube.beavered(), "R": cube.beavered().doubled()}.get(dice, cube)
    own = [ord(letter) - ord("A") + 1 if letter.isupper() else 0 for letter in board[1:]]
    theirs = [ord(letter) - ord("a") + 1 if letter.islower() else 0 for letter in board[-2::-1]]
    return Pasted(own, theirs, dice.strip("0DBR"), _checked(cube), dice == "D")


def _checked(cube: Cube) -> Cube:
    """Refuse what cannot be, and drop the flags that mean nothing at this score."""
    if cube.value > MAX_VALUE:
        raise InputError(f"The cube goes up to {MAX_VALUE:,}, and not to {cube.value:,}.")
    if not cube.length:
        return cube._replace(score=(0, 0), crawford=False)
    if cube.is_over:
        raise InputError(
            "That match is over: {}-{} in a match to {}.".format(*cube.score, cube.length)
        )
    if max(cube.away) > MAX_LENGTH:
        raise InputError(
            f"That side needs {max(cube.away):,} points, and the limit is {MAX_LENGTH}. "
            "For advice without a score, give the Position ID alone."
        )
    return cube._replace(jacoby=False, crawford=cube.crawford and min(cube.away) == 1)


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
