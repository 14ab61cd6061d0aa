"""Any game as a PettingZoo environment, on the rules that training uses."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete
from pettingzoo import AECEnv

from tdgame.core import perspective
from tdgame.core.arrays import State
from tdgame.core.controls import Move, Turn
from tdgame.core.errors import IllegalMoveError, InputError, unknown
from tdgame.core.game import ONGOING, Game
from tdgame.plugins.registry import find_game

if TYPE_CHECKING:
    from rich.text import Text

_RENDER_MODES = ["ansi", "human", "rgb_array"]
_THROWS = 64  # rolls drawn at once
_SPARE_COLUMNS = 12  # in an image, for the caption and for what a board gains during a game


def environment_id(game: str) -> str:
    return f"tdgame/{game}-v0"


class GameEnv(AECEnv[str, dict[str, Any], Any]):
    """The first of `possible_agents` moves first, and the points arrive when the game ends."""

    _turn: Turn
    _legal: list[int]  # empty once the game is over

    def __init__(self, game: Game | str, render_mode: str | None = None, **options: Any) -> None:
        if render_mode not in (None, *_RENDER_MODES):
            raise unknown("render mode", str(render_mode), _RENDER_MODES)
        self.game = find_game(game, options) if isinstance(game, str) else game
        self.render_mode = render_mode
        self.metadata = {
            "name": environment_id(self.game.name),
            "render_modes": _RENDER_MODES,
            "is_parallelizable": False,
            "render_fps": 2,
        }
        controls = self.game.controls
        example, actions = controls.example, controls.actions
        self.possible_agents = list(controls.seats)
        self.action_spaces = {seat: Discrete(actions) for seat in controls.seats}
        self.observation_spaces = {
            seat: Dict(  # in the order of PettingZoo's classic games, which flattening follows
                action_mask=Box(0, 1, (actions,), np.int8),
                observation=Box(*controls.bounds, example.shape, example.dtype),
            )
            for seat in controls.seats
        }
        self._rng = np.random.default_rng()
        self._points_by_outcome = perspective.points_by_seat(self.game).T.tolist()
        self._start()

    def observation_space(self, agent: str) -> gymnasium.Space[dict[str, Any]]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None and self.game.has_dice:
            self._rng = np.random.default_rng(seed)
        self._start()
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Any]:
        controls = self.game.controls
        mask = bytearray(controls.actions)
        if agent == self._mover:
            cells = controls.observe(self._turn)
            for action in self._legal:
                mask[action] = 1
        else:
            cells = controls.watch(self._turn.state)
        return {"observation": cells, "action_mask": np.frombuffer(mask, np.int8)}

    def step(self, action: Any) -> None:
        """Take an action. One that is illegal raises, and leaves the game as it was."""
        if not self.agents:
            raise InputError("The game is over. Call reset() to start another.")
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._leave(action)
            return
        controls = self.game.controls
        result = controls.step(self._turn, self._checked(action))
        if isinstance(result, Move):
            self._finish_turn(result)
        else:
            self._turn, self._legal = result, controls.legal(result)
        if self.render_mode == "human":
            self.render()

    def render(self) -> Any:
        if self.render_mode is None:
            gymnasium.logger.warn("Make the environment with a render_mode to render it.")
            return None
        if self.render_mode == "ansi":
            return self._picture().plain
        if self.render_mode == "rgb_array":
            from tdgame.aec.raster import rasterise

            # Every frame has the size of the first, as a video needs.
            lines = self.game.notation.draw(self.game.start).split("\n")
            return rasterise(self._picture(), max(map(len, lines)) + _SPARE_COLUMNS, len(lines) + 1)
        from tdgame.core.console import stdout_console

        stdout_console().print(self._picture(), end="\n\n", soft_wrap=True)
        return None

    def close(self) -> None:
        """There is nothing to release."""

    def _start(self) -> None:
        seats = self.agents = self.possible_agents[:]
        self.rewards = dict.fromkeys(seats, 0.0)
        self._cumulative_rewards = dict.fromkeys(seats, 0.0)
        self.terminations = dict.fromkeys(seats, False)
        self.truncations = dict.fromkeys(seats, False)
        self.infos = {seat: {} for seat in seats}
        self.agent_selection = self._mover = seats[0]
        self._turns = 0
        self._rolls: list[int] = []
        self._begin_turn(np.array(self.game.start, np.int8))

    def _leave(self, action: Any) -> None:
        """Retire the selected agent. If a wrapper ended the game for it alone, end the other's."""
        for seat in self.agents:
            self.truncations[seat] |= not self.terminations[seat]
        self._legal = []
        self._was_dead_step(action)

    def _begin_turn(self, state: State) -> None:
        game = self.game
        if game.has_dice and not self._rolls:
            uniform = self._rng.random(_THROWS if self._turns and not game.odds_vary else 1)
            self._rolls = game.throw(uniform, not self._turns, state[np.newaxis]).tolist()
        self._roll = self._rolls.pop() if self._rolls else 0
        self._turn = game.controls.begin(state, self._roll)
        self._legal = game.controls.legal(self._turn)

    def _finish_turn(self, move: Move) -> None:
        seats = self.possible_agents
        shift = perspective.shift(len(seats), self._turn.state, move.after, move.again)
        seat = (seats.index(self._mover) + shift) % len(seats)
        self.agent_selection = self._mover = seats[seat]
        self._turns += 1
        outcome = self.game.outcome(move.after)
        if outcome == ONGOING and self._turns < self.game.max_turns:
            self._begin_turn(move.after)
            return
        self._turn, self._legal = Turn(move.after, ()), []
        if outcome == ONGOING:
            self.truncations = dict.fromkeys(self.agents, True)
            return
        self.terminations = dict.fromkeys(self.agents, True)
        if len(seats) == 1:
            points = self.game.scores(move.after[np.newaxis])[0].tolist()
        else:
            points = self._points_by_outcome[outcome]
        self.rewards.update(zip(seats[seat:] + seats[:seat], points, strict=True))
        self._accumulate_rewards()

    def _checked(self, action: Any) -> int:
        try:
            if (number := operator.index(action)) in self._legal:
                return number
        except TypeError:
            pass
        raise IllegalMoveError(f"Action {action!r} is not legal here. Choose from {self._legal}.")

    def _picture(self) -> Text:
        """Draw the board for the first agent, with a line on who is to play what."""
        notation, state = self.game.notation, self._turn.state
        board = notation.draw(state, self._mover == self.possible_agents[0])
        if not self._legal:
            return board + "\nGame over"
        marks = notation.marks(state, self._mover == self.possible_agents[0])
        mark = f" ({marks[self.possible_agents.index(self._mover)]})" if marks else ""
        return board + f"\n{self._mover}{mark} to play {self.game.rolls[self._roll].name}".rstrip()


_AS_WRITTEN = dict(vars(GameEnv))


def is_plain(env: object) -> bool:
    """Say whether this is a game's own environment, with nothing wrapped, derived or replaced."""
    return (
        type(env) is GameEnv
        and all(vars(GameEnv).get(k) is v for k, v in _AS_WRITTEN.items())
        and not any(callable(v) for v in vars(env).values())
        and not any(callable(v) for k, v in vars(GameEnv).items() if k not in _AS_WRITTEN)
    )
