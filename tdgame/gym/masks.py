"""Masks as Stable-Baselines3's MaskablePPO takes them: from the method `action_masks()`."""

from typing import Any

import gymnasium


class MaskInInfo(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Adds the mask to each `info`, where the learners look for it."""

    def reset(self, **arguments: Any) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(**arguments)
        return observation, self._with_mask(info)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        info = info if terminated else self._with_mask(info)
        return observation, reward, terminated, truncated, info

    def _with_mask(self, info: dict[str, Any]) -> dict[str, Any]:
        masks = self.env.get_wrapper_attr("action_masks")
        return {"action_mask": masks() if callable(masks) else masks, **info}
