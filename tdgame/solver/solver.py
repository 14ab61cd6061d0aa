"""Exact values for any game that is small enough, by value iteration over its positions."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np

from tdgame.core import perspective
from tdgame.core.arrays import Floats, Ints, States
from tdgame.core.errors import InputError, TdgameError
from tdgame.core.game import ONGOING, Game
from tdgame.core.moves import Moves
from tdgame.jit.index import MISSING, StateIndex
from tdgame.parallel.pool import count_workers
from tdgame.solver import sweeps
from tdgame.solver.limits import SMALL, Limit, TooLargeError, at_once, surely_exceeds
from tdgame.solver.shortlists import Shortlists, Slabs
from tdgame.solver.sweeps import TOLERANCE, Block
from tdgame.solver.turn_limit import limited_values

MARGIN = 20 * TOLERANCE  # two values that are closer than this count as the same

_DECISIONS = 16_384  # in a block
_TOGETHER = 32  # blocks that threads list at once
_STORED_MOVES = 50_000_000  # beyond these, a decision keeps only its two best moves
_PROBE_AT = 100_000  # positions, at which random games test whether there are far too many
_SWEEPS, _ROUNDS = 200, 500  # sweeps in a round, and rounds before giving up
_REPORT_SECONDS = 10


class Solver:
    """The value of each position met so far, for the player about to roll."""

    played_values: Floats  # of each start that `solve_from` was given, under `max_turns`

    def __init__(
        self,
        game: Game,
        limit: Limit,
        index: StateIndex | None = None,
        guess: Callable[[States], Floats] | None = None,
    ) -> None:
        """`guess` gives the values that iteration begins from, in place of 0."""
        require_solvable(game)
        self._guess = guess
        self.game, self.limit = game, limit.for_game(game)
        self.index = StateIndex(len(game.start), game.symmetries) if index is None else index
        self.values = np.zeros(0)
        self._over = np.zeros(0, bool)
        self._solved = 0  # states with lower numbers have their final values
        self._reported = time.monotonic()

    def solve_from(self, starts: States) -> None:
        """Solve all that these starts lead to. Call this first, and once."""
        self._number(starts)
        blocks, game = self._solve(), self.game
        values = self.values[: len(self.index)]
        later = limited_values(blocks, game.odds, values, game.max_turns - 1)
        opening = self._block(starts)
        self.played_values = sweeps.back_up_all(opening, game.opening_odds, later)

    def fits_turn_limit(self) -> bool:
        """Say whether the game has the same value with `max_turns` as without."""
        return bool(abs(self.played_values - self.opening_value(self.game.start[None])) < MARGIN)

    def require_fit(self) -> Solver:
        """Return this solver, or refuse a game in which best play depends on the turns left."""
        if not self.fits_turn_limit():
            (played,), (free,) = self.played_values, self.opening_value(self.game.start[None])
            raise InputError(
                f"{self.game.name} has no perfect player, because best play depends on how many of "
                f"its {self.game.max_turns:,} turns are left. That limit makes it worth "
                f"{played + 0.0:+.6f} to the first mover, in place of {free + 0.0:+.6f}. "
                "Raise max_turns, or count the turns in the state and end the game there."
            )
        return self

    def adopt(self, states: States, values: Floats) -> None:
        """Take these values as final."""
        numbers = self._number(states)
        self.values[numbers], self._solved = values, len(self.index)

    def is_consistent_at(self, states: States) -> bool:
        """Say whether these states and their afterstates are known, and their values agree."""
        block = self._block(states)
        return min(block.states.min(), block.edges.min()) >= 0 and np.allclose(
            self.values[block.states],
            sweeps.back_up_all(block, self.game.odds, self.values),
            atol=100 * TOLERANCE,
        )

    def value(self, states: States) -> Floats:
        """Return the values of unfinished states, first solving any that are new."""
        numbers = self.index.find(states)
        if ((numbers == MISSING) | (numbers >= self._solved)).any():
            numbers = self._number(states)
            self._solve()
        return self.values[numbers]

    def opening_value(self, states: States) -> Floats:
        """Return the values of states from which a game starts, under the opening roll's odds."""
        self.value(states)
        block = self._block(states)
        return sweeps.back_up_all(block, self.game.opening_odds, self.values)

    def count_positions(self) -> int:
        """Count finished games too, and each of the positions that a symmetry merged."""
        if not len(self.game.symmetries):
            return len(self.index)
        count, size = 0, len(self.game.start)
        for numbers in np.array_split(np.arange(len(self.index)), 1 + len(self.index) // 10_000):
            images = self.index.at(numbers)[:, [range(size), *self.game.symmetries]]
            count += int(StateIndex(size).add(images.reshape(-1, size)).max()) + 1
        return count

    def options(self, states: States) -> tuple[Moves, Floats]:
        """List the moves for every roll, and the policy among them: see `Block`."""
        return self.game.rules.expand_all_rolls(states), np.empty(0)

    def _solve(self) -> list[Block]:
        """Give every state that is not yet solved its value. Return the blocks of those states."""
        shortlists = Shortlists(len(self.game.rolls))
        blocks = self._explore(shortlists)
        share = 1.0
        for _ in range(_ROUNDS):
            # A sweep straight after listing sees the best of all moves, so its change is the test.
            first = change = self._sweep(blocks)
            # While values still change much, the stored best moves are poor, so stop sooner.
            goal = max(min(first, 1) ** 2 * 1e-3, TOLERANCE / 4)
            for _ in range(_SWEEPS):
                if change < goal or first < TOLERANCE:
                    break
                change = self._sweep(blocks)
            stale = (first < TOLERANCE or change >= goal) and self._deflate(blocks, share)
            share *= 0.8 if stale else 1
            if first < TOLERANCE and not stale:
                self._solved = len(self.index)
                return blocks
            for done, _ in enumerate(shortlists.revise(self._block_at, self.values)):
                self._report(f"reconsidering the moves, {done / len(shortlists):.0%}")
        raise TdgameError(f"The values of {self.game.name} do not settle. Are its games endless?")

    def _explore(self, shortlists: Shortlists) -> list[Block]:
        """Number every state that can be reached, and return their blocks."""
        blocks, slabs = list[Block](), Slabs()
        moves, whole, probed = 0, 0, False  # the blocks from `whole` on have all their moves
        for done, block in self._breadth_first(shortlists):
            blocks.append(block)
            moves += len(block.edges)
            if moves > _STORED_MOVES:
                blocks[whole:] = [shortlists.shorten(one, self.values) for one in blocks[whole:]]
                whole, slabs = len(blocks), Slabs()
            elif len(blocks) > _TOGETHER:  # these may have to make way for shortlists
                blocks[-1] = block._replace(edges=slabs.copy(block.edges))

            found = len(self.index) - self._solved
            moves_each = max(moves / (done - self._solved), 1)
            allowed = min(self.limit.positions, int(self.limit.moves / moves_each))
            probing = not probed and _PROBE_AT < found < allowed / 4
            if found > allowed or (probing and surely_exceeds(self.game, allowed)):
                raise self.limit.refusal(self.game)
            probed |= probing
            self._report(f"listed the moves of {done:,} of {len(self.index):,} positions found")
        return blocks

    def _breadth_first(self, shortlists: Shortlists) -> Iterator[tuple[int, Block]]:
        """Yield how many states are done, and their latest block, until no new ones turn up.

        In a large game, threads list some blocks at once. New states are numbered in between.
        """
        done = self._solved
        size = max(at_once(self.game, _DECISIONS) // len(self.game.rolls), 1)
        with ThreadPoolExecutor(count_workers(None)) as threads:
            while done < len(self.index):
                last = min(done + size * (_TOGETHER if shortlists else 1), len(self.index))
                spans = [(at, min(at + size, last)) for at in range(done, last, size)]
                listings = list((threads.map if shortlists else map)(self._list_span, spans))
                for (_, done), (block, rows, new) in zip(spans, listings, strict=True):
                    block.edges[rows] = 2 * self._number_afterstates(new) + new.again
                    yield done, block

    def _list_span(self, span: tuple[int, int]) -> tuple[Block, Ints, Moves]:
        """Return these states' block, and the rows and moves that lead to states with no number."""
        numbers = span[0] + np.flatnonzero(~self._over[slice(*span)]).astype(np.int32)
        block, moves = self._list(self.index.at(numbers), numbers)
        rows = np.flatnonzero(block.edges < 0)
        return block, rows, moves._replace(states=None).one_each(rows)

    def _list(self, states: States, numbers: Ints) -> tuple[Block, Moves]:
        moves, policy = self.options(states)
        odds = self.game.odds_at(states[:, : len(self.game.start)])
        odds = np.empty(0) if odds is None else odds.ravel()
        edges = 2 * self.index.find(moves.after) + moves.again
        return Block(numbers, moves.first.astype(np.int32), edges, policy, odds), moves

    def _block(self, states: States) -> Block:
        return self._list(states, self.index.find(states))[0]

    def _block_at(self, numbers: Ints) -> Block:
        return self._list(self.index.at(numbers), numbers)[0]

    def _number_afterstates(self, moves: Moves) -> Ints:
        after, rows = self._number(moves.after), np.flatnonzero(moves.outcome != ONGOING)
        points = _final_points(self.game, moves, rows)
        self.values[after[rows]] = np.where(moves.again[rows], points, -points)
        self._over[after[rows]] = True
        return after

    def _number(self, states: States) -> Ints:
        known = len(self.index)
        numbers = self.index.add(states)
        if len(self.index) > len(self.values):
            room = (0, len(self.index) * 9 // 8 - len(self.values))
            self.values, self._over = np.pad(self.values, room), np.pad(self._over, room)
        if self._guess:
            new = np.arange(known, len(self.index))
            self.values[new] = self._guess(self.index.at(new))
        return numbers

    def _sweep(self, blocks: list[Block]) -> float:
        odds, values = self.game.odds, self.values
        change = sweeps.largest(lambda block: sweeps.sweep(block, odds, values), blocks)
        self._report(f"values change by up to {change:.1e}, of {TOLERANCE:.0e} allowed")
        return change

    def _deflate(self, blocks: list[Block], share: float) -> bool:
        """Take a share off the values of states where best play never ends. Say if there are any.

        A cycle that both players prefer to leaving it holds on to any value that once entered it.
        Its true value is 0, or that of the best way out, which may itself depend on the cycle.
        """
        ending = self._over | (np.abs(self.values) < TOLERANCE)
        ending[: self._solved] = True
        odds, values = self.game.odds, self.values
        while sweeps.largest(lambda block: sweeps.mark_ending(block, odds, values, ending), blocks):
            pass
        self.values[~ending] *= 1 - share
        return not ending.all()

    def _report(self, news: str) -> None:
        if time.monotonic() > self._reported + _REPORT_SECONDS:
            self._reported = time.monotonic()
            logging.getLogger("tdgame").info("Solving %s: %s.", self.game.name, news)


def require_solvable(game: Game) -> None:
    if game.players > 2:
        raise InputError(
            f"{game.name} has {game.players} players, and so no one perfect way to play: that "
            f"depends on whom the others favour. Learn it instead: {game.command('train')}"
        )


def solve(game: Game, limit: Limit) -> Solver:
    """Solve every position that can be reached from the start, or refuse."""
    solver = Solver(game, limit)
    solver.solve_from(game.start[np.newaxis])
    return solver.require_fit()


@cache
def small_solver(game: Game) -> Solver | None:
    """Solve the game if that takes only seconds. The values may not hold under its turn limit."""
    if game.players > 2:
        return None
    solver = Solver(game, SMALL)
    try:
        solver.solve_from(game.start[np.newaxis])
    except TooLargeError:
        return None
    return solver


@cache
def solve_if_small(game: Game) -> Solver | None:
    """Return exact values, if the game is small and has a perfect player."""
    solver = small_solver(game)
    return solver if solver and solver.fits_turn_limit() else None


def move_values(game: Game, moves: Moves, value: Callable[[States], Floats]) -> Floats:
    """Return what each move is worth to its mover, given the `value` of unfinished states."""
    going = moves.outcome == ONGOING
    values, ahead = np.zeros(len(going)), value(moves.after[going])
    values[~going] = _final_points(game, moves, np.flatnonzero(~going))
    values[going] = np.where(moves.again[going], ahead, 0 - ahead)  # not −ahead, which prints as −0
    return values


def _final_points(game: Game, moves: Moves, rows: Ints) -> Floats:
    """Return what these moves, which end their games, pay their movers."""
    after = moves.after[rows, : len(game.start)]  # a best response adds a cell
    ended = Moves(np.arange(len(rows) + 1), after, moves.again[rows], moves.outcome[rows])
    return perspective.final_points(game, ended)[:, 0].astype(float)
