"""Shows an agent doing a single-agent task: as a film on a terminal, and as a log in a pipe."""

import os
import time
from contextlib import ExitStack
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict
from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from tdgame.core.agent import Agent
from tdgame.core.console import stdout_console
from tdgame.core.task import Task
from tdgame.gym.episodes import episode, seed_agent
from tdgame.gym.task import GymTask, brief

_LONGEST = 1000  # steps, for a task without a time limit: nobody watches more


def replay(task: Task, agent: Agent, *, seed: int | None = None) -> None:
    assert isinstance(task, GymTask)
    console = stdout_console()
    live = Live(console=console, auto_refresh=False) if console.is_terminal else None
    shown = _rendering(task, pictures=bool(live and console.color_system))
    pause = 1 / shown.env.metadata.get("render_fps", 10)
    console.print(f"{agent.name} on {task.name}", style="bold")
    seed_agent(agent, seed)
    total, ending = 0.0, "the cap on steps"
    with ExitStack() as stack:
        if shown is not task:
            if "SDL_VIDEODRIVER" not in os.environ:  # pygame draws for us, and needs no screen
                os.environ["SDL_VIDEODRIVER"] = "dummy"
                stack.callback(os.environ.pop, "SDL_VIDEODRIVER")
            stack.callback(shown.env.close)
        if live:
            stack.enter_context(live)
        for number, step in enumerate(episode(shown, agent, seed), 1):
            began, total = time.perf_counter(), total + step.reward
            picture = _picture(shown.env, console)
            saw = "" if picture else f"saw {brief(step.observation)}, "
            result = f"action {step.action}, reward {step.reward:g}, return {total:g}"
            status = f"step {number}: {saw}{result}"
            if live and picture:
                live.update(Group(picture, Text(status)), refresh=True)
                time.sleep(max(0, began + pause - time.perf_counter()))
            else:
                console.print(*filter(None, [status, picture]), sep="\n", soft_wrap=True)
            if step.over:
                ending = "the end of the episode" if step.terminated else "the time limit"
            if number == _LONGEST and not task.limit:
                break
    console.print(f"A return of {total:g} in {number:,} steps, up to {ending}.", soft_wrap=True)


def _rendering(task: GymTask, *, pictures: bool) -> GymTask:
    """Make the task again in the best mode that it can be shown in. An object keeps its own."""
    # An image this coarse shows motion well, and cards or writing not at all.
    pictures = pictures and isinstance(task.env.observation_space, Box | Dict)
    wanted = ["ansi", *["rgb_array"] * pictures]
    modes = [mode for mode in wanted if mode in task.env.metadata.get("render_modes", ())]
    if not modes or task.source is None:
        return task
    return GymTask.find(task.argument, {**task.options, "render_mode": modes[0]})


def _picture(env: gymnasium.Env[Any, Any], console: Console) -> Text | None:
    frame: Any = env.render() if env.render_mode in ("ansi", "rgb_array") else None
    if isinstance(frame, np.ndarray) and console.color_system:
        return _blocks(frame, min(console.width, 80), 2 * max(console.height - 4, 4))
    if not isinstance(frame, str):
        return None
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
