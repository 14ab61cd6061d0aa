"""A Gymnasium environment as a task."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec, get_env_id, load_env_creator
from gymnasium.envs.toy_text import TaxiEnv
from gymnasium.wrappers import TimeLimit

from tdgame.core.arrays import Ints
from tdgame.core.errors import InputError, unknown
from tdgame.core.options import Options
from tdgame.core.task import Task
from tdgame.gym.fingerprint import random_steps, stepped_fingerprint, table_fingerprint
from tdgame.gym.masks import MaskInInfo
from tdgame.gym.numbering import MISFIT, numbering
from tdgame.gym.transitions import Transitions, horizon, is_plain, layers, read_transitions
from tdgame.plugins.registry import GAMES, installed
from tdgame.plugins.tracebacks import one_line

Env = gymnasium.Env[Any, Any]
MAX_ACTIONS = 2**20


class GymTask(Task):
    kind = "gymnasium"
    default_learner = "q-learning"

    def __init__(self, env: Env, name: str) -> None:
        if (actions := numbering(env.action_space, MAX_ACTIONS)) is None:
            raise InputError(
                f"{name} has the action space {describe(env.action_space)}, and tdgame can learn "
                f"up to {MAX_ACTIONS:,} distinct actions. Choose another task, or wrap it: "
                "gymnasium.wrappers.DiscretizeAction makes a Box finite."
            )
        has_masks = env.has_wrapper_attr("action_masks")
        self.env, self.name = MaskInInfo(env) if has_masks else env, name
        # Learners number the actions from 0 to `actions` − 1, whatever the space.
        self.actions, self.action_shape = actions.size, actions.shape
        self.action, self._actions = actions.element, actions
        # Taxi's mask marks the actions that change the state. The others are legal too.
        self._reads_info = not isinstance(env.unwrapped, TaxiEnv)
        limits = [layer._max_episode_steps for layer in layers(env) if isinstance(layer, TimeLimit)]
        self.limit: int | None = min(limits, default=None)

    @classmethod
    def find(cls, task: str | Env, options: Mapping[str, Any] | None = None) -> GymTask:
        """Return the task for an id, a `module:Id` or an environment object."""
        if isinstance(task, str):
            return cls._from_id(task.strip(), options or {})
        if not isinstance(task, gymnasium.Env):
            raise InputError(f"A {type(task).__name__} is not a task. Give an id, or one Env.")
        if options:
            raise InputError("An environment object takes no options. Pass them when you make it.")
        return cls._from_object(task)

    @cached_property
    def transitions(self) -> Transitions | None:
        """The task's model, if it is certainly the same process as `env.step`."""
        return read_transitions(self.env, self.limit)

    @cached_property
    def fingerprint(self) -> Mapping[str, str]:
        if self.transitions:
            return table_fingerprint(self.transitions)
        if (source := self.source) is None:
            return {}  # stepping the user's own object would show in its wrappers
        return stepped_fingerprint(self.env, lambda: random_steps(self.find(source, self.options)))

    @property
    def horizon(self) -> int:
        return horizon(self.limit)

    def action_number(self, action: Any) -> int:
        """Undo `action`, which turns a number into what the environment's `step` takes."""
        try:
            return self._actions.number(action)
        except MISFIT:
            space = describe(self.env.action_space)
            raise InputError(f"The action {brief(action)} is not in {space}.") from None

    def allowed(self, observation: Any, info: Any = None) -> Ints | None:
        """Return the numbers of the actions that an `action_mask` allows, or None for all."""
        mask = observation.get("action_mask") if isinstance(observation, dict) else None
        if mask is None and self._reads_info and isinstance(info, dict):
            mask = info.get("action_mask")
        if mask is None:
            return None
        try:
            (numbers,) = self._actions.allowed(mask).nonzero()
        except MISFIT as error:
            raise InputError(
                f"Cannot read {self.name}'s action_mask {brief(mask)}: {one_line(error)} "
                f"Write it as `sample` takes it in {describe(self.env.action_space)}."
            ) from None
        # A mask that allows nothing is usual at a time limit, and gives nothing to choose by.
        return numbers if len(numbers) else None

    def random_action(self, observation: Any, info: Any, rng: np.random.Generator) -> Any:
        if (allowed := self.allowed(observation, info)) is None:
            return self.action(int(rng.random() * self.actions))
        return self.action(int(allowed[int(rng.random() * len(allowed))]))

    def reward(self, given: Any) -> float:
        try:
            return float(given if isinstance(given, float | int) else np.asarray(given).item())
        except (TypeError, ValueError):
            raise InputError(
                f"{self.name} gave the reward {brief(given)}, which is not one number. Make it one "
                "with gymnasium.wrappers.TransformReward."
            ) from None

    def bad_reward(self) -> InputError:
        return InputError(f"{self.name} gave a reward that is not finite. Mend its `step`.")

    def bad_observation(self, observation: Any) -> InputError:
        shown, space = brief(observation), describe(self.env.observation_space)
        return InputError(f"The observation {shown} is not in the task's space, {space}.")

    @classmethod
    def _from_id(cls, typed: str, options: Mapping[str, Any]) -> GymTask:
        module, _, name = typed.rpartition(":")
        if module:
            import_module(module)
        spec = _find_spec(name)
        chosen = _check_options(spec, options)
        task = cls(_make(spec, chosen), spec.id)
        task.identify(spec.id, f"{module}:{spec.id}" if module else spec.id, chosen)
        if chosen.arguments and task.transitions and not task._is(_make(spec, chosen)):
            raise InputError(
                f"With these options {spec.id} is another task each time it is made, so no model "
                "would fit it twice. Give options that fix it, such as a map."
            )
        return task

    @classmethod
    def _from_object(cls, env: Env) -> GymTask:
        made = env.unwrapped.spec
        task = cls(env, made.id if made else type(env.unwrapped).__name__)
        if made and (spec := gymnasium.registry.get(made.id)):
            given = {key: value for key, value in made.kwargs.items() if key != "render_mode"}
            if task.limit != spec.max_episode_steps:
                given["max_episode_steps"] = task.limit or -1
            chosen = Options.of(given, _check_options(spec, made.kwargs).defaults)
            is_fresh = chosen.are_json and is_plain(env) and task._is(_make(spec, chosen))
            task.identify(made.id, made.id if is_fresh else None, chosen)
        return task

    def _is(self, fresh: Env) -> bool:
        """Say whether nobody has altered this task's constants or model from a fresh one's."""
        mine: tuple[Any, ...] = self.transitions or ()
        theirs: tuple[Any, ...] = read_transitions(fresh, self.limit) or ()
        return (
            len(mine) == len(theirs)
            and all(map(np.array_equal, mine, theirs))
            and all(
                np.array_equal(getattr(self.env.unwrapped, key, ()), value)
                for key, value in vars(fresh.unwrapped).items()
                if isinstance(value, float | str) or (isinstance(value, int) and not mine)
            )
        )


