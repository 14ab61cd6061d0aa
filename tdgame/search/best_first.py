"""Best-first search, for games without dice.

Each step descends from the root to a leaf by the PUCT rule, evaluates all of the leaf's children,
and backs up what it found (`backup.py`). The rules and the evaluator are function pointers, so one
compiled loop serves every game. If either is plain Python, the same loop runs uncompiled.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tdgame.core import perspective
from tdgame.core.arrays import Bools, Floats, Ints, State, States
from tdgame.core.game import ONGOING
from tdgame.jit.compiler import kernel
from tdgame.jit.vector import copy_cells
from tdgame.search.backup import back_up, set_priors, set_values
from tdgame.search.graph import ROOT, Graph, Stakes, find_or_add, has_room, propose

SPENT, FULL, DONE, BROKEN = range(4)  # why `grow` returns
DEEPEST = 10_000  # turns; no budget reaches so far along one line
_ROUND_ROBIN = 8  # one descent in so many starts with the root's least visited move


class Leaf(NamedTuple):
    """The node that is being expanded, and its children on their way through the evaluator."""

    path: Ints  # the nodes from the root to it, by depth
    state: State
    after: States
    again: Bools
    outcomes: Ints  # for the player next on roll
    scores: Floats  # a lone player's, a row a move
    codes: Ints  # the children's hashes
    new: Ints  # the children that need evaluating
    new_states: States
    cells: States  # what the evaluator reads of them
    chances: Floats


class Terms(NamedTuple):
    """What stays the same during a call of `grow`."""

    stakes: Stakes
    turns: int  # until the game is cut off
    max_moves: int
    features: int  # how many of the evaluator's cells, from the end, the game's `features` writes
    unit: float  # of the evaluator's outputs
    values_every_move: bool  # or else it stops once the best is known


@kernel
def grow(
    graph: Graph,
    leaf: Leaf,
    terms: Terms,
    budget: int,
    moves: Callable[[State, int, States, Bools], int],
    outcome: Callable[[State], int],
    score: Callable[[State, Floats], Any],
    features: Callable[[State, State], None],
    correct: Callable[[States, Floats], None],
    predict: Callable[[Any, States, Any, Floats], None],
    weights: Any,
    scratch: Any,
) -> tuple[int, int]:
    """Search until about `budget` positions are evaluated. Return how many, and why it stopped.

    The first call expands the root with the moves that are in `leaf`.
    """
    spent = 0
    while spent < budget:
        depth, count = _descend(graph, leaf, terms)
        if depth < 0:
            return spent, -depth
        if count < 0:
            count = moves(leaf.state, 0, leaf.after, leaf.again)
            if not 1 <= count <= terms.max_moves:
                return spent, BROKEN
        for row in range(count):
            result = leaf.outcomes[row] = outcome(leaf.after[row])
            if not ONGOING <= result < leaf.chances.shape[1]:
                return spent, BROKEN
            if result != ONGOING and len(terms.stakes.worth) == 1:
                score(leaf.after[row], leaf.scores[row])
                if np.isnan(leaf.scores[row, 0]):
                    return spent, BROKEN
        new = _add_children(graph, leaf, terms, depth, count)
        for row in range(new if terms.features else 0):
            features(leaf.new_states[row], leaf.cells[row][-terms.features :])
        if new:
            predict(weights, leaf.cells[:new], scratch, leaf.chances[:new])
            correct(leaf.new_states[:new], leaf.chances[:new])
        _back_up_path(graph, leaf, terms, depth, new)
        spent += max(new, 1)
    return spent, SPENT


@kernel
def _descend(graph: Graph, leaf: Leaf, terms: Terms) -> tuple[int, int]:
    """Return the leaf's depth and its number of moves, −1 if they must be listed.

    A depth below zero is a reason to stop.
    """
    if not has_room(graph, terms.max_moves):
        return -FULL, 0
    if not graph.used[0].edges:
        return 0, graph.nodes[ROOT].moves
    edge = _root_choice(graph, terms)
    if edge < 0:
        return -DONE, 0
    for depth in range(1, len(leaf.path)):
        graph.edges[edge].visits += 1
        leaf.path[depth] = graph.edges[edge].child
        node = graph.nodes[leaf.path[depth]]
        if node.is_settled:  # through another of its parents, which this one has yet to hear
            return depth, 0
        if not node.moves:
            copy_cells(graph.states[leaf.path[depth]], leaf.state, len(leaf.state))
            leaf.again[: terms.max_moves] = False
            return depth, -1
        edge = node.choice
    return -DONE, 0


@kernel
def _root_choice(graph: Graph, terms: Terms) -> int:
    root, used = graph.nodes[ROOT], graph.used[0]
    used.descents += 1
    if root.is_settled and not terms.values_every_move:
        return -1
    if not root.is_settled and used.descents % _ROUND_ROBIN:
        return int(root.choice)
    rarest = -1
    for edge in range(root.moves):
        is_open = not graph.nodes[graph.edges[edge].child].is_settled
        if is_open and (rarest < 0 or graph.edges[edge].visits < graph.edges[rarest].visits):
            rarest = edge
    return rarest if rarest >= 0 or root.is_settled else int(root.choice)


@kernel
def _add_children(graph: Graph, leaf: Leaf, terms: Terms, depth: int, count: int) -> int:
    """Link the leaf to its children, and return how many of them need evaluating."""
    node, used, stakes = graph.nodes[leaf.path[depth]], graph.used[0], terms.stakes
    players, size, new = len(stakes.worth), len(leaf.state), 0
    if count:
        node.first, node.moves = used.edges, count
        used.edges += count
    proposed = used.nodes
    for row in range(count):
        seat = node.seat + perspective.shift(players, leaf.state, leaf.after[row], leaf.again[row])
        seat -= players if seat >= players else 0
        leaf.codes[row] = propose(graph, row, leaf.after[row], depth + 1, seat)
    for row in range(count):
        child, is_new = find_or_add(graph, proposed + row, leaf.codes[row])
        after, seat = leaf.after[row], graph.nodes[child].seat
        edge = graph.edges[node.first + row]
        edge.child, edge.visits = child, 1
        if not is_new:
            continue
        if leaf.outcomes[row] != ONGOING:
            times = leaf.scores[row, 0] if players == 1 else 1.0
            _finish(graph, stakes, child, stakes.frames[seat, leaf.outcomes[row]], times)
        elif depth + 1 == terms.turns:
            _finish(graph, stakes, child, stakes.cut_off, 1.0)
        else:
            for each in range(players):
                guarantee = graph.guarantees[child, each]
                guarantee.points, guarantee.moves = stakes.least, 0
            leaf.new[new] = child
            copy_cells(after, leaf.new_states[new], size)
            leaf.cells[new, :] = 0
            copy_cells(after, leaf.cells[new], leaf.cells.shape[1] - terms.features)
            new += 1
    return new


@kernel
def _finish(graph: Graph, stakes: Stakes, node: int, estimate: Floats, times: float) -> None:
    graph.nodes[node].is_bounded = graph.nodes[node].is_settled = True
    for k in range(len(estimate)):
        graph.estimates[node, k] = times * estimate[k]
    set_values(graph, stakes, node)
    for seat in range(len(stakes.worth)):
        guarantee = graph.guarantees[node, seat]
        guarantee.points, guarantee.moves = graph.values[node, seat], 0


@kernel
def _back_up_path(graph: Graph, leaf: Leaf, terms: Terms, depth: int, new: int) -> None:
    for row in range(new):
        child = leaf.new[row]
        frame, estimate = terms.stakes.frames[graph.nodes[child].seat], graph.estimates[child]
        for k in range(len(estimate)):
            total = np.float32(0)
            for outcome in range(len(frame)):
                total += leaf.chances[row, outcome] * frame[outcome, k]
            estimate[k] = total * terms.unit
        set_values(graph, terms.stakes, child)
    if not graph.nodes[leaf.path[depth]].is_settled:
        set_priors(graph, terms.stakes, leaf.path[depth])
        depth += 1
    for above in range(depth - 1, -1, -1):
        back_up(graph, terms.stakes, leaf.path[above])
