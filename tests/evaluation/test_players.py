"""Games of one player and of three, from training to the terminal."""

import io
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from pettingzoo.test import api_test

import tdgame
from tdgame.core import perspective
from tdgame.evaluation.seating import seat_players
from tdgame.lookup.tasks import find_task


class Tiles(tdgame.Board):
    """Turn down one or two tiles that add up to the throw. With the 4 down, the die is smaller."""

    players, dice = 1, dict.fromkeys(range(1, 7), 1)

    def __init__(self):
        self.up, self.stuck, self.player = [True] * 4, False, 0

    def odds(self):
        return [1] * 6 if self.up[3] else [3, 2, 1, 0, 0, 0]

    def moves(self):
        assert self.up[3] or self.roll < 4
        pairs = [(a, self.roll - a) for a in range(3) if a < self.roll - a <= 4]
        fitting = [(a, b) for a, b in pairs if self.up[b - 1] and (a == 0 or self.up[a - 1])]
        return fitting if fitting else [(0, 0)]

    def play(self, move):
        self.stuck = move[1] == 0
        for tile in move:
            if tile:
                self.up[tile - 1] = False

    def result(self):
        if any(self.up) and not self.stuck:
            return None
        return [sum(i + 1 for i in range(4) if not self.up[i])]


@cache
def best_score(up=frozenset(range(1, 5))):
    """The same game, by plain recursion."""
    odds = [1 / 6] * 6 if 4 in up else [3 / 6, 2 / 6, 1 / 6]
    sets = [set(tiles) for size in (1, 2) for tiles in combinations(up, size)]
    return sum(
        chance * max((best_score(up - s) for s in sets if sum(s) == roll), default=10 - sum(up))
        for roll, chance in enumerate(odds, 1)
    )


class Race(tdgame.Board):
    """Step one or two, and the first to 7 wins. The second seat is skipped after a single step."""

    players = 3

    def __init__(self):
        self.at, self.player = [0, 0, 0], 0

    def moves(self):
        return [1, 2]

    def play(self, step):
        self.at[self.player] += step
        self.player = 2 if self.player == 0 and step == 1 else (self.player + 1) % 3

    def result(self):
        return [int(at >= 7) for at in self.at] if max(self.at) >= 7 else None


@pytest.fixture(scope="module")
def tiles():
    return find_task(Tiles)


@pytest.fixture(scope="module")
def race():
    return find_task(Race)


def test_a_lone_players_game_is_solved_under_odds_that_vary(tiles):
    assert tdgame.solve(tiles).value == pytest.approx(best_score(), abs=1e-6)
    found = tdgame.evaluate(tiles, "perfect")
    assert found.exact and found.value == found.optimal == pytest.approx(best_score(), abs=1e-6)


@pytest.mark.parametrize("layers", ["table", "16"])
def test_a_lone_player_learns_its_score(tiles, layers, tmp_path):
    file = tmp_path / "model.safetensors"
    tdgame.train(tiles, layers=layers, episodes=20_000, seed=0, workers=1, out=file)
    agent = tdgame.load(file, tiles)
    assert tdgame.evaluate(tiles, agent).value > 0.99 * best_score()
    moves = tiles.rules.expand_all_rolls(tiles.start[np.newaxis])
    values = agent.score(moves, None).values
    assert values[moves.best(values)].mean() == pytest.approx(best_score(), rel=0.05)


def test_a_sampled_score_covers_the_exact_one_and_a_tournament_compares_scores(tiles):
    low, high = tdgame.evaluate(tiles, "mcts:simulations=300", games=600, seed=0).interval
    assert low < best_score() < high < low + 0.8
    pair = tdgame.tournament(tiles, ["perfect", "random"], games=2000, seed=0).pairs[0]
    assert pair.interval[0] > 0


@pytest.mark.parametrize("players", range(3, 7))
def test_every_seat_sees_the_same_winners(players):
    views = perspective._views(players, 2**players - 1)
    for shift, view in enumerate(views):
        for outcome, seen in enumerate(view):
            winners = {seat for seat in range(players) if outcome + 1 >> seat & 1}
            theirs = {(seat + shift) % players for seat in range(players) if seen + 1 >> seat & 1}
            assert winners == theirs


@pytest.mark.parametrize("solo", [False, True])
def test_the_single_seat_goes_round_the_table(solo):
    seating = seat_players(3, 30, solo, np.random.default_rng(0))
    assert (seating == 0).sum(axis=0).tolist() == [20 if solo else 30] * 3


@pytest.mark.parametrize("agent", ["learned", "mcts:simulations=200"])
def test_each_of_three_players_plays_for_its_own_share(race, agent):
    if agent == "learned":
        agent = tdgame.train(race, episodes=20_000, seed=0, workers=1)
    first = tdgame.hint(race, "start", agent=agent).moves[0]
    assert first.value > 0.5  # double steps get there first
    even = tdgame.evaluate(race, "random", games=3000, seed=0)
    assert even.interval[0] < 1 / 3 < even.interval[1]
    assert tdgame.evaluate(race, agent, games=300, seed=0).interval[0] > even.interval[1]
    assert tdgame.tournament(race, [agent, "random"], games=300, seed=0).pairs[0].interval[0] > 0.1


def test_three_players_are_not_solved(race):
    with pytest.raises(tdgame.InputError, match="3 players"):
        tdgame.solve(race)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_environments_pay_every_seat(tiles, race):
    for game in tiles, race:
        api_test(tdgame.env(game), 100)
    env, paid = tdgame.env(race), {}
    env.reset()
    for seat in env.agent_iter():
        _, paid[seat], over, _, _ = env.last()
        env.step(None if over else 1 + (seat == "player_2"))
    assert paid == {"player_0": 0, "player_1": 0, "player_2": 1}


def test_a_person_takes_one_of_three_seats(race, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("2\n" * 4 + "yes\n" + "1\n" * 7 + "quit\n"))
    score = tdgame.play(race, "mcts:simulations=200", first=True, seed=0)
    assert (score.wins, score.losses) == (1, 1)
    said = capsys.readouterr().out
    assert "mcts:simulations=200 2 plays" in said and "You (player 0)\n" in said
