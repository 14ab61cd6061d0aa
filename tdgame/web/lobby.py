"""What the page may choose from: games, their options, and opponents."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from tdgame.api.play import find_opponent, find_tutor
from tdgame.core.errors import InputError, unknown
from tdgame.core.game import Game
from tdgame.core.player import Player
from tdgame.lookup.agents import AgentLike, default_agent, load
from tdgame.plugins import registry
from tdgame.search.evaluator import Evaluator
from tdgame.session.levels import LEVELS
from tdgame.session.tutor import Tutor
from tdgame.storage import store


class Lobby:
    """Requests choose by name from what is listed here, and never supply a path."""

    def __init__(self, game: Game, agent: AgentLike | None, level: str | None) -> None:
        self.game, self._level = game, level
        self._players = lru_cache(32)(self._load_players)
        self._default = cache(partial(find_opponent, game, agent, level))
        self._file = getattr(self._default(), "file", None)
        self._versions = self._model_versions()
        self._default_name = level.strip().lower() if level else self._default().name

    def games(self) -> list[str]:
        return list(dict.fromkeys([*registry.installed(registry.GAMES), self.game.name]))

    def find_game(self, name: str, options: Mapping[str, Any] | None = None) -> Game:
        """Return a listed game. The one from the command line starts from its options there."""
        if name not in self.games():
            raise unknown("game", name, self.games())
        game = self.game if name == self.game.name else registry.find_game(name)
        usual = adjustable_options(game)
        for key, value in (options or {}).items():
            if key not in usual or not isinstance(value, int | float):
                raise InputError(f"{name} has no option {key} that the page can set to that.")
        changes = {key: value for key, value in (options or {}).items() if value != usual[key]}
        return registry.find_game(game.argument, {**game.options, **changes}) if changes else game

    def opponents(self, game: Game) -> dict[str, list[str]]:
        """Name the opponents in groups."""
        groups = {
            "Levels": list(LEVELS) if find_evaluator(game) else [],
            "Your models": list(_models(game)),
            "Others": ["mcts", "random"],
        }
        default = self.default_opponent()
        if game is self.game and not any(default in names for names in groups.values()):
            groups["Others"].insert(0, default)
        return groups

    def default_opponent(self) -> str:
        """Name the opponent that the command line asks for."""
        self._notice_new_models()
        return self._default_name

    def players(self, game: Game, opponent: str) -> tuple[Player, Tutor | None]:
        """Return the opponent and the tutor, as their models are on disk now."""
        self._notice_new_models()
        return self._players(game, opponent)

    def _load_players(self, game: Game, name: str) -> tuple[Player, Tutor | None]:
        # The default opponent changes as models are trained, and its sessions must go on.
        names = [name for group in self.opponents(game).values() for name in group]
        if name not in (*names, "pretrained", "trained", *(p.stem for p in _models(game).values())):
            raise unknown("opponent", name, names)
        if game is self.game and name == self._default_name:
            opponent = self._default()
        elif name in LEVELS:
            opponent = find_opponent(game, level=name)
        else:
            agent = load(_models(game).get(name, name), game)
            agent.name = name
            opponent = find_opponent(game, agent)
        return opponent, find_tutor(opponent)

    def _notice_new_models(self) -> None:
        if (versions := self._model_versions()) == self._versions:
            return
        self._versions = versions
        self._players.cache_clear()
        self._default.cache_clear()
        if not self._level:
            with suppress(InputError):  # which is raised again if that opponent is chosen
                self._default_name = self._default().name

    def _model_versions(self) -> set[tuple[Path, int, int]]:
        versions = set()
        for path in filter(None, [self._file, *(store.home() / "models").glob("*.safetensors")]):
            with suppress(OSError):
                versions.add((path, path.stat().st_mtime_ns, path.stat().st_ctime_ns))
        return versions


def adjustable_options(game: Game) -> dict[str, int | float]:
    """Return the options that the page may set, which are numbers and switches, as they stand."""
    options = {**game.defaults, **game.options} if game.source else {}
    return {key: value for key, value in options.items() if isinstance(value, int | float)}


def find_evaluator(game: Game) -> Evaluator | None:
    """Return the model that the levels play with, if there is one."""
    with suppress(InputError):
        if isinstance(agent := load(default_agent(game, advice=True), game), Evaluator):
            return agent
    return None


def _models(game: Game) -> dict[str, Path]:
    return {path.name: path for path, model in store.saved_models() if model.is_for(game)}
