import numpy as np
import pettingzoo
import pytest

import tdgame
from tdgame.core.errors import IllegalMoveError, InputError, MalformedMoveError
from tdgame.plugins.registry import find_game

tictactoe, connect_four = find_game("tictactoe"), find_game("connect-four")


def discs(*rows):
    return connect_four.notation.read_position("".join(rows).rjust(42, ".")).state


def features(state):
    return connect_four.rules.inputs(state[np.newaxis])[0, 42:]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("tictactoe", "classic/tictactoe-v3"), ("connect-four", "classic/connect_four-v3")],
)
def test_a_thousand_random_games_go_as_in_pettingzoo(ours, theirs):
    ours, theirs, rng = tdgame.env(ours), pettingzoo.make("aec", theirs), np.random.default_rng(0)
    for seat in theirs.possible_agents:
        assert ours.observation_space(seat) == theirs.observation_space(seat)
        assert ours.action_space(seat) == theirs.action_space(seat)
    for _ in range(1000):
        ours.reset(), theirs.reset()
        for seat in theirs.agent_iter():
            (seen, *rest), (expected, *result) = ours.last(), theirs.last()
            assert (ours.agent_selection, rest) == (seat, result)
            assert seen["observation"].tolist() == expected["observation"].tolist()
            action = None
            if not result[1]:
                assert seen["action_mask"].tolist() == expected["action_mask"].tolist()
                action = rng.permutation(seen["action_mask"].nonzero()[0])[0]
            ours.step(action), theirs.step(action)
        assert not ours.agents


def test_the_positions_that_read_are_the_5478_that_tictactoe_reaches():
    reached, frontier = {tictactoe.start.tobytes()}, tictactoe.start[np.newaxis]
    while len(frontier):
        moves = tictactoe.rules.expand_all_rolls(frontier)
        reached |= {after.tobytes() for after in moves.after}
        frontier = np.unique(moves.after[moves.outcome < 0], axis=0)
    read = set()
    for cells in np.ndindex((3,) * 9):
        try:
            text = "".join(".XO"[cell] for cell in cells)
            read.add(tictactoe.notation.read_position(text).state.tobytes())
        except InputError:
            continue
    assert len(reached) == 5478
    assert read == reached


@pytest.mark.parametrize("game", [tictactoe, connect_four])
def test_a_symmetry_keeps_the_outcomes_of_the_moves_and_the_features(game):
    rng, states = np.random.default_rng(0), np.tile(game.start, (200, 1))
    while len(states):
        moves = game.rules.expand_all_rolls(states)
        for order in game.symmetries:
            images = game.rules.expand_all_rolls(states[:, order])
            wins = (np.add.reduceat(m.outcome == 0, m.first[:-1]) for m in (moves, images))
            assert np.array_equal(*wins)
            facts = (game.rules.inputs(s)[:, len(order) :] for s in (states, states[:, order]))
            assert np.array_equal(*facts)
        rows = moves.random(rng)
        states = moves.after[rows[moves.outcome[rows] < 0]]


def test_the_features_count_the_winning_and_the_safe_moves_that_the_rules_find():
    rng, rules, state = np.random.default_rng(0), connect_four.rules, connect_four.start
    for _ in range(1500):
        moves, facts = rules.moves(state, 0), features(state)
        assert facts[0] == (moves.outcome == 0).sum()
        if (moves.outcome < 0).all() and facts[13] < 2:  # or else no block is enough
            assert facts[2] == sum((rules.moves(a, 0).outcome != 0).all() for a in moves.after)
        row = moves.random(rng)[0]
        state = moves.after[row] if moves.outcome[row] < 0 else connect_four.start


def test_the_features_see_both_forks_of_an_open_two():
    assert features(discs("..OO...", "..XX..."))[1] == 2


@pytest.mark.parametrize("text", ["x...o...x", "X../.O./..X", " X.. .O. ..X\n", "X---O---X"])
def test_a_position_reads_in_any_case_and_with_its_rows_apart(text):
    assert tictactoe.notation.read_position(text).state.tolist() == [-1, 0, 0, 0, 1, 0, 0, 0, -1]


@pytest.mark.parametrize(
    ("rows", "why"),
    [
        (["X......", "......."], "hangs"),
        (["X......", "O......"], "no disc on top"),
        (["O......"], "X moves first"),
        (["OOO...O", "XXXX..."], "already has a line"),
        (["OOO....", "XXXX..O"], "already has a line"),
        (["X......", "OOOO...", "XXXX.XO"], "game ended earlier"),
    ],
)
def test_an_impossible_connect_four_position_says_why(rows, why):
    with pytest.raises(InputError, match=why):
        discs(*rows)


def test_a_move_that_cannot_be_made_says_why():
    with pytest.raises(IllegalMoveError, match="Column 1 is full"):
        connect_four.notation.read_move(discs(*["O......", "X......"] * 3), 0, "1")
    centre = tictactoe.notation.read_position("....X....").state
    with pytest.raises(IllegalMoveError, match="Square 5 is taken"):
        tictactoe.notation.read_move(centre, 0, "5")
    with pytest.raises(MalformedMoveError, match="from 1 to 9"):
        tictactoe.notation.read_move(centre, 0, "0")


def test_free_squares_show_their_numbers():
    picture = tictactoe.notation.draw(tictactoe.notation.read_position("O...X....").state).plain
    assert "".join(filter(str.isalnum, picture)) == "O234X6789"
