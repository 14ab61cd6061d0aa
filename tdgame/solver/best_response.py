"""What a player scores against the opponent who knows it perfectly and exploits it best."""

from __future__ import annotations

import numpy as np

from tdgame.core.arrays import Floats, States
from tdgame.core.moves import Moves
from tdgame.core.player import Player
from tdgame.jit.index import StateIndex
from tdgame.solver.limits import SMALL, Limit
from tdgame.solver.solver import Solver, small_solver
from tdgame.solver.sweeps import FREE

_PYTHON_DECISIONS = 200_000  # the most to ask of a player that takes them one by one


class _UnknownOddsError(Exception):
    """The player chooses at random, and cannot say how."""


def can_be_exact(player: Player) -> bool:
    """Say whether there is time to ask the player for its move in every position."""
    if (solved := small_solver(player.game)) is None:
        return False
    return not player.holds_gil or len(solved.index) * len(player.game.rolls) <= _PYTHON_DECISIONS


def exact_value(player: Player) -> float | None:
    """Return the mean points over the seats; None for a large game or an unpredictable player."""
    if not can_be_exact(player):
        return None
    seats = np.array(
        [[*player.game.start, on_roll] for on_roll in (1, 0)[: player.game.players]], np.int8
    )
    response = _Response(player)
    try:
        response.solve_from(seats)
    except _UnknownOddsError:
        return None
    as_first, *against = response.played_values
    return float(as_first - sum(against)) / len(seats)


class _Response(Solver):
    """Solves the game with one side's moves fixed. An extra cell is 1 on that side's turn."""

    def __init__(self, player: Player) -> None:
        game = player.game
        images = 2 * (1 + len(game.symmetries))  # a player need not respect the symmetries
        limit = Limit(images * SMALL.positions, 2 * images * SMALL.moves)
        super().__init__(game, limit, StateIndex(len(game.start) + 1))
        self.player = player

    def options(self, states: States) -> tuple[Moves, Floats]:
        moves = self.game.rules.expand_all_rolls(states[:, :-1])
        counts = np.diff(moves.first)
        fixed = states[:, -1].astype(bool).repeat(len(self.game.rolls))
        own = fixed.repeat(counts)
        policy = np.full(len(own), FREE)
        if own.any():
            decisions = moves.take(np.flatnonzero(own), np.append(0, counts[fixed].cumsum()))
            policy[own] = self._policy(decisions)
        rows = np.flatnonzero(policy)
        played = moves.take(rows, np.append(0, (policy != 0).cumsum())[moves.first])
        after = np.column_stack([played.after, own[rows] == played.again])
        is_mixed = (np.abs(policy[rows]) != 1).any()  # if not, one move is all that is left
        return played._replace(after=after), policy[rows] if is_mixed else np.empty(0)

    def _policy(self, moves: Moves) -> Floats:
        if (policy := self.player.policy(moves)) is not None:
            return policy
        rng = np.random.default_rng(0)
        untouched = rng.bit_generator.state
        rows = self.player.choose(moves, rng)
        # It may have random numbers of its own. A second look at small batches shows that cheaply.
        if rng.bit_generator.state != untouched or (
            moves.decisions < 500 and not np.array_equal(rows, self.player.choose(moves, rng))
        ):
            raise _UnknownOddsError
        return np.bincount(rows, minlength=len(moves.after)).astype(float)
