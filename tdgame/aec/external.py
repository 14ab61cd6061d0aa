"""Someone else's PettingZoo environment as a task, used only through its public API."""

from __future__ import annotations

import math
import pkgutil
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from tdgame.core.errors import InputError, TdgameError
from tdgame.core.options import Options
from tdgame.core.task import Task
from tdgame.gym.task import describe, import_module
from tdgame.plugins.registry import one_line

MAX_STEPS = 10_000  # a game that lasts longer is cut off
_NEEDS = "tdgame needs two players who take turns at Discrete actions, with opposite rewards."


class TimeStep(NamedTuple):
    """What `env.last()` shows one seat."""

    observation: Any
    info: Mapping[str, Any]
    legal: list[int]
    reward: float = 0.0  # since the seat's last action
    terminated: bool = False
    truncated: bool = False

    @property
    def over(self) -> bool:
        return self.terminated or self.truncated


# Takes a seat: it is shown each of the seat's timesteps, the last included, and returns the actions.
Chooser = Callable[[TimeStep], int | None]


class Episode(NamedTuple):
    """One game."""

    points: float  # for the first seat
    actions: list[tuple[int, int]]  # each with its seat
    cut_off: bool


class ExternalGame(Task):
    """It cannot be copied or looked into, so there is one game at a time, and no search."""

    default_learner = "td"
    two_player = True
    players = 2

    def __init__(self, env: Any, name: str) -> None:
        self.env, self.name = env, name
        self.seats = list(getattr(env, "possible_agents", ()))
        if fault := self._fault():
            raise InputError(f"{name} {fault}. {_NEEDS}")
        first = self.seats[0]
        self.first_action = int(env.action_space(first).start)
        self.actions = int(env.action_space(first).n)
        self.space = env.observation_space(first)
        self._lock = threading.Lock()

    @classmethod
    def from_id(cls, name: str, options: Mapping[str, Any], module: str = "") -> ExternalGame:
        """`module` registers the id, if PettingZoo itself does not."""
        if module:
            import_module(module)
        chosen = check_options(name, {k: v for k, v in options.items() if k != "render_mode"})
        shown = {"render_mode": options["render_mode"]} if options.get("render_mode") else {}
        game = cls(make(name, {**chosen.arguments, **shown}), name)
        game.identify(name, f"{module}:{name}" if module else name, chosen)
        return game

    @classmethod
    def from_object(cls, env: Any) -> ExternalGame:
        """Call it by its id if that certainly makes the same environment."""
        import pettingzoo

        name = getattr(env, "metadata", {}).get("name", type(env.unwrapped).__name__)
        game = cls(env, name)
        for spec in pettingzoo.aec_registry.values():
            if name == f"{spec.name}_v{spec.version}":
                with suppress(InputError):
                    if _alike(env, make(spec.id, {})):
                        game.identify(spec.id, spec.id, check_options(spec.id, {}))
        return game

    @cached_property
    def masks_in_info(self) -> bool:
        """Whether an observation alone is not enough to act. Asking resets the environment."""
        if isinstance(self.space, spaces.Dict) and "action_mask" in self.space.spaces:
            return False
        self.env.reset()
        return "action_mask" in self.env.last()[-1]

    def with_text(self) -> ExternalGame:
        """Return the same game with an environment that renders as text, if one can be made."""
        modes = getattr(self.env, "metadata", {}).get("render_modes", ())
        if not self.source or "ansi" not in modes or getattr(self.env, "render_mode", None):
            return self
        return ExternalGame.from_id(self.name, {**self.options, "render_mode": "ansi"})

    def legal(self, observation: Any, info: Mapping[str, Any]) -> list[int]:
        """Read the mask from the observation, else from the info. Without one, all is legal."""
        if isinstance(observation, Mapping) and "action_mask" in observation:
            mask = observation["action_mask"]
        elif "action_mask" in info:
            mask = info["action_mask"]
        else:
            return list(range(self.first_action, self.first_action + self.actions))
        if len(mask) != self.actions:
            raise InputError(f"An action_mask of {self.name} must have {self.actions} flags.")
        return [self.first_action + action for action in np.nonzero(mask)[0].tolist()]

    def flatten(self, observation: Any) -> Any:
        """Return the observation as a new array of numbers."""
        return spaces.flatten(self.space, observation)

    def play(self, choosers: Sequence[Chooser], seed: int | None = None) -> Episode:
        """Play one game. Without a seed, the environment's own random numbers go on."""
        env, totals, actions = self.env, [0.0, 0.0], list[tuple[int, int]]()
        with self._lock:
            env.reset(seed=seed)
            for name in env.agent_iter():
                observation, reward, terminated, truncated, info = env.last()
                seat = self.seats.index(name)
                legal = [] if terminated else self.legal(observation, info)
                totals[seat] += float(reward)
                capped = len(actions) >= MAX_STEPS
                timestep = TimeStep(
                    observation, info, legal, reward, terminated, truncated or capped
                )
                if not (timestep.over or legal):
                    raise InputError(f"{self.name} allows {name} no action, and goes on. {_NEEDS}")
                action = choosers[seat](timestep)
                if capped:
                    return Episode(totals[0], actions, True)
                if not timestep.over:
                    if action is None or action not in legal:
                        raise InputError(f"{name} chose {action!r}, not one of {legal}.")
                    actions.append((seat, int(action)))
                env.step(None if timestep.over else action)
        if not math.isclose(totals[0], -totals[1], rel_tol=1e-4, abs_tol=1e-6):
            paid = "{:g} and {:g}".format(*totals)
            raise InputError(f"{self.name} is not zero-sum: a game paid {paid}. {_NEEDS}")
        return Episode(totals[0], actions, False)

    def _fault(self) -> str | None:
        env, seats = self.env, self.seats
        if len(seats) != 2:
            return f"has {len(seats) or 'no fixed'} player{'s' * (len(seats) != 1)}"
        if getattr(env, "metadata", {}).get("is_parallelizable"):
            return "lets its players move at the same time (is_parallelizable)"
        actions, seen = (
            [get(s) for s in seats] for get in (env.action_space, env.observation_space)
        )
        if not isinstance(actions[0], spaces.Discrete):
            return f"has the action space {describe(actions[0])}"
        if actions[0] != actions[1] or seen[0] != seen[1]:
            return "gives its players different spaces, so one agent cannot take both seats"
        if not seen[0].is_np_flattenable:
            return f"has the observation space {describe(seen[0])}, which has no fixed size"
        return None

    def __reduce__(self) -> tuple[Any, ...]:
        if not self.source:
            raise TdgameError(f"{self.name} can only be played in this process. Use one worker.")
        return ExternalGame.from_id, (self.name, self.options, self.argument.rpartition(":")[0])


