"""The page survives a failed request, a restart of the server, and a double click."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

OPENING = "4HPwATDgc/ABMA 31"
LAST_CHECKER = "XGID=-A----------------------b-:0:0:1:21:0:0:0:0:10"


def button(board, name):
    return board.page.get_by_role("button", name=name, exact=True)


def test_no_move_is_lost_when_a_request_is(hand):
    page = hand.page
    hand.start("backgammon")
    for verb in "drafts", "advice", "move":
        page.route(f"**/{verb}", lambda route: route.abort(), times=1)
    hand.paste(OPENING)
    for point in 8, 5, 6, 5:
        hand.hit(hand.spot(point))
    hand.answered(lambda: hand.hit(button(hand, "Confirm")))
    expect(page.locator("#verdict")).to_contain_text("You played 8/5 6/5")
    assert hand.moves() == 2
    expect(page.locator("#notice, body > .waiting")).to_have_text(["", ""])


def test_a_move_whose_answer_is_lost_is_made_once(chromium_only, board):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    board.page.route("**/move", lose_the_answer, times=1)
    board.answered(lambda: board.click("Square 5"))
    assert board.moves() == 2
    expect(board.page.locator("#notice")).to_be_empty()


def test_a_failing_server_leaves_the_move_laid_out_and_takes_the_old_verdict_down(board):
    page = board.page
    board.start("backgammon")
    board.paste(OPENING)
    board.click(8, 5, 6, 5)
    page.route("**/move", lambda route: route.fulfill(status=500))
    board.press("Confirm")
    expect(page.locator("#notice")).to_contain_text("The server failed")
    page.unroute("**/move")
    board.answered(lambda: board.press("Confirm"))
    expect(page.locator("#verdict")).to_contain_text("8/5 6/5")
    board.press("Hint")
    page.route("**/advice", lambda route: route.fulfill(status=500))
    board.answered(page.locator("#hints .small").first.click)
    expect(page.locator("#verdict")).to_be_empty()


def test_a_session_goes_on_after_a_restart(visit, serve):
    server = serve("nannon", "--level", "casual", "--first")
    board = visit(server.address)
    page = board.page
    board.paste("1XX..OO1 1")
    board.type("2")
    moves, status = page.locator("#moves").inner_text(), board.status.inner_text()
    server.stop()
    board.press("New game")
    expect(page.locator("#setup .waiting")).to_contain_text("The server does not answer")
    server.start("tictactoe")
    expect(page.locator("#setup optgroup").first).to_be_attached()
    board.press("Cancel")
    board.reload()
    expect(page.locator("#moves")).to_have_text(moves, use_inner_text=True)
    assert board.status.inner_text() == status
    expect(page.locator("#them")).to_contain_text("Casual")
    board.press("New game")
    board.press("Start")
    expect(page.locator("#sheet li")).to_have_count(2)


def test_the_bare_address_offers_the_last_unfinished_game(visit, address):
    board = visit(address)
    board.answered(lambda: board.click("Square 1"))
    again = visit(address)
    again.page.get_by_role("link", name="Resume").click()
    again.holds("Square 1", "X")


def test_a_double_click_does_not_give_up_a_finished_game_and_earlier_games_are_kept(hand):
    page = hand.page

    def hit_twice(name):
        place = hand.centre(button(hand, name))
        hand.hit_at(*place)
        # As late as a second click can come: once the button has become another.
        button(hand, "Rematch").wait_for()
        hand.hit_at(*place)
        expect(button(hand, "Rematch")).to_be_enabled()
        expect(hand.status).to_contain_text("You win")

    hand.start("backgammon")
    hand.paste(LAST_CHECKER)
    for name in 1, "Your tray":
        hand.hit(hand.spot(name))
    expect(button(hand, "Confirm")).to_be_enabled()
    hit_twice("Confirm")
    hand.hit(button(hand, "Previous move"))
    hit_twice("Back to the game")
    hand.hit(button(hand, "Rematch"))
    expect(hand.status).to_contain_text("Your move")
    hand.hit(page.locator("#sheet button").first)
    expect(hand.status).to_contain_text("You win")
    expect(page.locator("#moves li")).to_have_text(["1211/off"])
    hand.hit(button(hand, "Back to the game"))
    expect(hand.status).to_contain_text("Your move")


def test_a_slow_start_shows_that_it_waits_and_can_be_cancelled(chromium_only, board):
    page, held = board.page, []
    board.answered(lambda: board.click("Square 1"))
    page.route("**/sessions", lambda route: held.append(route))
    board.press("New game")
    page.get_by_label("Second").check()
    board.press("Start")
    expect(page.locator("#setup .waiting")).to_have_text("Waiting for the server…")
    with page.expect_event("requestfailed"):
        board.press("Cancel")
    expect(page.locator("body > .waiting")).to_be_empty()
    assert board.moves() == 2


def test_a_new_game_starts_while_the_opponents_move_is_shown(visit, address):
    board = visit(address, reduced_motion="no-preference")
    board.start("backgammon")
    board.paste(OPENING)
    board.click(8, 5, 6, 5)
    # Longer pauses, or a slow machine could miss the moment.
    board.page.evaluate(
        "() => { const usual = (window.usual = setTimeout);"
        " window.setTimeout = (then, ms, ...rest) => usual(then, ms + 3000, ...rest); }"
    )
    board.press("Confirm")
    expect(board.page.locator("body")).to_have_attribute("aria-busy", "true")
    board.page.evaluate("() => { window.setTimeout = window.usual; }")
    board.start("tictactoe")
    board.answered(lambda: board.click("Square 5"))
