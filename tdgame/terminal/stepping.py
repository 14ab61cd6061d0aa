"""Play in someone else's environment, where a move is the number of an action."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from rich.text import Text

from tdgame.aec.actors import chooser
from tdgame.aec.episode import TimeStep
from tdgame.aec.external import ExternalGame
from tdgame.core.agent import Agent
from tdgame.session.session import Score

from .screen import NO, QUIT, YES, Screen
from .wording import describe_score

_HELP = "Type the number of an action. Or type undo, help or quit."
_MARKS = ".XO"  # for no plane, the first and the second


class _UndoError(Exception):
    pass


def play_environment(
    game: ExternalGame, agent: Agent, first: bool | None, seed: int | None
) -> Score:
    """Play until `quit` or the end of the input. `first` takes the environment's first seat."""
    screen, score, rng = Screen(), Score(), np.random.default_rng(seed)
    game = game.with_text()
    screen.say(f"{game.name} against {agent.name}.", "bold")
    screen.say(_HELP)
    with suppress(EOFError):
        while True:
            seat = int(rng.integers(2) if first is None else not first)
            screen.say(f"\nYou are {game.seats.names[seat]}.", "bold")
            points = _SteppedGame(game, agent, screen, rng).play(seat)
            score = score.after(points)
            word = "win" if points > 0 else "lose" if points < 0 else "draw"
            screen.say_result(f"You {word}: {points:+zg}.", points, score)
            while (answer := screen.ask("Play again? (yes or no) ").lower()) not in YES:
                if answer in NO + QUIT:
                    raise EOFError
    screen.say(describe_score(score))
    return score


class _SteppedGame:
    """One game. Undo replays it from its seed, since the environment cannot step back."""

    def __init__(self, game: ExternalGame, agent: Agent, screen: Screen, rng: np.random.Generator):
        self.game, self.screen, self.name = game, screen, agent.name
        self.opponent, self.seed = chooser(agent, rng), int(rng.integers(2**31))
        self.played: list[int] = []
        self.replay: list[int] = []
        self.choices: list[int] = []  # where in `played` the person's actions are

    def play(self, seat: int) -> float:
        choosers = [self._agent, self._person] if seat else [self._person, self._agent]
        while True:
            try:
                points = self.game.play(choosers, self.seed).points
            except _UndoError:
                self.played = self.played[: self.choices.pop()]
                self.replay = self.played[::-1]
            else:
                return -points if seat else points

    def _agent(self, timestep: TimeStep) -> int | None:
        if self.replay:
            return self.replay.pop()
        if (action := self.opponent(timestep)) is not None:
            self.screen.say(f"{self.name} plays {action}.")
            self.played.append(action)
        return action

    def _person(self, timestep: TimeStep) -> int | None:
        if self.replay:
            return self.replay.pop()
        env = self.game.env
        rendering = env.render() if getattr(env, "render_mode", None) == "ansi" else None
        self.screen.say(Text.from_ansi(f"\n{rendering or _picture(timestep.observation)}"))
        if timestep.over:
            return None
        action = self._ask([str(action) for action in timestep.legal])
        self.choices.append(len(self.played))
        self.played.append(action)
        return action

    def _ask(self, legal: list[str]) -> int:
        self.screen.say(f"Legal actions: {', '.join(legal)}")
        while (typed := self.screen.ask("Your move: ").lower()) not in legal:
            if typed in QUIT:
                raise EOFError
            if typed == "undo" and self.choices:
                raise _UndoError
            if typed in ("help", "?"):
                self.screen.say(_HELP)
            else:
                why = {
                    "undo": "You have no move to take back.",
                    "hint": "A hint needs the rules, and this environment can only be stepped.",
                }
                illegal = f"{typed!r} is not legal here. Choose from {', '.join(legal)}."
                self.screen.say(why.get(typed, illegal), "red")
        return int(typed)


def _picture(observation: Any) -> str:
    if isinstance(observation, Mapping):
        parts = {name: part for name, part in observation.items() if name != "action_mask"}
        return "\n".join(f"{name}:\n" * (len(parts) > 1) + _picture(p) for name, p in parts.items())
    if not isinstance(observation, np.ndarray) or observation.ndim != 3:
        return str(observation)
    if observation.shape[2] == 2 and np.isin(observation, (0, 1)).all():
        cells = observation.astype(int) @ [1, 2]
        if cells.max() < len(_MARKS):
            rows = (" ".join(_MARKS[cell] for cell in row) for row in cells)
            return "\n".join([*rows, "X is the observation's first plane, and O its second."])
    return str(np.moveaxis(observation, 2, 0))
