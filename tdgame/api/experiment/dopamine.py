"""The TD error as the dopamine signal of classical conditioning."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdgame.api.experiment.finding import Finding
from tdgame.api.predict import predict
from tdgame.plots.chart import Chart, Line

_TRIALS, _LEARNED = 100, 70  # from that trial on, it counts as learned
_DELAY = 5
_TIMES = np.arange(-1, _DELAY + 3)  # from a step before the cue to the end of the trial
_CUE, _REWARD = 1, 1 + _DELAY  # their places in _TIMES


def dopamine(**given: Any) -> Finding:
    """`given` may have the factors `positive` and `negative`."""
    found = predict(
        "tdgame/Conditioning-v0",
        options={"delay": _DELAY},
        episodes=_TRIALS,
        alpha=0.2,
        record=True,
        **given,
    )
    trials = np.array([_trials(steps) for steps in found.history])  # by run, trial and time
    delta, paid = trials["td_error"], trials["reward"][:, :, _REWARD] > 0
    number = np.arange(_TRIALS)
    first = paid & (paid.cumsum(axis=1) == 1)
    groups = {
        "first reward": first,
        "learned, rewarded": paid & (number >= _LEARNED),
        "learned, withheld": ~paid & (number >= _LEARNED),
    }
    shapes = {name: delta[group].mean(axis=0) for name, group in groups.items() if group.any()}
    figures = {
        name: {"δ at the cue": shape[_CUE], "δ at the reward": shape[_REWARD]}
        for name, shape in shapes.items()
    }
    sentence = " ".join(
        f"{name.capitalize()}: δ is {shape[_CUE]:+.2f} at the cue and {shape[_REWARD]:+.2f} when "
        "the reward is due."
        for name, shape in shapes.items()
    )
    at_reward = (delta[:, :, _REWARD] * paid).sum(axis=0) / np.maximum(paid.sum(axis=0), 1)
    across = [
        Line("at the cue", number + 1, delta[:, :, _CUE].mean(axis=0)),
        Line("at the reward, when it comes", number + 1, at_reward),
    ]
    within = [Line(name, _TIMES, y, dashed="withheld" in name) for name, y in shapes.items()]
    gains = found.settings["positive"], found.settings["negative"]
    drug = "" if gains == (1, 1) else ", positive errors × {:g} and negative × {:g}".format(*gains)
    clock = f"steps after the cue (the reward is due at {_DELAY})"
    return Finding(
        f"The TD error in conditioning (Section 15.6){drug}",
        f"{_verdict(shapes)} {sentence}".strip(),
        figures,
        [
            Chart("Within a trial", clock, "TD error δ", within),
            Chart("Over the trials", "trial", "TD error δ", across),
        ],
    )


def _trials(steps: NDArray[Any]) -> NDArray[Any]:
    """Cut out each trial's steps around its cue. A step's δ is felt on arriving after it."""
    cues = np.flatnonzero(steps["state"] == 1) - 1
    trials = steps[cues[:, None] + _TIMES]
    at_once = trials["episode"] != np.arange(len(cues))[:, None]  # there was no wait to show
    trials["td_error"][at_once] = 0
    return trials


def _verdict(shapes: dict[str, Any]) -> str:
    learned, withheld = shapes.get("learned, rewarded"), shapes.get("learned, withheld")
    if learned is None or learned[_CUE] <= learned[_REWARD]:
        return "The TD error stays with the reward."
    dips = withheld is not None and withheld[_REWARD] < 0
    return f"The TD error moves from the reward to its cue{', and dips without the reward' * dips}."
