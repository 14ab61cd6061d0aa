"""A game's rules on batches of positions: the one place where its functions are called."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tdgame.core import perspective
from tdgame.core.arrays import Bools, Floats, Ints, State, States
from tdgame.core.errors import InputError
from tdgame.jit.compiler import Pointer, is_compiled, kernel, uncompiled

if TYPE_CHECKING:
    from tdgame.core.game import Game


class Moves(NamedTuple):
    """The legal moves of many decisions. Those of decision i are rows first[i] to first[i + 1]."""

    first: Ints
    after: States  # seen by whoever is next on roll
    again: Bools  # whether that is the mover
    outcome: Ints  # for the mover, or ONGOING
    states: States | None = None  # where each decision was taken; None midway through a move
    rolls: Ints | None = None

    @property
    def decisions(self) -> int:
        return len(self.first) - 1

    def best(self, values: Floats) -> Ints:
        """Return the row of each decision's highest value; the first of equals."""
        rows = np.empty(self.decisions, np.int64)
        _find_best(self.first, values, rows)
        return rows

    def random(self, rng: np.random.Generator) -> Ints:
        """Return a row for each decision, uniformly at random."""
        return rng.integers(self.first[:-1], self.first[1:])

    def shortlist(self, values: Floats, width: int, margin: float) -> tuple[Moves, Ints]:
        """Keep each decision's best `width` moves within `margin` of its best. Also their rows."""
        first = np.empty(len(self.first), np.int64)
        rows = np.empty(min(len(values), self.decisions * width), np.int64)
        _shortlist(self.first, values, width, margin, first, rows)
        rows = rows[: first[-1]]
        return self.take(rows, first), rows

    def each(self) -> Iterator[Moves]:
        """Yield one decision at a time."""
        for start, end in pairwise(self.first.tolist()):
            yield self.take(np.arange(start, end), np.array([0, end - start]))

    def one_each(self, rows: Ints) -> Moves:
        """Keep one move of each decision."""
        return self.take(rows, np.arange(len(rows) + 1))

    def take(self, rows: Ints, first: Ints) -> Moves:
        """Keep some rows, in order. `first` divides them into the decisions that remain."""
        states, rolls = self.states, self.rolls
        if len(first) != len(self.first) and states is not None and rolls is not None:
            remaining = self.first.searchsorted(rows[first[:-1]], side="right") - 1
            states, rolls = states[remaining], rolls[remaining]
        after = self.after.take(rows, axis=0)
        return Moves(first, after, self.again[rows], self.outcome[rows], states, rolls)


