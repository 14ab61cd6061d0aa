"""The small tasks of Sutton and Barto's book, as Gymnasium environments."""

import gymnasium

_TASKS = {
    "RandomWalk": ("random_walk", {}),
    "RandomWalk19": ("random_walk", {"states": 19, "left_reward": -1}),
    "WindyGridworld": ("windy_gridworld", {}),
    "MaximizationBias": ("maximization_bias", {}),
    "DynaMaze": ("dyna_maze", {}),
    "Conditioning": ("conditioning", {}),
}


def register() -> None:
    for name, (function, arguments) in _TASKS.items():
        if (full := f"tdgame/{name}-v0") not in gymnasium.registry:
            gymnasium.register(full, f"{__name__}.tasks:{function}", kwargs=arguments)
