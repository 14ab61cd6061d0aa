"""One round of training: the workers play, and then the table or the network learns."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from tdgame.agents.values.soap import Soap
from tdgame.core.arrays import Floats
from tdgame.core.errors import InputError
from tdgame.parallel.pool import Crew

from .players import NetworkPlayer, TablePlayer
from .self_play import Style
from .worker import Worker, weights_of

LARGEST_BATCH = 16384  # over all workers; beyond it, fewer steps cost more than less noise gains
_DRILL_EVERY, _DRILL_SHARE = 4, 12  # the scout learns at every 4th step, from 1 position in 12
_SCOUT_PACE = 3  # times the step size
_CALM = 3  # without the noise of the dice, a batch this many times smaller will do
_WEIGHT_DECAY = 0.04


class TableTeacher:
    most_games = 4096  # for each worker and round

    def __init__(self, player: TablePlayer, crew: Crew[Worker]) -> None:
        self.player, self._crew = player, crew

    def round(self, shares: Sequence[int], style: Style, rate: float) -> tuple[int, int]:
        """Have each worker play its share of games, learn, and return the games and moves."""
        played = self._crew.each(Worker.play, [(self.player, games, style) for games in shares])
        for experience in played:
            self.player.table.update(experience.states, experience.targets, rate)
        return sum(shares), sum(experience.steps for experience in played)


class NetworkTeacher:
    """The workers share the gradients as well as the games. Only the optimiser's step is serial."""

    def __init__(self, player: NetworkPlayer, crew: Crew[Worker], batch: int) -> None:
        self.player, self._crew = player, crew
        player.is_learning = True
        crew.brief(Worker.prepare, player)
        self._weights = weights_of(player)  # the optimisers change them in place
        self._batch = min(batch * crew.size, max(batch, LARGEST_BATCH))
        self._value = Soap(player.network.layers)
        self._scout = player.scout and Soap(player.scout.layers)
        self._lessons = 0
        # A round lasts under a second, so that a run can stop at once.
        weights = sum(layer.size for layer in player.network.layers)
        self.most_games = min(2048, max(16, 300_000_000 // weights))

    def round(self, shares: Sequence[int], style: Style, rate: float) -> tuple[int, int]:
        """Have each worker play its share of games, learn, and return the games and moves."""
        if style.all_rolls and style.practice:  # it learns moves that its scout is too small for
            self.player.is_hasty = False
        jobs = [(games, style) for games in shares]
        played = self._crew.each(Worker.play_and_keep, jobs, self._weights)
        games, steps, positions = map(sum, zip(*played, strict=True))
        batch = self._batch // _CALM if style.all_rolls else self._batch
        parts = max(1, positions // batch, min(4, positions // 256))
        for part in range(parts):
            self._lesson(part, parts, positions // parts // self._crew.size, rate)
        if not all(np.abs(layer).max() < 1e4 for layer in self.player.network.layers):
            raise InputError("The weights have diverged. Train with a smaller --alpha.")
        return games, steps

    def _lesson(self, part: int, parts: int, share: int, rate: float) -> None:
        player = self.player
        drills = 0 if self._lessons % _DRILL_EVERY else 1 + share // _DRILL_SHARE
        self._lessons += 1
        jobs = [(part, parts, drills)] * self._crew.size
        if not (results := [r for r in self._crew.each(Worker.study, jobs, self._weights) if r]):
            return
        samples = sum(result.samples for result in results)
        self._value.step(_mean([r.value for r in results], samples), rate, _WEIGHT_DECAY)
        player.network.changed()
        if self._scout and player.scout and drills:
            sums = [result.scout for result in results if result.scout]
            self._scout.step(_mean(sums, drills * len(sums)), rate * _SCOUT_PACE)
            player.scout.changed()


def _mean(sums: Sequence[Sequence[Floats]], samples: int) -> list[Floats]:
    """Add up the workers' gradients, layer by layer."""
    return [reduce(np.add, layer) * np.float32(1 / samples) for layer in zip(*sums, strict=True)]
