"""What a designer gets from a Board with the defaults: start-up, and games of one to three players.

python benchmarks/board_defaults.py start [FILE]... | solitaire | three | balance
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from subprocess import DEVNULL, PIPE

import click
import numpy as np

import tdgame
from tdgame.plugins.registry import find_game

ROOT = Path(__file__).parents[1]
PIG = str(ROOT / "tests" / "board" / "games" / "pig.py")


class HoldAt20(tdgame.Player):
    def choose(self, moves, rng):
        stakes = self.game.layout.fields["stake"].numbers(moves.after)[:, 0]
        return moves.best((moves.again & (stakes < 20)).astype(np.float32))  # else the first: hold


@click.group(help=__doc__)
def main():
    pass


@main.command()
@click.argument("files", nargs=-1)
def start(files):
    """Time `train` until it has learned nine games. The first file compiles tdgame itself too."""
    with tempfile.TemporaryDirectory() as folder:
        empty = os.environ | {"NUMBA_CACHE_DIR": folder, "TDGAME_HOME": folder}
        for file in files or [ROOT / "examples" / name for name in ("kalah.py", "hex.py")]:
            command, times = [sys.executable, "-m", "tdgame", "train", file, "--episodes=9"], []
            for _ in range(2):
                began = time.perf_counter()
                with subprocess.Popen(command, env=empty, stdout=PIPE, stderr=DEVNULL) as run:
                    assert run.stdout.readline().startswith(b"Learned")
                    times.append(time.perf_counter() - began)
                    run.kill()  # it goes on to evaluate the player
            print(f"{Path(file).name}: {times[0]:.1f} s the first time, then {times[1]:.2f} s")


@main.command()
@click.option("--seed", default=0)
def solitaire(seed):
    """Train Shut the Box, and compare its exact score with the best possible."""
    game = str(ROOT / "examples" / "shut_the_box.py")
    agent = tdgame.train(game, seed=seed, save=False)
    found = tdgame.evaluate(game, agent)
    print(f"{found.value:.4f} of {found.optimal:.4f} after {agent.model.run.seconds:.0f} s")


@main.command()
@click.option("--seed", default=0)
def three(seed):
    """Train Pig for three, and play two who hold at 20."""
    game = find_game(PIG, {"players": 3})
    agent = tdgame.train(game, seed=seed, save=False)
    found = tdgame.evaluate(game, agent, against=HoldAt20.create(game, {}), games=30_000, seed=seed)
    print("{:.1%} of the wins ({:.1%} to {:.1%})".format(found.value, *found.interval))


@main.command()
def balance():
    """Find the first player's share of Pig, which Neller and Presser give as 53.06%."""
    began = time.perf_counter()
    (variant,) = tdgame.balance(PIG, seed=0).as_json()["variants"]
    print(f"{variant['seats'][0]['share']:.2%} in {time.perf_counter() - began:.0f} s")


if __name__ == "__main__":
    main()
