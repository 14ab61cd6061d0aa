"""`td-gammon` beside Open Sage's C++ trainer, both with 80 hidden units on one core.

    python benchmarks/td_gammon.py [SECONDS]

Each trains from nothing for SECONDS (60). Speeds are by processor time. Ours then plays pubeval.
It needs the extra `peers`.
"""

import sys
import tempfile
import time
from pathlib import Path

import bgbot_cpp
from backgammon import silence

import tdgame


def sage_games_a_second(seconds):
    games, began = 0, time.process_time()
    with tempfile.TemporaryDirectory() as folder, silence():
        while time.process_time() - began < seconds:
            bgbot_cpp.td_train(
                n_games=2000, n_hidden=80, seed=games, benchmark_interval=10**9,
                model_name="sage", models_dir=folder,
                resume_from=str(Path(folder) / "sage.weights") if games else "",
            )  # fmt: skip
            games += 2000
    return games / (time.process_time() - began)


def train(seconds):
    """Return the agent and its games a second. The time includes that of its learning curve."""
    tdgame.train("backgammon", "td-gammon", episodes=1, against="random")  # compiles
    began = time.process_time()
    agent = tdgame.train("backgammon", "td-gammon", time=seconds, seed=0, against="random")
    return agent, agent.model.run.episodes / (time.process_time() - began)


if __name__ == "__main__":
    seconds = float(sys.argv[1]) if len(sys.argv) > 1 else 60
    (agent, ours), theirs = train(seconds), sage_games_a_second(seconds)
    print(f"Games a second: {ours:,.0f} to Open Sage's {theirs:,.0f}, {ours / theirs:.2f} times")
    found = tdgame.evaluate("backgammon", agent, against="pubeval", games=10_000, seed=0)
    games, (low, high) = agent.model.run.episodes, found.win_rate_interval
    print(f"After {games:,} games, won against pubeval: {found.win_rate:.1%}", end=" ")
    print(f"({low:.1%} to {high:.1%})")
