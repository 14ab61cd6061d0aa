"""The best-first search, against plain recursion on random games and against the solver."""

from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import tdgame
from tdgame.core.game import ONGOING, Outcome
from tdgame.lookup.agents import from_model
from tdgame.lookup.tasks import find_task
from tdgame.search import graph, searcher
from tdgame.search.evaluator import SearchOptions
from tdgame.search.simulate import sample_states
from tdgame.solver.solver import move_values, solve_if_small

KALAH = str(Path(__file__).parents[2] / "examples" / "kalah.py")
PLACES, ENDS = 14, 5


class Maze(tdgame.Game):
    """Random moves among places, with circles, extra turns and skipped seats.

    A state is (seat, place). The first few places end the game, and pay each seat.
    """

    max_moves = 3

    def __init__(self, players=2, seed=0, turns=9):
        rng = np.random.default_rng(seed)
        self.players, self.max_turns = players, turns
        self.start = np.array([0, PLACES - 1], np.int8)
        self.ways = {
            (seat, place): [
                (int(rng.integers(players)), int(to))
                for to in rng.choice(PLACES, rng.integers(1, 4), replace=False)
            ]
            for seat in range(players)
            for place in range(ENDS, PLACES)
        }
        if players == 1:
            self.outcomes, self.paid = [Outcome("end", 1)], rng.integers(-3, 9, (ENDS, 1))
        elif players == 2:
            self.outcomes = [Outcome(str(points), points) for points in (2, 1, 0, -1, -2)]
            self.paid = np.outer(rng.integers(-2, 3, ENDS), [1, -1])
        else:
            sets = range(1, 1 << players)
            self.outcomes = [Outcome(str(k), (k & 1) / k.bit_count()) for k in sets]
            winners = np.eye(players)[rng.integers(players, size=(ENDS, 2))]
            winners[2:, 1] = 0
            self.paid = winners.any(axis=1) / winners.any(axis=1).sum(axis=1, keepdims=True)

    def moves(self, state, roll, after, again):
        ways = self.ways[tuple(state.tolist())]
        after[: len(ways)], again[: len(ways)] = ways, [seat == state[0] for seat, _ in ways]
        return len(ways)

    def outcome(self, state):
        seat, place = state.tolist()
        if place >= ENDS:
            return ONGOING
        paid = np.roll(self.paid[place], -seat)
        if self.players <= 2:
            return int(2 - paid[0]) if self.players == 2 else 0
        return int((paid > 0) @ 2 ** np.arange(self.players)) - 1

    def score(self, state, scores):
        scores[:] = self.paid[state[1]]

    def forced(self, position, seat, turns, own_moves=np.inf):
        """Return the points that a seat gets against any play, in so many of its moves."""

        @cache
        def forced(position, turns, own_moves):
            is_mover = position[0] == seat
            if position[1] < ENDS:
                return self.paid[position[1], seat]
            if not turns or (is_mover and not own_moves):
                return 0
            after = (forced(way, turns - 1, own_moves - is_mover) for way in self.ways[position])
            return max(after) if is_mover else min(after)

        return forced(position, turns, own_moves)


class Misled(tdgame.Evaluator):
    """Has firm opinions that mean nothing, and counts how many it gives."""

    evaluated = 0

    def values(self, states):
        self.evaluated += len(states)
        noise = np.sin(states @ np.arange(7, 7 + states.shape[1]) ** 2)
        return np.interp(noise, (-1, 1), (self.game.points.min(), self.game.points.max()))


def searching(game, nodes):
    return Misled(game, SearchOptions(nodes=nodes))


def check_proofs(game, nodes):
    """Test all that the search claims at the start. Return its scores."""
    moves = game.rules.moves(game.start, 0)
    scores, left = searching(game, nodes).score(moves, None), game.max_turns - 1
    for after, value, proof in zip(moves.after.tolist(), scores.values, scores.proofs, strict=True):
        if proof is None:
            continue
        forced = np.array([game.forced(tuple(after), s, left) for s in range(game.players)])
        assert value == pytest.approx(forced[0], abs=1e-6)
        if game.players == 1:
            assert proof.result == "score"
            continue
        assert forced.sum() == pytest.approx(int(game.players > 2))  # so nobody can do better
        winners = np.flatnonzero(forced == forced.max()).tolist()
        assert proof.result == ("win" if winners == [0] else "draw" if 0 in winners else "loss")
        if len(winners) == 1:
            own_moves = proof.moves - (winners == [0])
            assert game.forced(tuple(after), winners[0], left, own_moves) == forced.max()
    return scores


@pytest.mark.parametrize("players", [1, 2, 3, 6])
def test_what_is_proven_is_true_at_any_budget(players):
    claims = []
    for seed in range(25):
        game = Maze(players, seed, turns=2 + seed % 7)
        for nodes in 1, 12, 60:
            claims += filter(None, check_proofs(game, nodes).proofs)
    assert len(claims) > 30
    assert players == 1 or any((proof.moves or 0) > 1 for proof in claims)


@pytest.mark.parametrize("players", [1, 2])
def test_with_nodes_to_spare_every_move_is_proven_and_the_best_is_played(players):
    for seed in range(25):
        game = Maze(players, seed, turns=2 + seed % 9)
        scores = check_proofs(game, 10**6)
        assert all(scores.proofs)
        row = searching(game, 10**6).choose(game.rules.moves(game.start, 0), None)[0]
        assert scores.values[row] == game.forced(tuple(game.start.tolist()), 0, game.max_turns)


