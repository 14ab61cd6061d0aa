import numpy as np
import pytest

import tdgame
from tdgame.plugins.registry import find_game
from tdgame.search import expectimax
from tdgame.search.simulate import random_play


class Arbitrary(tdgame.Evaluator):
    """Arbitrary but fixed values, too close together for the filter to drop any."""

    def values(self, states):
        return 0.01 * np.sin(states @ np.arange(1, states.shape[1] + 1) ** 2)


class Linear:
    """Payoffs that give each outcome a value, in a row for each entry."""

    def __init__(self, rows):
        self.rows = rows

    def take(self, rows):
        return Linear(self.rows[rows])

    def repeat(self, counts):
        return Linear(self.rows.repeat(counts, axis=0))

    def after(self, moves):
        return Linear(np.where(moves.again[:, None], self.rows, -self.rows[:, ::-1]))

    def estimates(self, states, chances):
        return chances

    def for_mover(self, moves, ahead, estimates, values):
        values[:] = (estimates * self.rows).sum(axis=1)


def reference(evaluator, moves, depth, payoffs=None):
    """Value each move by plain recursion.

    With dice, a reply is chosen at depth 0 and then valued deeper, as the manual says.
    """
    game, values = evaluator.game, []
    payoffs = game.points if payoffs is None else payoffs
    for after, again, outcome in zip(moves.after, moves.again, moves.outcome, strict=True):
        if outcome != tdgame.ONGOING:
            values.append(payoffs[outcome])
            continue
        theirs = payoffs if again else -payoffs[::-1]
        value = 0 if depth else evaluator.chances(after[np.newaxis])[0] @ theirs
        for roll in range(len(game.rolls) if depth else 0):
            replies = game.rules.moves(after, roll)
            deep = reference(evaluator, replies, depth - 1, theirs)
            chosen = np.argmax(reference(evaluator, replies, 0, theirs) if game.has_dice else deep)
            value += game.odds[roll] * deep[chosen]
        values.append(value if again else -value)
    return values


@pytest.mark.parametrize(
    ("name", "depth"), [("tictactoe", 0), ("tictactoe", 2), ("nannon", 1), ("nannon", 2)]
)
def test_search_finds_the_value_that_plain_recursion_does(name, depth):
    game = find_game(name)
    evaluator = Arbitrary.create(game, {})
    for states in list(random_play(game, 3))[2:6]:
        moves = game.rules.expand(states, np.zeros(len(states), int))
        expected = np.array(reference(evaluator, moves, depth))
        best = expected[moves.best(expected)]
        values = expectimax.score(evaluator, moves, depth).values
        assert values[moves.best(values)] == pytest.approx(best, abs=1e-4)
        rows = expectimax.best_moves(evaluator, moves, depth)[0]
        assert expected[rows] == pytest.approx(best, abs=1e-4)


@pytest.mark.parametrize(("name", "depth"), [("backgammon", 2), ("connect-four", 2)])
def test_choosing_skips_lone_candidates_and_plays_what_the_full_search_does(name, depth):
    game = find_game(name)
    player, states = tdgame.load("pretrained", game), np.concatenate(list(random_play(game, 2)))
    states = states[:: 1 + len(states) // 30]
    moves = game.rules.expand(states, np.arange(len(states)) % len(game.rolls))
    values = expectimax.score(player, moves, depth).values
    chosen = expectimax.choose(player, moves, depth)
    assert values[chosen] == pytest.approx(values[moves.best(values)], abs=1e-5)


@pytest.mark.parametrize("depth", [0, 1, 2])
@pytest.mark.parametrize("payoffs", [[2, 1, -1, -2], [1, 1, -1, -1], [3, 0.2, -1, -1]])
def test_each_side_plays_for_the_payoffs_that_it_is_given(depth, payoffs):
    evaluator, payoffs = tdgame.load("pretrained", "nannon"), np.array(payoffs, np.float32)
    evaluator.move_filter = lambda level: expectimax.MoveFilter(9, np.inf)
    states = np.concatenate(list(random_play(evaluator.game, 2)))
    moves = evaluator.game.rules.expand(states, np.arange(len(states)) % 6)
    found = expectimax.score(
        evaluator, moves, depth, Linear(np.tile(payoffs, (len(states), 1)))
    ).values
    assert found == pytest.approx(reference(evaluator, moves, depth, payoffs), abs=1e-4)


class Gloomy(tdgame.Evaluator):
    """Sure that the second player has lost, as a saturated network is."""

    def values(self, states):
        return np.where(np.count_nonzero(states, axis=1) % 2, -1.0, 1.0)


@pytest.mark.parametrize("depth", [1, 2, 3, 4])
def test_a_player_who_expects_to_lose_still_blocks(depth):
    game = find_game("tictactoe")
    moves = game.rules.moves(game.notation.read_position("XO..X....").state, 0)
    assert Gloomy.create(game, {"depth": depth}).choose(moves, None) == [len(moves.after) - 1]


def test_a_shortlist_keeps_the_best_within_the_margin_best_first():
    game = find_game("tictactoe")
    moves = game.rules.expand(np.tile(game.start, (2, 1)), np.zeros(2, int))
    values = np.array([1, 5, 3, 4, 0, 0, 0, 0, 2] + [0] * 8 + [9], np.float32)
    kept, rows = moves.shortlist(values, width=3, margin=3.5)
    assert (rows.tolist(), kept.first.tolist()) == ([1, 3, 2, 17], [0, 3, 4])


def test_a_depth_past_the_limit_is_refused():
    with pytest.raises(tdgame.InputError, match="depth must be a whole number from 0 to 4"):
        tdgame.load("pretrained:depth=5", "tictactoe")
