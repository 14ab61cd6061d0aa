import os
import re
import shutil
import subprocess
import sys

import pytest

COUNTDOWN = '''
import numpy as np
import tdgame


class Countdown(tdgame.Game):
    """Take one or two. Whoever takes the last wins."""

    name = "<b>countdown"
    start = np.array([7], np.int8)
    max_moves = 2

    @staticmethod
    def moves(state, roll, after, again):
        count = min(2, int(state[0]))
        for taken in range(count):
            after[taken, 0] = state[0] - taken - 1
        return count

    @staticmethod
    def outcome(state):
        return tdgame.ONGOING if state[0] else 2
'''

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@pytest.fixture
def countdown(tmp_path):
    """The file of a plugin game that has no board, no model, and markup for a name."""
    (tmp_path / "countdown.py").write_text(COUNTDOWN)
    return str(tmp_path / "countdown.py")


@pytest.fixture(scope="module")
def serve(tmp_path_factory):
    """Start `tdgame play --web` as a user would, and return its address."""
    servers = []

    def start(*arguments):
        command = [sys.executable, "-m", "tdgame", "play", *arguments, "--web", "--no-browser"]
        home = {"TDGAME_HOME": str(tmp_path_factory.mktemp("home"))}
        servers.append(
            subprocess.Popen(
                [*command, "--port", "0"], stdout=subprocess.PIPE, text=True, env=os.environ | home
            )
        )
        return re.search(r"http://127\.0\.0\.1:\d+/", servers[-1].stdout.readline())[0]

    yield start
    for server in servers:
        server.terminate()
        server.communicate()


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)
