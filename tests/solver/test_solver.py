import json
import tracemalloc
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tdgame
from tdgame.agents.random import Random
from tdgame.jit.index import MISSING, StateIndex, find_one
from tdgame.plugins.registry import find_game
from tdgame.solver import limits, saved, solver, sweeps, turn_limit
from tdgame.solver.best_response import exact_value
from tdgame.storage.model import Model

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("game", "value"),
    [("tictactoe", 0), ("hypergammon-1", 0.314257), (str(ROOT / "examples/pig.py"), 0.061186)],
)
def test_solutions_have_the_published_values(game, value):
    assert tdgame.solve(game).value == pytest.approx(value, abs=2e-6)


def test_tictactoe_has_5478_positions(cli):
    result = json.loads(cli("solve", "TicTacToe", "--json").stdout)
    assert (result["value"], result["states"]) == (0, 5478)
    assert tdgame.evaluate("tictactoe", result["file"]).value == 0


def test_hypergammon_2_agrees_with_gnu_backgammon_on_every_play():
    perfect = tdgame.load("perfect", "hypergammon-2")
    game = perfect.game
    assert perfect.solver.value(game.start[None]) == pytest.approx(0.152244, abs=2e-6)
    assert perfect.solver.opening_value(game.start[None]) == pytest.approx(0.113330, abs=2e-6)
    lines = (ROOT / "tests/data/hypergammon-2.jsonl").read_text().splitlines()
    assert len(lines) == 500
    for case in map(json.loads, lines):
        state = game.notation.read_position(case["position"]).state
        moves = game.rules.moves(state, game.notation.read_roll(case["dice"]))
        values = perfect.score(moves, None).values
        found = dict(zip(game.notation.write_positions(moves.after), values, strict=True))
        expected = {after: case["equity"] - loss for after, loss in case["loss"].items()}
        assert found == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", ["nannon", "tictactoe"])
def test_storing_only_shortlists_gives_the_same_values(name, monkeypatch):
    game = find_game(name)
    whole = solver.solve(game, limits.LARGE).values
    monkeypatch.setattr(solver, "_STORED_MOVES", 0)
    assert solver.solve(game, limits.LARGE).values == pytest.approx(whole, abs=1e-6)


def test_threads_and_small_blocks_give_the_same_solution(monkeypatch):
    game = find_game("hypergammon-1")
    whole = solver.solve(game, limits.LARGE)
    for module, name, value in [
        (solver, "_STORED_MOVES", 2000),
        (solver, "_DECISIONS", 100),
        (solver, "_TOGETHER", 3),
        (sweeps, "_SHARED", 0),
        (sweeps, "_BLOCKS_A_JOB", 2),
    ]:
        monkeypatch.setattr(module, name, value)
    shared = solver.solve(game, limits.LARGE)
    assert (shared.index.states == whole.index.states).all()
    assert shared.value(whole.index.states) == pytest.approx(
        whole.values[: len(whole.index)], abs=1e-6
    )


@pytest.mark.slow
def test_shortlists_of_many_moves_are_revised_until_they_hold_the_best(monkeypatch):
    game = find_game("hypergammon-2")
    whole = solver.solve(game, limits.LARGE)
    monkeypatch.setattr(solver, "_STORED_MOVES", 0)
    shortened, count = solver.solve(game, limits.LARGE), len(whole.index)
    assert np.abs(shortened.values[:count] - whole.values[:count]).max() < 1e-6


def test_a_kernel_finds_the_numbers_that_a_batch_does():
    game = find_game("tictactoe")
    states = np.random.default_rng(0).integers(-1, 2, (600, 9), np.int8)
    index = StateIndex(9, game.symmetries)
    numbers = index.add(states[:300])
    images = states[:300, [range(9), *game.symmetries]].tolist()
    assert index.at(numbers).tolist() == [min(of_one) for of_one in images]
    finder = index.finder()
    assert [find_one(finder, states, row) for row in range(600)] == index.find(states).tolist()


def graph_game(successors, turns=2000):
    """A game in which state s and roll r allow the moves successors[s][r], each (state, again)."""

    class Graph(tdgame.Game):
        name, start, max_moves, max_turns = "graph", np.zeros(1, np.int8), 3, turns
        rolls = tuple(tdgame.Roll(str(r)) for r in range(len(successors[0])))

        @staticmethod
        def moves(state, roll, after, again):
            for row, move in enumerate(successors[state[0]][roll]):
                after[row, 0], again[row] = move
            return row + 1

        @staticmethod
        def outcome(state):
            return max(int(state[0]) - len(successors), tdgame.ONGOING)

    return Graph()


