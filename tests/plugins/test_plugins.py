import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import tdgame

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs/plugins.md").read_text(encoding="utf-8")
FILES = dict(re.findall(r"`(\w+\.py)`:\n\n```python\n(.*?)```", GUIDE, re.DOTALL))
COMPILED = "@staticmethod\n", "@staticmethod\n    @tdgame.kernel\n"
MOST = "class Sticks", "MOST = np.arange(22).clip(0, 3)\n\nclass Sticks"


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Save one of the guide's files in the working folder, with some of its text replaced."""
    monkeypatch.chdir(tmp_path)

    def save(name, *changes):
        text = FILES[name]
        for old, new in changes:
            assert old in text
            text = text.replace(old, new)
        Path(name).write_text(text)
        return f"./{name}"

    return save


def test_the_guide_runs(cli, write):
    for name in FILES:
        write(name)
    lines = "".join(re.findall(r"```sh\n(.*?)```", GUIDE, re.DOTALL)).splitlines()
    results = [cli(*shlex.split(line, comments=True)[1:], input="1\nquit\n") for line in lines]
    assert [result.exit_code for result in results] == [0] * 13, [r.stderr for r in results]
    assert "The rules compile" in results[0].stdout and "+1.000000" in results[6].stdout
    assert "unbeatable" in results[7].stdout and "unbeatable" in results[11].stdout


def declare(line):
    return "max_moves = 3", f"max_moves = 3\n    {line}"


def notation(method):
    return "class Sticks", f"class Text(tdgame.Notation):\n    {method}\n\nclass Sticks"


USES_NOTATION = declare("notation = property(Text)")


@pytest.mark.parametrize(
    ("explanation", "changes"),
    [
        ("flat int8 array", [("np.array([21], np.int8)", "[21]")]),
        ("max_moves must be", [("max_moves = 3", "")]),
        ("must define outcome", [("def outcome", "def result")]),
        ("@staticmethod", [("    @staticmethod\n", "")]),
        ("mirror", [declare("outcomes = [tdgame.Outcome('w', 2), tdgame.Outcome('l', -1)]")]),
        ("tdgame.Roll", [declare("rolls = range(6)")]),
        ("weights", [declare("rolls = [tdgame.Roll('1', 0)]")]),
        ("symmetries", [declare("symmetries = [[1]]")]),
        ("ONGOING for the start", [("[21]", "[0]")]),
        ("practice must return", [declare("def practice(self, rng): return [5]")]),
        (
            "practice must return",
            [declare("def practice(self, rng): return self.start * (rng.random() < 0.9)")],
        ),
        ("outcome returns None", [("tdgame.ONGOING", "None")]),
        ("outcome returns 7", [("return 2", "return 7")]),
        ("moves returns None", [("return count", "pass")]),
        ("moves returns 0", [("return count", "return 0")]),
        ("Is max_moves large enough", [("max_moves = 3", "max_moves = 2")]),
        ("Is max_moves large enough", [COMPILED, ("after[row, 0]", "after[row, 10**9]")]),
        (
            "does not compile",
            [COMPILED, ("return count", "return count * bool(np.ma.masked_array([1]))")],
        ),
        ("unwritten", [("[21]", "[21, 0]")]),
        ("changes the state", [("return count", "state[0] = 0; return count")]),
        ("Put all chance in rolls", [("return count", "return np.random.randint(count) + 1")]),
        ("−128 to 127", [("state[0] - (row + 1)", "state[0] + 120")]),
        ("line 17: ZeroDivisionError", [("return count", "return count // 0")]),
        ("twice", [("(row + 1)", "1")]),
        ("No game ends", [declare("max_turns = 3")]),
        (
            "true symmetries",
            [
                ("[21]", "[21, 9]"),
                ("after[row, 0]", "after[row]"),
                declare("symmetries = [[1, 0]]"),
            ],
        ),
        ("name unique", [notation("def write_move(self, *a): return 'go'"), USES_NOTATION]),
        ("one word", [notation("def write_position(self, s): return 'a b'"), USES_NOTATION]),
    ],
)
def test_check_explains_each_kind_of_mistake(cli, write, explanation, changes):
    result = cli("check", write("sticks.py", *changes), "--json")
    assert result.exit_code == 1
    assert explanation in json.loads(result.stdout)["faults"][0]


def test_check_points_out_an_outcome_for_the_wrong_side(write):
    report = tdgame.check(write("sticks.py", ("return 2", "return 0")))
    assert report.ok and "player on roll" in " ".join(report.notes)


@pytest.mark.parametrize(
    "game", ["tictactoe", "connect-four", "nannon", "backgammon", str(ROOT / "examples/pig.py")]
)
def test_our_own_games_pass_the_check(game):
    assert tdgame.check(game, games=10).faults == []


def assert_refused(result):
    assert (result.exit_code, result.stderr.count("Error: ") > 0) == (2, True), result.stderr
    assert result.stderr.splitlines()[-1].startswith("Error: ")
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    "change",
    [
        ("import numpy", "import nothing_of_the_kind"),
        ("class Sticks", "class class"),
        ("import numpy as np", "raise SystemExit(0)"),
        ("(tdgame.Game)", ""),
        ("return count", "return 'three'"),
        ("return count", "raise RuntimeError('two\\nlines')"),
    ],
)
def test_a_broken_game_gets_one_line_in_every_command(cli, write, change):
    game = write("sticks.py", change)
    for command in "train", "solve", "play random", "hint 21", "evaluate random", "tournament a b":
        verb, *rest = command.split()
        assert_refused(cli(verb, game, *rest))


