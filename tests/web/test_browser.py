"""Real games in a real Chromium, against the server that `tdgame play --web` starts."""

import re
from itertools import pairwise

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

BAR, TRAY = "Your bar", "Your tray"


def test_tictactoe_is_played_to_a_review_and_a_rematch(board):
    page = board.page
    board.answered(lambda: board.click("Square 5"))
    expect(page.locator("#verdict")).to_contain_text("Best move.")
    expect(page.locator(".ring.last")).to_have_count(1)
    board.press("Undo")
    board.holds("Square 5", "empty")
    while not board.over:  # 1, 2, then anything but the block
        free = page.locator('.spot[aria-disabled="false"]')
        board.answered((free.first if board.moves() < 4 else free.last).click)
    expect(board.status).to_have_text("pretrained wins.")
    expect(page.locator("#review")).to_contain_text("Error rate")
    page.get_by_role("list", name="Your worst moves").get_by_role("button").first.click()
    expect(page.locator(".ring.worse, .ring.better")).to_have_count(2)
    board.press("Back to the game")
    board.press("Rematch")
    board.holds("Square 1", "empty")
    board.reload()
    expect(page.locator("#them .score")).to_have_text("Score 1")


def test_connect_four_is_won_by_following_the_hints(board):
    board.start("connect-four", "random", "Second")
    assert board.moves() == 1
    while not board.over:
        board.press("Hint")
        expect(board.page.locator(".ring.better")).to_have_count(1)
        column = f"Column {board.page.locator('#hints b').first.inner_text()}"
        board.answered(board.spot(column).click)
    expect(board.status).to_have_text("You win.")
    expect(board.page.locator(".winning").first).to_be_attached()
    expect(board.page.locator("#review")).to_contain_text("Error rate 0.0")


def test_backgammon_is_played_from_the_opening_roll_to_the_end_by_clicking(board):
    page, played = board.page, []
    board.start("backgammon")
    while not (board.over and all(mark in " ".join(played) for mark in ("*", "bar/", "/off"))):
        if board.over:  # without a hit, an entry or a bear-off of ours
            assert len(played) < 200
            board.press("Rematch")
            board.settle()
        if len(played) == 3:
            status = board.status.inner_text()
            board.reload()
            assert board.status.inner_text() == status
        if "cannot move" in board.status.inner_text().splitlines()[-1]:
            board.answered(lambda: board.press("Pass"))
            continue
        board.press("Hint")
        move = page.locator("#hints b").first.inner_text()
        expect(page.locator(".arrow").first).to_be_attached()
        for route, times in re.findall(r"([^\s(]+)(?:\((\d)\))?", move):
            names = {"bar": BAR, "off": TRAY}
            stops = [names.get(stop) or int(stop) for stop in route.replace("*", "").split("/")]
            for leg in list(pairwise(stops)) * int(times or 1):
                board.click(*leg)
        expect(board.status).to_have_text(f"Play {move}?")
        board.answered(lambda: board.press("Confirm"))
        played.append(move)
        if len(played) == 5:
            board.press("Undo")
            expect(board.status).to_contain_text("Your move.")
            board.settle()
    expect(page.locator("#review .graph")).to_be_visible()


def test_a_checker_enters_hits_and_is_taken_back_and_a_reload_keeps_half_a_move(board):
    board.start("backgammon")
    board.paste("XGID=-a----E-C---eE---c-e-a--AA:0:0:1:43:0:0:0:0:10")
    board.click(BAR)
    expect(board.page.locator(".target")).to_have_count(3)  # 22, 21, and 18 with both dice
    board.click(21)
    board.holds("Their bar", "1 of theirs")
    expect(board.page.locator("#them .tally")).to_have_text("168 pips")  # 147, and 21 lost
    board.reload()
    board.holds(21, "1 of yours")
    board.press("Take back")
    board.holds(21, "1 of theirs")
    board.click(BAR, 18)
    expect(board.status).to_have_text("Play bar/22/18?")  # the way that hits nothing


def test_a_checker_is_dragged_and_slides_back_from_where_it_may_not_go(visit, address):
    board = visit(address, reduced_motion="no-preference")
    board.start("backgammon")
    board.paste("4HPwATDgc/ABMA 65")
    board.spot(24).drag_to(board.spot(19), force=True)
    board.holds(24, "2 of yours")
    expect(board.spot(24)).to_be_enabled()
    board.spot(24).drag_to(board.spot(13), force=True)
    board.holds(13, "6 of yours")
    board.answered(lambda: board.press("Confirm"))
    assert board.page.locator(".ring.last").count() > 0


