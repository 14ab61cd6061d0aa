"""Monte Carlo tree search (UCT): a baseline that needs only the rules."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tdgame.core import perspective
from tdgame.core.arrays import Bools, Floats, Ints, State, States
from tdgame.core.game import ONGOING
from tdgame.core.moves import Moves
from tdgame.core.player import Player, Scores
from tdgame.core.settings import Settings, number, setting, whole
from tdgame.jit.compiler import kernel, uncompiled
from tdgame.search.simulate import random_play, score_scale, throw

_SIMULATIONS = 1000
_TURNS, _PYTHON_TURNS = 25_000, 5_000  # played out for one decision, by default
_MAX_NODES = 4_000_000  # a full tree stops growing, and the simulations go on


@dataclass(frozen=True)
class MctsOptions(Settings):
    simulations: int = setting(
        0, whole(0, 1_000_000), "games played out for each move; 0 is 1,000, or fewer if long"
    )
    exploration: float = setting(1.4, number(0, 100), "the weight of trying other moves")


class Tree(NamedTuple):
    """Nodes in runs: below a move is a node for each roll, and below a roll one for each move."""

    below: Ints  # where that run starts, or 0
    visits: Ints
    points: Floats  # their sum, for the player who made the move
    path: Ints  # the nodes of this simulation's moves
    seats: Ints  # who made each, counted from the player at the root


class Plan(NamedTuple):
    """What a search needs to know of the game and the options."""

    points: Floats  # by seat, counted from the player on roll, and outcome
    odds: Floats
    max_moves: int
    simulations: int
    exploration: float


class Mcts(Player):
    """Monte Carlo tree search with random playouts. It needs no training."""

    Options = MctsOptions

    def choose(self, moves: Moves, rng: np.random.Generator) -> Ints:
        return moves.best(self._values(moves, rng, np.flatnonzero(np.diff(moves.first) > 1)))

    def score(self, moves: Moves, rng: np.random.Generator) -> Scores:
        return Scores(self._values(moves, rng, np.arange(moves.decisions)), None)

    @cached_property
    def _search_plan(self) -> Plan:
        game, simulations = self.game, self.options.simulations
        if not simulations:
            length = sum(map(len, random_play(game, 20))) / 20
            turns = _TURNS if game.rules.compiled else _PYTHON_TURNS
            simulations = min(_SIMULATIONS, math.ceil(turns / length))
        points = perspective.points_by_seat(game)[: game.players]
        exploration = self.options.exploration * score_scale(game)
        return Plan(points, game.odds, game.max_moves, simulations, exploration)

    def _values(self, moves: Moves, rng: np.random.Generator, decisions: Ints) -> Floats:
        game, plan = self.game, self._search_plan
        search = _search if game.rules.compiled else uncompiled(_search)
        run = game.max_moves + len(game.rolls)
        nodes = min(plan.simulations * run, _MAX_NODES) + 2 * run
        below, visits = np.empty((2, nodes), np.int32)
        tree = Tree(below, visits, np.empty(nodes), *np.empty((2, game.max_turns), np.int32))
        plan, score, rules = plan._replace(odds=plan.odds.copy()), np.zeros(1), game.rules
        functions = *rules.functions, rules.weigh, rules.score
        shifts = perspective.shifts(game, moves)
        room = np.empty((2 * game.max_moves + 1, len(game.start)), np.int8)
        again, values = np.zeros(len(room) - 1, bool), np.zeros(len(moves.after))
        for decision in decisions:
            rows = slice(moves.first[decision], moves.first[decision + 1])
            root = moves.after[rows], shifts[rows]
            if not search(*functions, root, plan, tree, room, again, score, rng):
                raise rules.broken(room[0])
            tried = slice(1, 1 + rows.stop - rows.start)
            means = tree.points[tried] / tree.visits[tried]
            # A high mean of few visits is luck, so no move may rank above the most visited.
            trusted = np.lexsort([means, tree.visits[tried]])[-1]
            values[rows] = np.minimum(means, means[trusted] - 1e-6)
            values[rows.start + trusted] = means[trusted]
        return values


@kernel
def _search(
    moves: Callable[[State, int, States, Bools], int],
    outcome: Callable[[State], int],
    weigh: Callable[[State, Floats], Any],
    score: Callable[[State, Floats], Any],
    root: tuple[States, Ints],
    plan: Plan,
    tree: Tree,
    room: States,
    again: Bools,
    scores: Floats,
    rng: np.random.Generator,
) -> bool:
    """Grow a tree whose first run is the root's moves. Return False if the rules give nonsense."""
    state, buffer, rolls, players = room[0], room[1:], len(plan.odds), len(plan.points)
    used, dirty = _new_run(tree, 0, 1, len(root[0])), len(again)
    for _ in range(max(plan.simulations, len(root[0]))):
        after, count, run, depth, seat, ending = root[0], len(root[0]), 1, 0, 0, ONGOING
        for turn in range(len(tree.path)):
            row = int(rng.random() * count)
            node = _select(tree, run, count, row, plan.exploration) if run else 0
            if node:
                row, tree.path[depth], tree.seats[depth], depth = node - run, node, seat, depth + 1
            seat += (
                perspective.shift(players, state, after[row], again[row]) if turn else root[1][row]
            )
            seat -= players * (seat >= players)
            for cell in range(len(state)):
                state[cell] = after[row, cell]
            ending = outcome(state)
            if ending != ONGOING:
                if not 0 <= ending < plan.points.shape[1]:
                    return False
                break
            roll = 0
            if rolls > 1:
                weigh(state, plan.odds)
                roll = throw(plan.odds, rng.random())
            after = buffer
            again[:dirty] = False
            count = dirty = moves(state, roll, after, again)
            if not 1 <= count <= plan.max_moves:
                return False
            run = 0  # after a move that is new to the tree, the rest is a random playout
            if node and tree.visits[node] and used + rolls + count <= len(tree.below):
                used = _new_run(tree, node, used, rolls)
                used = _new_run(tree, tree.below[node] + roll, used, count)
                run = tree.below[tree.below[node] + roll]
        if players == 1 and ending != ONGOING:
            score(state, scores)
        for step in range(depth):
            tree.visits[tree.path[step]] += 1
            if ending != ONGOING:
                points = scores[0] if players == 1 else plan.points[tree.seats[step] - seat, ending]
                tree.points[tree.path[step]] += points
    return True


@kernel
def _new_run(tree: Tree, parent: int, used: int, count: int) -> int:
    """Give a node its run, unless it has one; node 0 is always new. Return the nodes now used."""
    if parent and tree.below[parent]:
        return used
    tree.below[parent] = used
    for node in range(used, used + count):
        tree.below[node], tree.visits[node], tree.points[node] = 0, 0, 0
    return used + count


@kernel
def _select(tree: Tree, run: int, count: int, start: int, exploration: float) -> int:
    """UCB1: return the move with the highest mean + c √(ln N / n), looking from `start` round."""
    total = 0
    for node in range(run, run + count):
        total += tree.visits[node]
    best, highest, log_total = run, -math.inf, math.log(max(total, 1))
    for step in range(start, start + count):
        node = run + (step if step < count else step - count)
        visits = tree.visits[node]
        if not visits:
            return node
        bound = tree.points[node] / visits + exploration * math.sqrt(log_total / visits)
        if bound > highest:
            best, highest = node, bound
    return best
