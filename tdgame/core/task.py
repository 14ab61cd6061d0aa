"""What every kind of task has: a game, a Gymnasium environment, or someone's PettingZoo one."""

import shlex
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any


class Task:
    name: str  # what commands and model files call it
    default_learner: str
    options: Mapping[str, Any] = MappingProxyType({})  # the environment's arguments
    two_player = False

    # How to name it on a command line, if not by `name`: "./pig.py" or "module:Id".
    source: str | None = None

    # False if `name` and `options` cannot rebuild it without importing the user's code: it came
    # from a file, a module or an object. Its models then load only with the task given again.
    known_by_name = True

    @property
    def argument(self) -> str:
        return self.source or self.name

    def command(self, verb: str, *rest: str) -> str:
        """Write a command line for this task, ready to paste."""
        given = [
            word for pair in self.options.items() for word in ("--option", "{}={}".format(*pair))
        ]
        return shlex.join(["tdgame", verb, self.argument, *rest, *given])
