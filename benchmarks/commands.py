"""Whole commands on a small input and on one ten times larger, and how soon a run stops.

python benchmarks/commands.py        (needs Unix)
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from solver import run

TDGAME = [sys.executable, "-m", "tdgame"]
TWELVE = " ".join(f"mcts:simulations={10 * n}" for n in range(1, 11)) + " perfect random"
OPENING = "4HPwATDgc/ABMA"
SHORT = [
    "--help",
    "list",
    f"hint backgammon {OPENING} --roll 31",
    "evaluate nannon pretrained",
    "train tictactoe",
    "train FrozenLake-v1",
]
SIZES = {
    "train plain_pig.py --episodes": 200,
    "train classic/tictactoe-v3 --episodes": 500,
    "train backgammon --agent td:layers=64-32 --episodes": 3000,
    "train Taxi-v4 --steps": 5_000_000,
    "tournament plain_pig.py trained random --games": 200,
    f"tournament nannon {TWELVE} --games": 20,
    "evaluate nackgammon --games": 2000,
    "predict FrozenLake-v1 --episodes": 100_000,
    "compare FrozenLake-v1 sarsa double-q --episodes 2000 --runs": 10,
    "train othello --episodes": 200,
    "tournament backgammon pretrained random --match 5 --games": 200,
    "tournament connect-four pretrained:nodes=500 random --games": 50,
    f"rollout backgammon {OPENING} --roll 31 --moves 2 --games": 36,
    "hint connect-four 4453 --agent pretrained:nodes=N": 100_000,
    "balance nannon --time 0.5 --games": 20_000,
    "check plain_pig.py --games": 20,
}
RUNS_TO_STOP = [
    "tictactoe",
    "backgammon --agent td:layers=1024-1024",
    "backgammon --resume pretrained",
    "plain_pig.py",
    "classic/tictactoe-v3",
    "Taxi-v4",
    "MountainCar-v0 --agent sarsa-lambda",
]


def seconds_to_stop(arguments, folder):
    command = [*TDGAME, "train", *arguments.split(), "--time", "1h"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        command, cwd=folder, env=os.environ | {"TDGAME_HOME": folder}, **quiet
    ) as process:
        next(line for line in process.stderr if line.startswith("Learning"))
        time.sleep(3)
        began = time.perf_counter()
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 130
    return time.perf_counter() - began


def main(folder):
    pig = (Path(__file__).parents[1] / "examples" / "pig.py").read_text()
    plain = (line for line in pig.splitlines() if "@tdgame.kernel" not in line)
    Path(folder, "plain_pig.py").write_text("\n".join(plain))

    print("| Command | Time, the best of three | Memory |\n| --- | --- | --- |")
    for words in SHORT:
        costs = [run([*TDGAME, *words.split()], folder)[1:] for _ in range(3)]
        seconds, _, memory = min(costs)
        print(f"| `{words}` | {seconds:.2f} s | {memory:.0f} MiB |", flush=True)

    print("\n| Command | N | Time and memory | With 10 × N |\n| --- | --- | --- | --- |")
    for words, size in SIZES.items():
        words += " N" * (not words.endswith("N"))
        sized = ([*TDGAME, *f"{words[:-1]}{n}".split()] for n in (min(size, 36), size, 10 * size))
        costs = [run(command, folder) for command in sized]
        cells = (f"{seconds:.1f} s, {memory:.0f} MiB" for _, seconds, _, memory in costs[1:])
        name = words.replace(TWELVE, "(12 agents)")
        print(f"| `{name}` | {size:,} | {' | '.join(cells)} |", flush=True)

    print("\n| `train` | From SIGTERM to saved and stopped |\n| --- | --- |")
    for arguments in RUNS_TO_STOP:
        print(f"| `{arguments}` | {seconds_to_stop(arguments, folder):.2f} s |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
