"""Shows an agent doing a single-agent task: as a film on a terminal, and as a log in a pipe."""

import time
from contextlib import closing, nullcontext
from typing import Any

import gymnasium
import numpy as np
from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from tdgame.core.agent import Agent
from tdgame.core.gym.episodes import episode, seed_agent
from tdgame.core.gym.task import GymTask
from tdgame.core.task import Task

_LONGEST = 1000  # steps, for a task without a time limit: nobody watches more


def replay(task: Task, agent: Agent, *, seed: int | None = None) -> None:
    assert isinstance(task, GymTask)
    console = Console(markup=False, highlight=False, emoji=False)
    live = Live(console=console, auto_refresh=False) if console.is_terminal else None
    shown = _rendering(task, pictures=bool(live and console.color_system))
    pause = 1 / shown.env.metadata.get("render_fps", 10)
    console.print(f"{agent.name} on {task.name}", style="bold")
    seed_agent(agent, seed)
    total, ending = 0.0, "the cap on steps, since the task has no limit"
    with live or nullcontext(), nullcontext() if shown is task else closing(shown.env):
        for number, step in enumerate(episode(shown, agent, seed), 1):
            began, total = time.perf_counter(), total + step.reward
            status = (
                f"step {number}: action {step.action}, reward {step.reward:g}, return {total:g}"
            )
            picture = _picture(shown.env, step.observation, console)
            if live:
                live.update(Group(picture, Text(status)), refresh=True)
                time.sleep(max(0, began + pause - time.perf_counter()))
            else:
                console.print(status, picture, sep="\n", soft_wrap=True)
            if step.over:
                ending = "the end of the episode" if step.terminated else "the time limit"
            if number == _LONGEST and not task.limit:
                break
    console.print(f"A return of {total:g} in {number:,} steps, up to {ending}.", soft_wrap=True)


def _rendering(task: GymTask, *, pictures: bool) -> GymTask:
    """Make the task again in the best mode that it can be shown in. An object keeps its own."""
    wanted = ["ansi", *["rgb_array"] * pictures]
    modes = [mode for mode in wanted if mode in task.env.metadata.get("render_modes", ())]
    if not modes or (task.is_object and not task.known_by_name):
        return task
    return GymTask.find(task.argument, {**task.options, "render_mode": modes[0]})


def _picture(env: gymnasium.Env[Any, Any], observation: Any, console: Console) -> Text:
    frame: Any = env.render() if env.render_mode in ("ansi", "rgb_array") else None
    if isinstance(frame, np.ndarray) and console.color_system:
        return _blocks(frame, min(console.width, 80), 2 * max(console.height - 4, 4))
    if not isinstance(frame, str):
        return Text(f"  observation {observation}")
    text = Text.from_ansi(frame.strip("\n"))
    if not console.color_system:  # Gymnasium marks the agent only by a background colour
        marked = {span.start for span in text.spans if getattr(span.style, "bgcolor", None)}
        return Text("".join("@" if k in marked else c for k, c in enumerate(text.plain)))
    return text


def _blocks(frame: Any, width: int, height: int) -> Text:
    """Draw an image in half blocks, each of which is two square pixels."""
    from PIL import Image

    image = Image.fromarray(frame)
    image.thumbnail((width, height))
    pixels, text = np.asarray(image).tolist(), Text()
    for upper, lower in zip(pixels[::2], pixels[1::2], strict=False):
        for above, below in zip(upper, lower, strict=True):
            text.append("▀", "rgb({},{},{}) on rgb({},{},{})".format(*above[:3], *below[:3]))
        text.append("\n")
    return text[:-1]