def test_a_search_among_circles_ends_with_its_budget():
    game = Maze(turns=2000)
    game.ways = {position: [(0, 8), (1, 9)] for position in game.ways}
    player = searching(game, 200)
    assert player.score(game.rules.moves(game.start, 0), None).proofs == [None, None]
    assert 0 < player.evaluated <= 200 + game.max_moves


def test_transpositions_are_evaluated_once():
    game = find_task("tictactoe")
    player = searching(game, 10**6)
    scores = player.score(game.rules.moves(game.start, 0), None)
    assert set(map(str, scores.proofs)) == {"draws"}
    assert player.evaluated < 5478 - 958  # the unfinished positions, in a tree of 549,946


@pytest.fixture(scope="module", params=["table", "network", "board"])
def model(request):
    """Barely trained, since a proof owes nothing to the evaluator."""
    game, options, layers = {
        "table": ("tictactoe", {}, "table"),
        "network": ("connect-four", {"rows": 4, "columns": 4, "line": 3}, "32-16"),
        "board": (KALAH, {"pits": 3, "seeds": 2}, "32-16"),
    }[request.param]
    game = find_task(game, options)
    return game, tdgame.train(game, episodes=200, layers=layers, seed=0, workers=1).model


def some_decisions(game, count):
    states = np.unique(sample_states(game), axis=0)
    states = states[np.linspace(0, len(states) - 1, count, dtype=int)]
    return game.rules.expand(states, np.zeros(count, int))


@pytest.mark.parametrize(("nodes", "least_proven"), [(30, 0.2), (10**6, 1)])
def test_proofs_agree_with_the_solver(model, nodes, least_proven):
    game, player = model[0], from_model(model[1], model[0], {"nodes": nodes})
    assert searcher.runs_compiled(player)
    moves = some_decisions(game, 60)
    scores, exact = player.score(moves, None), move_values(game, moves, solve_if_small(game).value)
    proven = np.array([proof is not None for proof in scores.proofs])
    assert proven.mean() >= least_proven
    assert scores.values[proven] == pytest.approx(exact[proven], abs=1e-4)
    assert scores.values == pytest.approx(scores.chances @ game.points, abs=1e-4)


def test_the_compiled_loop_searches_as_python_does(model):
    game, player = model[0], from_model(model[1], model[0], {"nodes": 40})

    class Plain(tdgame.Evaluator):
        def chances(self, states):
            return player.chances(states)

    moves = some_decisions(game, 20)
    compiled, plain = player.score(moves, None), Plain(game, player.options).score(moves, None)
    assert compiled.proofs == plain.proofs
    assert compiled.chances == pytest.approx(plain.chances, abs=1e-5)


def test_nodes_repeat_exactly_however_the_work_is_sliced(monkeypatch):
    player = tdgame.load("pretrained:nodes=3000", "connect-four")
    moves = some_decisions(player.game, 6)
    first = player.score(moves, None)
    monkeypatch.setattr(searcher, "_SLICE", 1e-5)
    monkeypatch.setattr(searcher, "_FIRST_ROOM", 10)
    for one, (start, end) in zip(moves.each(), pairwise(moves.first), strict=True):
        assert np.array_equal(player.score(one, None).values, first.values[start:end])


@pytest.mark.parametrize("line", [3, 4])  # a win, and a draw
def test_a_full_graph_is_pruned_and_the_search_goes_on_to_true_proofs(monkeypatch, line):
    game = find_task("connect-four", {"rows": 4, "columns": 4, "line": line})
    model = tdgame.train(game, episodes=200, layers="32-16", seed=0, workers=1).model
    sizes, prune, memory = [], graph.prune, {3: 60_000, 4: 1_200_000}[line]

    def measure_and_prune(full):
        sizes.append(sum(array.nbytes for array in full if array is not full.states))
        prune(full)

    monkeypatch.setattr(graph, "MEMORY", memory)
    monkeypatch.setattr(graph, "prune", measure_and_prune)
    moves = game.rules.moves(game.start, 0)
    scores = from_model(model, game, {"nodes": 10**6}).score(moves, None)
    assert len(sizes) > 2
    assert max(sizes) <= memory
    assert None not in scores.proofs
    assert scores.values == pytest.approx(move_values(game, moves, solve_if_small(game).value))


def test_a_time_ends_the_search_by_the_clock(monkeypatch):
    player = Misled(find_task("connect-four"), SearchOptions(time=0.05))
    monkeypatch.setattr("time.perf_counter", lambda: player.evaluated / 10_000)
    player.choose(player.game.rules.moves(player.game.start, 0), None)
    assert 480 <= player.evaluated <= 500


def test_rules_that_break_deep_in_the_search_are_named():
    game = Maze(turns=50)
    game.ways = {position: [(1, 8), (0, 9)] for position in game.ways} | {
        (1, 8): [(0, 7)],
        (0, 7): [],
    }
    game.moves = lambda state, *rest: Maze.moves(game, state, *rest) if state[1] != 7 else 0
    with pytest.raises(tdgame.InputError, match=r"fail at \[0, 7\]"):
        searching(game, 100).choose(game.rules.moves(game.start, 0), None)


@pytest.mark.parametrize("typed", ["50ms", "50 MS", "0.05", "0.05s", 0.05])
def test_a_time_is_read_as_people_type_it(typed):
    assert tdgame.load("pretrained", "tictactoe", time=typed).options.time == pytest.approx(0.05)


@pytest.mark.parametrize(
    ("typed", "message"),
    [("time=soon", "such as 50ms"), ("nodes=-1", "whole number"), ("depth=2,nodes=9", "one out")],
)
def test_a_wrong_budget_is_refused(typed, message):
    with pytest.raises(tdgame.InputError, match=message):
        tdgame.load(f"pretrained:{typed}", "tictactoe")
