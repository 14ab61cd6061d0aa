import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import tdgame
from tdgame.cli.main import main
from tdgame.core.errors import InputError

PIG = str(Path(__file__).parents[2] / "examples/pig.py")


class Heap(tdgame.Board):
    """Take one or two. The last stick wins."""

    def __init__(self, sticks=7):
        self.sticks, self.player = sticks, 0

    def moves(self):
        return [1, 2][: self.sticks]

    def play(self, move):
        self.sticks, self.player = self.sticks - move, 1 - self.player

    def result(self):
        return None if self.sticks else [self.player, 1 - self.player]


class Race(tdgame.Board):
    """The first to throw a head wins, and nobody has a choice."""

    dice = {0: 1, 1: 1}

    def __init__(self, players=3):
        self.players, self.player, self.winner = players, 0, -1

    def moves(self):
        return [0]

    def play(self, move):
        self.winner = self.player if self.roll else -1
        self.player = (self.player + 1) % self.players

    def result(self):
        return [int(p == self.winner) for p in range(self.players)] if self.winner >= 0 else None


class Keep(tdgame.Board):
    """Keep a die, or throw it once more."""

    players, dice = 1, dict.fromkeys(range(1, 7), 1)

    def __init__(self):
        self.player, self.throws, self.kept = 0, 0, 0

    def moves(self):
        return ["keep"] if self.throws else ["keep", "throw"]

    def play(self, move):
        self.throws += 1
        self.kept = self.roll if move == "keep" else 0

    def result(self):
        return [self.kept] if self.kept else None


def covers(estimate, truth):
    return estimate.interval[0] <= truth <= estimate.interval[1]


def test_tictactoe_favours_the_first_of_random_players_and_neither_perfect_one():
    (variant,) = tdgame.balance("tictactoe", games=4000, seed=1).variants
    random, best = variant.levels[0], variant.best
    # Random play wins 737 in 1,260 for X, and draws 160.
    assert covers(random.seats[0], (737 + 80) / 1260) and covers(random.draws, 160 / 1260)
    assert random.seats[0].interval[0] > 0.6
    assert [seat.interval for seat in best.seats] == [(0.5, 0.5)] * 2
    assert (best.draws.mean, best.length.mean, variant.luck.mean) == (1, 9, 0)


def test_each_variant_of_a_sweep_is_solved():
    variants = tdgame.balance(Heap, sweep="sticks=6,7", games=50, seed=0).as_json()["variants"]
    assert [(v["options"], v["solved"], v["seats"][0]["share"]) for v in variants] == [
        ({"sticks": 6}, True, 0),
        ({"sticks": 7}, True, 1),
    ]


def test_three_players_without_choices_have_their_odds_and_only_luck():
    (variant,) = tdgame.balance(Race, games=2000, time=0.1, seed=0, workers=1).variants
    for seat, share in zip(variant.best.seats, [4 / 7, 2 / 7, 1 / 7], strict=True):
        assert seat.mean == pytest.approx(share, abs=0.04)
    assert variant.best.length.mean == pytest.approx(2, abs=0.1)
    assert variant.luck.mean == 1
    assert variant.against_random == pytest.approx(1 / 3, abs=0.08)


def test_repeated_games_add_no_certainty():
    few, many = (tdgame.balance(Heap, games=n, seed=0).variants[0].levels[0] for n in (1000, 4000))
    assert few.distinct_games == many.distinct_games == 21  # the sums of ones and twos that make 7
    widths = [level.seats[0].interval[1] - level.seats[0].interval[0] for level in (few, many)]
    assert widths[1] == pytest.approx(widths[0], rel=0.02)


def test_a_lone_player_has_a_score_and_the_luck_that_can_be_worked_out():
    (variant,) = tdgame.balance(Keep, games=4000, time=0.2, seed=0, workers=1).variants
    assert variant.best.score.mean == pytest.approx(4.25, abs=0.08)
    assert variant.levels[0].score.mean == pytest.approx(3.5, abs=0.1)
    # The first throw is worth max(die, 3.5), and half the games throw again. One move in ten errs.
    dice, moves = 11 / 12 + 35 / 12 / 2, 35 / 12 / 10
    assert variant.luck.mean == pytest.approx(dice / (dice + moves), abs=0.03)


@pytest.mark.slow
def test_the_first_player_wins_pig_as_often_as_neller_and_presser_found():
    (variant,) = tdgame.balance(PIG, games=200, seed=0).variants
    assert variant.best.seats[0].mean == pytest.approx(0.5306, abs=5e-5)


def test_a_wrong_variant_is_refused_before_any_work():
    with pytest.raises(InputError, match="rows must be"):
        tdgame.balance("connect-four", sweep={"rows": [6, 60]}, time="1h")
    with pytest.raises(InputError, match="needs a game's rules"):
        tdgame.balance("Taxi-v4")


def test_the_command_prints_a_table_or_json_and_draws(tmp_path):
    words, plot = ["balance", "nannon", "--games", "300", "--seed", "1"], tmp_path / "b.svg"
    assert "with perfect players" in CliRunner().invoke(main, [*words, "--plot", str(plot)]).output
    assert "share of the wins" in plot.read_text()
    (variant,) = json.loads(CliRunner().invoke(main, [*words, "--json"]).stdout)["variants"]
    assert variant.keys() >= {"options", "seats", "draws", "length", "luck"}
    assert sum(seat["share"] for seat in variant["seats"]) == pytest.approx(1)
    assert 0.5 < variant["luck"] < 1
