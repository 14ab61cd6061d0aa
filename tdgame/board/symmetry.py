"""Guesses a Board's symmetries, and tests them on random games.

A guess that passes may still be false in a position that was not tried. So these only shape what
a network reads and trains on. Tables, search and the solver never use them.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tdgame.board.layout import Field
from tdgame.core.arrays import Floats, Ints, States
from tdgame.core.errors import InputError
from tdgame.core.moves import Moves
from tdgame.search.simulate import random_play

if TYPE_CHECKING:
    from tdgame.board.game import BoardGame

SAME, NEGATED, PIECES, SEATS = range(4)  # what becomes of a number when the seats turn
_GAMES, _TURNS = 32, 400
_QUICK, _THOROUGH = 12, 1500  # decisions in a test
_MOST_RANKED, _MOST_TRIED = 5000, 200  # guesses


class Transform(NamedTuple):
    """Number i becomes number `sources[i]`, renamed by `renamings[i]`."""

    sources: Ints
    renamings: Ints

    def apply(self, numbers: Ints, players: int) -> Ints:
        moved = numbers[:, self.sources]
        for renaming in np.unique(self.renamings[self.renamings != SAME]):
            columns = self.renamings == renaming
            moved[:, columns] = renamed(moved[:, columns], int(renaming), players)
        return moved


def renamed(numbers: Ints, renaming: int, players: int) -> Ints:
    """Give each seat's numbers to the seat before it."""
    if renaming == PIECES:  # p + 1 is player p's piece, and players + p + 1 another kind of piece
        return np.where(
            numbers > 0, numbers - 1 + players * ((numbers - 1) % players == 0), numbers
        )
    if renaming == SEATS:
        return np.where((numbers >= 0) & (numbers < players), (numbers - 1) % players, numbers)
    return -numbers if renaming == NEGATED else numbers


