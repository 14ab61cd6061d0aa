"""Importing this registers `tdgame/<game>-v0` with PettingZoo, and other tasks with Gymnasium."""

import logging

import pettingzoo
from pettingzoo.env_registry.exceptions import PettingZooRegistryError

from tdgame.aec.game_env import GameEnv, environment_id
from tdgame.plugins.registry import GAMES, installed

ENVIRONMENTS = "tdgame.environments"


def _register() -> None:
    """A game is imported only when it is made, and a broken plugin stops nothing else."""
    log = logging.getLogger("tdgame")
    for name in installed(GAMES):
        try:
            pettingzoo.register("aec", environment_id(name), GameEnv, kwargs={"game": name})
        except PettingZooRegistryError as error:
            log.debug(f"The game {name} has no PettingZoo id: {error}")
    for name, point in installed(ENVIRONMENTS).items():
        try:
            point.load()()
        except Exception as error:  # a plugin can fail in any way
            log.warning(f"The environments of {name} do not load: {type(error).__name__}: {error}")


_register()
