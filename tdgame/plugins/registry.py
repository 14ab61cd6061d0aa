"""Finds games and agents: by entry point, built-in or not, and in Python files."""

import inspect
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, cast

import numpy as np

from tdgame.board.board import Board
from tdgame.core.agent import Agent, Learner
from tdgame.core.errors import InputError, unknown
from tdgame.core.game import Game
from tdgame.core.options import Options
from tdgame.core.paths import typed_path
from tdgame.plugins.files import import_file
from tdgame.plugins.tracebacks import blame, installed_packages, one_line

GAMES, AGENTS = "tdgame.games", "tdgame.agents"
_games: dict[tuple[type, str, str], Game] = {}  # each is built, and its rules compiled, only once


@cache
def installed(group: str) -> dict[str, EntryPoint]:
    """Name what is installed, without importing it: a broken plugin harms only its own users."""
    return {point.name.lower(): point for point in entry_points(group=group)}


def is_file(name: str) -> bool:
    return name.strip().lower().endswith(".py")


def game_class(name: str) -> Any:
    return _find(name.strip(), GAMES, "game", (Board, Game))


def find_game(
    name: str, options: Mapping[str, Any] | None = None, *, validated: bool = True
) -> Game:
    """Find a game. A plugin must first pass a brief check, before compiled code trusts it."""
    source = name.strip() if is_file(name) else name.strip().lower()
    kind = game_class(name)
    chosen = Options.check(source, options or {}, kind)
    key = kind, source, repr(chosen.as_json())
    if (game := _games.get(key)) is None or not chosen.are_json:
        game = _build(kind, source, chosen)
        game.identify(_name_of(kind, source), source, chosen)
        game.remake = partial(find_game, source, chosen.arguments)
        if chosen.are_json:
            _games[key] = game
    if validated and _is_plugin(kind.__module__):
        from tdgame.plugins.validation import validate_game

        validate_game(game)
    return game


def adopt_game(game: Game) -> Game:
    """Describe a game that the user's program built, and check it as a plugin would be."""
    if game.remake.func in (find_game, adopt_board):
        return game
    kind, point = type(game), installed(GAMES).get(game.name)
    is_installed = point is not None and point.value == f"{kind.__module__}:{kind.__qualname__}"
    chosen = Options.of_call(kind, game.remake.args, game.remake.keywords)
    game.identify(game.name, game.name if is_installed else None, chosen)
    if not kind.__module__.startswith("tdgame."):
        from tdgame.plugins.validation import validate_game

        validate_game(game)
    return game


def adopt_board(board: Board | type[Board], options: Mapping[str, Any] | None = None) -> Game:
    """Make the game of a Board class, or of a new Board, from the user's program."""
    kind = board if isinstance(board, type) else type(board)
    made_with = Options() if isinstance(board, type) else Options.of_call(kind, *board._made_with)
    chosen = Options.check(kind.__name__, {**made_with.arguments, **(options or {})}, kind)
    key = kind, "", repr(chosen.as_json())
    if (game := _games.get(key)) is None or not chosen.are_json:
        game = _build(kind, kind.__name__, chosen)
        game.identify(str(vars(kind).get("name", kind.__name__)).lower(), None, chosen)
        game.remake = partial(adopt_board, kind, chosen.arguments)
        if chosen.are_json:
            _games[key] = game
    if isinstance(board, Board) and not options:
        from tdgame.board.game import BoardGame

        if not np.array_equal(cast(BoardGame, game).state_of(board), game.start):
            raise InputError(
                f"This {kind.__name__} has changed since it was made. Pass a new one, and set it "
                "up through the options of __init__."
            )
    return game


def find_agent(name: str) -> type[Agent] | type[Learner]:
    kind: type[Agent] | type[Learner] = _find(name.strip(), AGENTS, "agent", (Agent, Learner))
    if inspect.isabstract(kind) and issubclass(kind, Agent) and _is_plugin(kind.__module__):
        raise InputError(f"The agent {name} must define act, or be a tdgame.Player.")
    return kind


def _is_plugin(module: str) -> bool:
    return not module.startswith("tdgame.")


def _build(kind: type[Game | Board], source: str, options: Options) -> Game:
    if issubclass(kind, Board):
        from tdgame.board.game import BoardGame

        return BoardGame(kind, options.arguments)
    if not options.arguments:
        with _loading("game", source):
            return kind()
    try:
        return kind(**options.arguments)
    except InputError:
        raise
    except Exception as error:  # the constructor may refuse its options in any way
        raise options.refused(source, str(blame(error) or one_line(error))) from error


def _name_of(kind: type, source: str) -> str:
    if not is_file(source):
        return source
    name = str(vars(kind).get("name", Path(source).stem)).lower()
    twin = installed(GAMES).get(name)
    # A file's models must never be taken for those of the built-in game of the same name.
    return f"{name}.py" if twin and not _is_plugin(twin.module) else name


def _find(name: str, group: str, noun: str, bases: tuple[type, ...]) -> Any:
    if is_file(name) and not typed_path(name).is_file():
        raise InputError(f"There is no file {name}.")
    if not is_file(name) and name.lower() not in installed(group):
        raise unknown(noun, name, installed(group))
    with _loading(noun, name):
        if is_file(name):
            module = import_file(typed_path(name))
            defined = inspect.getmembers(module, inspect.isclass)
            found = {kind for _, kind in defined if kind.__module__ == module.__name__}
        else:
            point = installed(group)[name.lower()]
            installed_packages.update({point.module.partition(".")[0]} - {"tdgame"})
            found = {point.load()}
    found = {kind for kind in found if inspect.isclass(kind) and issubclass(kind, bases)}
    found -= {base for kind in found for base in kind.__mro__[1:]}
    found = {kind for kind in found if issubclass(kind, Learner)} or found  # not its agent
    if not found and Agent in bases and is_file(name):
        from tdgame.plugins.act import class_of

        if not callable(act := getattr(module, "act", None)):
            raise InputError(
                f"{name} must define act(observation), or a subclass of tdgame.Player."
            )
        return class_of(act)
    if not found and is_file(name) and hasattr(module, "act"):
        raise InputError(f"{name} is an agent. Name the game first: tdgame check GAME {name}")
    if len(found) != 1:
        named = "tdgame.Board or tdgame.Game" if Game in bases else "tdgame.Agent"
        raise InputError(f"{name} must define one subclass of {named}, not {len(found)}.")
    return found.pop()


@contextmanager
def _loading(noun: str, name: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:  # a plugin can fail in any way
        cause = blame(error) or one_line(error)
        raise InputError(f"The {noun} {name} does not load: {cause}") from error
