"""Pig: throw a die as often as you dare. A 1 loses the turn's points, and the first to 100 wins."""

import numpy as np
from rich.text import Text

import tdgame

GOAL = 100
MINE, THEIRS, AT_STAKE = 0, 1, 2  # the cells of a state, for the player about to throw
WIN, LOSS = 0, 1  # indices of the outcomes


@tdgame.kernel
def write(row, mine, theirs, at_stake):
    row[MINE], row[THEIRS], row[AT_STAKE] = mine, theirs, at_stake


class PigNotation(tdgame.Notation):
    move_help = "Type hold or roll."

    def check(self, state):
        if (
            state.min() < 0
            or state[THEIRS] > GOAL
            or int(state[MINE]) + int(state[AT_STAKE]) >= GOAL
        ):
            raise tdgame.InputError(f"Give my score, theirs and the stake, under {GOAL}: 40,55,12.")

    def write_move(self, state, roll, after):
        return "pass" if roll == 0 else "roll" if after[AT_STAKE] else "hold"

    def draw(self, state, on_roll=True):
        you, they = state[[MINE, THEIRS] if on_roll else [THEIRS, MINE]]
        return Text(f"You {you}, opponent {they}. At stake before this throw: {state[AT_STAKE]}.")


class Pig(tdgame.Game):
    """The dice game Pig, to 100 points."""

    start = np.zeros(3, np.int8)
    max_moves = 2
    rolls = tuple(tdgame.Roll(str(face)) for face in range(1, 7))
    outcomes = (tdgame.Outcome("win", 1), tdgame.Outcome("loss", -1))
    notation = property(PigNotation)

    @staticmethod
    @tdgame.kernel
    def moves(state, roll, after, again):
        mine, theirs, face = int(state[MINE]), int(state[THEIRS]), roll + 1
        at_stake = 0 if face == 1 else int(state[AT_STAKE]) + face
        write(after[0], theirs, min(mine + at_stake, GOAL), 0)  # hold: now the opponent's view
        if face == 1 or mine + at_stake >= GOAL:
            return 1
        write(after[1], mine, theirs, at_stake)  # roll on: still our own view
        again[1] = True
        return 2

    @staticmethod
    @tdgame.kernel
    def outcome(state):
        return LOSS if state[THEIRS] >= GOAL else tdgame.ONGOING
