"""An Othello player against GRhino, from fair openings and in both seats (apt install grhino).

python benchmarks/othello.py AGENT [--level 4] [--games 100], as with pretrained:time=50ms
"""

import subprocess
from itertools import takewhile
from time import perf_counter

import click
import numpy as np
from matches import play, print_score, warmed_up

from tdgame.evaluation.openings import fair_openings


class Rhino:
    """GRhino without its opening book, spoken to in the Go Text Protocol."""

    def __init__(self, process):
        self.process, self.seconds = process, []

    def ask(self, command):
        print(command, file=self.process.stdin, flush=True)
        answer = "".join(takewhile(str.strip, self.process.stdout))  # up to a blank line
        if not answer.startswith("="):
            raise click.ClickException(f"GRhino answered {command!r} with {answer!r}.")
        return answer[1:].strip().lower()

    def mover(self):
        return self.ask("showboard").split()[2]  # "Next move: Black"

    def choose(self, line):
        """It passes by itself, and checks that each of the moves so far is legal."""
        self.ask("clear_board")
        for square in line:
            self.ask(f"play {self.mover()} {square}")
        began = perf_counter()
        square = self.ask(f"genmove {self.mover()}")
        self.seconds.append(perf_counter() - began)
        return square


@click.command(help=__doc__)
@click.argument("agent")
@click.option("--level", default=4, type=click.IntRange(1, 5))
@click.option("--games", default=100)
@click.option("--seed", default=0)
@click.option("--engine", default="/usr/games/gtp-rhino")
def main(agent, level, games, seed, engine):
    player = warmed_up(agent, "othello")
    openings = fair_openings(player.game, games // 2, np.random.default_rng(seed))
    command, pipe = [engine, "-l", str(level), "-b", "0"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
        rhino = Rhino(process)
        played = [play(player, rhino.choose, line, seat) for line in openings for seat in (0, 1)]
        rhino.ask("quit")
    print_score(
        agent, f"GRhino level {level}, {1000 * np.mean(rhino.seconds):.0f} ms a move", played
    )


if __name__ == "__main__":
    main()
