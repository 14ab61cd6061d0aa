"""The best players that a game can be given at short notice: perfect, or else newly trained."""

from collections.abc import Callable
from contextlib import closing, suppress
from typing import NamedTuple, cast

from tdgame.core.agent import Learner
from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.core.player import Player
from tdgame.core.run import Budget, Run
from tdgame.lookup.agents import load
from tdgame.training.learners import choose_learner
from tdgame.training.loop import run_learner
from tdgame.training.yardsticks import Yardstick

RUNS = 4  # so that an interval can allow for each trained player's habits


class BestPlayers(NamedTuple):
    players: list[Player]
    are_perfect: bool


def best_players(
    game: Game, seconds: float, seed: int, workers: int, on_progress: Callable[[float], None]
) -> BestPlayers:
    """The runs share the `seconds`. `on_progress` hears the fraction of them that is spent."""
    with suppress(InputError):  # it is too large, or has no perfect player
        return BestPlayers([cast(Player, load("perfect", game))], True)
    name, _, kind, _ = choose_learner(game, None)
    settings, budget = kind.plan(game, {}, Budget(seconds / RUNS, "seconds"), workers)
    players: list[Player] = []

    def report(learner: Learner) -> None:
        on_progress((len(players) + learner.run.fraction) / RUNS)

    for number in range(RUNS):
        with closing(kind(game, settings, Run(seed + number, budget, workers))) as learner:
            players.append(cast(Player, run_learner(learner, name, _NoCurve(), on_progress=report)))
    return BestPlayers(players, False)


class _NoCurve(Yardstick):
    measure = ""

    def take(self, learner: Learner) -> None:
        return None
