import json
import os
import shutil
import subprocess

import numpy as np
import pytest

import tdgame
from tdgame.api.play import find_opponent
from tdgame.cube.players import cubeful
from tdgame.cube.rules import OWN, THEIRS, Cube
from tdgame.cube.table import Cubes
from tdgame.plugins.registry import find_game
from tdgame.search.simulate import random_play
from tdgame.session.doubling import CubeAction, Doubling
from tdgame.session.recording import Recorder
from tdgame.session.session import Session
from tdgame.session.tutor import Tutor

GNUBG = shutil.which("gnubg", path=os.pathsep.join([os.defpath, "/usr/games"]))


def last_roll(point, turn="00", score="0:0:0:0"):
    """Two checkers on a point against one on the ace point, so that one roll decides."""
    board = "-" * point + "B" + "-" * (23 - point) + "a-"
    return f"XGID={board}:0:0:1:{turn}:{score}:10"


def session_for(cube, opponent="pretrained", game="backgammon", seed=0):
    tutor = Tutor(tdgame.load("pretrained", game))
    return Session(tdgame.load(opponent, game), tutor, None, seed, cube)


def act(session, text):
    return [ply.name for ply in session.play(session.decision.read(text))]


def play_match(session, rng):
    """Play the tutor's move, and a cube action at random."""
    while not session.match_is_over:
        if session.outcome:
            session.rematch()
        elif isinstance(session.decision, Doubling):
            session.play(session.decision.ply(int(rng.random() < 0.15)))
        else:
            session.play(session.tutor.hints(session.decision, 1)[0].ply)


def test_a_double_that_is_taken_turns_the_cube_and_doubles_the_points():
    session = session_for(Cube())
    session.set_up(last_roll(2))  # 26 rolls of 36 win
    assert act(session, "double") == ["take"]
    assert (session.cube.value, session.cube.owner) == (2, THEIRS)
    while not session.outcome:
        session.play(session.tutor.hints(session.decision, 1)[0].ply)
    assert abs(session.outcome.points) == 2


def test_a_double_that_is_passed_wins_the_cubes_value_and_can_be_undone():
    session = session_for(Cube())
    session.set_up(last_roll(1))
    assert act(session, " D ") == ["pass"]
    assert (session.outcome.points, session.score.points) == (1, 1)
    assert session.undo().name == "double"
    assert isinstance(session.decision, Doubling) and not session.outcome


@pytest.mark.parametrize(
    ("position", "action", "loss"),
    [
        (last_roll(2), "double", 0),
        (last_roll(2), "roll", 16 / 36),
        (last_roll(2, "D"), "take", 0),
        (last_roll(2, "D"), "pass", 1 - 32 / 36),
        (last_roll(6), "double", 28 / 36),  # 4 rolls win
    ],
)
def test_the_tutor_knows_the_cost_of_a_cube_action_on_the_last_roll(position, action, loss):
    session, tutor = session_for(Cube()), Tutor(tdgame.load("pretrained:depth=1", "backgammon"))
    session.set_up(position)
    assert tutor.verdict(session.decision.read(action)).loss == pytest.approx(loss, abs=0.002)


def test_whoever_takes_owns_the_cube():
    session = session_for(Cube())
    session.set_up("XGID=-b----E-C---eE---c-e----B-:0:0:1:D:0:0:0:0:10")
    act(session, "take")
    assert (session.cube.value, session.cube.owner) == (2, OWN)
    assert isinstance(session.decision, Doubling)


def test_the_cube_does_not_change_the_dice():
    with_cube, without = session_for(Cube(), "random"), session_for(None, "random")
    for session in with_cube, without:
        while session.record.turns < 10:
            session.play(session.decision.ply(0))
    rolls = [[ply.decision.dice for ply in s.plies] for s in (with_cube, without)]
    assert list(filter(None, rolls[0])) == rolls[1] != rolls[0]


@pytest.mark.parametrize("seed", range(6))
def test_a_match_follows_the_rules_and_survives_its_history(seed):
    session = session_for(Cube(length=4), game="hypergammon-2", seed=seed)
    play_match(session, np.random.default_rng(seed))
    score, reached = np.zeros(2), 0
    for record in session.records:
        reached += score.max() == 3
        assert (record.cube.score, record.cube.crawford) == (tuple(score), reached == 1)
        assert not isinstance(record.plies[0], CubeAction)
        assert not (reached == 1 and record.turns < len(record.plies))
        score[int(record.outcome.points < 0)] += abs(record.outcome.points)
    assert score.max() >= 4 > score.min()

    other = session_for(None, "random", "hypergammon-2")
    other.replay(json.loads(json.dumps(session.history())))
    assert (other.history(), other.match_is_over) == (session.history(), True)
    other.rematch()
    assert (other.cube.score, len(other.match_records)) == ((0, 0), 1)


def test_each_level_loses_less_with_the_cube_than_the_one_before():
    game = find_game("hypergammon")
    turns = random_play(game, 60)
    states = np.concatenate(list(turns)[2:20])
    cubes = Cubes.of(game, [Cube()] * len(states))
    truth, losses = cubeful(tdgame.load("pretrained", game)).decide(states, cubes), []
    for level in "beginner", "intermediate", "expert":
        doubles, takes = cubeful(find_opponent(game, level=level)).doubles(states, cubes)
        costs = [
            truth[i].doubler_loss(doubles[i]) + truth[i].taker_loss(takes[i])
            for i in range(len(states))
        ]
        losses.append(np.mean(costs))
    assert losses[0] > losses[1] > losses[2] > 0


def test_a_recorded_match_is_read_back_as_it_was_played(tmp_path):
    session, recorder = session_for(Cube(length=3), seed=2), Recorder(tmp_path / "match.mat")
    play_match(session, np.random.default_rng(0))
    recorder.save(session)
    (analysis,) = tdgame.analyse("backgammon", recorder.path, "pretrained")
    for played, read in zip(session.records, analysis.games, strict=True):
        assert [(str(p.decision), p.name) for p in played.plies] == [
            (str(p.decision), p.name) for p in read.record.plies
        ]
        losses = session.tutor.review(played.plies).losses
        own = [v.loss for v in read.review.verdicts.values() if v.played.ply.decision.yours]
        assert sum(own) == pytest.approx(sum(losses), abs=1e-3)

    before = recorder.path.read_text()
    session.rematch()
    session.play(session.decision.ply(0))
    recorder.save(session)
    assert (recorder.path.read_text(), recorder.files[1].name) == (before, "match-2.mat")


@pytest.mark.slow
@pytest.mark.skipif(not GNUBG, reason="needs GNU Backgammon")
@pytest.mark.parametrize("game", ["backgammon", "nackgammon", "hypergammon"])
def test_gnu_backgammon_imports_a_recorded_match(tmp_path, game):
    session = session_for(Cube(length=5), "pretrained:depth=0", game)
    play_match(session, np.random.default_rng(0))
    Recorder(tmp_path / "ours.mat").save(session)
    subprocess.run(
        [GNUBG, "-t", "-q"],
        input=b"import mat ours.mat\nexport match mat theirs.mat\n",
        cwd=tmp_path,
        env={"HOME": str(tmp_path)},
        capture_output=True,
    )
    ours, theirs = (
        [([str(ply.decision) for ply in g.record.plies], g.record.outcome) for g in analysis.games]
        for analysis in tdgame.analyse(game, sorted(tmp_path.glob("*.mat")), "pretrained")
    )
    assert ours == theirs
