"""What the two seats of a PettingZoo environment observe, and which actions they have."""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from tdgame.aec.game_env import GameEnv
from tdgame.core.errors import InputError

_LONG_TEXT = 1000  # characters; a longer Text space is known by a hash, as flattening pads it
_HASH_BYTES = 12


class Seats:
    """The spaces of both seats, which may differ. A seat is 0 or 1."""

    def __init__(self, env: Any) -> None:
        self.names = list(env.possible_agents)
        self.spaces = [_in_stored_order(env, env.observation_space(name)) for name in self.names]
        moves = [env.action_space(name) for name in self.names]
        self.actions = [range(int(m.start), int(m.start + m.n)) for m in moves]
        self._observe_alike = self.spaces[0] == self.spaces[1]
        self.alike = self._observe_alike and moves[0] == moves[1]
        hashed = [isinstance(s, spaces.Text) and s.max_length > _LONG_TEXT for s in self.spaces]
        self.is_hashed = any(hashed)  # if so, only a table can learn from `flatten`
        self._sizes = [_HASH_BYTES if self.is_hashed else spaces.flatdim(s) for s in self.spaces]
        self.size = self._sizes[0] if self._observe_alike else sum(self._sizes)

    def legal(self, seat: int, observation: Any, info: Mapping[str, Any]) -> list[int]:
        """Read the mask from the observation, else from the info. Without one, all is legal."""
        actions = self.actions[seat]
        if isinstance(observation, Mapping) and "action_mask" in observation:
            mask = observation["action_mask"]
        elif "action_mask" in info:
            mask = info["action_mask"]
        else:
            return list(actions)
        if len(mask) != len(actions):
            raise InputError(f"The action_mask of {self.names[seat]} needs {len(actions)} flags.")
        return [actions[flag] for flag in np.nonzero(mask)[0].tolist()]

    def flatten(self, observation: Any, seat: int) -> Any:
        """Return `size` numbers. Seats with different spaces each fill their own part."""
        if self.is_hashed:
            digest = hashlib.blake2b(str(observation).encode(), digest_size=_HASH_BYTES).digest()
            flat: Any = np.frombuffer(digest, np.int8)
        else:
            flat = spaces.flatten(self.spaces[seat], observation)
        if self._observe_alike:
            return flat
        blank = np.zeros(self._sizes[1 - seat], flat.dtype)
        return np.concatenate([blank, flat] if seat else [flat, blank])

    def fits(self, seat: int, observation: Any, info: Mapping[str, Any]) -> bool:
        """Say whether a seat could have been shown this."""
        try:
            self.legal(seat, observation, info)
            return len(self.flatten(observation, seat)) == self.size
        except (InputError, LookupError, TypeError, ValueError):
            return False


def _in_stored_order(env: Any, space: Any) -> Any:
    """Models of our own environments, wrapped or not, have the mask after the observation."""
    if isinstance(env.unwrapped, GameEnv) and isinstance(space, spaces.Dict):
        return spaces.Dict(sorted(space.items(), key=lambda part: part[0] != "observation"))
    return space
