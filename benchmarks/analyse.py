"""Analyse match files with tdgame and with GNU Backgammon, both at depth 2 and on one core.

python benchmarks/analyse.py FILE...
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SETTINGS = """
set threads 1
set analysis chequerplay evaluation plies 2
set analysis cubedecision evaluation plies 2
set output mwc off
"""


def timed(command, **arguments):
    """Return a command's output, and the processor time that it took, start-up included."""
    before = os.times()
    output = subprocess.run(command, capture_output=True, text=True, check=True, **arguments).stdout
    after = os.times()
    return output, sum(after[2:4]) - sum(before[2:4])


def by_tdgame(files):
    command = [sys.executable, "-m", "tdgame", "analyse", "backgammon", "--json", "--workers=1"]
    timed([*command, min(files, key=os.path.getsize)])  # so that nothing is left to compile
    output, seconds = timed([*command, *files])
    players = [player for line in output.splitlines() for player in json.loads(line)["players"]]
    return [p["checker_loss"] for p in players], [p["cube_loss"] for p in players], seconds


def by_gnubg(files):
    program = shutil.which("gnubg") or shutil.which("gnubg", path="/usr/games")
    if program is None:
        sys.exit("This needs GNU Backgammon. On Debian: apt-get install gnubg")
    with tempfile.TemporaryDirectory() as home:
        script = SETTINGS
        for number, file in enumerate(files):
            shutil.copy(file, Path(home, f"{number}.mat"))
            script += f"import mat {number}.mat\nanalyse match\nshow statistics match\n"
        environment = os.environ | {"HOME": home, "LC_ALL": "C"}
        output, seconds = timed([program, "-t", "-q"], input=script, cwd=home, env=environment)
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
