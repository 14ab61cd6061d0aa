"""Games that are written as a Board, and bring no JavaScript."""

import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

PAWNS = '''
import tdgame


class Pawns(tdgame.Board):
    """Step a pawn forward, drop a new one on your back row, or resign. The far row wins."""

    def __init__(self, size=4):
        self.size = size
        self.grid = [[0] * size for _ in range(size)]
        self.grid[size - 1][0], self.grid[0][size - 1] = 1, 2
        self.resigned = -1
        self.player = 0

    def moves(self):
        ahead, back = (1, 0) if self.player else (-1, self.size - 1)
        moves = [(back, c) for c in range(self.size) if not self.grid[back][c]]
        for r in range(self.size):
            for c in range(self.size):
                if self.grid[r][c] == self.player + 1:
                    moves.append((r, c, r + ahead, c))
        return [*moves, "resign"] if self.player == 0 else moves

    def play(self, move):
        if move == "resign":
            self.resigned = self.player
            return
        self.grid[move[0]][move[1]] = 0
        self.grid[move[-2]][move[-1]] = self.player + 1
        self.player = 1 - self.player

    def result(self):
        if self.resigned == 0 or 2 in self.grid[self.size - 1]:
            return [0, 1]
        return [1, 0] if 1 in self.grid[0] else None
'''

RACE = '''
import tdgame


class Race(tdgame.Board):
    """Walk one step, or as many as the die shows."""

    dice = {face: 1 for face in range(1, 4)}

    def __init__(self, players=2):
        self.players = players
        self.places = [0] * players
        self.player = 0

    def moves(self):
        return ["walk", "run"]

    def play(self, move):
        self.places[self.player] += self.roll if move == "run" else 1
        self.player = (self.player + 1) % self.players

    def result(self):
        return self.places if max(self.places) >= 7 else None
'''


def test_a_grid_is_played_by_clicks_drags_and_buttons_at_any_size(visit, serve, tmp_path):
    (tmp_path / "pawns.py").write_text(PAWNS)
    board = visit(serve(tmp_path / "pawns.py", "random", "--first", "--option", "size=7").address)
    page = board.page
    expect(page.locator(".spot")).to_have_count(49)
    board.answered(lambda: board.click("c7"))
    board.answered(lambda: board.click("a7", "a6"))
    board.spot("c7").drag_to(board.spot("e5"), force=True)  # where it may not go
    board.answered(lambda: board.spot("c7").drag_to(board.spot("c6"), force=True))
    for square, holds in ("a6", "dark"), ("c6", "dark"), ("a7", "empty"), ("e5", "empty"):
        board.holds(square, holds)
    expect(page.locator("#moves li").nth(4)).to_contain_text("c7-c6")
    board.answered(lambda: board.press("resign"))
    expect(board.status).to_have_text("random wins.")
    board.press("New game")
    page.get_by_label("size").fill("5")
    board.press("Start")
    expect(page.locator(".spot")).to_have_count(25)


def test_connect_four_follows_its_options(board):
    board.press("New game")
    board.page.get_by_role("combobox", name="Game").select_option("connect-four")
    for option, value in ("rows", "4"), ("columns", "9"):
        board.page.get_by_label(option, exact=True).fill(value)
    board.press("Start")
    expect(board.page.locator(".spot")).to_have_count(9)
    board.settle()
    board.answered(lambda: board.click("Column 9"))
    board.holds("Column 9", "from the bottom red")


def test_any_other_board_shows_its_die_and_attributes_to_one_to_six_players(visit, serve, tmp_path):
    (tmp_path / "race.py").write_text(RACE)
    board = visit(
        serve(tmp_path / "race.py", "random", "--second", "--option", "players=6").address
    )
    page = board.page
    expect(page.locator("#them .name")).to_have_text([f"random {n}" for n in range(1, 6)])
    expect(page.locator("#moves button")).to_have_accessible_name(re.compile("^random 5:"))
    names = page.locator(".attribute .seat")
    expect(names).to_have_text(["random 5", "You", *(f"random {n}" for n in range(1, 5))])
    expect(page.locator("#you .chip")).to_have_class("chip light")
    roll = re.search(r"You roll (\d)", board.status.inner_text())[1]
    expect(page.locator(".throw circle")).to_have_count(int(roll))
    board.answered(lambda: board.press("run"))
    expect(page.locator(".attribute .cells td").nth(1)).to_have_text(roll)
    assert board.moves() == 7
    board.press("New game")
    page.get_by_label("players").fill("1")
    board.press("Start")
    expect(page.locator("#them .name")).to_have_count(0)
    while not board.over:
        board.answered(lambda: board.press("walk"))
    expect(board.status).to_have_text("You score 7.")
