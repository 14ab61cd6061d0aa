"""A real server, a real browser, and the page as a player sees it.

The browser is Chromium. TDGAME_BROWSER=firefox takes a stock Firefox instead, with Playwright 1.59:
version 1.66 sends a command that Firefox 153 does not know.
"""

import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

TIMEOUT = 60_000  # milliseconds; the server may have to compile, on a busy machine
expect.set_options(timeout=TIMEOUT)

FIREFOX = os.environ.get("TDGAME_BROWSER") == "firefox"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
FIREFOX_PREFERENCES = {
    "ui.prefersReducedMotion": 1,
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


class Server:
    """`tdgame play --web`, or `analyse`, started as a user would."""

    def __init__(self, home, *arguments, command="play"):
        self.home, self.port, self.command = home, 0, command
        self.start(*arguments)

    def start(self, *arguments):
        command = [sys.executable, "-m", "tdgame", self.command, *map(str, arguments), "--web"]
        self.process = subprocess.Popen(
            [*command, "--no-browser", f"--port={self.port}"],
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"TDGAME_HOME": str(self.home)},
        )
        lines = (re.search(r"http://127\.0\.0\.1:(\d+)/", line) for line in self.process.stdout)
        found = next(filter(None, lines))
        self.address, self.port = found[0], found[1]

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()

    def stop(self):
        if self.process.returncode is None:
            self.process.terminate()
            self.process.communicate()


class Board:
    """The page, as a player sees it: by the names that a screen reader would say."""

    def __init__(self, page):
        self.page, self.status = page, page.locator("#status")

    def settle(self):
        expect(self.page.locator("body")).to_have_attribute("aria-busy", "false")

    def spot(self, name):
        name = f"Point {name}" if isinstance(name, int) else name
        return self.page.locator(f'.spot[aria-label^="{name},"]')

    def click(self, *names):
        for name in names:
            self.spot(name).click()  # which waits until it is enabled

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def holds(self, name, what):
        expect(self.spot(name)).to_have_attribute("aria-label", re.compile(f", {what}"))

    def moves(self):
        self.settle()
        return self.page.locator("#moves li").count()

    def answered(self, act):
        """Make a move, and wait until the opponent has answered."""
        before = self.moves()
        act()
        self.page.locator("#moves li").nth(before).wait_for(state="attached")
        self.settle()

    def start(self, game, opponent="beginner", side="First", stakes=None):
        self.press("New game")
        with self.page.expect_response(f"**/{game}/opponents*"):
            self.page.get_by_role("combobox", name="Game").select_option(game)
        self.page.get_by_role("combobox", name="Opponent").select_option(opponent)
        if stakes:
            self.page.get_by_role("combobox", name="Stakes").select_option(stakes)
        self.page.get_by_label(side).check()
        self.press("Start")
        expect(self.page.locator("#setup")).to_be_hidden()
        name = "pretrained" if opponent == "best" else opponent
        expect(self.page.locator("#title")).to_have_text(game)
        expect(self.page.locator("#them")).to_contain_text(name, ignore_case=True)
        self.settle()

    def paste(self, position):
        self.press("Position")
        self.page.locator("#position input").fill(position)
        self.press("Play from here")
        expect(self.page.locator("#position")).to_be_hidden()
        self.settle()

    def type(self, move):
        self.page.locator("#typed").fill(move)
        self.answered(lambda: self.page.locator("#typed").press("Enter"))

    def centre(self, locator):
        box = locator.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def reload(self):
        self.page.reload()
        self.settle()

    @property
    def over(self):
        return self.page.locator("#status.result").count() > 0


@pytest.fixture
def serve(home):
    """Start servers that see this test's models."""
    with ExitStack() as servers:
        yield lambda *arguments, **how: servers.enter_context(Server(home, *arguments, **how))


@pytest.fixture(scope="session")
def address(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("home"), "tictactoe", "--first", "--seed", "3") as server:
        yield server.address


@pytest.fixture(scope="module")
def browser():
    names = ["firefox"] if FIREFOX else ["chromium", "chromium-browser", "google-chrome", "chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not on the PATH.")
    with sync_playwright() as playwright:
        if FIREFOX:
            yield playwright.firefox.launch(
                channel="moz-firefox", executable_path=path, firefox_user_prefs=FIREFOX_PREFERENCES
            )
        else:
            yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def visit(browser):
    """Open tabs in one profile, and afterwards check that none had an error or left the server."""
    contexts, faults = [], []

    def logged(message):
        # Some tests make requests fail, which the browser logs.
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            faults.append(message.text)

    def open_tab(url, **options):
        if not contexts:
            contexts.append(browser.new_context(**{"reduced_motion": "reduce"} | options))
        page, origin = contexts[0].new_page(), url.partition("#")[0]
        page.on("console", logged)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda r: r.url.startswith(origin) or faults.append(r.url))
        page.set_default_timeout(TIMEOUT)
        page.goto(url)
        (board := Board(page)).settle()
        return board

    yield open_tab
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def board(visit, address):
    return visit(address)


@pytest.fixture
def chromium_only():
    if FIREFOX:
        pytest.skip(
            "Playwright cannot tap, or see a request's body or its end, in a stock Firefox."
        )


@pytest.fixture(params=["mouse", "touch"])
def visit_by_hand(request, visit):
    """Open the page on a laptop and then on a phone, with `hit` to click or tap a locator."""
    if touch := request.param == "touch":
        request.getfixturevalue("chromium_only")
    phone = {"viewport": {"width": 375, "height": 667}, "has_touch": True}

    def open_tab(url):
        board = visit(url, **(phone if touch else {}))
        board.hit = lambda locator: locator.tap() if touch else locator.click()
        board.hit_at = board.page.touchscreen.tap if touch else board.page.mouse.click
        return board

    return open_tab


@pytest.fixture
def hand(visit_by_hand, address):
    return visit_by_hand(address)
