"""Hints, verdicts and the review, in the browser."""

import json

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def play_badly(board):
    """Play connect four to the end, always taking the last of the hints."""
    board.start("connect-four", "best", "Second")
    while not board.over:
        board.press("Hint")
        board.answered(board.page.locator("#hints .small").last.click)
    expect(board.page.locator("#review .graph")).to_be_visible()


def test_allowing_a_loss_in_one_is_a_blunder(hand):
    hand.start("connect-four")
    hand.paste(".................X.....XXO....OOO..X.OXO.X")
    hand.answered(lambda: hand.hit(hand.spot("Column 2")))
    expect(hand.page.locator("#verdict")).to_contain_text("Blunder: it lets your opponent win")


def test_the_pages_hint_is_the_commands(hand, cli):
    position = "........................X......O...OX.XO.."
    expected = json.loads(cli("hint", "connect-four", position, "--json").stdout)
    hand.start("connect-four")
    hand.paste(position)
    hand.hit(hand.page.locator("#hint"))
    expect(hand.page.locator("#hints b").first).to_have_text(expected["moves"][0]["move"])
    expect(hand.page.locator("#tutor-name")).to_have_text(expected["agent"])


def test_a_hint_leaves_the_move_laid_out_and_keeps_the_arrows_still_to_play(board):
    arrows = board.page.locator(".arrow")
    board.start("backgammon")
    board.paste("4HPwATDgc/ABMA 31")
    board.click(8, 5)
    board.holds(5, "1 of yours")
    board.press("Hint")
    expect(arrows).to_have_count(1)
    board.press("Take back")
    expect(arrows).to_have_count(2)
    board.click(6, 5)
    expect(arrows).to_have_count(1)


def test_a_hint_opened_under_a_resting_pointer_shows_the_best_move(board):
    board.press("Hint")
    third = board.centre(board.page.locator("#hints li").nth(2))
    board.press("Hint")
    board.page.mouse.move(*third)
    board.page.keyboard.press("h")
    board.page.wait_for_timeout(300)  # for the browser to notice what is under the pointer
    expect(board.page.locator("#hints li").first).to_have_class("current")


def test_the_opponents_move_is_shown_with_its_own_chances_and_without_undo(board):
    page = board.page
    board.start("tictactoe", "best", "Second")
    while not board.over:
        board.press("Hint")
        board.answered(page.locator("#hints .small").last.click)
    expect(page.locator("#chances .summary")).to_contain_text("−1.000")
    moves = board.moves()
    page.locator("#moves button").first.click()
    expect(page.locator("#verdict")).to_contain_text("pretrained played")
    expect(page.locator("#chances .summary")).to_contain_text("0.0")
    expect(page.locator("#chances .summary")).not_to_contain_text("−1.000")
    page.keyboard.press("u")
    board.reload()
    assert board.moves() == moves


def test_the_review_lists_every_error_and_stays_put_with_the_board_in_sight(hand):
    page = hand.page
    play_badly(hand)
    errors = page.get_by_role("list", name="Your worst moves").get_by_role("button")
    marked = page.locator("#moves .figure:is(.blunder, .mistake, .inaccuracy)").count()
    expect(errors).to_have_count(marked)
    expect(page.locator("#review h3")).to_contain_text(f"{marked} error")
    expect(page.locator(".graph text")).to_have_text(["+1", "0", "−1"])
    hand.hit(errors.last)
    expect(page.locator("#board > svg")).to_be_in_viewport(ratio=0.99)
    graph = page.locator(".graph").bounding_box()
    for key in ["ArrowLeft"] * 2 + ["ArrowRight"] * 3 + ["Escape"]:
        page.keyboard.press(key)
        expect(page.locator("#tutor:not(.stale) #chances .summary")).to_be_visible()
        assert page.locator(".graph").bounding_box() == graph
