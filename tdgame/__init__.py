"""Agents that teach themselves board games by temporal-difference learning."""

from __future__ import annotations

import importlib
import pkgutil
from typing import TYPE_CHECKING, Any

# In a checkout, tdgame.games and tdgame.agents are folders beside this one.
__path__ = pkgutil.extend_path(__path__, __name__)

if TYPE_CHECKING:
    from tdgame.api.analyse import analyse as analyse
    from tdgame.api.balance import balance as balance
    from tdgame.api.catalogue import catalogue as catalogue
    from tdgame.api.check import check as check
    from tdgame.api.compare import compare as compare
    from tdgame.api.env import env as env
    from tdgame.api.evaluate import evaluate as evaluate
    from tdgame.api.hint import hint as hint
    from tdgame.api.hint import hints as hints
    from tdgame.api.play import play as play
    from tdgame.api.predict import predict as predict
    from tdgame.api.rollout import rollout as rollout
    from tdgame.api.show import show as show
    from tdgame.api.solve import solve as solve
    from tdgame.api.tournament import tournament as tournament
    from tdgame.api.train import train as train
    from tdgame.board.board import Board as Board
    from tdgame.core.agent import Agent as Agent
    from tdgame.core.agent import Learner as Learner
    from tdgame.core.errors import InputError as InputError
    from tdgame.core.game import ONGOING as ONGOING
    from tdgame.core.game import Game as Game
    from tdgame.core.game import Outcome as Outcome
    from tdgame.core.game import Roll as Roll
    from tdgame.core.moves import Moves as Moves
    from tdgame.core.notation import Notation as Notation
    from tdgame.core.player import Player as Player
    from tdgame.core.player import Scores as Scores
    from tdgame.experiments.experiment import experiment as experiment
    from tdgame.jit.compiler import kernel as kernel
    from tdgame.lookup.agents import load as load
    from tdgame.search.evaluator import Evaluator as Evaluator
    from tdgame.training.episode_learner import EpisodeLearner as EpisodeLearner
    from tdgame.web.server import serve as serve

# Each name loads on first use, so that `import tdgame` and `tdgame --help` stay instant.
_HOMES = {
    "train": "api.train",
    "load": "lookup.agents",
    "env": "api.env",
    "play": "api.play",
    "serve": "web.server",
    "hint": "api.hint",
    "hints": "api.hint",
    "analyse": "api.analyse",
    "rollout": "api.rollout",
    "tournament": "api.tournament",
    "evaluate": "api.evaluate",
    "solve": "api.solve",
    "balance": "api.balance",
    "predict": "api.predict",
    "compare": "api.compare",
    "experiment": "experiments.experiment",
    "show": "api.show",
    "catalogue": "api.catalogue",
    "check": "api.check",
    "Agent": "core.agent",
    "Learner": "core.agent",
    "EpisodeLearner": "training.episode_learner",
    "Player": "core.player",
    "Evaluator": "search.evaluator",
    "Board": "board.board",
    "Game": "core.game",
    "Outcome": "core.game",
    "Roll": "core.game",
    "ONGOING": "core.game",
    "Notation": "core.notation",
    "Moves": "core.moves",
    "Scores": "core.player",
    "kernel": "jit.compiler",
    "InputError": "core.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tdgame' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"tdgame.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
