import json
import subprocess
import sys

import numpy as np
import pytest

import tdgame
from tdgame.search.simulate import fair_dice, from_start, simulate
from tdgame.terminal.lines import waiting_lines

START = "4HPwATDgc/ABMA"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("hint") / "backgammon.safetensors"
    tdgame.train("backgammon", episodes=20, seed=0, workers=1, out=path)
    return path


def test_perfect_advice_knows_the_one_defence(cli):
    advice = json.loads(
        cli("hint", "tictactoe", "x........", "--agent", "perfect", "--json").stdout
    )
    best, *others = advice["moves"]
    assert (advice["position"], advice["roll"], advice["agent"]) == ("X........", None, "perfect")
    assert (best["move"], best["after"], best["value"]) == ("5", "X...O....", 0)
    assert [move["value"] for move in others] == [-1] * 7


def test_every_move_is_listed_best_first_with_chances_that_give_its_value(model):
    advice = tdgame.hint("backgammon", START, "1-3", model)
    values = [move.value for move in advice.moves]
    assert (advice.roll, len(values)) == ("31", 16)
    assert values == sorted(values, reverse=True)
    assert {move.move: move.after for move in advice.moves}["8/5 6/5"] == "sGfwATDgc/ABMA"
    for move in advice.moves:
        points = zip(move.outcomes.values(), (3, 2, 1, -1, -2, -3), strict=True)
        assert sum(chance * worth for chance, worth in points) == pytest.approx(
            move.value, abs=1e-4
        )
    assert advice.as_json()["moves"] == [move._asdict() for move in advice.moves]


def test_a_forced_pass_is_one_move(model):
    closed = "XGID=-E-----------------bbbbbbA:0:0:1:52:0:0:0:0:10"
    assert [move.move for move in tdgame.hint("backgammon", closed, agent=model).moves] == ["pass"]


def test_the_table_names_the_agent_and_the_cube_and_score(cli, model):
    result = cli("hint", "backgammon", f"{START}:QYkqASAAIAAA", "--agent", model, "--all")
    assert (
        "to play 52" in result.stdout
        and str(model) in result.stdout
        and "24/22 13/8" in result.stdout
    )
    assert "4-2 in a match to 9, with the opponent's cube on 2" in " ".join(result.stdout.split())


def test_a_given_roll_replaces_a_pasted_one_and_says_so(model):
    advice = tdgame.hint("backgammon", f"{START}:cIkKAAAAAAAA", 66, model)
    assert advice.roll == "66" and "replaces" in advice.notes[0]


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        (["tictactoe", "XXXOO....", "--agent", "perfect"], "game is over"),
        (["tictactoe", "XX.......", "--agent", "perfect"], "impossible"),
        (["tictactoe", ".........", "--agent", "perfect", "--roll", "31"], "no dice"),
        (["tictactoe", ".........", "--agent", "random"], "does not value"),
        (["nannon", "1XX..OO1", "--agent", "perfect"], "needs a roll"),
        (["nannon", "1XX..OO1", "--agent", "perfect", "--roll", "7"], "not a roll"),
        (["FrozenLake-v1", "0"], "needs a game's rules"),
    ],
)
def test_bad_input_gets_one_line(cli, arguments, why):
    result = cli("hint", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert why in result.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("game", "typed", "clean"),
    [
        ("tictactoe", "----X----", "....X...."),
        ("tictactoe", "--xo-----", "..XO....."),
        ("backgammon", "-b----E-C---eE---c-e----B-:0:0:1:52:0:0:0:0:10", START),
    ],
)
def test_a_position_that_starts_with_a_dash_is_not_an_option(cli, game, typed, clean):
    assert json.loads(cli("hint", game, typed, "--json").stdout)["position"] == clean


def test_a_stream_answers_each_line_in_order_and_goes_on_after_a_bad_one(cli, model):
    lines = f"\ufeff{START} 31\r\n\r\n  \nnonsense 31\n{START}\n{START}\t6-6".encode()
    result = cli("hint", "backgammon", "-", "--agent", model, input=b"\n".join([lines, b"\xff"]))
    answers = list(map(json.loads, result.stdout.splitlines()))
    assert [answer.get("roll", "error") for answer in answers] == [
        "31",
        *["error"] * 2,
        "66",
        "error",
    ]
    assert all(answer.keys() == {"error"} for answer in answers if "roll" not in answer)


def test_many_lines_get_the_answers_that_each_would_get_alone():
    lines = ["1XX..OO1 3", "0..X..O2 3", "?", "3..OO..0 3"]
    answers = list(tdgame.hints("nannon", lines * 100, agent="perfect"))
    assert isinstance(answers[-2], tdgame.InputError)
    for place in 0, 1, 3:
        assert answers[396 + place] == tdgame.hint("nannon", lines[place], agent="perfect")


def test_another_program_can_hold_a_conversation():
    command = [sys.executable, "-m", "tdgame", "hint", "tictactoe", "-", "--agent", "perfect"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        position = "." * 9
        for _ in range(9):
            print(position, file=run.stdin, flush=True)
            position = json.loads(run.stdout.readline())["moves"][0]["after"]
    assert "." not in position and run.returncode == 0


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_a_stream_in_utf_16_gets_the_same_answers(cli, encoding):
    lines = "# two openings\r\nstart\r\nX........\r\n"
    plain, wide = (
        cli("hint", "tictactoe", "-", input=lines.encode(name)).stdout
        for name in ("utf-8", encoding)
    )
    assert wide == plain and plain.count('"moves"') == plain.count("\n") == 2


def test_a_closed_input_is_an_input_error(monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    with pytest.raises(tdgame.InputError, match="closed"):
        next(waiting_lines())


@pytest.mark.parametrize(
    ("board", "impossible"),
    [
        ("aBBBBBC--------a----cccbb-", ["lose gammon", "lose backgammon"]),  # two checkers are off
        ("-aBBBCC-----C------cccbb--", ["win backgammon", "win gammon"]),
        ("---CCCC-C--------c-cccc---", ["win backgammon", "lose backgammon"]),  # a race
    ],
)
def test_an_outcome_that_the_rules_exclude_has_no_chance(model, board, impossible):
    for move in tdgame.hint("backgammon", f"XGID={board}:0:0:1:21:0:0:0:0:10", agent=model).moves:
        assert [name for name, chance in move.outcomes.items() if not chance] == impossible
        assert sum(move.outcomes.values()) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("name", ["hypergammon-2", "nannon"])
def test_no_game_ends_in_an_outcome_that_was_excluded(name):
    player, rng = tdgame.load("pretrained", name), np.random.default_rng(0)
    game, count = player.game, len(player.game.outcomes)
    allowed = np.ones((500, count), bool)  # for the first player
    policy = [lambda moves, *_: player.choose(moves, rng)]
    for turn in simulate(game, from_start(game, 500), policy, fair_dice(rng)):
        chances = np.ones((len(turn.games), count), np.float32)
        game.exclude_outcomes(turn.states, chances)
        side = slice(None, None, -1 if turn.number % 2 else 1)
        allowed[turn.games] &= chances[:, side] > 0
        ended = turn.played.outcome >= 0
        assert allowed[turn.games[ended]][:, side][
            range(ended.sum()), turn.played.outcome[ended]
        ].all()
    assert not allowed.all()


def test_a_stream_that_is_not_text_gets_one_message(cli):
    result = cli("hint", "tictactoe", "-", input=b"PK\x03\x04\x14\x00\x06\x00\n" * 50)
    assert (result.exit_code, result.stdout) == (2, "") and "not text" in result.stderr