def describe(space: gymnasium.Space[Any]) -> str:
    """Name a space in one short line."""
    text = " ".join(str(space).split())
    return text if len(text) <= 70 else f"{type(space).__name__} of shape {space.shape or '(…)'}"


def brief(value: Any) -> str:
    """Show an observation, an action or a mask in one short line."""
    text = " ".join(str(value).split())
    return text if len(text) <= 80 else f"{text[:79]}…"


def import_module(module: str) -> None:
    # As `python -m` would, find a module in the current folder; but after those installed.
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        importlib.import_module(module)
    except Exception as error:  # the user's code can fail in any way
        raise InputError(f"The module {module} does not load: {one_line(error)}") from error


def _find_spec(name: str) -> EnvSpec:
    """Find an id in any letter case. Its namespace may be left out, and so may its version."""
    if name in gymnasium.registry:
        return gymnasium.registry[name]
    specs = sorted(gymnasium.registry.values(), key=lambda spec: spec.version or 0)
    typed = name.lower()
    # Whole ids come first: CliffWalking-v0 is out of date, and not tabular/CliffWalking-v0.
    for bare in False, True:
        ids, latest = {}, {}
        for spec in specs:
            space = None if bare else spec.namespace
            ids[get_env_id(space, spec.name, spec.version).lower()] = spec
            latest[get_env_id(space, spec.name, None).lower()] = spec
        if found := ids.get(typed) or latest.get(typed):
            return found
        if found := latest.get(typed.rpartition("-v")[0]):
            raise InputError(f"{name} is not the current version. Use {found.id}.")
    error = unknown("task", name, [*installed(GAMES), *gymnasium.registry])
    if "Did you mean" in str(error):
        raise error
    raise InputError(f"Unknown task {name!r}. Give a Gymnasium id, or one from: tdgame list")


def _check_options(spec: EnvSpec, given: Mapping[str, Any]) -> Options:
    try:
        entry: Any = spec.entry_point
        constructor = entry if callable(entry) else load_env_creator(entry)
    except Exception as error:  # a package that it needs may be missing
        raise Options().refused(spec.id, one_line(error)) from error
    presets = {"max_episode_steps": spec.max_episode_steps, "disable_env_checker": True}
    return Options.check(spec.id, given, constructor, presets=presets | spec.kwargs)


def _make(spec: EnvSpec, options: Options) -> Env:
    try:
        return gymnasium.make(spec, **{"disable_env_checker": True, **options.arguments})
    except Exception as error:  # the environment's code can fail in any way
        raise options.refused(spec.id, one_line(error).partition(" was raised from")[0]) from error
