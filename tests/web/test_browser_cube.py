"""The cube, matches, and stepping through an analysed match."""

import re

import pytest
from playwright.sync_api import expect

import tdgame

pytestmark = pytest.mark.slow

# The person is far ahead in a race, and in the second has been doubled when far behind.
AHEAD = "XGID=--BBB--------------ccc-cc-:0:0:1:00:1:0:0:3:10"
DOUBLED = "XGID=-CCC-CC--------------bbb--:0:0:-1:D:0:0:0:0:10"


def test_a_double_is_graded_and_scored_and_the_crawford_game_has_no_cube(board):
    page = board.page
    board.start("backgammon", "expert", stakes="match")
    board.paste(AHEAD)
    board.press("Hint")
    expect(page.locator("#equities")).to_contain_text("Double, pass+1.000")
    board.answered(page.locator(".cube").click)
    expect(board.status).to_have_text("You win 1 point (double passed).")
    expect(page.locator("#verdict")).to_contain_text("You chose double")
    expect(page.locator("#you .score")).to_have_text("Score 2")
    board.press("Next game")
    expect(page.locator("#you")).to_contain_text("Match to 3, Crawford game")
    expect(page.locator(".cube")).to_be_hidden()


def test_a_hopeless_take_is_a_blunder_and_brings_the_cube_over(board):
    page = board.page
    board.start("backgammon", "expert", stakes="money")
    board.paste(DOUBLED)
    expect(board.status).to_contain_text("Take or pass?")
    board.answered(lambda: board.press("Take"))
    expect(page.locator("#verdict")).to_contain_text("Blunder")
    expect(page.locator(".cube")).to_have_text("2")
    assert board.centre(page.locator(".cube"))[1] > board.centre(board.spot(6))[1]


def test_a_match_survives_a_restart_and_is_saved_and_analysed(visit, serve, tmp_path):
    arguments = "backgammon", "pretrained:depth=0", "--match", 5, "--first", "--seed", 3
    server = serve(*arguments, "--record", tmp_path / "kept.mat")
    board = visit(server.address)
    page = board.page
    board.press("Hint")
    board.answered(page.locator("#hints .small").last.click)
    board.answered(lambda: board.press("Double"))
    server.stop()
    board.press("Hint")
    page.locator("#hints .small").first.click()
    expect(page.locator("body > .waiting")).to_contain_text("The server does not answer")
    server.start(*arguments)
    board.settle()
    expect(page.locator(".cube")).to_have_text("2")
    with page.expect_download() as download:
        board.press("Save")
    download.value.save_as(saved := tmp_path / download.value.suggested_filename)
    assert saved.suffix == ".mat"
    before, after = tdgame.analyse("backgammon", [tmp_path / "kept.mat", saved], workers=1)
    assert (before.length, after.length) == (5, 5)
    assert len(before.games[0].record.plies) < len(after.games[0].record.plies)
    server.stop()

    saved.write_text(saved.read_text().replace("You", "<b>"))
    board = visit(serve("backgammon", saved, "--workers", 1, command="analyse").address)
    page = board.page
    expect(board.status).to_contain_text("Move 1: <b> rolls")
    expect(page.locator("#totals")).to_contain_text("<b>")
    expect(page.locator(".arrow.better").first).to_be_attached()
    board.press("Next move")
    expect(board.status).to_contain_text("Move 2: pretrained")
    board.press("Next move")
    expect(page.locator("#verdict")).to_contain_text("Best was no double")
    board.press("Best moves")
    expect(page.locator("#equities")).to_contain_text("Proper action: no double")
    board.press("Roll out")
    expect(page.locator("#rollout")).to_contain_text(re.compile(r"No double.0\.\d+ ± 0\.0"))
