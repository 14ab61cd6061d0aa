"""The best players that a game can be given at short notice: perfect, or else newly trained."""

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import NamedTuple, cast

from tdgame.adapters.adapter import adapter_for
from tdgame.core.agent import Learner
from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.core.player import Player
from tdgame.core.run import Budget, Run
from tdgame.lookup.agents import load
from tdgame.training.learners import choose_learner
from tdgame.training.loop import run_learner
from tdgame.training.metrics import Metric

RUNS = 4  # so that an interval can allow for each trained player's habits
_GAMES = 120  # for each of them against random: a multiple of any number of seats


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


def wins_against_random(players: Sequence[Player], seed: int) -> float:
    """Return the share of games that they win, which shows whether the training came to much."""
    evaluate = partial(adapter_for(players[0].game).evaluate, against="random", workers=1)
    rates = [
        evaluate(p, games=_GAMES, seed=seed + n).win_rate or 0.0 for n, p in enumerate(players)
    ]
    return sum(rates) / len(rates)


class _NoCurve(Metric):
    measure = ""

    def take(self, learner: Learner) -> None:
        return None
