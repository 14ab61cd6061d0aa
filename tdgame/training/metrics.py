"""What a learning curve measures. A run has one metric, whatever its budget."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import suppress
from time import process_time
from typing import NamedTuple

from tdgame.adapters.adapter import adapter_for
from tdgame.core.agent import Agent, Learner
from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.core.player import Player
from tdgame.core.run import MatchResult, Run
from tdgame.core.settings import Spec
from tdgame.core.task import Task
from tdgame.evaluation.results import BEST_RESPONSE, Evaluation
from tdgame.evaluation.round_robin import is_quick
from tdgame.lookup.agents import AgentLike, has_pretrained, load
from tdgame.plugins import registry
from tdgame.search.state_count import is_tiny
from tdgame.solver.best_response import exact_value
from tdgame.storage.store import find_saved

_FEWEST_GAMES, _USUAL_GAMES, _MOST_GAMES = 20, 200, 4000  # in a measurement
_LONGEST = 1.0  # seconds for a measurement, unless its fewest games take longer
_PROMOTION = 200  # Elo above its opponent, at which an agent becomes the next opponent


class Measurement(NamedTuple):
    strength: float
    match: MatchResult | None = None


class Metric(ABC):
    """Measures a learner without using any of its random numbers."""

    measure: str
    bounds = (-math.inf, math.inf)  # of a strength
    gaps = (0.0002, 0.05)  # between points, as shares of the run; they double from the smallest
    spacing = 0  # the games of learning that it takes to be worth another point
    sparseness = 10  # that, as a multiple of the games in a measurement
    is_brief = False  # whether a short run gets short matches, so as not to wait for them

    def begin(self, learner: Learner) -> None:
        """Get ready for a run. Points of another measure leave its curve."""
        run = learner.run
        if run.measure != self.measure:
            run.measure, run.curve, run.matches = self.measure, [], []

    @abstractmethod
    def take(self, learner: Learner) -> Measurement | None: ...


class OnlineReturn(Metric):
    """The mean return of the learner's own latest episodes, which costs nothing."""

    measure, gaps = "return", (0.005, 0.005)

    def begin(self, learner: Learner) -> None:
        # A learner whose episodes never end changes this to the reward a step.
        learner.run.measure = learner.run.measure or self.measure

    def take(self, learner: Learner) -> Measurement | None:
        return None if (mean := learner.recent_return()) is None else Measurement(mean)


class BestResponse(Metric):
    """The exact value against the opponent that exploits the agent best."""

    measure = f"points a game against {BEST_RESPONSE}"

    def __init__(self, game: Game) -> None:
        self.bounds = -float(game.points[0]), 0.0

    def take(self, learner: Learner) -> Measurement | None:
        return None if (value := _exact_value(learner.snapshot())) is None else Measurement(value)


