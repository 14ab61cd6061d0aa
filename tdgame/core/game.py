"""The game protocol. Everything that tdgame does with a game is derived from one `Game`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from tdgame.core.arrays import Bools, Floats, Ints, State, States
from tdgame.core.notation import Notation
from tdgame.core.task import Task

if TYPE_CHECKING:
    from tdgame.core.controls import Controls
    from tdgame.core.moves import Moves, Rules

ONGOING = -1  # what `Game.outcome` says until the game is over
RULED_OUT = -8192.0  # see `Game.tie_breaks`; ordinary ratings stay far above half of it
_PLAIN = (int, float, str, np.ndarray)


class Outcome(NamedTuple):
    name: str
    points: float


class Roll(NamedTuple):
    """A chance event before a move. The weights are relative: 2 is twice as likely as 1."""

    name: str
    weight: float = 1
    opening_weight: float | None = None  # on the game's first turn, if different


class Game(Task):
    """A two-player, zero-sum game of perfect information, with or without dice.

    A state is a short int8 array, seen by the player about to roll. A subclass sets `start` and
    `max_moves`, and writes `moves` and `outcome` as static methods, plain or under `@kernel`.
    The keyword arguments of its constructor, if it has one, are the game's options.
    """

    kind = "game"
    default_learner = "td"
    players = 2

    name = "game"
    start: State
    max_moves: int  # the most moves that any position and roll allow
    max_turns = 2000  # a game that lasts longer is cut off, and scores nothing

    # From best to worst, so that reversing the list gives the opponent's view.
    outcomes: Sequence[Outcome] = (Outcome("win", 1), Outcome("draw", 0), Outcome("loss", -1))
    rolls: Sequence[Roll] = (Roll(""),)  # a game without dice has one roll
    odds_vary = False

    # Reorderings of the cells that keep a state's value: state[symmetry] is as good as state.
    symmetries: Sequence[Sequence[int]] = ()

    # A network reads each cell of the state, then each feature, on a piecewise-linear scale
    # that bends at these values. Without them, it finds the cells' ranges in random games.
    knots: Sequence[Sequence[int]] = ()
    feature_count = 0
    grid_inputs: Ints | None = (
        None  # which of those cells form a grid, whose patterns it then reads
    )
    features_only = False  # whether a network reads the features in place of the state

    # Learners' settings that suit this game, by learner: {"td": {"layers": "128-64"}}.
    suggested: Mapping[str, Mapping[str, Any]] = MappingProxyType({})
    relative: str | None = None  # a game with the same cells, whose pretrained agent plays this too
    web_board: Path | None = None  # an ES module that draws the board in the browser

    remake: partial[Any]  # builds it again, in this process or another

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        game = super().__new__(cls)
        game.remake = partial(cls, *args, **kwargs)
        return game

    def __init__(self) -> None:
        """Take no options."""

    @staticmethod
    def moves(state: State, roll: int, after: States, again: Bools) -> int:
        """Write each legal move's afterstate into a row of `after`, and return their number.

        `roll` indexes `rolls`. An afterstate is seen by whoever is next on roll: the opponent,
        unless that row of `again` is set. There is always a move, if only a pass.
        """
        raise NotImplementedError

    @staticmethod
    def outcome(state: State) -> int:
        """Return the index in `outcomes` of the result for the player on roll, or ONGOING."""
        raise NotImplementedError

    @staticmethod
    def features(state: State, features: State) -> None:
        """Write `feature_count` facts that follow from the state, to help a network learn."""

    def practice(self, rng: np.random.Generator) -> State:
        """Draw an exploring start: an unfinished position that self-play seldom reaches."""
        return self.start

    def correct(self, states: States, chances: Floats) -> None:
        """Overwrite a finished network's estimates where the rules give them, as in an endgame."""

    def exclude_outcomes(self, states: States, chances: Floats) -> None:
        """Zero the chances of outcomes that can no longer happen, before any agent's are shown."""

    def tie_breaks(self, moves: Moves) -> Floats | None:
        """Rate the moves by good form, in thousandths of a point, to settle a network's ties.

        Once a game is decided every move has the same value, and an arbitrary one looks absurd.
        Add RULED_OUT for a move that is surely no better than another. Learning never sees this.
        """
        return None

    @staticmethod
    def weigh(state: State, odds: Floats) -> Any:
        """Write the chance of each roll in this state. It is called only if `odds_vary`."""

    @staticmethod
    def score(state: State, scores: Floats) -> Any:
        """Write each seat's score in a finished state. Only a game of one player needs this."""

    @cached_property
    def training_symmetries(self) -> Sequence[Sequence[int]]:
        """The symmetries that vary a network's training data. They need only nearly hold."""
        return self.symmetries

    @cached_property
    def notation(self) -> Notation:
        """How positions, rolls and moves read as text."""
        return Notation(self)

    @cached_property
    def controls(self) -> Controls:
        """How moves divide into an environment's actions, and what it observes."""
        from tdgame.core.controls import Controls

        return Controls(self)

    # The rest follows from the above.

    @cached_property
    def rules(self) -> Rules:
        """The rules, applied to whole batches of positions."""
        from tdgame.core.moves import Rules

        return Rules(self)

    @cached_property
    def fingerprint(self) -> Mapping[str, str]:
        from tdgame.core.fingerprint import game_fingerprint

        return game_fingerprint(self)

    @cached_property
    def points(self) -> Floats:
        return np.array([outcome.points for outcome in self.outcomes], np.float32)

    @property
    def has_dice(self) -> bool:
        return len(self.rolls) > 1

    @cached_property
    def odds(self) -> Floats:
        return _shares([roll.weight for roll in self.rolls])

    @cached_property
    def opening_odds(self) -> Floats:
        return _shares(
            [r.weight if r.opening_weight is None else r.opening_weight for r in self.rolls]
        )

    def is_over(self, state: State) -> bool:
        return self.outcome(state) != ONGOING

    def odds_at(self, states: States) -> Floats | None:
        """Return the chance of each roll in each state, or None if the odds never vary."""
        return (
            self.rules.fill(self.rules.weigh, states, len(self.rolls)) if self.odds_vary else None
        )

    def scores(self, states: States) -> Floats:
        """Return the scores in finished states, with a column for each seat."""
        return self.rules.fill(self.rules.score, states, self.players)

    def movers(self, states: States) -> Ints:
        """Return the seat on roll, which a game of three or more players keeps in cell 0."""
        return states[:, 0].astype(np.int64)

    def raw_inputs(self, states: States, colour: int) -> Floats | None:
        """Return inputs for `td-gammon` that add up over the cells, with this colour on roll."""
        return None

    def throw(self, uniform: Floats, opening: bool = False, states: States | None = None) -> Ints:
        """Turn random numbers from [0, 1) into rolls, one for each of the `states`."""
        if states is not None and (varying := self.odds_at(states)) is not None:
            bounds = varying.cumsum(axis=1)
            passed: Ints = (bounds <= (uniform * bounds[:, -1])[:, np.newaxis]).sum(axis=1)
            return passed
        odds = self.opening_odds if opening else self.odds
        return odds.cumsum()[:-1].searchsorted(uniform, side="right")

    def __reduce__(self) -> tuple[Any, ...]:
        # Compiled rules are addresses in this process, so a copy is built anew. It then gets the
        # plain attributes, which may have been set since.
        plain = {k: v for k, v in vars(self).items() if isinstance(v, _PLAIN)}
        return self.remake, (), plain | {"options": dict(self.options)}


def _shares(weights: Sequence[float]) -> Floats:
    total = sum(weights)
    return np.array([weight / total for weight in weights])
