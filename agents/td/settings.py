"""The settings of `td`, and how their defaults follow from the game and the budget."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from tdgame.core.arrays import States
from tdgame.core.game import ONGOING, Game
from tdgame.core.run import Budget
from tdgame.core.settings import Settings, configure, number, setting, whole

TABLE = "table"
MAX_LAYERS, MAX_WIDTH = 6, 1024

# The best network for a run of at least so many core-seconds, with its batch and its step size.
_NETWORKS = [
    (1500, "256-128-64", 4096, 0.002),
    (300, "256-64-32", 4096, 0.003),
    (20, "128-64-32", 2048, 0.004),
    (0, "64-32", 1024, 0.008),
]
_PER_CORE_SECOND = {"seconds": 1, "episodes": 4000, "steps": 220_000}  # roughly, in backgammon


def _read_layers(value: Any) -> str:
    text = "-".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    if text.strip().lower() == TABLE:
        return TABLE
    sizes = re.split(r"[-x,\s]+", text.strip().lower())
    if len(sizes) <= MAX_LAYERS and all(
        re.fullmatch(r"[0-9]{1,4}", size) and 1 <= int(size) <= MAX_WIDTH for size in sizes
    ):
        return "-".join(str(int(size)) for size in sizes)
    raise ValueError(f"table, or up to {MAX_LAYERS} sizes from 1 to {MAX_WIDTH} as in 128-64")


@dataclass(frozen=True)
class TdSettings(Settings):
    layers: str = setting(TABLE, _read_layers, "table, or the hidden layers' sizes: 128-64")
    alpha: float = setting(0.1, number(0, 1, open_low=True), "the step size; it decays to 0")
    lambda_: float = setting(0.2, number(0, 1), "how far a return looks: 0 one move, 1 the game")
    gamma: float = setting(1.0, number(0, 1), "the discount for each move")
    epsilon: float = setting(0.1, number(0, 1), "the chance of a random move")
    wander: float = setting(0.1, number(0, 1), "the share of games that open with random moves")
    batch: int = setting(1024, whole(16, 65536), "a network's positions for each step and worker")

    @property
    def hidden(self) -> tuple[int, ...]:
        """The sizes of the hidden layers; none for a table."""
        return () if self.layers == TABLE else tuple(map(int, self.layers.split("-")))


class Survey(NamedTuple):
    """What random play shows of a game."""

    states: States
    moves_per_decision: float

    @property
    def fits_a_table(self) -> bool:
        """Whether a further position would more likely than not be one already seen."""
        _, counts = np.unique(self.states.view(f"V{self.states.shape[1]}"), return_counts=True)
        return bool((counts == 1).sum() < len(self.states) / 2)


@cache
def survey(game: Game) -> Survey:
    rng, start = np.random.default_rng(0), np.asarray(game.start, np.int8)
    states, seen, listed = np.tile(start, (64, 1)), [], 0
    for _ in range(300):
        moves = game.rules.expand(states, game.throw(rng.random(len(states))))
        rows = moves.random(rng)
        states = np.where(moves.outcome[rows, np.newaxis] == ONGOING, moves.after[rows], start)
        seen.append(states)
        listed += len(moves.after)
    return Survey(np.concatenate(seen), listed / (len(seen) * len(states)))


def plan(
    game: Game, given: Mapping[str, Any], budget: Budget | None, workers: int
) -> tuple[TdSettings, Budget]:
    """Complete the user's choices: from what the game suggests, then from what suits its kind."""
    suggested = dict(game.suggested.get("td", {}))
    usual = Budget.of(*(suggested.pop(key, None) for key in ("episodes", "steps", "time")))
    chosen = configure(TdSettings, "td", suggested, given)
    layers = given.get("layers") or suggested.get("layers")
    in_a_table = chosen.layers == TABLE if layers else survey(game).fits_a_table
    if "layers" in suggested and in_a_table != (suggested["layers"] == TABLE):
        suggested = {}  # it was advice for the other kind
    budget = budget or usual or Budget(5 if in_a_table else 45, "seconds")

    # Dice explore by themselves.
    if in_a_table:
        defaults = {"epsilon": 0.1 if game.has_dice else 0.5, "wander": 0.0}
    else:
        effort = budget.amount / _PER_CORE_SECOND[budget.unit]
        effort *= workers if budget.unit == "seconds" else 1
        _, sizes, batch, alpha = next(row for row in _NETWORKS if effort >= row[0])
        defaults = {"layers": sizes, "batch": batch, "alpha": alpha}  # type: ignore[dict-item]
        defaults |= {"epsilon": 0.005 if game.has_dice else 0.08}
    return configure(TdSettings, "td", defaults, suggested, given), budget