def check_options(name: str, given: Mapping[str, Any]) -> Options:
    import pettingzoo

    spec = pettingzoo.aec_registry[name]
    try:
        entry: Any = spec.entry_point
        creator = entry if callable(entry) else pkgutil.resolve_name(entry)
    except Exception as error:  # a package that it needs may be missing
        raise Options().refused(name, one_line(error)) from error
    # By PettingZoo's convention, `env(**kwargs)` wraps the `raw_env` that stands beside it.
    inner = getattr(sys.modules.get(creator.__module__), "raw_env", None)
    return Options.check(name, given, *filter(None, [creator, inner]), presets=spec.kwargs)


def make(name: str, options: Mapping[str, Any]) -> Any:
    import pettingzoo

    try:
        return pettingzoo.make("aec", name, **options)
    except Exception as error:  # the environment's code can fail in any way
        raise Options(options).refused(name, one_line(error)) from error


def _alike(env: Any, fresh: Any) -> bool:
    """Compare the wrappers, and the constants and the replaced methods of each layer."""
    if type(env) is not type(fresh):
        return False
    mine, theirs = vars(env), vars(fresh)
    constants = {key for key, value in theirs.items() if isinstance(value, int | float)}
    if any(mine.get(key) != theirs[key] for key in constants if not key.startswith("_")):
        return False
    if any(callable(value) and key not in theirs for key, value in mine.items()):
        return False
    return env is env.unwrapped or _alike(env.env, fresh.env)
