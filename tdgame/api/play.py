"""Play against an agent in the terminal, and choose the opponent and the tutor."""

import logging
import os
from typing import Any

from tdgame.core.errors import InputError, unknown
from tdgame.core.game import Game
from tdgame.core.player import Player
from tdgame.cube.rules import starting_cube
from tdgame.lookup.agents import AgentLike, default_agent, load
from tdgame.lookup.models import find_task_for
from tdgame.plugins import registry
from tdgame.search.evaluator import Evaluator
from tdgame.session.default_search import as_adviser, with_default_search
from tdgame.session.levels import LEVELS, Fallible
from tdgame.session.recording import Recorder
from tdgame.session.session import Score, Session
from tdgame.session.tutor import Tutor
from tdgame.storage import store


def play(
    task: Any,
    agent: AgentLike | None = None,
    *,
    level: str | None = None,
    first: bool | None = None,
    seed: int | None = None,
    tutor: bool = True,
    options: dict[str, Any] | None = None,
    cube: bool = False,
    jacoby: bool = False,
    match: int | str | None = None,
    record: str | os.PathLike[str] | None = None,
) -> Score | None:
    """Play on standard input and output until the person quits, and return their score.

    The opponent is an agent or a level. `first` says whether the person moves first; None leaves
    it to chance. For a Gymnasium task, show the agent's episode instead, and return None.

    `cube` plays for money, and `match` plays matches to that many points. `record` names a new file
    that keeps the games.
    """
    task = find_task_for(task, options, agent)
    stakes = starting_cube(task, cube, jacoby, match)
    if isinstance(task, Game):
        from tdgame.terminal.dialogue import Dialogue

        recorder = None if record is None else Recorder(record, task.players)
        opponent = find_opponent(task, agent, level)
        session = Session(opponent, find_tutor(opponent), first, seed, stakes)
        return Dialogue(session, tutor, recorder).run()
    if record is not None:
        raise InputError(f"A record needs a game's rules, and {task.name} can only be stepped.")
    if level is not None:
        raise InputError(f"Levels need a game's rules. Name an agent for {task.name} instead.")
    if task.players == 1 and first is not None:
        raise InputError(f"{task.name} has one player. Leave out --first and --second.")
    actor = load(default_agent(task) if agent is None else agent, task)
    if task.kind == "pettingzoo":
        from tdgame.terminal.stepping import play_environment

        return play_environment(task, actor, first, seed)
    from tdgame.terminal.replay import replay

    replay(task, actor, seed=seed)
    return None


def find_opponent(game: Game, agent: AgentLike | None = None, level: str | None = None) -> Player:
    """Return the agent or the level, ready to answer at once."""
    if level is not None:
        if agent is not None:
            raise InputError("Give an agent or a level, not both.")
        return _at_level(game, level)
    if (name := str(agent).strip().lower()) in LEVELS.keys() - registry.installed(registry.AGENTS):
        raise InputError(f"{name} is a level, not an agent. Write: --level {name}")
    if agent is None and (agent := _if_present(game, default_agent(game))) is None:
        agent = "mcts"
        logging.getLogger("tdgame").info(
            f"There is no model for {game.name} yet, so mcts stands in. "
            f"Make one with: {game.command('train')}"
        )
    player = load(agent, game)
    if not isinstance(player, Player):
        raise InputError(f"{player.name} does not play by {game.name}'s rules. Choose another.")
    return with_default_search(player)


def find_tutor(opponent: Player) -> Tutor | None:
    """Prefer the agent that gives advice, then the opponent, if either can evaluate positions."""
    game = opponent.game
    name = _if_present(game, default_agent(game, advice=True))
    adviser = opponent if name is None else load(str(name), game)
    return Tutor(as_adviser(adviser)) if isinstance(adviser, Evaluator) else None


def _at_level(game: Game, level: str) -> Player:
    if (name := level.strip().lower()) not in LEVELS:
        raise unknown("level", level, LEVELS)
    evaluator = load(default_agent(game, advice=True), game)
    if not isinstance(evaluator, Evaluator):
        raise InputError(f"Levels need a model of values. Make one with: {game.command('train')}")
    return Fallible(evaluator, name) if LEVELS[name] else with_default_search(evaluator)


def _if_present(game: Game, name: str) -> str | None:
    return None if name == "trained" and store.latest_trained(game) is None else name