class _Sampled(Metric):
    """Plays a small fraction of the games that are learned from, so that it never dominates."""

    _seconds_a_game = math.inf  # of the processor, in the last measurement

    def play(self, run: Run, agent: Agent, opponent: Agent | None, repeat: int = 0) -> Evaluation:
        """Each `repeat` of a measurement has other games, and more of them."""
        is_compiled = isinstance(agent.task, Game) and agent.task.rules.compiled
        games = min(max(_USUAL_GAMES, run.episodes // 300), _MOST_GAMES)
        if not is_compiled:
            games = min(_FEWEST_GAMES + run.episodes // 500, _USUAL_GAMES) * (1 + 2 * run.finished)
        if self.is_brief:
            games = min(games, max(_FEWEST_GAMES, run.episodes // 40))
        if not (is_quick(agent) and (opponent is None or is_quick(opponent))):
            # An agent may take any time over a move, and only the clock can tell.
            seconds = _LONGEST * (1 + 2 * run.finished)
            games = min(games, max(_FEWEST_GAMES, int(seconds / self._seconds_a_game)))
        self.spacing = self.sparseness * (_USUAL_GAMES if is_compiled else _FEWEST_GAMES)
        began, games = process_time(), games * (1 + 2 * repeat)
        seed = hash((run.seed, run.steps, repeat)) % 2**63
        found = adapter_for(agent.task).evaluate(
            agent, against=opponent, games=games, seed=seed, workers=1
        )
        self._seconds_a_game = max(process_time() - began, 1e-6) / games
        return found


class Score(_Sampled):
    """What the agent gets alone, without exploring."""

    def __init__(self, task: Task) -> None:
        self.measure = "return without exploring" if task.kind == "gymnasium" else "score"

    def take(self, learner: Learner) -> Measurement:
        return Measurement(self.play(learner.run, learner.snapshot(), None).value)


class Opponent(_Sampled):
    """Matches against one agent, which takes all the other seats."""

    _agent: Agent

    def __init__(self, task: Task, against: AgentLike, *, is_brief: bool = False) -> None:
        if task.players == 1:
            raise InputError(f"{task.name} has one player. Leave out --against.")
        agent = load(against, task)
        self.name, self.is_brief = agent.name, is_brief
        if agent.file and agent.name.partition(":")[0].strip().lower() == "trained":
            # That name will soon mean the model that this run makes.
            self.name = agent.file.stem + agent.name[len("trained") :]
        self.against = against if isinstance(against, Agent) else self.name
        self.measure = _against(task) + self.name
        self.version = agent.file and agent.file.stat().st_mtime_ns  # changes with its model
        if task.players > 2:
            self.bounds = 0.0, 1.0
        elif isinstance(task, Game):
            self.bounds = -float(task.points[0]), float(task.points[0])

    def begin(self, learner: Learner) -> None:
        super().begin(learner)
        self._agent = load(self.against, learner.task)

    def take(self, learner: Learner) -> Measurement:
        found = self.play(learner.run, learner.snapshot(), self._agent)
        assert found.games and found.interval and found.win_rate_interval
        wins = found.win_rate or 0.0, *found.win_rate_interval
        return Measurement(found.value, MatchResult(found.games, *found.interval, *wins))


class Ladder(_Sampled):
    """An Elo rating, with `random` at 0, that goes on rising after `random` is always beaten.

    Whenever the agent is far better than its opponent, a copy of it becomes the next opponent.
    """

    measure = "Elo above random"
    _opponent: Agent
    _rating: float  # the opponent's

    def begin(self, learner: Learner) -> None:
        super().begin(learner)
        curve = learner.run.curve
        self._opponent = learner.snapshot() if curve else load("random", learner.task)
        self._rating = curve[-1].strength if curve else 0.0

    def take(self, learner: Learner) -> Measurement:
        agent = learner.snapshot()
        if (lead := self._lead(learner.run, agent, 0)) < _PROMOTION:
            return Measurement(self._rating + lead)
        # That lead was picked for being large, and its luck would stay in every later rating.
        self._rating += self._lead(learner.run, agent, 1)
        self._opponent = agent
        return Measurement(self._rating)

    def _lead(self, run: Run, agent: Agent, repeat: int) -> float:
        found, others = self.play(run, agent, self._opponent, repeat), agent.task.players - 1
        assert found.games and found.win_rate is not None and found.draw_rate is not None
        share = found.value if others > 1 else found.win_rate + found.draw_rate / 2
        # Half a win and half a loss more keep the rating of a clean sweep finite.
        wins, losses = share * found.games + 0.5, (1 - share) * found.games + 0.5
        return 400 * math.log10(others * wins / losses)


def default_metric(task: Task, kinds: Sequence[type[Learner]], agents: Iterable[Agent]) -> Metric:
    """Choose one that suits all these learners. `agents` has one of each, and may go unread."""
    if task.players == 1:
        is_reported = all(kind.recent_return is not Learner.recent_return for kind in kinds)
        return OnlineReturn() if task.kind == "gymnasium" and is_reported else Score(task)
    if not isinstance(task, Game):
        # Without openings, two copies of the agent would replay one game.
        return Opponent(task, "random", is_brief=True)
    is_solvable = task.players == 2 and task.rules.compiled and is_tiny(task)
    if is_solvable and all(_exact_value(agent) is not None for agent in agents):
        return BestResponse(task)
    return Opponent(task, "pretrained", is_brief=True) if has_pretrained(task) else Ladder()


def earlier_opponent(task: Task, measure: str) -> Opponent | None:
    """Return the metric of a resumed curve, if it names an opponent that is safe to load."""
    if task.players == 1 or (name := measure.removeprefix(_against(task))) == measure:
        return None
    with suppress(InputError):
        # A model file must not cause an import, or start a program.
        spec = Spec.parse(name)
        is_known = spec.name.lower() in registry.installed(registry.AGENTS) or find_saved(spec.name)
        if is_known and not registry.is_file(spec.name) and "learner" not in spec.settings:
            return Opponent(task, name, is_brief=True)
    return None


def _against(task: Task) -> str:
    return "share of the wins against " if task.players > 2 else "points a game against "


def _exact_value(agent: Agent) -> float | None:
    return exact_value(agent) if isinstance(agent, Player) and not agent.holds_gil else None
