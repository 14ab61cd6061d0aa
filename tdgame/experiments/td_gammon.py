"""TD-Gammon of 1992 against pubeval, and what each of the changes in `td` adds to it."""

from functools import cache, partial
from time import process_time
from typing import Any

import numpy as np

from tdgame.api.evaluate import evaluate
from tdgame.api.train import train
from tdgame.core.agent import Learner
from tdgame.core.arrays import Floats
from tdgame.core.moves import Moves
from tdgame.evaluation.statistics import wilson_interval
from tdgame.experiments.finding import Finding
from tdgame.lookup.agents import load
from tdgame.parallel.pool import parallel_map
from tdgame.plots.chart import Chart, Line
from tdgame.search.expectimax import evaluate_moves
from tdgame.search.simulate import fair_dice, from_start, simulate

GAMES = 32_000  # that each learns from; the learner of 1992 goes on to four times as many
_SMALL = "td:layers=80,batch=1024,alpha=0.008"
# Each keeps the changes above it.
LEARNERS = {
    "TD-Gammon, 1992": "td-gammon",
    "+ batches, ReLU units, Adam": f"{_SMALL},optimiser=adam,features=no,pruning=no",
    "+ the SOAP optimiser": f"{_SMALL},features=no,pruning=no",
    "+ features": f"{_SMALL},pruning=no",
    "+ a pruning network": _SMALL,
    "+ more layers: td": "td",
}
_MATCH = 1000  # games against pubeval, for each point
_JUDGED = 60  # games of `pretrained`, whose decisions give the error rate
_TIME = "seconds of learning, on one core"


def td_gammon(runs: int, seed: int, workers: int) -> Finding:
    load("pubeval", "backgammon")  # says at once if it is not installed
    jobs = [(learner, seed + run, GAMES) for learner in LEARNERS.values() for run in range(runs)]
    found = iter(parallel_map(_curve, jobs, workers, processes=True))
    wins, errors, figures = [], [], {}
    for label in LEARNERS:
        games, seconds, error, won = np.mean([next(found) for _ in range(runs)], axis=0).T
        errors.append(Line(label, seconds, error))
        if not np.isnan(won).any():
            low, high = 100 * np.array([wilson_interval(share, _MATCH * runs) for share in won]).T
            wins.append(Line(label, seconds, 100 * won, band=(low, high)))
        figures[label] = {
            "games a second": games[-1] / seconds[-1],
            f"error rate after {GAMES:,} games": float(np.interp(GAMES, games, error)),
        }
    old, new = errors[0], errors[-1]
    final, spent = np.asarray(old.y)[-1], np.asarray(old.x)[-1]
    against = Chart("The learner of 1992 against pubeval", _TIME, "% of games won", wins, (0, 70))
    against.levels = {"level with pubeval": 50}
    measure = "equity lost in 1,000 decisions"
    changes = Chart("Error rate, as pretrained judges it", _TIME, measure, errors)
    against.log_x = changes.log_x = changes.log_y = True
    return Finding(
        "From TD-Gammon to td (Section 16.1)",
        f"The learner of 1992 wins half its games against pubeval {_when(wins[0], 50)}. After "
        f"{spent:.0f} s its error rate is {final:.1f}, which td reaches {_when(new, final, -1)}.",
        figures,
        [against, changes],
    )


def _curve(job: tuple[str, int, int]) -> Floats:
    """Return the games, seconds, error rate and share won, each time that the games double."""
    learner, seed, games = job
    is_old = learner == "td-gammon"
    marks = games * 2.0 ** np.arange(-5, 3 if is_old else 1)
    rows: list[tuple[float, ...]] = []
    began = None  # the processor's clock, less all the time spent measuring

    def measure(learning: Learner) -> None:
        nonlocal began
        now, episodes = process_time(), learning.run.episodes
        began = began or now
        while len(rows) < len(marks) and episodes >= marks[len(rows)]:
            agent = learning.snapshot()
            won = _share_won(agent, seed) if is_old else np.nan
            rows.append((episodes, now - began, _error_rate(agent), won))
        began += process_time() - now

    run = partial(train, "backgammon", learner, seed=seed, workers=1, against="random")
    run(episodes=1)  # compiles, before the clock runs
    run(episodes=int(marks[-1]), on_progress=measure)
    return np.array(rows)


def _share_won(agent: Any, seed: int) -> float:
    match = evaluate(agent.task, agent, against="pubeval", games=_MATCH, seed=seed, workers=1)
    return match.win_rate or 0.0


def _error_rate(agent: Any) -> float:
    """A match of any affordable length is too noisy to tell these learners apart."""
    moves, values = _decisions()
    chosen = agent.choose(moves, np.random.default_rng(0))
    return float(1000 * np.mean(values[moves.best(values)] - values[chosen]))


@cache
def _decisions() -> tuple[Moves, Floats]:
    """Return the moves in some games of `pretrained`, and its value of each."""
    reference: Any = load("pretrained", "backgammon")
    game, rng = reference.game, np.random.default_rng(0)
    starts, dice = from_start(game, _JUDGED), fair_dice(rng)
    turns = list(simulate(game, starts, [lambda moves, *_: reference.choose(moves, rng)], dice))
    states, rolls = zip(*((turn.states, turn.rolls) for turn in turns), strict=True)
    moves = game.rules.expand(np.concatenate(states), np.concatenate(rolls))
    return moves, evaluate_moves(reference, moves, 0)[0]


def _when(line: Line, level: float, sign: int = 1) -> str:
    """Say at which of its points a line has first risen to a level, or with `sign` −1 fallen."""
    seconds = np.asarray(line.x)[sign * np.asarray(line.y) >= sign * level]
    return f"within {seconds[0]:.1f} s" if len(seconds) else "at no point"
