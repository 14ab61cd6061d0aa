"""What a node of the best-first search learns from its children, and which it tries next.

Estimates come from the evaluator and may be wrong. Guarantees come only from finished games: a seat
is guaranteed the most of its own choices, and the least of anybody else's.
"""

from __future__ import annotations

import numpy as np

from tdgame.jit.compiler import inlined, kernel
from tdgame.search.graph import Graph, Stakes

_F = np.float32
_ROUNDING = _F(1e-6)  # three thirds of a win need not add up to 1


@kernel
def back_up(graph: Graph, stakes: Stakes, parent: int, T) -> None:
    """Set the node's estimate, guarantees and next choice from those of its children."""
    node, estimates = graph.nodes[parent], graph.estimates
    edges = graph.edges[node.first : node.first + node.moves]
    visits, is_bounded = _F(0), False
    for i in range(len(edges)):
        visits += edges[i].visits
        is_bounded |= graph.nodes[edges[i].child].is_bounded
    if is_bounded:
        _guarantee(graph, stakes, parent)
    secured, estimate = graph.guarantees[parent, node.seat].points, estimates[parent]

    bonus = _F(stakes.scale) * T[0] * np.sqrt(visits)
    best, best_value, most_urgent, weight = edges[0].child, _F(-np.inf), _F(-np.inf), _F(0)
    estimate[:] = 0
    for i in range(len(edges)):
        edge = edges[i]
        is_settled = is_bounded and graph.nodes[edge.child].is_settled
        if (
            is_bounded
            and not is_settled
            and _is_no_better(graph, stakes, edge.child, node.seat, secured)
        ):
            continue
        value = value_of(graph, stakes, edge.child, node.seat)
        if value > best_value:
            best, best_value = edge.child, value
        if is_settled:
            continue
        w = edge.visits - _F(1) + T[7] * edge.prior + _F(1e-6)
        weight += w
        for k in range(len(estimate)):
            estimate[k] += w * estimates[edge.child, k]
        spread = _F(1)
        if T[4]:
            spread = np.sqrt(_F(1) + T[4] - value * value)
        if T[5]:
            urgency = value + spread * T[0] * (edge.prior + T[3]) * np.sqrt(
                np.log(visits) / edge.visits
            )
        else:
            urgency = value + spread * bonus * (edge.prior + T[3]) / edge.visits
        if urgency > most_urgent:
            node.choice, most_urgent = node.first + i, urgency

    node.is_settled = weight == 0
    is_exact = (
        graph.nodes[best].is_settled
        or value_of(graph, stakes, parent, node.seat) < secured * weight
    )
    share = _F(0) if is_exact else T[1] * (_F(1) - T[6] / (_F(1) + _F(30) / visits))
    for k in range(len(estimate)):
        estimate[k] = (_F(1) - share) * estimates[best, k] + share * estimate[k] / max(
            weight, _F(1e-9)
        )


@kernel
def set_priors(graph: Graph, stakes: Stakes, parent: int, T) -> None:
    """Divide the exploration among a node's moves, by a softmax of their first values."""
    node = graph.nodes[parent]
    edges = graph.edges[node.first : node.first + node.moves]
    top, total = _F(-np.inf), _F(0)
    for i in range(len(edges)):
        edges[i].prior = value_of(graph, stakes, edges[i].child, node.seat)
        top = max(top, edges[i].prior)
    for i in range(len(edges)):
        edges[i].prior = np.exp(max((edges[i].prior - top) / _F(T[2] * stakes.scale), _F(-20)))
        total += edges[i].prior
    for i in range(len(edges)):
        edges[i].prior /= total


@inlined
def value_of(graph: Graph, stakes: Stakes, node: int, seat: int) -> float:
    value = _F(0)
    for k in range(stakes.worth.shape[1]):
        value += graph.estimates[node, k] * stakes.worth[seat, k]
    return value


@inlined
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
        if points >= own.points:  # a node that was pruned may know more than its new children
            own.points, own.moves = points, moves + (seat == node.seat)
        node.is_bounded |= own.points > stakes.least


@inlined
def _is_no_better(graph: Graph, stakes: Stakes, child: int, seat: int, secured: float) -> bool:
    """Say whether the others' guarantees leave this seat no more than it has secured."""
    ceiling = _F(stakes.total)
    for other in range(graph.guarantees.shape[1]):
        ceiling -= graph.guarantees[child, other].points if other != seat else _F(0)
    return bool(ceiling <= secured + _ROUNDING)
