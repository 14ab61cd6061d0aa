"""A training run's learning curve."""

import os

from matplotlib.ticker import EngFormatter

from tdgame.core.errors import InputError
from tdgame.plots.figure import figure
from tdgame.storage.model import Model


def draw_run(model: Model, file: str | os.PathLike[str]) -> None:
    run = model.run
    if run is None:
        raise InputError("That model is an exact solution, so it has no learning curve.")
    by_episodes = run.episodes >= len(run.curve)  # a continuing task has none to count
    with figure(file) as drawing:
        axes = drawing.subplots()
        axes.plot(
            [point.episodes if by_episodes else point.steps for point in run.curve],
            [point.strength for point in run.curve],
            marker="." if len(run.curve) < 60 else "",
        )
        if "against" in run.measure:  # self-play gains most of its strength at the very start
            axes.set_xscale("log")
            axes.axhline(0, color="0.4", linewidth=0.8, linestyle="--")
        axes.set_title(f"{model.agent} learning {model.task} in {run.seconds:.3g} s")
        axes.set(xlabel="episodes" if by_episodes else "steps", ylabel=run.measure)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
