"""What the page may choose from, and the tables in play."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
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
from tdgame.session.session import Session
from tdgame.session.tutor import Tutor
from tdgame.storage import store

MAX_TABLES = 64


@dataclass
class Seat:
    """A table, as pages know it."""

    id: str
    table: Session
    opponent: str  # as it was chosen
    version: int = 0  # counts the changes, so that a page that is behind cannot make one


class Lobby:
    """Requests choose by name from what is listed here, and never supply a path."""

    def __init__(
        self,
        game: Game,
        agent: AgentLike | None,
        level: str | None,
        first: bool | None,
        seed: int | None,
    ) -> None:
        self.game, self.first, self.seed = game, first, seed
        self._seats: dict[str, Seat] = {}  # the longest idle first
        self._tutors: dict[str, Tutor] = {}
        self._guest = find_opponent(game, agent, level)
        self._guest_name = level.strip().lower() if level else self._guest.name
        self._opponent = cache(self._find_opponent)

    def games(self) -> list[str]:
        return list(dict.fromkeys([*registry.installed(registry.GAMES), self.game.name]))

    def find_game(self, name: str) -> Game:
        if name not in self.games():
            raise unknown("game", name, self.games())
        return self.game if name == self.game.name else registry.find_game(name)

    def opponents(self, game: Game) -> dict[str, list[str]]:
        """Name the opponents in groups."""
        groups = {
            "Levels": list(LEVELS) if find_judge(game) else [],
            "Your models": list(_models(game)),
            "Others": ["mcts", "random"],
        }
        if game is self.game and not any(self._guest_name in names for names in groups.values()):
            groups["Others"].insert(0, self._guest_name)
        return groups

    def open(self, game_name: str, opponent_name: str | None, first: bool | None) -> Seat:
        """Lay a table. Without a name, the opponent is the one from the command line."""
        game = self.find_game(game_name)
        name = self._guest_name if opponent_name is None else opponent_name
        names = [name for group in self.opponents(game).values() for name in group]
        if name not in names:
            raise unknown("opponent", name, names)
        opponent = self._opponent(game, name)
        tutor = self._tutors.get(game.name) or find_tutor(opponent)
        if tutor:
            self._tutors[game.name] = tutor
        seat = Seat(secrets.token_urlsafe(9), Session(opponent, tutor, first, self.seed), name)
        if len(self._seats) >= MAX_TABLES:
            # A table that nobody has played at goes before any that somebody has.
            del self._seats[min(self._seats.values(), key=lambda old: old.version > 0).id]
        self._seats[seat.id] = seat
        return seat

    def find(self, id: str) -> Seat | None:
        if id in self._seats:
            self._seats[id] = self._seats.pop(id)
        return self._seats.get(id)

    def _find_opponent(self, game: Game, name: str) -> Player:
        if game is self.game and name == self._guest_name:
            return self._guest
        if name in LEVELS:
            return find_opponent(game, level=name)
        agent: Any = load(_models(game).get(name, name), game)
        agent.name = name
        return find_opponent(game, agent)


def _models(game: Game) -> dict[str, Path]:
    return {path.name: path for path, model in store.saved_models() if model.task == game.name}


def find_judge(game: Game) -> Evaluator | None:
    with suppress(InputError):
        if isinstance(agent := load(default_agent(game, advice=True), game), Evaluator):
            return agent
    return None
