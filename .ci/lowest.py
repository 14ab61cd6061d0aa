"""Calls into every dependency. `.ci/run` runs this with the lowest versions that we allow."""

import json
import re
import subprocess
import sys
from importlib.metadata import requires, version
from pathlib import Path
from urllib.request import urlopen

import tdgame


def run(*arguments):
    print("tdgame", *arguments, flush=True)
    return subprocess.check_output([sys.executable, "-m", "tdgame", *arguments], text=True)


def check_the_versions():
    for requirement in requires("tdgame"):
        if "extra ==" not in requirement:
            name, lowest = re.match(r"([\w-]+).*>=([\d.]+)", requirement).groups()
            assert re.fullmatch(rf"{lowest}(\.0)*", version(name)), (requirement, version(name))


def check_the_games():
    assert json.loads(run("solve", "nannon", "--json"))["value"] == 0.0321707
    Path("entry.py").write_text("def act(observation): return observation['action_mask'].argmax()")
    table = run("tournament", "nannon", "perfect", "entry.py", "--games", "200", "--plot", "a.png")
    assert re.search(r"1 +perfect", table) and "Forfeits" not in table, table
    env = tdgame.env("nannon", render_mode="rgb_array")
    env.reset()
    assert env.render().std() > 0


def check_the_environments():
    assert tdgame.solve("FrozenLake-v1").value > 0.7
    result = tdgame.evaluate(
        "classic/connect_four-v3", "random", options={"screen_scaling": 3}, games=4
    )
    assert result.games == 4


def check_the_browser_board():
    command = [sys.executable, "-m", "tdgame", "play", "nannon", "random", "--web", "--no-browser"]
    with subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            with urlopen(address, timeout=60) as response:
                assert b"<html" in response.read()
        finally:
            server.terminate()


check_the_versions()
check_the_games()
check_the_environments()
check_the_browser_board()
