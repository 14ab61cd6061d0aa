import json
import re

import pytest

import tdgame

MATCH = """\
; [Site "A club"]
; [Player 1 "Zoë B"]

3 point match

 Game 1
 Zoë B : 0                       beaver : 0
  1)                             31: 8/5 6/5
  2) 65: 24/18 18/13              Doubles => 2
  3)  Drops                       Wins 1 point

 Game 2
 Zoë B : 0                       beaver : 1
  1) 61: 8/2 6/5                 55: 13/3(2)
  2)  Doubles => 2                Takes
  3) 42: 8/4 6/4                 21: ????
      Wins 2 points

 Game 3
 Zoë B : 2                       beaver : 1
  1)                             65: 24/13
  2) 43:
  3)  Losses 2 point                                     Wins 2 point and the match
"""


@pytest.fixture
def analyse(tmp_path):
    def run(content, game="backgammon", agent="pretrained"):
        file = tmp_path / "games.txt"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        (answer,) = tdgame.analyse(game, file, agent)
        return answer

    return run


def test_a_match_gives_each_players_points_losses_and_worst_decisions(analyse):
    analysis = analyse(MATCH)
    first, second = analysis.players
    assert (analysis.length, len(analysis.games)) == (3, 3)
    assert [(p.name, p.score) for p in (first, second)] == [("Zoë B", 2), ("beaver", 3)]
    assert [game.record.cube.crawford for game in analysis.games] == [False, False, True]
    errors = {error.played: error for error in first.worst}
    assert errors["pass"].best == "take" and errors["8/2 6/5"].best == "13/7 8/7"
    assert first.checker_loss + first.cube_loss == pytest.approx(
        sum(error.loss for error in first.worst), abs=1e-3
    )
    assert first.pr == pytest.approx(500 * (first.checker_loss + first.cube_loss) / first.decisions)
    best, *others = tdgame.hint("backgammon", errors["8/2 6/5"].position, agent="pretrained").moves
    played = next(move for move in others if move.move == "8/2 6/5")
    assert errors["8/2 6/5"].loss == pytest.approx(best.value - played.value, abs=1e-3)


def test_by_default_a_close_move_costs_what_the_hint_says(analyse):
    close = MATCH.replace("65: 24/13", "43: 24/21 13/9").replace("  2) 43:", "  2) 21:")
    analysis = analyse(close, agent=None)
    game = analysis.games[2]
    ply, verdict = game.record.plies[0], game.review.verdicts[0]
    values = {move.move: move.value for move in tdgame.hint("backgammon", str(ply.decision)).moves}
    assert analysis.agent == "pretrained:depth=2"
    assert verdict.loss == pytest.approx(max(values.values()) - values[ply.name], abs=0.01)
    assert analysis.players[0].cube_loss > 0.5


@pytest.mark.parametrize(
    "content",
    [
        MATCH.replace("\n", "\r\n").encode("utf-8-sig"),
        MATCH.replace("\n", "\r\n").encode("utf-16"),
        MATCH.replace("\n", "\r").encode("cp1252") + b"\x1a",
        MATCH.replace(" " * 8, "\t"),
        re.sub(" +", " ", MATCH),
        MATCH.replace("\n", " \n\n").replace("Drops", "Passes"),
    ],
    ids=["notepad", "utf-16", "dos", "tabs", "collapsed", "spaced"],
)
def test_a_match_reads_the_same_however_it_was_saved(analyse, content):
    assert analyse(content).as_json() == analyse(MATCH).as_json()


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("24/18 18/13", "24/19 19/13", "line 9: .*19 point is blocked"),
        ("65: 24/18", "75: 24/18", "line 9: '75' is not a roll"),
        ("3)  Drops", "3)  Dorps", "line 10: 'Dorps.*is not a move"),
        (" Takes", " 31: 8/5 6/5", "line 15: .*neither taken nor passed"),
        ("21: ????", " Takes", "line 16: Nobody has doubled"),
        ("Zoë B : 2", "Zoë B : 3", "line 20: .*over at this score"),
        ('Site "A club"', 'Variation "NackGammon"', "line 1: .*nackgammon, not backgammon"),
        ("3 point match", "99 point match", "25 points at most"),
    ],
)
def test_a_bad_file_names_its_line(analyse, old, new, why):
    assert re.search(why, str(analyse(MATCH.replace(old, new))))


def test_a_beaver_doubles_again_and_keeps_the_cube(analyse):
    money = MATCH.replace("3 point match", "0 point match").split(" Game 3")[0]
    money = money.replace("Takes", "Beavers => 4").replace("Wins 2", "Wins 4")
    record = analyse(money).games[1].record
    cube = record.plies[-2].decision.cube
    assert (cube.value, cube.may_double, record.outcome.points) == (4, False, 4)


def test_a_cut_file_is_read_as_far_as_it_goes_or_refused(analyse):
    for length in range(0, len(MATCH), 7):
        answer = analyse(MATCH[:length])
        assert isinstance(answer, tdgame.InputError) or len(answer.games) <= 3


