"""The settings of `td`, and how their defaults follow from the game and the budget."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tdgame.agents.values.network_value import Design
from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.core.run import Budget
from tdgame.core.settings import Settings, configure, number, one_of, setting, whole
from tdgame.search.simulate import branching_factor
from tdgame.search.state_count import is_tiny
from tdgame.storage.model import Model

TABLE = "table"
MAX_LAYERS, MAX_WIDTH = 6, 1024

# The best network for a run of at least so many core-seconds, with its batch and its step size,
# and in a game of dice the share of the time for all rolls.
_NETWORKS = [
    (2400, "512-128-64", 6144, 0.003, 0.8),
    (600, "256-128-64", 4096, 0.004, 0.75),
    (200, "256-64-32", 4096, 0.005, 0.7),
    (15, "128-64-32", 2048, 0.005, 0.6),
    (0, "64-32", 1024, 0.008, 0.0),
]
_ALL_ROLLS_FROM = 3  # core-seconds for each roll, since each makes a move that much dearer
_FEW_MOVES = 5
_PRACTICE_FROM = 200  # core-seconds; a shorter run has enough to learn in ordinary games
_PER_CORE_SECOND = {"seconds": 1, "episodes": 3000, "steps": 165_000}  # roughly, in backgammon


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
    lambda_: float = setting(0.4, number(0, 1), "how far a return looks: 0 one move, 1 the game")
    early_lambda: float = setting(0.0, number(0, 1), "λ at first, if higher; it fades to lambda")
    gamma: float = setting(1.0, number(0, 1), "the discount for each move")
    epsilon: float = setting(0.1, number(0, 1), "the chance of a random move")
    temperature: float = setting(
        0.0, number(0, 10), "of the softmax that chooses moves; 0 is greedy"
    )
    wander: float = setting(0.1, number(0, 1), "the share of games that open with random moves")
    practice: float = setting(0.0, number(0, 1), "the share of games with exploring starts")
    all_rolls: float = setting(0.0, number(0, 1), "the last share of the run: averages all rolls")
    batch: int = setting(1024, whole(16, 65536), "a network's positions for each step and worker")
    # Turning these off shows what each adds.
    optimiser: str = setting("soap", one_of("soap", "adam"), "soap, or plain adam")
    features: str = setting(
        "yes", one_of("yes", "no"), "whether a network reads the game's features"
    )
    patterns: str = setting("yes", one_of("yes", "no"), "whether a network reads a grid's patterns")
    pruning: str = setting(
        "yes", one_of("yes", "no"), "whether games of many moves get a pruning network"
    )

    @property
    def hidden(self) -> tuple[int, ...]:
        """The sizes of the hidden layers; none for a table."""
        return () if self.layers == TABLE else tuple(map(int, self.layers.split("-")))

    @property
    def design(self) -> Design:
        return Design(self.hidden, self.batch, self.features == "yes", self.optimiser == "soap")

    def check_resumes(self, model: Model) -> None:
        earlier = configure(TdSettings, "td", model.settings)
        for key in "layers", "features", "patterns", "pruning":
            if (value := getattr(earlier, key)) != getattr(self, key):
                raise InputError(f"That model has {key}={value}, which resuming cannot change.")


def core_seconds(budget: Budget) -> float:
    return budget.amount / _PER_CORE_SECOND[budget.unit]


def plan(
    game: Game, given: Mapping[str, Any], budget: Budget | None, workers: int
) -> tuple[TdSettings, Budget]:
    """Complete the user's choices: from what the game suggests, then from what suits its kind."""
    suggested = dict(game.suggested.get("td", {}))
    usual = Budget.of(*(suggested.pop(key, None) for key in ("episodes", "steps", "time")))
    chosen = configure(TdSettings, "td", suggested, given)
    layers = given.get("layers") or suggested.get("layers")
    in_a_table = chosen.layers == TABLE if layers else is_tiny(game)
    if "layers" in suggested and in_a_table != (suggested["layers"] == TABLE):
        suggested = {}  # it was advice for the other kind
    budget = budget or usual or Budget(5 if in_a_table else 45, "seconds")

    # Dice explore by themselves. Without them, self-play would keep to a few lines.
    defaults: dict[str, Any]
    if in_a_table:
        defaults = {"epsilon": 0.1 if game.has_dice else 0.5, "wander": 0.0, "lambda": 0.2}
    else:
        effort = core_seconds(budget)
        # The table is for compiled rules. Plain Python is slower than it, on any number of cores.
        in_core_seconds = budget.unit == "seconds" and game.rules.compiled
        effort *= workers if in_core_seconds else 1
        _, sizes, batch, alpha, all_rolls = next(row for row in _NETWORKS if effort >= row[0])
        defaults = {"layers": sizes, "batch": batch, "alpha": alpha}
        defaults |= {"early_lambda": 0 if given.get("lambda") is not None else 0.8}
        if game.has_dice:  # among many moves a random one is a blunder, and among few a fair try
            defaults |= {"epsilon": 0.005 if branching_factor(game) >= _FEW_MOVES else 0.03}
        else:
            defaults |= {"epsilon": 0.03, "temperature": 0.07, "wander": 0.7, "lambda": 0.7}
        defaults |= {"practice": 0.1 if effort >= _PRACTICE_FROM else 0}
        # A budget in games would take far longer with all rolls.
        if game.has_dice and in_core_seconds and effort >= _ALL_ROLLS_FROM * len(game.rolls):
            defaults |= {"all_rolls": all_rolls}
    settings = configure(TdSettings, "td", defaults, suggested, given)
    if settings.all_rolls and (in_a_table or not game.has_dice):
        raise InputError("all_rolls is for a network in a game with dice. Leave it out.")
    return settings, budget
