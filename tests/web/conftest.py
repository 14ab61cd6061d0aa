import os
import re
import shutil
import subprocess
import sys

import pytest

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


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
