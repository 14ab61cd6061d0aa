"""A class's tournament: entries that are functions and programs, and that fail in every way."""

import json
import os
import re
import shlex
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import tdgame
from tdgame.evaluation import isolation

THEIRS = "classic/tictactoe-v3"
ACT = """
import os, random, sys, time
import numpy as np


def act(observation):
    legal = np.flatnonzero(observation["action_mask"])
    if not observation["observation"].any():
        {at_start}
    return {choice}
"""
PROGRAM = f"""#!{sys.executable}
import sys, time

for line in sys.stdin:
    if line.strip() == ".........":
        {{at_start}}
    print(line.index(".") + 1, flush=True)
"""
CLASS = """
import os, time
import tdgame


class First(tdgame.Player):
    def choose(self, moves, rng):
        if not moves.states.any(axis=1).all():
            {at_start}
        return moves.first[:-1]
"""


@pytest.fixture
def entry(tmp_path):
    """Write an entry that takes the first free square, and does `at_start` on an empty board."""

    def write(text=ACT, at_start="pass", choice="legal[0]", name="entry.py"):
        (file := tmp_path / name).write_text(text.format(at_start=at_start, choice=choice))
        file.chmod(0o755)
        return str(file)

    return write


def first_legal(observation):
    return np.flatnonzero(observation["action_mask"])[0]


def standing(result, name):
    return next(agent for agent in result.agents if agent.name == name)


def test_a_function_a_class_and_a_program_that_choose_alike_play_the_same_games(entry):
    def result(agent):
        agents = [agent, "perfect"]
        pair = tdgame.tournament("tictactoe", agents, games=60, seed=0, workers=1).pairs[0]
        return pair.wins, pair.draws, pair.losses, pair.distinct_games

    files = entry(), entry(CLASS, name="class.py"), entry(PROGRAM, name="program")
    expected = result(first_legal)
    assert expected[0] == 0 and expected[3] > 40
    assert [result(file) for file in files] == [expected] * 3


@pytest.mark.parametrize("game", ["nannon", "hypergammon-1"])
def test_a_function_sees_what_the_environment_shows_at_every_step_of_a_move(game):
    perfect = tdgame.load("perfect", game)
    result = tdgame.tournament(game, [perfect.act, perfect], games=100, seed=0)
    assert abs(result.pairs[0].points_per_game) < 0.1
    assert tdgame.evaluate(game, perfect.act).value == pytest.approx(0, abs=1e-6)


def test_a_program_is_sent_the_position_and_the_roll(entry):
    text = f"""#!{sys.executable}
import sys, tdgame
for line in sys.stdin:
    position, roll = line.split()
    print(tdgame.hint("nannon", position, roll, agent="perfect").moves[0].move, flush=True)
"""
    result = tdgame.tournament("nannon", [entry(text), "perfect"], games=20, seed=0, workers=1)
    assert [agent.forfeits for agent in result.agents] == [0, 0]
    assert result.pairs[0].wins == pytest.approx(10, abs=1)


@pytest.mark.parametrize(
    ("text", "at_start", "cause", "detail"),
    [
        (ACT, "1 / 0", "crashed", "entry.py, line 9: ZeroDivisionError"),
        (ACT, "sys.exit()", "crashed", "SystemExit"),
        (ACT, "os._exit(3)", "crashed", "status 3"),
        (ACT, "return 9", "illegal move", "act returned 9"),
        (ACT, "return", "illegal move", "act returned None"),
        (CLASS, "raise ValueError('no')", "crashed", "ValueError: no"),
        (CLASS, "return moves.first[1:]", "illegal move", "must return a row"),
        (CLASS, "os.abort()", "crashed", "status -6"),
        (PROGRAM, "sys.exit(4)", "crashed", "status 4"),
        (PROGRAM, "print(0, flush=True); continue", "illegal move", "'0' is not a square"),
        (PROGRAM, "print('hello', flush=True)", "illegal move", "'hello' is not a square"),
        *(
            pytest.param(text, hang, "out of time", "within 0.5 s", marks=pytest.mark.slow)
            for text, hang in [
                (ACT, "while True: pass"),
                (ACT, "time.sleep(0.52)"),
                (CLASS, "time.sleep(99)"),
                (PROGRAM, "time.sleep(99)"),
            ]
        ),
    ],
    ids=lambda value: {ACT: "function", CLASS: "class", PROGRAM: "program"}.get(value, value),
)
def test_a_fault_forfeits_only_its_own_game(
    entry, tmp_path, monkeypatch, text, at_start, cause, detail
):
    monkeypatch.setattr(isolation, "_MOST_GRACE", 0.5)
    monkeypatch.setattr("tdgame.evaluation.round_robin._JOBS", 1)
    file, record = entry(text, at_start), tmp_path / "games.jsonl"
    limit = 0.5 if cause == "out of time" else None
    result = tdgame.tournament(
        "tictactoe", [file, "random"], games=4, move_time=limit, record=record, workers=1
    )
    (reason,) = standing(result, file).forfeit_reasons
    assert (reason.cause, reason.games, standing(result, "random").forfeits) == (cause, 2, 0)
    assert detail in reason.example and "(at .........)" in reason.example
    for game in map(json.loads, record.read_text().splitlines()):
        if game["first"] == "a":
            assert (game["points"], game["moves"], game["forfeit"]["player"]) == (-1, [], "a")
        else:
            assert "forfeit" not in game and len(game["moves"]) >= 5