def test_a_forced_pass_waits_to_be_seen(board):
    board.start("backgammon")
    board.paste("XGID=-a-----------------bbbbbbA:0:0:1:31:0:0:0:0:10")
    expect(board.status).to_have_text("You roll 31 and cannot move.")
    board.answered(lambda: board.press("Pass"))
    expect(board.page.locator("#moves li").first).to_contain_text("pass")


def test_nannon_is_played_by_touch_on_a_dark_phone(chromium_only, visit, address):
    phone = {"viewport": {"width": 340, "height": 700}, "has_touch": True, "color_scheme": "dark"}
    board = visit(address, **phone)
    board.start("nannon")
    while not board.over:
        if "cannot move" in board.status.inner_text().splitlines()[-1]:
            board.answered(lambda: board.press("Pass"))
        else:
            board.page.locator(".spot.source").first.tap()
            board.answered(board.page.get_by_label("move here").tap)
        assert board.page.evaluate("document.documentElement.scrollWidth") == 340


def test_backgammon_is_played_by_keyboard_alone(board):
    board.start("backgammon")
    board.paste("4HPwATDgc/ABMA 31")
    keyboard, focused = board.page.keyboard, board.page.locator(":focus")
    expect(board.spot(6)).to_be_enabled()
    keyboard.press("Tab")
    keyboard.press("Tab")
    expect(board.spot(6)).to_be_focused()
    for _ in range(2):
        keyboard.press("Enter")
        expect(focused).to_have_attribute("aria-label", re.compile("move here"))
        keyboard.press("Enter")
        expect(focused).not_to_have_attribute("aria-label", re.compile("move here"))
        expect(focused).to_be_enabled()
    board.answered(lambda: keyboard.press("Enter"))
    expect(board.page.locator(".spot.source:focus")).to_have_count(1)
    keyboard.press("u")
    expect(board.status).to_have_text("You roll 31. Your move.")


def test_a_second_tab_follows_the_same_session_and_a_new_address_gets_its_own(visit, address):
    one = visit(address)
    same, other = visit(one.page.url), visit(address)
    one.answered(lambda: one.click("Square 1"))
    same.holds("Square 1", "X")
    same.answered(lambda: same.click("Square 2"))
    one.holds("Square 2", "X")
    other.reload()
    assert (one.moves(), other.moves()) == (4, 0)


def test_the_tutor_can_be_switched_off_and_stays_off(board, visit):
    board.page.get_by_role("switch", name="Tutor").uncheck()
    board.reload()
    expect(visit(board.page.url).page.get_by_role("switch", name="Tutor")).not_to_be_checked()
    board.answered(lambda: board.click("Square 1"))
    expect(board.page.locator("#chances:visible, #verdict *, #hint:visible")).to_have_count(0)
    board.page.get_by_role("switch", name="Tutor").check()
    expect(board.page.locator("#chances")).to_contain_text("draw")


def test_a_plugin_gets_its_picture_and_buttons_and_its_name_stays_text(visit, serve, countdown):
    board = visit(serve(countdown, "random", "--first").address)
    expect(board.page.locator("#title")).to_have_text("<b>countdown")
    expect(board.page.locator("#board pre")).to_have_text("7")
    expect(board.page.locator("#tutor")).to_contain_text("The tutor needs a model")
    while not board.over:
        board.answered(board.page.locator("#board button").first.click)
    expect(board.page.locator("#board pre")).to_have_text("0")


def test_a_model_that_is_trained_while_the_server_runs_tutors(visit_by_hand, serve, countdown, cli):
    board = visit_by_hand(serve(countdown, "--first").address)
    expect(board.page.locator("#them")).to_contain_text("mcts")
    assert cli("train", countdown, "--episodes", 200, "--workers", 1).exit_code == 0
    board.answered(lambda: board.hit(board.page.locator("#board button").first))
    expect(board.page.locator("#tutor-name")).to_have_text(re.compile("^trained"))
    expect(board.page.locator("#verdict")).to_contain_text("You played")
    board.press("New game")
    expect(board.page.locator("#setup optgroup[label='Your models'] option")).to_have_count(1)
