"""Analyse match files with tdgame and with GNU Backgammon, both at depth 2 and on one core.

python benchmarks/analyse.py FILE...
"""

import json
import os
import re
import sys
from pathlib import Path

from gnubg_program import gnubg, timed

SETTINGS = """
set analysis chequerplay evaluation plies 2
set analysis cubedecision evaluation plies 2
"""


def by_tdgame(files):
    command = [sys.executable, "-m", "tdgame", "analyse", "backgammon", "--json", "--workers=1"]
    timed([*command, min(files, key=os.path.getsize)])  # so that nothing is left to compile
    output, seconds = timed([*command, *files])
    players = [player for line in output.splitlines() for player in json.loads(line)["players"]]
    return [p["checker_loss"] for p in players], [p["cube_loss"] for p in players], seconds


def by_gnubg(files):
    commands = 'import mat "{}"\nanalyse match\nshow statistics match\n'
    output, seconds = gnubg(SETTINGS + "".join(commands.format(Path(file)) for file in files))
    checker, cube = [], []
    for report in output.split("Chequerplay statistics")[1:]:
        moves, _, rest = report.partition("Cube statistics")
        checker += losses(moves)
        cube += losses(rest.partition("Overall statistics")[0])
    return checker, cube, seconds


def losses(section):
    row = re.search(r"Error total.*", section)
    found = re.findall(r"([-+]?\d+\.\d+) +\(", row[0]) if row else []
    return [abs(float(loss)) for loss in found] or [0, 0]


if __name__ == "__main__":
    files = sys.argv[1:] or sys.exit(__doc__)
    ours, theirs = by_tdgame(files), by_gnubg(files)
    print("| Engine | Checker loss | Cube loss | Processor time |\n| --- | --- | --- | --- |")
    for name, (checker, cube, seconds) in ("tdgame", ours), ("GNU Backgammon", theirs):
        print(f"| {name} | {sum(checker):.2f} | {sum(cube):.2f} | {seconds:.1f} s |")
    totals = [[a + b for a, b in zip(*engine[:2], strict=True)] for engine in (ours, theirs)]
    apart = sum(abs(a - b) for a, b in zip(*totals, strict=True)) / sum(totals[1])
    print(f"\ntdgame takes {ours[2] / theirs[2]:.1%} of the time.")
    print(f"Player by player, the losses differ by {apart:.1%} of GNU Backgammon's total.")