def test_the_luck_of_a_last_roll_is_its_result_less_its_expectation(analyse):
    # Two checkers on the two point bear off with 26 rolls of 36.
    position = "XGID=--B---------------------a-:0:0:1:00:0:0:0:0:10"
    moves = [{"player": "a", "roll": "65", "move": "2/off(2)"}]
    record = {"a": "A", "b": "B", "points": 1, "position": position, "moves": moves}
    assert analyse(json.dumps(record)).players[0].luck == pytest.approx(1 - 16 / 36, abs=1e-3)


@pytest.mark.parametrize(
    "moves", ["52137", "5 2, 1 3 7", "5\n2\n1\n3\n7\n", "1. 5 2\n2. 1 3 # oh\n3. 7"]
)
def test_a_list_of_moves_is_graded_exactly_by_the_perfect_player(analyse, moves):
    analysis = analyse(moves, "tictactoe", "perfect")
    # The edge loses a draw. Then O fails to block 9, and X fails to play it.
    first, second = analysis.players
    assert len(analysis.games) == 1
    assert [(e.played, e.best, e.grade) for e in first.worst] == [("7", "9", "blunder")]
    assert (second.checker_loss, second.worst[0].played) == (pytest.approx(1), "2")


def test_a_list_of_rolls_and_moves_is_read(analyse):
    analysis = analyse("31: 8/5 6/5\n42: 8/4 6/4\n\n31: 8/5 6/5  65: 24/13")
    assert [len(game.record.plies) for game in analysis.games] == [2, 2]


def test_a_tournaments_record_is_summed_up_by_agent(tmp_path):
    file, agents = tmp_path / "record.jsonl", ["perfect", "random", "pretrained"]
    tdgame.tournament("nannon", agents, games=6, seed=0, workers=1, record=file)
    (analysis,) = tdgame.analyse("nannon", file, "perfect")
    perfect, random, _ = analysis.players
    assert (len(analysis.games), perfect.name, perfect.checker_loss) == (18, "perfect", 0)
    assert random.checker_loss > 0


def test_a_record_may_hold_a_score_and_cube_actions(analyse):
    moves = [
        {"player": "b", "roll": "31", "move": "8/5 6/5"},
        {"player": "a", "cube": "double"},
        {"player": "b", "cube": "pass"},
    ]
    record = {"a": "A", "b": "B", "points": 1, "moves": moves, "length": 5, "score": [1, 2]}
    analysis = analyse(json.dumps(record))
    assert (analysis.length, analysis.games[0].record.cube.score) == (5, (1, 2))
    assert [(p.score, p.worst[0].played) for p in analysis.players] == [(1, "double"), (0, "pass")]
    assert "has none" in str(analyse(json.dumps(record), "nannon"))


def test_the_command_goes_on_after_a_bad_file_and_keeps_names_as_text(cli, tmp_path):
    for name, text in ("a.mat", MATCH), ("b.mat", "Game 1\n?"), ("c.txt", MATCH):
        (tmp_path / name).write_text(text.replace("beaver", "[red]\x1b[2J"), "utf-8")
    result = cli("analyze", "backgammon", tmp_path, "--agent", "pretrained")
    assert (result.exit_code, "b.mat: line 2" in result.stderr) == (2, True)
    assert "2 files: 6 games" in result.stdout and re.search(r"\[red\]\?\[2J +6 ", result.stdout)
    lines = cli("analyse", "backgammon", tmp_path, "--agent", "pretrained", "--json").stdout
    assert ["error" in json.loads(line) for line in lines.splitlines()] == [False, True, False]


@pytest.mark.slow
def test_processes_give_the_same_results(tmp_path):
    (tmp_path / "match.mat").write_text(MATCH, "utf-8")
    files = [tmp_path / "match.mat"] * 16
    alone, shared = (tdgame.analyse("backgammon", files, workers=n)[-1] for n in (1, 2))
    assert shared.as_json() == alone.as_json()


def test_luck_allows_for_odds_that_depend_on_the_position(tmp_path):
    class Toss(tdgame.Board):
        dice = {"heads": 1, "tails": 1}

        def __init__(self):
            self.winner = -1

        def odds(self):
            return [3, 1]

        def moves(self):
            return ["look"]

        def play(self, move):
            self.winner = self.player if self.roll == "heads" else 1 - self.player

        def result(self):
            return None if self.winner < 0 else [self.winner == 0, self.winner == 1]

    moves = [{"player": "a", "roll": "heads", "move": "look"}]
    record = {"a": "A", "b": "B", "points": 1, "position": "start", "moves": moves}
    (file := tmp_path / "toss.jsonl").write_text(json.dumps(record))
    (analysis,) = tdgame.analyse(Toss, file, "perfect")
    assert analysis.players[0].luck == pytest.approx(1 - (3 / 4 - 1 / 4))
