"""A class's tournament at connect four, beside the same functions in a plain PettingZoo loop.

python benchmarks/classroom.py [--entries N] [--games N]
"""

import runpy
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import pettingzoo

FUNCTION = """
import random


def act(observation):
    return random.choice([a for a, legal in enumerate(observation["action_mask"]) if legal])
"""
PROGRAM = f"""#!{sys.executable}
import random
import sys

for line in sys.stdin:
    print(random.choice([column + 1 for column in range(7) if line[column] == "."]), flush=True)
"""


def write(folder, text, count):
    folder.mkdir()
    files = [folder / f"entry{number}.py" for number in range(count)]
    for file in files:
        file.write_text(text)
        file.chmod(0o755)
    return files


def tournament(files, games):
    began = time.perf_counter()
    command = [sys.executable, "-m", "tdgame", "tournament", "connect-four", *files]
    output = subprocess.check_output([*command, "--games", str(games)], text=True)
    assert "Forfeits" not in output, output
    return time.perf_counter() - began


def pettingzoo_loop(file, games):
    """In one process, with no clock and nothing to stop an entry that hangs."""
    act, env = runpy.run_path(file)["act"], pettingzoo.make("aec", "classic/connect_four-v3")
    began = time.perf_counter()
    for _ in range(games):
        env.reset()
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            env.step(None if terminated or truncated else act(observation))
    return time.perf_counter() - began


@click.command(help=__doc__)
@click.option("--entries", default=30)
@click.option("--games", default=100, help="For each pair.")
def main(entries, games):
    total = entries * (entries - 1) // 2 * games
    print("| Entries | Games | Whole command | Games a second |\n" + "| --- " * 4 + "|")
    with tempfile.TemporaryDirectory() as folder:
        functions = write(Path(folder, "functions"), FUNCTION, entries)
        programs = write(Path(folder, "programs"), PROGRAM, entries)
        tournament(functions[:2], 2)  # compiles
        for kind, files in ("functions", functions), ("programs", programs):
            seconds = tournament(files, games)
            print(f"| {entries} {kind} | {total:,} | {seconds:.1f} s | {total / seconds:,.0f} |")
        speed = 500 / pettingzoo_loop(functions[0], 500)
        print(f"| A function in PettingZoo's loop | 500 | | {speed:,.0f} |")


if __name__ == "__main__":
    main()