def test_a_forfeit_costs_the_most_that_a_game_can():
    result = tdgame.tournament("hypergammon", [lambda observation: -1, "random"], games=4)
    assert result.pairs[0].points_per_game == -3


def test_a_file_that_does_not_load_forfeits_and_the_others_play(cli, entry):
    files = entry("def act(:", name="a.py"), entry("x = 1", name="b.py"), entry()
    result = cli("tournament", "tictactoe", *files, "--games", 4, "--workers", 1)
    assert result.exit_code == 0
    assert re.search(r"a\.py, \d games: does not load.*SyntaxError", result.stdout)
    assert re.search(r"b\.py, \d games: does not load.*must define act", result.stdout)
    assert re.search(r"entry\.py v|8-0-0|0-0-4", result.stdout)


@pytest.mark.slow
def test_an_entry_that_always_hangs_is_withdrawn_and_leaves_no_process(
    entry, monkeypatch, tmp_path
):
    monkeypatch.setattr(isolation, "_MOST_GRACE", 0.3)
    monkeypatch.setattr(isolation, "LOST_SECONDS", 0.5)
    file = entry(f"#!/bin/sh\necho $$ >> {tmp_path}/pids\nexec sleep 99\n", name="hang")
    result = tdgame.tournament("tictactoe", [file, "random"], games=1000, move_time=0.05, workers=1)
    counts = {reason.cause: reason.games for reason in standing(result, file).forfeit_reasons}
    assert counts == {"withdrawn": 995, "out of time": 5}
    for pid in (tmp_path / "pids").read_text().split():
        status = Path(f"/proc/{pid}/stat")
        assert not status.exists() or status.read_text().split()[2] == "Z"


def test_entries_cannot_reach_each_other_or_the_output(cli, entry):
    spoil = "np.flatnonzero = None; os.environ['SPOILED'] = '1'; os.write(1, b'x'); print('y')"
    files = entry(at_start=spoil, name="spoiler.py"), entry()
    result = cli("tournament", "tictactoe", *files, "random", "--games", 4, "--json")
    agents = {agent["name"]: agent for agent in json.loads(result.stdout)["agents"]}
    assert agents[files[0]]["forfeits"] > 0
    assert agents[files[1]]["forfeits"] == 0 < agents[files[1]]["seconds_a_move"]
    assert "SPOILED" not in os.environ


def test_a_seed_repeats_entries_that_choose_at_random_with_any_workers(entry):
    files = [
        entry(choice="random.choice(legal)"),
        entry(choice="np.random.choice(legal)", name="b.py"),
    ]
    one, two = (tdgame.tournament("tictactoe", files, games=40, seed=1, workers=n) for n in (1, 2))
    assert one == two


def test_a_built_in_agent_can_run_out_of_time_too():
    agents = ["mcts:simulations=20000", "random"]
    result = tdgame.tournament("tictactoe", agents, games=2, move_time=0.0005, workers=1)
    assert standing(result, agents[0]).forfeit_reasons[0].cause == "out of time"


@pytest.mark.parametrize("wrong", ["missing.py", "{entry}:depth=2", "{script}"])
def test_a_mistake_in_the_command_is_refused(cli, entry, tmp_path, wrong):
    (script := tmp_path / "script.sh").write_text("#!/bin/sh\n")
    agent = wrong.format(entry=entry(), script=script)
    result = cli("tournament", "tictactoe", agent, "random")
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)


