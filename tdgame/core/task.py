"""What every kind of task has: a game, a Gymnasium environment, or someone's PettingZoo one."""

import pickle
import shlex
from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any, Literal

from tdgame.core.options import Options, write_option

Difference = Literal["name", "options", "rules"]


class Task:
    """A task is described by its name, its options and its source."""

    kind: Literal["game", "gymnasium", "pettingzoo"]  # chooses its adapter
    name: str  # what messages and model files call it
    options: Mapping[str, Any] = MappingProxyType({})  # those not at their defaults, as JSON

    # The TASK argument that makes it again, with the options: "nannon", "./pig.py" or
    # "module:Id". None for an object that only the program that holds it can make.
    source: str | None = None

    defaults: Mapping[str, Any] = MappingProxyType({})  # of all the options that it takes
    default_learner: str
    players = 1

    def identify(self, name: str, source: str | None, options: Options) -> None:
        """Record what the task was made from. How it is rendered does not make it another task."""
        self.name, self.source = name, source if options.are_json else None
        self.options = {k: v for k, v in options.as_json().items() if k != "render_mode"}
        self.defaults = options.defaults_as_json()

    @property
    def argument(self) -> str:
        return self.source or self.name

    @property
    def known_by_name(self) -> bool:
        """Whether its name finds it, so that a model can load without importing the user's code."""
        return self.source == self.name and not self.name.endswith(".py")

    @cached_property
    def fingerprint(self) -> Mapping[str, str]:
        """Digests of how it behaves, or none if that cannot be told."""
        return {}

    def differs_from(
        self, name: str, options: Mapping[str, Any], fingerprint: Mapping[str, str]
    ) -> Difference | None:
        """Say how the task of this description differs, if it does."""
        is_renamed = name != self.name
        if is_renamed and self.kind != "game":
            return "name"
        if {**self.defaults, **options} != {**self.defaults, **self.options}:
            return "name" if is_renamed else "options"
        shared = fingerprint and fingerprint.keys() & self.fingerprint.keys()
        if shared and all(fingerprint[key] == self.fingerprint[key] for key in shared):
            return None
        return "name" if is_renamed else "rules" if shared else None

    def can_be_sent(self) -> bool:
        """Say whether another process can be given a copy."""
        try:
            # A class of the running script is pickled by a name that only this process has.
            return self.source is not None and b"__main__" not in pickle.dumps(self)
        except (pickle.PicklingError, TypeError, AttributeError):
            return False

    def command(self, verb: str, *rest: str) -> str:
        """Write a command line for this task, ready to paste."""
        given = [
            word for pair in self.options.items() for word in ("--option", write_option(*pair))
        ]
        return shlex.join(["tdgame", verb, self.argument, *rest, *given])
