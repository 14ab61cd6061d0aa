"""The exact solver beside GNU Backgammon's makehyper (Debian's package gnubg).

python benchmarks/solver.py [--hypergammon]
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

PUBLISHED = {
    "tictactoe": 0,
    "nannon": None,
    "hypergammon-1": 0.314257,
    "hypergammon-2": 0.113330,
    str(Path(__file__).parents[1] / "examples" / "pig.py"): 0.061186,
}


def run(command, folder):
    """Return a command's output, wall and CPU seconds, and peak memory in MiB. Needs Unix."""
    began = time.perf_counter()
    environment = os.environ | {"TDGAME_HOME": folder}
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{' '.join(command)} failed.")
    mebibytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return output, time.perf_counter() - began, usage.ru_utime + usage.ru_stime, mebibytes


@click.command(help=__doc__)
@click.option("--hypergammon", is_flag=True, help="Also solve it, which takes minutes.")
def main(hypergammon):
    print("| Solver | Game | Value | Published | Positions | Whole command | CPU | Memory |")
    print("| --- | --- | --- | --- | --- | --- | --- | --- |")
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        for game, published in (
            PUBLISHED | ({"hypergammon": 0.0836795} if hypergammon else {})
        ).items():
            command = [sys.executable, "-m", "tdgame", "solve", game, "--json"]
            if game in PUBLISHED:
                run(command, folder)  # compiles
            output, seconds[game], cpu, memory = run(command, folder)
            result = json.loads(output)
            print(
                f"| tdgame | {result['task']} | {result['value']:.6f} "
                f"| {'' if published is None else f'{published:.6f}'} | {result['states']:,} "
                f"| {seconds[game]:.1f} s | {cpu:.1f} s | {memory:,.0f} MiB |",
                flush=True,
            )
        makehyper = shutil.which("makehyper") or shutil.which("makehyper", path="/usr/games")
        if makehyper is None:
            print("\nmakehyper is not installed, so there is no comparison.")
            return
        _, wall, cpu, memory = run([makehyper, "-c", "2", "-f", "hyper2.bd"], folder)
    print(f"| makehyper | hypergammon-2 | | | | {wall:.1f} s | {cpu:.1f} s | {memory:,.0f} MiB |")
    print(f"\ntdgame solves hypergammon-2 {wall / seconds['hypergammon-2']:.0f} times as fast.")


if __name__ == "__main__":
    main()
