"""What a node of the best-first search learns from its children, and which it tries next.

Estimates come from the evaluator and may be wrong. Guarantees come only from finished games: a seat
is guaranteed the most of its own choices, and the least of anybody else's.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from tdgame.jit.compiler import kernel
from tdgame.search.graph import Graph, Stakes

_F = np.float32
_LOWEST = _F(-np.inf)

# Othello is stronger with a little less exploration, and connect four with a little more.
_EXPLORATION, _TEMPERATURE = 0.4, 0.25  # in units of the game's values
_MEAN_SHARE = _F(0.35)  # the mean evens out the evaluator's errors, which minimax would collect
_ROUNDING = _F(1e-6)  # three thirds of a win need not add up to 1


@kernel
def back_up(graph: Graph, stakes: Stakes, parent: int) -> None:
    """Set the node's guarantees, its next choice and its estimate from those of its children."""
    node = graph.nodes[parent]
    edges = graph.edges[node.first : node.first + node.moves]
    visits, is_bounded = _F(0), False
    for i in range(len(edges)):
        visits += _F(edges[i].visits)
        is_bounded |= graph.nodes[edges[i].child].is_bounded
    if is_bounded:
        _guarantee(graph, stakes, parent)
    secured = graph.guarantees[parent, node.seat].points if is_bounded else _LOWEST

    bonus = _F(_EXPLORATION * stakes.scale) * np.sqrt(visits)
    best, best_value, choice, most_urgent = edges[0].child, _LOWEST, 0, _LOWEST
    weights, total = _F(0), _F(0)
    for i in range(len(edges)):
        edge = edges[i]
        edge.weight, value = 0, graph.values[edge.child, node.seat]
        is_open = not graph.nodes[edge.child].is_settled
        if is_bounded and is_open and _is_no_better(graph, stakes, edge.child, node.seat, secured):
            continue
        if value > best_value:
            best, best_value = edge.child, value
        if not is_open:
            continue
        # Being evaluated does not count as a visit here, or every blunder would drag the mean down.
        edge.weight = _F(edge.visits - 1) + edge.prior
        weights, total = weights + edge.weight, total + edge.weight * value
        urgency = value + bonus * edge.prior / _F(edge.visits)  # PUCT
        if urgency > most_urgent:
            choice, most_urgent = i, urgency

    node.choice, node.is_settled = node.first + choice, weights == 0
    # The mean says nothing if the best move is settled, or if the mover is guaranteed more.
    is_minimax = graph.nodes[best].is_settled or total < secured * weights
    _blend(graph, parent, best, _F(0) if is_minimax else weights)
    set_values(graph, stakes, parent)


@kernel
def _blend(graph: Graph, parent: int, best: int, weights: Any) -> None:
    """Mix the best child's estimate with the children's weighted mean, unless `weights` is 0."""
    node, estimates = graph.nodes[parent], graph.estimates
    edges = graph.edges[node.first : node.first + node.moves]
    for k in range(estimates.shape[1]):
        total = _F(0)
        for i in range(len(edges)):
            total += edges[i].weight * estimates[edges[i].child, k]
        estimates[parent, k] = estimates[best, k]
        if weights:
            estimates[parent, k] += _MEAN_SHARE * (total / weights - estimates[best, k])


@kernel
def set_values(graph: Graph, stakes: Stakes, node: int) -> None:
    for seat in range(len(stakes.worth)):
        value = _F(0)
        for k in range(stakes.worth.shape[1]):
            value += graph.estimates[node, k] * stakes.worth[seat, k]
        graph.values[node, seat] = value


@kernel
def set_priors(graph: Graph, stakes: Stakes, parent: int) -> None:
    """Divide the exploration among a node's moves, by a softmax of their first values."""
    node = graph.nodes[parent]
    edges = graph.edges[node.first : node.first + node.moves]
    top, total = _LOWEST, _F(0)
    for i in range(len(edges)):
        top = max(top, graph.values[edges[i].child, node.seat])
    for i in range(len(edges)):
        behind = top - graph.values[edges[i].child, node.seat]
        edges[i].prior = np.exp(-min(behind / _F(_TEMPERATURE * stakes.scale), _F(20)))
        total += edges[i].prior
    for i in range(len(edges)):
        edges[i].prior /= total


@kernel
def _guarantee(graph: Graph, stakes: Stakes, parent: int) -> None:
    node = graph.nodes[parent]
    for seat in range(graph.guarantees.shape[1]):
        first = graph.guarantees[graph.edges[node.first].child, seat]
        points, moves = first.points, first.moves
        for edge in range(node.first + 1, node.first + node.moves):
            other = graph.guarantees[graph.edges[edge].child, seat]
            if seat != node.seat:
                points, moves = min(points, other.points), max(moves, other.moves)
            elif other.points > points or (other.points == points and other.moves < moves):
                points, moves = other.points, other.moves
        own = graph.guarantees[parent, seat]
        own.points, own.moves = points, moves + (seat == node.seat)
        node.is_bounded |= own.points > stakes.least


@kernel
def _is_no_better(graph: Graph, stakes: Stakes, child: int, seat: int, secured: Any) -> bool:
    """Say whether the others' guarantees leave this seat no more than it has secured."""
    ceiling = _F(stakes.total)
    for other in range(graph.guarantees.shape[1]):
        ceiling -= graph.guarantees[child, other].points if other != seat else _F(0)
    return bool(ceiling <= secured + _ROUNDING)
