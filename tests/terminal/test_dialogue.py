import io
import json
import re
import sys

import pytest

import tdgame
from tdgame.storage.destination import Destination


def play(cli, *arguments, typed=""):
    result = cli("play", *arguments, "--seed", 1, input=typed)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def test_a_whole_game_through_a_pipe_ends_with_the_score_and_a_review(cli):
    output = play(cli, "tictactoe", "--first", typed="position XX.OO....\n9\nno\n")
    assert "against pretrained" in output
    assert "│ 7 │ 8 │ 9 │" in output
    assert "Blunder: 3 would have won at once.\npretrained plays 6" in output
    assert "pretrained wins.\nScore: 0 to 1 (0 won, 0 drawn, 1 lost)." in output
    assert "Your error rate" in output
    assert "\x1b" not in output


def test_the_score_runs_on_through_rematches(cli):
    output = play(cli, "tictactoe", "random", typed="position XX.OO....\n3\nyes\n" * 2)
    assert output.endswith("Score: 2 to 0 (2 won, 0 drawn, 0 lost).\n")


def test_an_illegal_move_says_why_and_asks_again(cli):
    output = play(cli, "backgammon", "random", typed="position 4HPwATDgc/ABMA 31\n13/6\n6-5, 8-5\n")
    assert re.search(r"13/6 is not legal with 3-1.*\nYou roll 31\. Your move: ", output)
    assert "You roll 31 and play 8/5 6/5." in output
    assert "167 pips" in output and "163 pips" in output


def test_commands_are_read_in_any_case_after_a_byte_order_mark_and_with_any_line_ends(cli):
    clean = play(cli, "tictactoe", "--first", typed="5\nhint\nundo\nhelp\nquit\n1\n")
    messy = play(
        cli, "tictactoe", "--first", typed="\ufeff 5\r\n\r\nHINT\t\r\n \nUndo\r\nHelp \r\nQUIT\r\n1"
    )
    assert messy.lower() == clean.lower()
    assert "You take back 5." in clean
    assert "You play 1" not in clean


def test_an_external_environment_is_played_by_action_and_only_yes_or_no_ends_the_question(cli):
    every_action = "".join(f"{action}\n\n" for action in range(9))
    typed = f"4\nundo\n{every_action}yes\n{every_action}no\n0\n"
    output = play(cli, "classic/tictactoe-v3", "random", "--first", typed=typed)
    assert output.count("You are player_1") == 2
    assert output.count("Legal actions: 0, 1, 2, 3, 4, 5, 6, 7, 8") == 3
    assert sum(map(int, re.findall(r"(\d+) (?:won|drawn|lost)", output.splitlines()[-1]))) == 2


def test_a_forced_pass_is_shown(cli):
    closed_out = "XGID=-a-----------------bbbbbbA:0:0:1:31:0:0:0:0:10"
    output = play(cli, "backgammon", "random", "--no-tutor", typed=f"position {closed_out}\n")
    assert re.search(r"You roll 31 and cannot move\.\nrandom rolls \d\d and", output)


def test_without_the_tutor_only_a_hint_gives_advice(cli):
    output = play(cli, "tictactoe", "--no-tutor", typed="position XX.OO....\nhint\n9\n")
    assert re.search(r"\n 3 +\+1\.000", output)
    assert not re.search("prospects|Blunder|error rate", output)


def test_your_own_model_is_the_opponent_but_pretrained_stays_the_tutor(cli):
    Destination().save(tdgame.load("pretrained", "tictactoe").model)
    assert re.search("against trained.*\nYour tutor is pretrained", play(cli, "tictactoe"))


def test_a_game_without_a_model_is_played_against_mcts_and_says_how_to_get_a_tutor(cli, countdown):
    output = play(cli, countdown, "--first", typed="hint\n1\n")
    assert "mcts plays" in output
    assert f"The tutor needs a model. Make one with: tdgame train {countdown}" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tictactoe --level casul", "Did you mean casual?"),
        ("tictactoe Casual", "Write: --level casual"),
        ("tictactoe random --level best", "an agent or a level, not both"),
        ("tictactoe --first --second", "not both"),
        ("tictactoe --port 8000", "go with --web"),
        ("tictactoe --match 3", "no doubling cube"),
        ("tictactoe nobody", "Unknown agent"),
        ("FrozenLake-v1 --web", "needs a game's rules"),
        ("FrozenLake-v1 --level best", "Levels need a game's rules"),
    ],
)
def test_bad_arguments_get_one_line(cli, arguments, message):
    result = cli("play", *arguments.split())
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert message in result.stderr


@pytest.mark.parametrize(
    ("typed", "why"),
    [("5" * 10**6, "over 4,096 characters"), ("5\n".encode("utf-16"), "UTF-16")],
    ids=["long", "utf-16"],
)
def test_input_that_holds_no_moves_is_refused_once(cli, typed, why):
    result = cli("play", "tictactoe", "--first", input=typed)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert why in result.stderr


@pytest.mark.parametrize("game", ["backgammon", "nannon"])
def test_the_board_is_readable_where_its_signs_cannot_be_encoded(monkeypatch, game):
    output = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr(sys, "stdout", output)
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    tdgame.play(game, "random", tutor=False)
    tdgame.env(game, render_mode="human").reset(seed=0)
    output.seek(0)
    text = output.read()
    assert "?" not in text and " X " in text and " O " in text and "+---" in text


def test_a_match_has_a_cube_a_score_sheet_and_a_tutor_for_the_cube(cli):
    ahead = "XGID=-B----------------------a-:0:0:1:00:{}:0:0:3:10"
    typed = f"position {ahead.format(1)}\n6/5\nhint\ndouble\nyes\nscore\ndouble\n"
    output = play(cli, "backgammon", "pretrained:depth=0", "--match", 3, typed=typed)
    assert "Match to 3: you 1, pretrained:depth=0 0. The cube is in the centre, on 1." in output
    assert "Type roll or double." in output
    assert "You double to 2.\n" in output and "passes.\n" in output
    assert re.search(r"You win 1 point \(double passed\)\.(.|\n)* 1 +2 +0 +double passed", output)
    assert "you 2, pretrained:depth=0 0. This is the Crawford game" in output
    assert re.search(r"2 +2 +0 +in play, Crawford", output) and "cannot double now" in output


def test_a_record_never_replaces_a_file_and_is_kept_up_move_by_move(cli, tmp_path):
    file = tmp_path / "games.jsonl"
    play(cli, "tictactoe", "--first", "--record", file, typed="5\n")
    assert len(json.loads(file.read_text())["moves"]) == 2
    result = cli("play", "tictactoe", "--record", file)
    assert (result.exit_code, "exists" in result.stderr) == (2, True)


def test_a_record_that_cannot_be_written_ends_no_game(cli, tmp_path, monkeypatch):
    def disk_full(*arguments, **keywords):
        raise OSError("No space left on device")

    monkeypatch.setattr("tdgame.session.recording.write_atomically", disk_full)
    result = cli(
        "play", "tictactoe", "--first", "--record", tmp_path / "g.jsonl", input="5\nhelp\n"
    )
    assert result.exit_code == 0
    assert result.output.count("could not be recorded: No space") == 2
