"""Runs the program GNU Backgammon, and times commands."""

import os
import shutil
import subprocess
import sys
import tempfile

SETTINGS = "set threads 1\nset output mwc off\nset output digits 4\n"


def timed(command, **arguments):
    """Return a command's output, and the processor time that it took, start-up included."""
    before = os.times()
    output = subprocess.run(command, capture_output=True, text=True, check=True, **arguments).stdout
    after = os.times()
    return output, sum(after[2:4]) - sum(before[2:4])


def gnubg(script):
    """Run its commands on one core, without the user's settings. Return what `timed` does."""
    program = shutil.which("gnubg") or shutil.which("gnubg", path="/usr/games")
    if program is None:
        sys.exit("This needs GNU Backgammon. On Debian: apt-get install gnubg")
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"HOME": home, "LC_ALL": "C"}
        return timed([program, "-t", "-q"], input=SETTINGS + script, env=environment)
