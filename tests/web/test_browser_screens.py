"""Small screens, and fingers."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

PIG = Path(__file__).parents[2] / "examples" / "pig.py"


def test_a_phone_shows_the_whole_board_its_numbers_and_confirm(board):
    page = board.page
    board.start("backgammon")
    for width, height in (640, 360), (667, 375), (568, 320), (844, 390), (360, 640):
        page.set_viewport_size({"width": width, "height": height})
        for part in "#board > svg", "#primary", "#hint", "#open-setup":
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        assert page.locator(".your-numbers text").first.bounding_box()["height"] >= 10
        assert page.evaluate("document.documentElement.scrollWidth") == width


def test_a_tap_may_slide_and_a_checker_may_be_dropped_on_a_points_number(visit, address):
    board = visit(address, viewport={"width": 375, "height": 667})
    mouse = board.page.mouse

    def slide(start, end):
        mouse.move(*start)
        mouse.down()
        mouse.move(*end, steps=3)
        mouse.up()

    board.start("backgammon")
    board.paste("4HPwATDgc/ABMA 52")
    for point in 13, 8:  # the second has checkers that could be dragged
        expect(board.spot(point)).to_be_enabled()
        x, y = board.centre(board.spot(point))
        slide((x + 4, y), (x + 14, y))
    board.holds(8, "4 of yours")
    expect(board.spot(13)).to_be_enabled()
    number = board.page.locator(".your-numbers").get_by_text("11", exact=True)
    slide(board.centre(board.spot(13)), board.centre(number))
    board.holds(11, "1 of yours")


def test_a_wide_picture_fits_and_the_keyboard_stays_on_its_move(visit, serve):
    server = serve(str(PIG), "random", "--first", "--seed", "1")
    board = visit(server.address, viewport={"width": 1366, "height": 650})
    page = board.page
    assert page.locator("#board pre").evaluate("pre => pre.scrollWidth <= pre.clientWidth")
    last = page.locator("#board button").last
    name = last.inner_text()
    board.answered(lambda: last.press("Enter"))
    assert page.locator("#board button:focus").all_inner_texts() in ([name], [])
