"""Answers a designer's questions about each variant of a game."""

import os
from collections.abc import Callable, Mapping
from typing import Any

from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.core.options import option_name, read_value
from tdgame.core.run import choose_seed, read_duration
from tdgame.core.settings import checked, whole
from tdgame.core.sweep import SweepLike, combinations, read_sweep
from tdgame.evaluation.balance import Balance, measure
from tdgame.lookup.tasks import find_game
from tdgame.parallel.pool import count_workers
from tdgame.training.best_players import RUNS, best_players, wins_against_random


def balance(
    game: Any,
    *,
    sweep: SweepLike = None,
    time: float | str = 30,
    games: int | str | None = None,
    seed: int | None = None,
    workers: int | None = None,
    options: Mapping[str, Any] | None = None,
    plot: str | os.PathLike[str] | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> Balance:
    """Measure each seat's share of the wins, and the draws, length and luck of the games.

    `sweep` lists values of the game's options, as in {"goal": [50, 100]}, and each combination is
    a variant. A variant is solved if it is small, and is otherwise learned for `time`.
    """
    variants = _variants(game, sweep, options or {})
    seconds, workers = read_duration(time), count_workers(workers)
    games = None if games is None else checked("games", games, whole(2, 10**6))
    seed = choose_seed(seed, RUNS)
    if plot is not None:
        from tdgame.plots.figure import check_file

        check_file(plot)
    result = Balance(variants[0][0].name, seed, [])

    def report(share: float) -> None:
        if on_progress:
            on_progress((len(result.variants) + 0.8 * share) / len(variants))

    for variant, chosen in variants:
        players, solved = best_players(variant, seconds, seed, workers, report)
        found = measure(players, chosen, solved, games, seed)
        if not solved and variant.players > 1:
            found.against_random = wins_against_random(players, seed)
        result.variants.append(found)
        report(0)
    if plot is not None:
        from tdgame.plots.balance import draw_balance

        draw_balance(result, plot)
    return result


def _variants(
    game: Any, sweep: SweepLike, shared: Mapping[str, Any]
) -> list[tuple[Game, dict[str, Any]]]:
    """Make every variant before any is measured, so that a wrong option costs no waiting."""
    swept = read_sweep(sweep)
    if both := swept.keys() & shared.keys():
        raise InputError(f"{both.pop()} is both an option and swept. Keep one.")
    variants = []
    for typed in combinations(swept):
        chosen = {k: read_value(v) if isinstance(v, str) else v for k, v in typed.items()}
        found = find_game(game, "balance", {**shared, **chosen})
        # A swept option is listed even where it is at its default.
        named = {option_name(key, found.defaults) for key in chosen}
        usual = {key: value for key, value in found.defaults.items() if key in named}
        variants.append((found, dict(sorted({**usual, **found.options}.items()))))
    return variants
