"""Random-play statistics of a game that can only be stepped. They choose the learner's defaults."""

from collections import defaultdict
from functools import cached_property, lru_cache

import numpy as np

from tdgame.aec.episode import TimeStep
from tdgame.aec.external import ExternalGame
from tdgame.core.errors import InputError

_SAMPLE_STEPS, _SAMPLE_CELLS = 5000, 2_000_000
_LEAST_STAKE = 1e-37  # that single precision can hold
_SEARCH_STEPS = 50_000  # spent looking for a game that is not cut off, before giving up


class RandomPlay:
    """A sample of decisions from random games."""

    def __init__(self, game: ExternalGame) -> None:
        self._game, self._rng = game, np.random.default_rng(0)
        self._seen: list[np.ndarray] = []
        self._decisions: list[tuple[int, int]] = []  # the seat and its action
        self._results: list[float] = []  # of each decision's game, for its seat
        self._shares_view = True  # whether both seats always observe the same
        self.stake = 0.0  # the largest reward or result

        games, finished = 0, False
        while len(self._seen) < min(_SAMPLE_STEPS, _SAMPLE_CELLS / game.seats.size):
            episode = game.play([self._record, self._record], games)
            self._results += [-episode.points if s else episode.points for s, _ in episode.actions]
            self.stake = max(self.stake, abs(episode.points))
            games, finished = games + 1, finished or not episode.cut_off
            if games > len(self._seen) + 100:
                raise InputError(f"The games of {game.name} end before anyone acts.")
        self.steps_per_game = len(self._seen) / games
        self.observations = np.array(self._seen, np.float32)
        more = range(games, games + min(2000, int(_SEARCH_STEPS / self.steps_per_game)))
        if not (finished or self.stake or any(map(self._teaches, more))):
            raise InputError(
                f"{game.name} cuts off every random game (truncated) after about "
                f"{self.steps_per_game:,.0f} steps and pays nothing, so there is nothing to learn."
            )
        self.stake = max(self.stake, _LEAST_STAKE) if self.stake else 1.0

    @property
    def fits_a_table(self) -> bool:
        """Whether a further observation would more likely than not be one already seen."""
        hashes = [hash(row.tobytes()) for row in self.observations]
        _, counts = np.unique(hashes, return_counts=True)
        return self._game.seats.is_hashed or bool((counts == 1).sum() < len(hashes) / 2)

    @cached_property
    def needs_seat(self) -> bool:
        """Whether an action's value depends on the seat in a way that the observation hides."""
        if not self._game.seats.alike:
            return True
        return self._shares_view and not self._is_impartial() and not self._reveals_seat()

    def _is_impartial(self) -> bool:
        """Whether what is good for one seat is good for the other in its place, as in Nim."""
        sums: dict[tuple[bytes, int], list[float]] = defaultdict(lambda: [0.0, 0.0])
        decisions = zip(self.observations, self._decisions, self._results, strict=True)
        for observation, (seat, action), result in decisions:
            sums[observation.tobytes(), action][seat] += result / self.stake
        products = np.prod(list(sums.values()), axis=1)
        return bool(products.clip(min=0).sum() > 4 * -products.clip(max=0).sum())

    def _reveals_seat(self) -> bool:
        """Whether a linear function of the observation, fitted to one half, tells the other's."""
        inputs = np.column_stack([self.observations, np.ones(len(self.observations))])
        seat, half = np.array(self._decisions)[:, 0], len(inputs) // 2
        weights = np.linalg.lstsq(inputs[:half], seat[:half])[0]
        return bool(np.array_equal(inputs[half:] @ weights > 0.5, seat[half:]))

    def _record(self, step: TimeStep) -> int | None:
        self.stake = max(self.stake, abs(step.reward))
        if (action := self._any(step)) is None:
            return None
        seats, other = self._game.seats, 1 - step.seat
        self._seen.append(seats.flatten(step.observation, step.seat))
        self._decisions.append((step.seat, action))
        if self._shares_view and seats.alike and seats.names[other] in self._game.env.agents:
            theirs = self._game.env.observe(seats.names[other])
            if isinstance(theirs, dict) and "action_mask" in theirs:
                theirs = theirs | {"action_mask": step.observation["action_mask"]}
            self._shares_view = np.array_equal(seats.flatten(theirs, other), self._seen[-1])
        return action

    def _any(self, step: TimeStep) -> int | None:
        return None if step.over else step.legal[int(self._rng.random() * len(step.legal))]

    def _teaches(self, seed: int) -> bool:
        episode = self._game.play([self._any, self._any], seed)
        self.stake = abs(episode.points)
        return bool(self.stake) or not episode.cut_off


@lru_cache(maxsize=1)
def random_play(game: ExternalGame) -> RandomPlay:
    return RandomPlay(game)