def test_twins_share_agents_and_openings(tmp_path):
    theirs = tdgame.train(THEIRS, episodes=50, seed=0, out=tmp_path / "theirs.safetensors").file
    agents = [theirs, "pretrained", first_legal]
    there, here = (
        tdgame.tournament(game, agents, games=100, seed=0, workers=1)
        for game in (THEIRS, "tictactoe")
    )
    assert there.game == THEIRS and (there.pairs, there.agents) == (here.pairs, here.agents)
    assert min(pair.distinct_games for pair in there.pairs) > 50
    assert tdgame.evaluate(THEIRS, "perfect", games=20).value > 0.5


def test_a_twins_record_replays_in_pettingzoo(tmp_path):
    import pettingzoo

    tdgame.tournament(THEIRS, ["perfect", first_legal], games=20, record=tmp_path / "games.jsonl")
    env = pettingzoo.make("aec", THEIRS)
    for game in map(json.loads, (tmp_path / "games.jsonl").read_text().splitlines()):
        env.reset()
        for action in game["moves"]:
            env.step(action)
        assert all(env.terminations.values())
        assert env.rewards["player_1" if game["first"] == "a" else "player_2"] == game["points"]


def test_a_game_without_a_twin_gets_random_openings_and_forfeits(entry):
    crash = entry(choice="legal[0] if len(legal) > 6 else 1 / 0", name="crash.py")
    import pettingzoo

    game = pettingzoo.utils.BaseWrapper(pettingzoo.make("aec", "classic/connect_four-v3"))
    agents = [entry(), first_legal, crash]
    result = tdgame.tournament(game, agents, games=20, seed=0, workers=1)
    assert result.pairs[0].distinct_games >= 9  # the two games of a pair are the same here
    assert [agent.forfeits > 0 for agent in result.agents] == [False, False, True]


def test_a_python_program_need_not_flush(entry, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    program = entry(PROGRAM.replace(", flush=True", ""), name="program")
    assert tdgame.evaluate("tictactoe", program, against="random", games=2).games == 2


def test_a_file_that_is_no_entry_is_named_before_any_game(cli, tmp_path):
    (tmp_path / "carl.c").write_text("int f() { return 3; }")
    for stray, words in (tmp_path / "carl.c", "is no agent"), (tmp_path, "is a folder"):
        result = cli("tournament", "tictactoe", stray, "random")
        assert result.exit_code == 2 and words in " ".join(result.stderr.split())


def test_check_tries_an_agent_as_a_tournament_would(cli, entry):
    passed = cli("check", "tictactoe", entry(), "--games", 20)
    assert passed.exit_code == 0 and "Against random it won" in passed.stdout
    failed = cli("check", THEIRS, entry(at_start="return 9"), "--json")
    assert failed.exit_code == 1
    assert "Illegal move, in 1 of 2 games. act returned 9" in json.loads(failed.stdout)["faults"][0]
    assert "Name the game first" in cli("check", entry()).stderr


@pytest.mark.slow
def test_the_manuals_commands_run(cli, tmp_path, monkeypatch):
    text = (Path(__file__).parents[2] / "docs/classes.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    Path("entries").mkdir()
    for name, code in re.findall(r"`(entries/[\w.]+)`.*:\n\n```\w+\n(?s:(.*?))```", text):
        Path(name).write_text(code)
        Path(name).chmod(0o755)
    files = sorted(map(str, Path("entries").iterdir()))
    lines = re.findall(r"^tdgame (.*)", "".join(re.findall(r"```sh\n(.*?)```", text, re.S)), re.M)
    assert (len(files), len(lines)) == (2, 2)
    for line in lines:
        result = cli(*shlex.split(line.replace("entries/*", shlex.join(files))))
        assert result.exit_code == 0 and "Forfeits" not in result.stdout


def test_the_time_for_a_move_may_be_in_milliseconds():
    def slow(observation):
        time.sleep(0.02)
        return int(observation["action_mask"].argmax())

    result = tdgame.tournament("tictactoe", [slow, "random"], games=2, move_time="10ms", workers=1)
    (reason,) = next(agent for agent in result.agents if agent.name == "slow").forfeit_reasons
    assert (reason.cause, reason.games) == ("out of time", 2)
    assert "within 0.01 s" in reason.example