class Symmetries:
    def __init__(self, game: BoardGame) -> None:
        self.game = game
        states = np.concatenate(list(itertools.islice(random_play(game, _GAMES), _TURNS)))
        self.numbers = game.layout.numbers(states)
        self._fields = list(game.layout.fields.values())
        firsts = np.cumsum([0, *(field.size for field in self._fields)])
        self.places = {
            f.name: np.arange(f.size) + at for f, at in zip(self._fields, firsts, strict=False)
        }
        rng = np.random.default_rng(0)
        self._states = states[rng.permutation(len(states))[:_THOROUGH]]
        self._rolls = game.throw(rng.random(len(self._states)), states=self._states)

    def of_seats(self) -> tuple[Transform, bool]:
        """Find how a position looks from the next seat, and say whether the rules agree."""
        player = Transform(np.zeros(1, int), np.full(1, SEATS))
        each = max(2, int(_MOST_RANKED ** (1 / max(1, len(self._fields) - 1))))
        ranked = [self._ranked(field)[:each] for field in self._fields[1:]]
        choices = itertools.islice(itertools.product(*ranked), _MOST_RANKED)
        guesses = []
        for choice in sorted(choices, key=lambda parts: sum(cost for cost, _ in parts)):
            parts = [player, *(part for _, part in choice)]
            guess = Transform(*map(np.concatenate, zip(*parts, strict=True)))
            if len(set(guess.sources.tolist())) == len(guess.sources):
                guesses.append(guess)
                if self.game.players > 1 and self._holds(guess):
                    return guess, True
            if len(guesses) == _MOST_TRIED:
                break
        size = self.numbers.shape[1]
        as_it_is = Transform(np.arange(size), np.array([SEATS] + [SAME] * (size - 1)))
        return guesses[0] if guesses and self.game.players > 1 else as_it_is, False

    def of_grid(self) -> list[Transform]:
        """Find the turns and reflections of the largest attribute that the rules allow."""
        largest = max(self._fields, key=lambda field: (field.name == "grid", field.size))
        shape, found = shape_of(largest), []
        for number in range(1, len(_images(np.zeros(shape, int)))):
            sources = np.arange(self.numbers.shape[1])
            for field in self._fields:
                if (shape_of(field), field.name == "player") == (shape, False):
                    places = self.places[field.name]
                    sources[places] = _images(places.reshape(shape))[number].ravel()
            guess = Transform(sources, np.full(len(sources), SAME))
            if largest.size > 1 and self._holds(guess):
                found.append(guess)
        return found

    def _ranked(self, field: Field) -> list[tuple[float, Transform]]:
        """Prefer what makes one seat's positions look most like the next seat's."""
        players, numbers = self.game.players, self.numbers
        seats = [
            seat for seat in range(players) if {seat, (seat + 1) % players} <= set(numbers[:, 0])
        ]
        mine = [numbers[numbers[:, 0] == seat][:, self.places[field.name]] for seat in seats]
        stride = 1 + len(numbers) // 2000
        following = [numbers[numbers[:, 0] == (seat + 1) % players][::stride] for seat in seats]
        spread = 1e-9 + float(numbers[:, self.places[field.name]].std())
        costs = []
        for guess in self._guesses(field):
            pairs = zip(mine, (guess.apply(rows, players) for rows in following), strict=True)
            gaps = [np.abs(_moments(own) - _moments(seen)).mean() for own, seen in pairs]
            costs.append((round(float(sum(gaps)) / spread, 6), guess))
        return sorted(costs, key=lambda pair: pair[0])

    def _guesses(self, field: Field) -> Iterator[Transform]:
        players, shape, seen = self.game.players, shape_of(field), set()
        held = self.numbers[:, self.places[field.name]]
        renamings = [SAME]
        if not field.boolean and np.abs(held[held >= field.bounds[0]]).max(initial=0) < 4 * players:
            renamings += [PIECES, SEATS]
        renamings += (
            [NEGATED] if players == 2 and held.min(initial=0) < 0 and not field.symbols else []
        )
        twins = [f for f in self._fields[1:] if (shape_of(f), f.width) == (shape, field.width)]
        for twin in sorted(twins, key=lambda other: other is not field)[: 2 * players]:
            places = self.places[twin.name].reshape(shape)
            orders = [places]
            orders += [np.roll(places, -1, a) for a, size in enumerate(shape) if size == players]
            if field.size % players == 0:
                orders.append(np.roll(places, -field.size // players))
            for order, renaming in itertools.product(orders, renamings):
                for image in _images(order):
                    if (image.tobytes(), renaming) not in seen:
                        seen.add((image.tobytes(), renaming))
                        yield Transform(image.ravel(), np.full(field.size, renaming))

    def _holds(self, guess: Transform) -> bool:
        """Whether the moves of each image are the images of the moves, with the same results."""
        try:
            with self.game.fallback.switched_off():  # the images may be impossible positions
                return all(self._commutes(guess, count) for count in (_QUICK, _THOROUGH))
        except InputError:
            return False

    def _commutes(self, guess: Transform, count: int) -> bool:
        game, states, rolls = self.game, self._states[:count], self._rolls[:count]

        def image(states: States) -> States:
            return game.layout.from_numbers(guess.apply(game.layout.numbers(states), game.players))

        moves, mirrored = game.rules.expand(states, rolls), game.rules.expand(image(states), rolls)
        if _listed(game, moves, image(moves.after)) != _listed(game, mirrored, mirrored.after):
            return False
        odds = game.odds_at(states)
        return odds is None or np.array_equal(odds, np.asarray(game.odds_at(image(states))))


def _listed(game: BoardGame, moves: Moves, after: States) -> Sequence[int]:
    """Sum a hash of each decision's moves, which leaves out their order."""
    rows = np.column_stack([after, moves.outcome]).astype(np.int64)
    hashes = rows @ np.random.default_rng(0).integers(1, 1 << 40, rows.shape[1])
    if game.players == 1 and (ended := moves.outcome >= 0).any():
        hashes[ended] += (1024 * game.scores(moves.after[ended])[:, 0]).astype(np.int64)
    sums: list[int] = np.add.reduceat(hashes * hashes, moves.first[:-1]).tolist()
    return sums


def _moments(rows: Ints) -> Floats:
    return np.stack([rows.mean(axis=0), rows.std(axis=0)])


def shape_of(field: Field) -> tuple[int, ...]:
    """A flat list of 9 numbers may be a square."""
    try:
        shape = np.shape(
            list(field.example.values()) if isinstance(field.example, dict) else field.example
        )
    except ValueError:
        shape = ()
    side = math.isqrt(field.size)
    if len(shape) > 1 and math.prod(shape) == field.size:
        return shape
    return (side, side) if side > 2 and side * side == field.size else (field.size,)


def _images(places: Ints) -> list[Ints]:
    """Reflect and turn the last two axes, beginning with no change."""
    images = [places, places[..., ::-1]]
    if places.ndim > 1:
        images += [image[..., ::-1, :] for image in images]
        if places.shape[-1] == places.shape[-2]:
            images += [image.swapaxes(-1, -2) for image in images]
    return images
