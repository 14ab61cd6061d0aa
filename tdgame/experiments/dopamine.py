"""The TD error as the dopamine signal of classical conditioning."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdgame.api.predict import predict
from tdgame.experiments.finding import Finding
from tdgame.plots.chart import Chart, Line

_TRIALS, _LEARNED = 100, 70  # from that trial on, it counts as learned
_GROUPS = "first reward", "learned, rewarded", "learned, withheld"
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
    late = number >= _LEARNED
    groups = paid & (paid.cumsum(axis=1) == 1), paid & late, ~paid & late
    shapes = {
        name: delta[group].mean(axis=0)
        for name, group in zip(_GROUPS, groups, strict=True)
        if group.any()
    }
    figures = {
        name: {"δ at the cue": shape[_CUE], "δ at the reward": shape[_REWARD]}
        for name, shape in shapes.items()
    }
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
        _verdict(shapes),
        figures,
        [
            Chart("Within a trial", clock, "TD error δ", within),
            Chart("Over the trials", "trial", "TD error δ", across),
        ],
    )


def _trials(steps: NDArray[Any]) -> NDArray[Any]:
    """Cut out each trial's steps around its cue. A step's δ is felt on arriving after it."""
    cues = np.flatnonzero(steps["state"] == 1) - 1
    trials: NDArray[Any] = steps[cues[:, None] + _TIMES]
    at_once = trials["episode"] != np.arange(len(cues))[:, None]  # there was no wait to show
    trials["td_error"][at_once] = 0
    return trials


def _verdict(shapes: dict[str, Any]) -> str:
    first, learned, withheld = (shapes.get(name) for name in _GROUPS)
    if first is None or learned is None:
        return "Too few trials were rewarded to tell."
    verb = "moves from the reward to" if learned[_CUE] > learned[_REWARD] else "does not move to"
    sentence = (
        f"The TD error {verb} the cue: at the reward it goes from {first[_REWARD]:.2f} to "
        f"{learned[_REWARD]:.2f}, and at the cue from {first[_CUE]:.2f} to {learned[_CUE]:.2f}."
    )
    if withheld is None:
        return sentence
    dip = f"dips to {withheld[_REWARD]:.2f}" if withheld[_REWARD] < 0 else "does not dip"
    return f"{sentence} When the reward is withheld, it {dip}."