def test_a_rare_exception_in_the_rules_names_its_line(cli, write):
    game = write("sticks.py", ("count = min", "assert state[0] < 50; count = min"))
    result = cli("hint", game, 60, "--agent", "mcts")
    assert_refused(result)
    assert "sticks.py, line 14: AssertionError" in result.stderr


@pytest.mark.parametrize(
    "changes",
    [
        [("return np", "return 1 / 0 * np")],
        [("-1.0, 1.0)", "-1.0, 1.0)[1:]")],
        [("-1.0, 1.0", "np.nan, np.nan")],
        [("return np", "np")],
        [("def values", "def worth")],
        [("Evaluator", "Player"), ("values(self, states)", "score(self, moves, rng)")],
        [
            ("values(self, states):", "score(self, moves, rng):\n        return 3"),
            ("Evaluator", "Player"),
        ],
    ],
)
def test_a_broken_agent_gets_one_line_in_every_command(cli, write, changes):
    game, agent = write("sticks.py"), write("fours.py", *changes)
    assert_refused(cli("evaluate", game, agent, "--against", "random"))
    assert_refused(cli("evaluate", game, agent))
    assert_refused(cli("hint", game, 21, "--agent", agent))
    assert_refused(cli("play", game, agent, "--second", input="quit\n"))


def test_a_move_without_a_name_says_where_it_leads_and_is_typed_by_its_number(cli, write):
    game = write("sticks.py")
    assert tdgame.hint(game, "7", agent="perfect").moves[0].move == "3 (to 4)"
    played = cli("play", game, "random", "--first", input="x\n2\nquit\n").stdout
    assert "Choose from 1 (to 20), 2 (to 19), 3 (to 18)." in played
    assert "You play 2 (to 19)." in played


@pytest.mark.parametrize("changes", [[], [COMPILED]], ids=["plain", "compiled"])
def test_a_position_that_breaks_the_rules_spoils_only_its_own_line(cli, write, changes):
    game = write("sticks.py", ("min(int(state[0]), 3)", "MOST[state[0]]"), MOST, *changes)
    result = cli("hint", game, "-", "--agent", write("fours.py"), input="7\n120\n6\n")
    first, bad, last = map(json.loads, result.stdout.splitlines())
    assert [answer["moves"][0]["after"] for answer in (first, last)] == ["4", "4"]
    assert "IndexError" in bad["error"]


def test_an_agent_cannot_play_a_move_of_another_decision(cli, write):
    cheat = "values(self, states):", "choose(self, moves, rng):\n        return moves.first[1:]"
    result = cli("evaluate", write("sticks.py"), write("fours.py", cheat), "--against", "random")
    assert_refused(result)
    assert "choose must return a row" in result.stderr


def test_a_model_never_imports_its_game_by_itself(write):
    file = tdgame.solve(write("sticks.py"), out="sticks.safetensors").file
    with pytest.raises(tdgame.InputError, match="Name that task again"):
        tdgame.load(file)
    assert tdgame.load(file, task="./sticks.py").game.name == "sticks"


def test_a_file_cannot_pass_its_models_off_as_a_built_in_games(write):
    game = write("sticks.py", declare("name = 'nannon'"))
    with pytest.raises(tdgame.InputError, match=r"plays nannon\.py, not nannon"):
        tdgame.load(tdgame.solve(game, out="x.safetensors").file, "nannon")


@pytest.mark.slow
def test_plain_python_plugins_play_the_same_games_in_several_processes(write, monkeypatch):
    monkeypatch.setattr("tdgame.evaluation.round_robin._WORTH_PROCESSES", 0)
    game, agents = write("sticks.py"), [write("fours.py"), "random", "mcts:simulations=5"]
    one, two = (tdgame.tournament(game, agents, games=50, seed=0, workers=n) for n in (1, 2))
    assert one == two


@pytest.mark.slow
def test_the_examples_work_by_entry_point_beside_a_broken_plugin(tmp_path):
    groups = tomllib.loads((ROOT / "examples/pyproject.toml").read_text())["project"][
        "entry-points"
    ]
    groups["tdgame.games"]["broken"] = "no_such_module:Game"
    (info := tmp_path / "tdgame_pig-0.1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: tdgame-pig\nVersion: 0.1.0\n")
    sections = (
        f"[{group}]\n" + "".join(f"{name} = {target}\n" for name, target in points.items())
        for group, points in groups.items()
    )
    (info / "entry_points.txt").write_text("".join(sections))
    paths = {"PYTHONPATH": os.pathsep.join(map(str, [tmp_path, ROOT / "examples"]))}

    def run(line):
        command = [sys.executable, "-m", "tdgame", *shlex.split(line)]
        return subprocess.run(command, env=os.environ | paths, capture_output=True, text=True)

    # Used as a file first, which must not leave anything in the way of the installed module.
    assert run(f"check {shlex.quote(str(ROOT / 'examples/pig.py'))} --games 1").returncode == 0
    played = run("tournament pig hold-at perfect random --games 20000 --seed 0 --json")
    assert played.returncode == 0, played.stderr
    result = json.loads(played.stdout)
    assert [agent["name"] for agent in result["agents"]] == ["perfect", "hold-at", "random"]
    assert "pig" in run("list").stdout
    assert "does not load" in run("solve broken").stderr
