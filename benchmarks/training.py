"""How fast `td` learns the small games, how fast it plays, and how long commands take to start.

python benchmarks/training.py
"""

import os
import subprocess
import sys
import tempfile
import time

import tdgame


def seconds_to_run(*arguments, **environment):
    began = time.perf_counter()
    command = [sys.executable, "-m", "tdgame", *arguments]
    subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)
    return time.perf_counter() - began


def small_games():
    agents = [tdgame.train("tictactoe", seed=seed) for seed in range(20)]
    unbeatable = sum(tdgame.evaluate("tictactoe", agent).value >= 0 for agent in agents)
    slowest = max(agent.model.run.seconds for agent in agents)
    yield "`tictactoe`, 20 seeds", f"{unbeatable} unbeatable; the slowest took {slowest:.2f} s"
    for game in "nannon", "hypergammon-1", "hypergammon-2":
        agent = tdgame.train(game, seed=0)
        loss, seconds = abs(tdgame.evaluate(game, agent).value), agent.model.run.seconds
        yield f"`{game}`", f"{loss:.4f} points a game from perfect after {seconds:.0f} s"


def playing():
    agents = [tdgame.train("backgammon", time=10, seed=seed) for seed in (0, 1)]
    began = time.perf_counter()
    tdgame.tournament("backgammon", agents, games=40_000, seed=0, workers=2)
    rate = 40_000 / (time.perf_counter() - began)
    yield (
        "`tournament` between two backgammon networks",
        f"{rate:,.0f} games a second on two workers",
    )


def start_up():
    for game in "tictactoe", "backgammon":
        with tempfile.TemporaryDirectory() as folder:
            fresh = {"NUMBA_CACHE_DIR": folder, "TDGAME_HOME": folder}
            cold, again = (seconds_to_run("train", game, "--episodes=9", **fresh) for _ in range(2))
        yield f"`train {game}`, 9 games", f"{cold:.1f} s the first time, then {again:.1f} s"


if __name__ == "__main__":
    print("| What | Result |\n| --- | --- |")
    for part in small_games, playing, start_up:
        for what, result in part():
            print(f"| {what} | {result} |", flush=True)
