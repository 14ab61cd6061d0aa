import json

import numpy as np
import pytest

import tdgame
from tdgame.evaluation.match import Match, play_match
from tdgame.evaluation.openings import fair_openings
from tdgame.evaluation.ratings import rate
from tdgame.plugins.registry import find_game


def match_of(points):
    points = np.reshape(points, (-1, 2)).astype(float)
    return Match(points, np.arange(points.size).reshape(-1, 2), 1)


def test_the_same_dice_with_swapped_seats_cancel_luck_exactly():
    pair = tdgame.tournament("hypergammon-1", ["perfect", "perfect"], games=201, seed=0).pairs[0]
    assert (pair.games, pair.wins, pair.losses, pair.points_per_game) == (202, 101, 101, 0)


def test_sampled_games_agree_with_the_exact_value_of_moving_first():
    perfect = tdgame.load("perfect", "hypergammon-1")
    match = play_match(perfect.game, perfect, perfect, 40_000, 0)
    assert match.points[:, 0].mean() == pytest.approx(0.314257, abs=0.025)


def test_intervals_cover_the_truth_95_times_in_100():
    player = tdgame.load("random", "nannon")
    intervals = [play_match(player.game, player, player, 400, s).interval for s in range(200)]
    assert 0.92 <= np.mean([low <= 0 <= high for low, high in intervals]) < 0.995


def test_a_perfect_player_never_loses_and_the_games_still_vary(cli):
    arguments = "tournament", "tictactoe", "random", "perfect", "PERFECT", "--seed", 0, "--json"
    result = json.loads(cli(*arguments).stdout)
    against_random, _, mirror = result["pairs"]
    assert (against_random["a"], against_random["b"]) == ("random", "perfect")
    assert against_random["wins"] == 0 and against_random["losses"] > 800
    assert mirror["draws"] == 1000 and 100 < mirror["distinct_games"] < 500
    assert result["agents"][-1]["name"] == "random"
    assert np.mean([agent["rating"] for agent in result["agents"]]) == pytest.approx(1500)


def test_repeated_games_do_not_narrow_an_interval():
    few, many = (
        tdgame.tournament("tictactoe", ["perfect", "perfect"], games=games, seed=0).pairs[0]
        for games in (1000, 10_000)
    )
    assert few.interval == many.interval
    assert few.interval[0] < 0 < few.interval[1]


def test_connect_four_openings_differ_and_allow_no_quick_win():
    game = find_game("connect-four")

    def can_force_a_win(state, turns):
        moves = game.rules.moves(state, 0)
        replies = (game.rules.moves(after, 0) for after in moves.after)
        return (moves.outcome == 0).any() or (
            turns > 1
            and any(
                (r.outcome != 0).all() and all(can_force_a_win(a, turns - 2) for a in r.after)
                for r in replies
            )
        )

    reached = set()
    for line in fair_openings(game, 300, np.random.default_rng(0)):
        state = game.start
        for number in line:
            state = game.rules.moves(state, 0).after[number]
        reached.add(state.tobytes())
        assert not can_force_a_win(state, 3)
    assert len(reached) == 300


def test_three_wins_in_four_are_191_elo_points():
    ratings, intervals = rate({(0, 1): match_of([1, 1, 1, -1] * 1000)}, 2, np.random.default_rng(0))
    assert ratings[0] - ratings[1] == pytest.approx(400 * np.log10(3), abs=0.5)
    assert intervals[0, 0] < ratings[0] < intervals[0, 1]


def test_ratings_are_finite_and_apart_when_every_match_is_one_sided():
    matches = {(a, b): match_of([1] * 1000) for a in range(6) for b in range(a + 1, 6)}
    ratings, intervals = rate(matches, 6, np.random.default_rng(0))
    assert np.isfinite(intervals).all() and (np.diff(ratings) < 0).all()
    assert intervals[0, 0] > 1500 > intervals[-1, 1]


def test_rating_intervals_cover_the_true_ratings():
    rng, truth, covered = np.random.default_rng(0), np.array([1650, 1500, 1350]), []
    for _ in range(80):
        wins = 1 / (1 + 10 ** ((truth - truth[:, None]) / 400))
        pairings = (0, 1), (0, 2), (1, 2)
        matches = {p: match_of(np.where(rng.random(200) < wins[p], 1, -1)) for p in pairings}
        low, high = rate(matches, 3, rng)[1].T
        covered.extend((low <= truth) & (truth <= high))
    assert 0.91 <= np.mean(covered) < 0.99


def test_the_result_does_not_depend_on_the_number_of_workers():
    one, three = (
        tdgame.tournament("nannon", ["mcts:simulations=20", "random"], games=100, seed=3, workers=n)
        for n in (1, 3)
    )
    assert one == three


def test_the_record_replays_to_the_results(cli, tmp_path):
    file, plot, game = tmp_path / "games.jsonl", tmp_path / "ratings.svg", find_game("nannon")
    arguments = "tournament", "nannon", "perfect", "random", "--games", 10, "--record", file
    assert "perfect v random" in cli(*arguments, "--plot", plot).stdout
    pair = json.loads(cli(*arguments, "--json").stdout)["pairs"][0]
    records = [json.loads(line) for line in file.read_text().splitlines()]
    assert [record["first"] for record in records] == ["a", "b"] * 5
    assert np.mean([record["points"] for record in records]) == pair["points_per_game"]
    for record in records:
        state = game.start
        for play in record["moves"]:
            roll = game.notation.read_roll(play["roll"])
            moves, row = (
                game.rules.moves(state, roll),
                game.notation.read_move(state, roll, play["move"]),
            )
            state = moves.after[row]
        assert (
            game.points[moves.outcome[row]] * (1 if play["player"] == "a" else -1)
            == record["points"]
        )
    assert "perfect" in plot.read_text()


def test_a_record_never_replaces_another_kind_of_file(cli, tmp_path):
    (file := tmp_path / "notes.txt").write_text("mine")
    assert cli("tournament", "nannon", "random", "random", "--record", file).exit_code == 2
    assert file.read_text() == "mine"


def test_an_endless_game_is_cut_off_and_reported():
    class Endless(tdgame.Game):
        name, start, max_moves, max_turns = "endless", np.zeros(1, np.int8), 1, 10
        outcome = staticmethod(lambda state: tdgame.ONGOING)

        @staticmethod
        def moves(state, roll, after, again):
            after[0] = state
            return 1

    pair = tdgame.tournament(Endless(), ["random", "mcts"], games=4, workers=1).pairs[0]
    assert (pair.draws, pair.cut_off, pair.distinct_games) == (4, 4, 1)


@pytest.mark.parametrize(
    "arguments",
    [
        "nannon random",
        "nannon random nobody",
        "nannon random random --games 0",
        "nannon random random --games 1e99",
        "nannon random random --workers 0",
        "nannon random mcts:simulations=-1",
        "nannon random random --record no/such/folder.jsonl",
        "nannon random ~nobody-of-that-name/agent.py",
        f"nannon random random --record {'x' * 300}",
        "FrozenLake-v1 random random",
    ],
)
def test_bad_input_gets_one_line(cli, arguments):
    result = cli("tournament", *arguments.split())
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
