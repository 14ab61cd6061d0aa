"""Time our environments beside PettingZoo's own, `act` in a loop, and a stream of hints.

Run: python benchmarks/environments.py [AGENT], where AGENT defaults to pretrained.
"""

import json
import random
import subprocess
import sys
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from time import perf_counter
from typing import Any

import pettingzoo

import tdgame

THEIRS = {"tictactoe": "classic/tictactoe-v3", "connect-four": "classic/connect_four-v3"}
GAMES = ["tictactoe", "connect-four", "nannon", "backgammon"]
DECISIONS = Path(__file__).parents[1] / "tests" / "data" / "engine-moves.jsonl"
STEPS, LINES = 30_000, 100_000


def any_legal(observation: Any) -> int:
    legal = observation["action_mask"].nonzero()[0]
    return int(legal[int(random.random() * len(legal))])


def steps_a_second(env: Any, act: Callable[[Any], int]) -> float:
    """Count `last` and `step` as a user's loop calls them, after one game to warm up."""
    games, steps, began = 0, 0, perf_counter()
    while steps < STEPS:
        env.reset(seed=None if games else 0)
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            env.step(None if terminated or truncated else act(observation))
            steps += not (terminated or truncated)
        if (games := games + 1) == 1:
            steps, began = 0, perf_counter()
    return steps / (perf_counter() - began)


def seconds_for_hints(agent: str) -> float:
    cases = map(json.loads, DECISIONS.read_text().splitlines())
    lines = [f"{case['position']} {case['dice']}\n" for case in cases]
    command = [sys.executable, "-m", "tdgame", "hint", "backgammon", "-", "--agent", agent]
    for count in 1, LINES:  # the first run compiles
        text, began = "".join(islice(cycle(lines), count)), perf_counter()
        subprocess.run(command, input=text, text=True, stdout=subprocess.DEVNULL, check=True)
    return perf_counter() - began


def main(name: str = "pretrained") -> None:
    random.seed(0)
    print("| Steps a second | Random actions | PettingZoo's own | With the agent's `act` |")
    print("| --- | --- | --- | --- |")
    for game in GAMES:
        agent = tdgame.load(name, game)
        ours, acting = (steps_a_second(tdgame.env(game), act) for act in (any_legal, agent.act))
        theirs = ""
        if game in THEIRS:
            theirs = f"{steps_a_second(pettingzoo.make('aec', THEIRS[game]), any_legal):,.0f}"
        print(f"| `{game}` | {ours:,.0f} | {theirs} | {acting:,.0f} |")
    seconds = seconds_for_hints(name)
    print(f"\n`hint backgammon -` answers {LINES:,} lines in {seconds:.1f} s, start-up included.")


if __name__ == "__main__":
    main(*sys.argv[1:])
