"""Measures the single-agent learners, and prints Markdown tables.

bettermdptools needs an older NumPy, so it runs under an interpreter of its own:

    python -m venv peer && peer/bin/pip install bettermdptools==0.9.0
    python benchmarks/single_agent.py --peer-python peer/bin/python
"""

import argparse
import subprocess
import sys
import tempfile
import time

import gymnasium

import tdgame
from tdgame.experiments.experiment import EXPERIMENTS

TOYS = ["FrozenLake-v1", "FrozenLake8x8-v1", "Taxi-v4", "CliffWalking-v1"]
OTHERS = ["expected-sarsa", "double-q", "n-step-q", "n-step-sarsa", "q-lambda"]
OTHERS += ["q-lambda:variant=watkins", "sarsa-lambda", "monte-carlo"]
WITH_MEMORY = ["sarsa-lambda:traces=accumulating", "sarsa-lambda:traces=replacing"]
WITH_MEMORY += ["true-online-sarsa", "dyna-q"]
OTHERS += WITH_MEMORY
PEER = """
import sys, time, gymnasium
from bettermdptools.algorithms.rl import RL

learner, steps = RL(gymnasium.make(sys.argv[1])), []
learner.callbacks.on_env_step = steps.append
began = time.process_time()
learner.q_learning(n_episodes=int(sys.argv[2]), seed=0)
print(len(steps) / (time.process_time() - began))
"""


def header(*titles):
    print()
    row(*titles)
    row(*["---"] * len(titles))


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def steps_a_second(task, steps, learner=None):
    """Time the whole call of `train` in CPU seconds, once it is compiled."""
    tdgame.train(task, learner, steps=10)
    began = time.process_time()
    tdgame.train(task, learner, steps=steps, seed=0)
    return steps / (time.process_time() - began)


def speed(arguments):
    header("Q-learning, steps a second", "compiled", "`env.step`", "bettermdptools", "ratios")
    for name, episodes in ("FrozenLake-v1", 6000), ("FrozenLake8x8-v1", 3000), ("Taxi-v4", 1500):
        compiled = steps_a_second(name, 30_000_000)
        stepped = steps_a_second(gymnasium.Wrapper(gymnasium.make(name)), 300_000)
        peer = ratios = "not run"
        if arguments.peer_python:
            command = [arguments.peer_python, "-c", PEER, name, str(episodes)]
            theirs = float(subprocess.run(command, capture_output=True, check=True).stdout)
            peer, ratios = f"{theirs:,.0f}", f"{compiled / theirs:.0f}× and {stepped / theirs:.1f}×"
        row(name, f"{compiled:,.0f}", f"{stepped:,.0f}", peer, ratios)


def traces(arguments):
    header("Steps a second", "Taxi-v4, compiled", "MountainCar-v0, tiles")
    for learner in ["sarsa", "sarsa-lambda", *WITH_MEMORY]:
        table = steps_a_second("Taxi-v4", 5_000_000, learner)
        tiles = steps_a_second("MountainCar-v0", 100_000, learner)
        row(f"`{learner}`", f"{table:,.0f}", f"{tiles:,.0f}")


def defaults(arguments):
    header(f"Worst of {arguments.seeds} seeds, exact", *TOYS, "longest run")
    for learner in ["q-learning", "sarsa", *OTHERS]:
        seeds = range(1 if learner in OTHERS and not arguments.all_seeds else arguments.seeds)
        agents = [[tdgame.train(task, learner, seed=seed) for seed in seeds] for task in TOYS]
        worst = [min(tdgame.evaluate(a.task, a).value for a in group) for group in agents]
        longest = max(a.model.run.seconds for group in agents for a in group)
        label = f"`{learner}`" + " (one seed)" * (len(seeds) == 1)
        row(label, *(f"{value:.4g}" for value in worst), f"{longest:.1f} s")


def stepped(arguments):
    header(f"`--time {arguments.time}`", "learner", "steps", "return (95% interval)")
    for task, learner, episodes in (
        ("Blackjack-v1", "q-learning", 300_000),
        ("MountainCar-v0", "sarsa-lambda", 300),
        ("CartPole-v1", "sarsa-lambda", 200),
    ):
        agent = tdgame.train(task, learner, time=arguments.time, seed=0)
        found = tdgame.evaluate(task, agent, games=episodes, seed=1)
        result = "{:.4g} ({:.4g} to {:.4g})".format(found.value, *found.interval)
        row(task, f"`{learner}`", f"{agent.model.run.steps:,}", result)


def experiments(arguments):
    header("`experiment --plot`", "runs", "whole command")
    tdgame.experiment("dopamine", runs=1)  # compiles
    with tempfile.TemporaryDirectory() as folder:
        for name, (_, runs) in EXPERIMENTS.items():
            if name == "td-gammon":  # it is no single-agent task, and takes minutes
                continue
            began = time.perf_counter()
            command = ["-m", "tdgame", "experiment", name, "--plot", f"{folder}/figure.png"]
            subprocess.run([sys.executable, *command], capture_output=True, check=True)
            row(name, f"{runs:,}", f"{time.perf_counter() - began:.1f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, traces, defaults, stepped, experiments)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", choices=parts, action="append", help="run just this part")
    parser.add_argument("--peer-python", help="an interpreter that has bettermdptools")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--all-seeds", action="store_true", help="for every learner, not just two")
    parser.add_argument("--time", default="60s", help="for the tasks that must be stepped")
    given = parser.parse_args()
    for name in given.only or parts:
        parts[name](given)
