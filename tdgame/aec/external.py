"""Someone else's PettingZoo environment as a task, used only through its public API."""

from __future__ import annotations

import itertools
import pkgutil
import random
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

from tdgame.aec.episode import (
    Chooser,
    Episode,
    TimeStep,
    UnfitError,
    moves_are_simultaneous,
    play_episode,
)
from tdgame.aec.seats import Seats
from tdgame.core.errors import InputError, TdgameError
from tdgame.core.options import Options
from tdgame.core.task import Task
from tdgame.gym.fingerprint import Trace, stepped_fingerprint
from tdgame.gym.task import describe, import_module
from tdgame.plugins.tracebacks import one_line

_NEEDS = "tdgame needs two players who take turns at Discrete actions, with opposite rewards."


class ExternalGame(Task):
    """It cannot be copied or looked into, so there is one game at a time, and no search."""

    default_learner = "td"
    kind = "pettingzoo"
    players = 2

    def __init__(self, env: Any, name: str) -> None:
        self.env, self.name = env, name
        self._lock = threading.Lock()
        with self._using_env():
            _check_spaces(env)
            self.seats = Seats(env)
            if moves_are_simultaneous(env, self.seats):
                raise UnfitError("lets its players move at the same time")

    @classmethod
    def from_id(cls, name: str, options: Mapping[str, Any], module: str = "") -> ExternalGame:
        """`module` registers the id, if PettingZoo itself does not."""
        if module:
            import_module(module)
        chosen = check_options(name, options)
        game = cls(make(name, chosen.arguments), name)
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
        if all(isinstance(s, spaces.Dict) and "action_mask" in s.spaces for s in self.seats.spaces):
            return False
        self.env.reset()
        return "action_mask" in self.env.last()[-1]

    @cached_property
    def fingerprint(self) -> Mapping[str, str]:
        return stepped_fingerprint(self.env, self._random_games) if self.source else {}

    def _random_games(self) -> Trace:
        game, rng = ExternalGame.from_id(self.name, self.options), random.Random(0)
        seen: list[Any] = []

        def choose(step: TimeStep) -> int | None:
            seen.append((step.seat, step.reward, step.legal))
            if step.over:
                return None
            seen.append(game.seats.flatten(step.observation, step.seat).copy())
            return step.legal[int(rng.random() * len(step.legal))]

        for seed in itertools.count():
            game.play([choose, choose], seed)
            yield seen
            seen.clear()

    def with_text(self) -> ExternalGame:
        """Return the same game with an environment that renders as text, if one can be made."""
        modes = getattr(self.env, "metadata", {}).get("render_modes", ())
        if not self.source or "ansi" not in modes or getattr(self.env, "render_mode", None):
            return self
        return ExternalGame.from_id(self.name, {**self.options, "render_mode": "ansi"})

    def play(self, choosers: Sequence[Chooser], seed: int | None = None) -> Episode:
        with self._using_env():
            return play_episode(self.env, self.seats, choosers, seed)

    def seat_observing(self, observation: Any) -> int | None:
        """Return the seat to move, if the environment is now showing it this observation."""
        if not getattr(self.env.unwrapped, "agents", None):
            return None
        seat, flatten = self.seats.names.index(self.env.agent_selection), self.seats.flatten
        is_shown = np.array_equal(flatten(self.env.last()[0], seat), flatten(observation, seat))
        return seat if is_shown else None

    @contextmanager
    def _using_env(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except UnfitError as fault:
                raise InputError(f"{self.name} {fault}. {_NEEDS}") from None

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
    presets = {"render_mode": None, **spec.kwargs}
    return Options.check(name, given, *filter(None, [creator, inner]), presets=presets)


def _check_spaces(env: Any) -> None:
    names = getattr(env, "possible_agents", ())
    if len(names) != 2:
        raise UnfitError(f"has {len(names) or 'no fixed'} player{'s' * (len(names) != 1)}")
    for name in names:
        if not isinstance(actions := env.action_space(name), spaces.Discrete):
            raise UnfitError(f"has the action space {describe(actions)}")
        if not (seen := env.observation_space(name)).is_np_flattenable:
            raise UnfitError(f"has the observation space {describe(seen)}, which has no fixed size")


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