def discounted_value(successors, discount=1 - 1e-7):
    """The outside truth: with a discount the value is unique. Try every pair of strategies."""
    count, rolls = len(successors), len(successors[0])
    for choice in product(*(moves for state in successors for moves in state)):
        step = np.zeros((count, count + 3))
        for decision, (after, again) in enumerate(choice):
            step[decision // rolls, after] += discount * (1 if again else -1) / rolls
        values = np.linalg.solve(np.eye(count) - step[:, :count], step[:, count:] @ [1, 0, -1])
        values = [*values, 1, 0, -1]
        best = [
            np.mean(
                [max(values[a] * (1 if again else -1) for a, again in moves) for moves in state]
            )
            for state in successors
        ]
        if np.allclose(discount * np.array(best), values[:count], rtol=0, atol=1e-12):
            return values[0]
    raise AssertionError("no equilibrium")


MOVE = st.tuples(st.integers(0, 6), st.booleans())
DECISION = st.lists(MOVE, min_size=1, max_size=2, unique_by=lambda move: move[0])


GRAPH = st.lists(st.lists(DECISION, min_size=2, max_size=2), min_size=4, max_size=4)


def unlimited_value(game):
    return solver.small_solver(game).opening_value(game.start[None])[0]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(GRAPH)
def test_games_with_cycles_and_repeated_turns_have_their_true_value(successors):
    expected = discounted_value(successors)
    assert unlimited_value(graph_game(successors)) == pytest.approx(expected, abs=1e-4)


def value_by_recursion(successors, turns, own_choice=max, own_turn=True):
    """The outside truth under a limit on turns. One side picks own_choice(values of its moves)."""

    @cache
    def value(state, turns, own_turn):
        if state >= len(successors):
            return [1, 0, -1][state - len(successors)]
        if not turns:
            return 0
        worths = (
            [value(a, turns - 1, own_turn == again) * (1 if again else -1) for a, again in moves]
            for moves in successors[state]
        )
        return np.mean(list(map(own_choice if own_turn else max, worths)))

    return value(0, turns, own_turn)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(GRAPH, st.sampled_from([1, 2, 3, 7, 40, 150]))
def test_under_a_turn_limit_the_value_is_that_of_the_game_as_played(successors, turns):
    game, expected = graph_game(successors, turns), value_by_recursion(successors, turns)
    (played,) = solver.small_solver(game).played_values
    assert played == pytest.approx(expected, abs=2e-6)
    if abs(expected - unlimited_value(game)) > 1e-5:
        with pytest.raises(tdgame.InputError, match="turns are left"):
            solver.solve(game, limits.LARGE)
    first, second = (value_by_recursion(successors, turns, np.mean, own) for own in (True, False))
    random = Random.create(game, {})
    assert exact_value(random) == pytest.approx((first - second) / 2, abs=2e-6)


def test_a_proof_that_the_limit_is_harmless_allows_for_a_player_who_stalls():
    # State 0 may lose with odds of 3 to 1, or surely, by a long way round that the limit cuts off.
    gamble = [[(104, True)], [(104, True)], [(104, True)], [(102, True)]]
    way_round = [[[(state + 1 if state < 101 else 104, True)]] * 4 for state in range(2, 102)]
    successors = [[[(1, True), (2, True)]] * 4, gamble, *way_round]
    assert tdgame.solve(graph_game(successors, 2000)).value == -0.5
    assert solver.small_solver(graph_game(successors, 100)).played_values == [0]


@pytest.mark.parametrize("name", ["nannon", "hypergammon-1", "tictactoe"])
def test_the_built_in_games_need_no_backward_induction(name, monkeypatch):
    monkeypatch.delattr(turn_limit, "_induction_step")
    solver.solve(find_game(name), limits.LARGE)


def test_a_win_that_takes_too_many_turns_is_not_called_exact(cli, countdown):
    text = Path(countdown).read_text()
    Path(countdown).write_text(text.replace("max_moves = 2", "max_moves, max_turns = 2, 5"))
    assert tdgame.solve(countdown).value == 1  # 7 to 6, then twice 3 in two turns
    file = tdgame.solve(countdown, out=Path(countdown).with_suffix(".safetensors")).file
    Path(countdown).write_text(text.replace("max_moves = 2", "max_moves, max_turns = 2, 4"))
    for result in cli("solve", countdown), cli("hint", countdown, 7, "--agent", "perfect"):
        assert result.exit_code == 2
        assert "+0.000000 to the first mover, in place of +1.000000" in result.stderr
    with pytest.raises(tdgame.InputError):
        tdgame.load(file, countdown)
    assert tdgame.evaluate(countdown, "mcts:simulations=5", games=2).against == "random"


def test_a_saved_solution_is_refused_after_a_change_that_random_games_miss(tmp_path):
    # Only one game in 2⁴⁰ gets to the end of this chain, where the last move wins or loses.
    def chain(last):
        return [[[(state + 1, True)], [(42, True)]] for state in range(40)] + [[[(last, True)]] * 2]

    model = tdgame.solve(graph_game(chain(41))).agent.model
    saved.from_model(graph_game(chain(41)), model)
    with pytest.raises(tdgame.InputError, match="does not fit the rules"):
        saved.from_model(graph_game(chain(43)), model)


def test_a_game_with_huge_states_is_refused_in_little_memory():
    class Wide(tdgame.Game):
        name, start, max_moves = "wide", np.zeros(10_000, np.int8), 20
        outcome = staticmethod(lambda state: 1 if state[0] == 50 else tdgame.ONGOING)

        @staticmethod
        def moves(state, roll, after, again):
            after[:20] = state
            after[:20, 0], after[:20, 1 + state[0]] = state[0] + 1, range(20)
            return 20

    tracemalloc.start()
    try:
        with pytest.raises(limits.TooLargeError, match="25,000 positions"):
            solver.solve(Wide(), limits.LARGE)
        assert tracemalloc.get_traced_memory()[1] < 2**30
    finally:
        tracemalloc.stop()


def test_a_cycle_does_not_keep_a_value_that_only_passed_through():
    # State 0 may wait for ever, or leave by a way that half the time hands state 0 to the opponent.
    waiting = [[(0, True), (2, True)], [(0, True)]]
    handing_over = [[(0, False)], [(0, False), (5, False)]]
    leaving = [[(1, True)], [(1, True), (2, True)]]
    game = graph_game([waiting, handing_over, leaving])
    assert unlimited_value(game) == pytest.approx(1 / 3, abs=1e-5)  # v = ½ − v/2


def test_perfect_wins_instead_of_going_round_in_circles():
    game = graph_game([[[(1, True), (2, True)]], [[(0, True)]], [[(3, True)]]])
    pair = tdgame.tournament(game, ["perfect", "random"], games=20, seed=0).pairs[0]
    assert pair.wins >= 10 and pair.cut_off == 0


def test_perfect_solves_a_position_that_the_start_never_reaches():
    game = graph_game([[[(3, False)]], [[(2, False)]], [[(5, True)]]])
    moves = game.rules.moves(np.array([1], np.int8), 0)
    assert tdgame.load("perfect", game).score(moves, None).values == pytest.approx([1])


@pytest.mark.parametrize("game", ["backgammon", "connect-four"])
def test_a_large_game_is_refused_with_the_limit(cli, game):
    for result in cli("solve", game), cli("evaluate", game, "perfect"):
        assert result.exit_code == 2
        assert "10,000,000 positions" in result.stderr


def test_random_games_never_make_a_solvable_game_look_too_large():
    assert not limits.surely_exceeds(find_game("hypergammon-2"), 96_699)
    assert not limits.surely_exceeds(find_game("hypergammon"), 7_959_904)


def test_perfect_uses_the_saved_solution_of_a_game_that_is_not_small(cli, monkeypatch):
    monkeypatch.setattr("tdgame.agents.perfect.small_solver", lambda game: None)
    assert "Run: tdgame solve nannon" in cli("evaluate", "nannon", "perfect").stderr
    cli("solve", "nannon")
    assert tdgame.evaluate("nannon", "perfect").value == pytest.approx(0, abs=1e-6)


def test_a_solution_that_does_not_fit_the_rules_is_refused(tmp_path):
    file = tdgame.solve("nannon", out=tmp_path / "nannon.safetensors").file
    model = Model.read(file)
    model.tensors["values"] = model.tensors["values"][::-1]
    model.write(file)
    with pytest.raises(tdgame.InputError, match="does not fit the rules"):
        tdgame.load(file)


def test_solve_from_python_writes_nothing_unless_asked(home):
    assert tdgame.solve("nannon").file is None
    assert not home.exists()


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(1, 20), st.integers(0, 100))
def test_the_index_numbers_states_as_a_dictionary_would(size, seed):
    rng, index, known = np.random.default_rng(seed), StateIndex(size), {}
    for _ in range(4):
        states = rng.integers(-1, 2, (rng.integers(200), size)).astype(np.int8)
        assert index.find(states).tolist() == [known.get(s.tobytes(), MISSING) for s in states]
        numbers = index.add(states).tolist()
        assert numbers == [known.setdefault(s.tobytes(), len(known)) for s in states]
    assert [state.tobytes() for state in index.states] == list(known)