class Rules:
    """Runs a game's functions in compiled loops if they are compiled, else in the same loops."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.compiled = is_compiled(game.moves) and is_compiled(game.outcome)
        # With more than two players the loop cannot tell who is next, so `expand` turns outcomes.
        self._views = perspective.views(game)[[0, int(game.players == 2)]]
        self._cell = np.zeros(len(game.start), np.int8)
        self._moves_per_decision = 8.0  # a running guess that sizes the buffers

    def expand(self, states: States, rolls: Ints) -> Moves:
        """List the moves of each unfinished state with its roll."""
        game, states = self.game, self._checked(states)
        rolls = np.ascontiguousarray(rolls, np.int64)
        is_slow = not self.compiled and len(states) > 1
        moves = self._list_once_each(states, rolls) if is_slow else self._list(states, rolls)
        if game.players > 2:
            shifts = perspective.shifts(game, moves)
            moves.outcome[:] = perspective.outcomes_for_mover(game, moves.outcome, shifts)
        return moves

    def _list_once_each(self, states: States, rolls: Ints) -> Moves:
        """Python is slow, so equal decisions share one call of the rules."""
        keys = np.column_stack([states, rolls.view(np.int8).reshape(-1, 8)])
        _, distinct, places = np.unique(keys.view(f"V{keys.shape[1]}").ravel(), True, True)
        listed = self._list(states[distinct], rolls[distinct])
        counts = np.diff(listed.first)[places]
        first = np.append(0, counts.cumsum())
        rows = (listed.first[places] - first[:-1]).repeat(counts) + np.arange(first[-1])
        after, again, outcome = listed.after[rows], listed.again[rows], listed.outcome[rows]
        return Moves(first, after, again, outcome, states, rolls)

    def _list(self, states: States, rolls: Ints) -> Moves:
        game = self.game
        loop, (moves, outcome) = _expand if self.compiled else uncompiled(_expand), self.functions
        first, done = np.zeros(len(states) + 1, np.int64), 0
        found = self._buffers(first, int(len(states) * self._moves_per_decision))
        while True:
            done = loop(moves, outcome, states, rolls, done, found, game.max_moves, self._views)
            if done < 0:
                raise self.broken(states[-1 - done])
            used = first[done]
            if done == len(states):
                listed = found.after[:used], found.again[:used], found.outcome[:used]
                return Moves(first, *listed, states, rolls)
            self._moves_per_decision *= 1.25
            larger = self._buffers(first, int(1.25 * used * len(states) / done))
            for old, new in zip(found[1:4], larger[1:4], strict=True):
                new[:used] = old[:used]
            found = larger
            self._moves_per_decision = min(self._moves_per_decision, len(found.after) / len(states))

    def moves(self, state: State, roll: int) -> Moves:
        """List the moves of one decision."""
        return self.expand(state[np.newaxis], np.array([roll]))

    def expand_all_rolls(self, states: States) -> Moves:
        """List the moves of every roll in turn, for each state."""
        count = len(self.game.rolls)
        rolls: Ints = np.arange(len(states) * count) % count
        if (odds := self.game.odds_at(states)) is not None:
            # The rules never see a roll that cannot come. Its weight is 0, so any other will do.
            rolls = np.where(odds.ravel() > 0, rolls, odds.argmax(axis=1).repeat(count))
        return self.expand(states.repeat(count, axis=0), rolls)

    def inputs(self, states: States) -> States:
        """Return what a network reads: each state, followed by its features."""
        states = self._checked(states)
        if not self.game.feature_count:
            return states
        cells = np.zeros((len(states), states.shape[1] + self.game.feature_count), np.int8)
        loop = _add_features if isinstance(self.features, Pointer) else uncompiled(_add_features)
        loop(self.features, states, cells)
        return cells

    def fill(self, function: Any, states: States, columns: int) -> Floats:
        """Return what `weigh` or `score` writes for each state."""
        rows = np.zeros((len(states), columns))
        (_fill if self.compiled else uncompiled(_fill))(function, self._checked(states), rows)
        return rows

    # The game's functions, in the form that a kernel takes them. Unused ones do nothing.

    @cached_property
    def functions(self) -> tuple[Any, Any]:
        """`moves` and `outcome`."""
        game, cell = self.game, self._cell
        if not self.compiled:
            return game.moves, game.outcome
        moves = Pointer(game.moves, cell, 0, cell[np.newaxis], cell.astype(bool))
        return moves, Pointer(game.outcome, cell)

    @cached_property
    def weigh(self) -> Any:
        return self._passable(self.game.weigh if self.game.odds_vary else _nothing, np.zeros(1))

    @cached_property
    def score(self) -> Any:
        return self._passable(self.game.score if self.game.players == 1 else _nothing, np.zeros(1))

    @cached_property
    def features(self) -> Any:
        function = self.game.features if self.game.feature_count else _nothing
        return self._passable(function, self._cell)

    def _passable(self, function: Any, written: Any) -> Any:
        return (
            Pointer(function, self._cell, written)
            if self.compiled and is_compiled(function)
            else function
        )

    def _buffers(self, first: Ints, rows: int) -> Moves:
        # Twice the declared room, so that rules that overstep it are caught before they do harm.
        rows += 2 * self.game.max_moves
        after = np.empty((rows, len(self._cell)), np.int8)
        return Moves(first, after, np.zeros(rows, bool), np.empty(rows, np.int8))

    def _checked(self, states: States) -> States:
        if states.ndim != 2 or states.shape[1] != len(self._cell):
            raise InputError(f"A state of {self.game.name} has {len(self._cell)} cells.")
        return np.ascontiguousarray(states, np.int8)

    def broken(self, state: State) -> InputError:
        game = self.game
        return InputError(
            f"The rules of {game.name} must give 1 to {game.max_moves} moves with valid outcomes, "
            f"and fail at {state.tolist()}. Run: {game.command('check')}"
        )


@kernel
def _expand(
    moves: Callable[[State, int, States, Bools], int],
    outcome: Callable[[State], int],
    states: States,
    rolls: Ints,
    done: int,
    found: Moves,
    max_moves: int,
    views: Ints,
) -> int:
    """Go on from decision `done`. Return how far the room lasted, or −1 − i if i is broken."""
    for i in range(done, len(states)):
        used = found.first[i]
        end = used + 2 * max_moves
        if end > len(found.after):
            return i
        count = moves(states[i], int(rolls[i]), found.after[used:end], found.again[used:end])
        if not 1 <= count <= max_moves:
            return -1 - i
        for row in range(used, used + count):
            result = outcome(found.after[row])
            if not -1 <= result < views.shape[1]:
                return -1 - i
            found.outcome[row] = result if result < 0 else views[1 - found.again[row], result]
        found.first[i + 1] = used + count
    return len(states)


@kernel
def _add_features(features: Callable[[State, State], None], states: States, cells: States) -> None:
    size = states.shape[1]
    for i in range(len(states)):
        for cell in range(size):
            cells[i, cell] = states[i, cell]
        features(states[i], cells[i][size:])


@kernel
def _fill(function: Callable[[State, Floats], Any], states: States, rows: Floats) -> None:
    for i in range(len(states)):
        function(states[i], rows[i])


@kernel
def _nothing(state: State, written: Any) -> None:
    pass


@kernel
def _find_best(first: Ints, values: Floats, rows: Ints) -> None:
    for i in range(len(rows)):
        best = first[i]
        for row in range(best + 1, first[i + 1]):
            if values[row] > values[best]:
                best = row
        rows[i] = best


@kernel
def _shortlist(
    first: Ints, values: Floats, width: int, margin: float, kept: Ints, rows: Ints
) -> None:
    end = kept[0] = 0
    for i in range(len(first) - 1):
        start, top = end, values[first[i]]
        for row in range(first[i] + 1, first[i + 1]):
            top = max(top, values[row])
        for row in range(first[i], first[i + 1]):
            full = end - start == width
            if values[row] < top - margin or (full and values[row] <= values[rows[end - 1]]):
                continue
            end += not full
            place = end - 1  # an insertion sort, best first
            while place > start and values[rows[place - 1]] < values[row]:
                rows[place] = rows[place - 1]
                place -= 1
            rows[place] = row
        kept[i + 1] = end
