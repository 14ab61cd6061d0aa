"""Compiles a `Game` whose rules are plain Python, as a Board's are compiled."""

from __future__ import annotations

from itertools import islice
from typing import Any

import numpy as np

from tdgame.board.compiled import SIGNATURES, Fallback
from tdgame.board.compiler.program import translate
from tdgame.board.dependencies import translated
from tdgame.board.source import Line, blamed
from tdgame.core.arrays import State
from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.core.moves import Rules
from tdgame.search.simulate import random_play

_GAMES, _TURNS = 4, 50


class PlainRules(Rules):
    """When compiled rules fail, Python plays the position again to name the author's line."""

    def __init__(self, game: Game, python: dict[str, Any], fallback: Fallback) -> None:
        super().__init__(game)
        self.python, self.fallback = python, fallback

    def broken(self, state: State) -> InputError:
        self.fallback.raise_interrupt()
        try:
            for roll in range(len(self.game.rolls)):
                _turn(self.game, self.python, state, roll)
        except Exception as error:
            raise blamed(error, self.python["moves"]) from error
        return super().broken(state)

    def difference(self, turn: tuple[State, int]) -> Line | None:
        """Point at the function that gives another answer compiled, if any."""
        functions = {name: getattr(self.game, name) for name in self.python}
        answers = _turn(self.game, self.python, *turn), _turn(self.game, functions, *turn)
        for name, expected, found in zip(self.python, *answers, strict=True):
            if expected != found:
                return Line.of(self.python[name])
        return None


def compile_game(game: Game) -> None:
    """Replace the game's `moves` and `outcome`, unless they turn out to need Python."""
    python = {"moves": game.moves, "outcome": game.outcome}
    is_tried = isinstance(game.rules, PlainRules)
    if is_tried or not all(hasattr(function, "__code__") for function in python.values()):
        return
    states = np.concatenate(list(islice(random_play(game, _GAMES), _TURNS)))
    turns = list(
        zip(states, game.throw(np.random.default_rng(0).random(len(states))).tolist(), strict=True)
    )
    programs = translated(
        [(getattr(f, "__func__", f), _constants(f)) for f in python.values()],
        lambda: {n: translate(f, [], SIGNATURES[n], Line.of(f)) for n, f in python.items()},
    )
    fallback = Fallback(f"{type(game).__module__}:{type(game).__qualname__} {game.options}")
    vars(game).update(fallback.link(programs, python))
    rules = vars(game)["rules"] = PlainRules(game, python, fallback)
    if not fallback.try_out(turns, rules.difference):
        vars(game).update(python)
        vars(game)["rules"] = PlainRules(game, python, fallback)


def in_python(game: Game) -> Game:
    """Return the game as it was before `compile_game`."""
    if not isinstance(vars(game).get("rules"), PlainRules):
        return game
    twin, derived = object.__new__(type(game)), ("rules", "notation", "controls")
    vars(twin).update({name: value for name, value in vars(game).items() if name not in derived})
    vars(twin).update(vars(game)["rules"].python)
    return twin


def _constants(function: Any) -> Any:
    """Return what a method can read of its game."""
    game = getattr(function, "__self__", None)
    derived = ("rules", "notation", "controls", "remake", "options", "defaults")
    return game and (type(game), {n: v for n, v in vars(game).items() if n not in derived})


def _turn(game: Game, functions: dict[str, Any], state: State, roll: int) -> tuple[Any, Any]:
    after = np.zeros((2 * game.max_moves, len(state)), np.int8)
    again = np.zeros(len(after), bool)
    count = max(0, functions["moves"](state.copy(), roll, after, again))
    outcomes = [int(functions["outcome"](row)) for row in after[:count]]
    return (after[:count].tobytes(), again[:count].tobytes()), outcomes
