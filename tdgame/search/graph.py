"""The positions that a best-first search has met, and the moves between them.

A node is a state, the seat on roll and the number of turns since the root. So transpositions share
a node, no path goes round in a circle, and the limit on turns can be applied exactly. Seats are
counted from the player who moves at the root, which is node 0.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from tdgame.core import perspective
from tdgame.core.arrays import Floats, Ints, State
from tdgame.core.game import Game
from tdgame.jit.compiler import kernel
from tdgame.jit.index import hash_words, same_words
from tdgame.jit.vector import copy_cells, prefetch
from tdgame.search.simulate import score_scale

MEMORY = 256 << 20  # bytes for one graph
ROOT = 0
_EDGES_A_NODE = 2  # room for transpositions, which have an edge and no node of their own
_NODE_BITS, _HASH_BITS = 0x00FFFFFF, 0xFF000000  # of a slot
_KEPT = 0.4  # the share of a full graph's room that stays in use

NODE = np.dtype(
    [
        ("first", np.int32),  # its edges are first to first + moves
        ("moves", np.int32),  # 0 until it is expanded
        ("choice", np.int32),  # the edge that the next descent takes
        ("seat", np.uint8),
        ("is_bounded", np.bool_),  # whether any seat is guaranteed more than the least
        ("is_settled", np.bool_),  # whether further search can change nothing
    ],
    align=True,
)
EDGE = np.dtype(
    [
        ("child", np.uint32),
        ("visits", np.uint32),  # from 1, for its evaluation
        ("prior", np.float32),  # its share of the exploration
        ("weight", np.float32),  # in the mean of the children
    ],
    align=True,
)
GUARANTEE = np.dtype([("points", np.float32), ("moves", np.int32)], align=True)
USED = np.dtype([("nodes", np.int64), ("edges", np.int64), ("descents", np.int64)], align=True)


class Stakes(NamedTuple):
    """How a game's outcomes become estimates, and estimates become points.

    Between two players an estimate is the root player's chances. Otherwise it is each seat's value.
    """

    frames: Floats  # by the seat on roll and the outcome: the estimate if that is certain
    worth: Floats  # by seat: estimate @ worth[seat] is that seat's value
    cut_off: Floats  # the estimate of a game that reaches the limit on turns
    least: float  # the fewest points that a seat can get
    total: float  # what all seats get together; a lone player's score has no bound
    scale: float  # the size of the values

    @classmethod
    def of(cls, game: Game) -> Stakes:
        players, scale = game.players, score_scale(game)
        if players == 1:
            one = np.ones((1, 1, 1), np.float32)
            return cls(one, one[0], np.zeros(1, np.float32), -np.inf, np.inf, scale)
        points, least = perspective.points_by_seat(game), float(game.points.min())
        if players == 2:
            frames = np.eye(len(game.points), dtype=np.float32)[perspective.views(game)]
            nearest_zero = np.abs(game.points) == np.abs(game.points).min()
            cut_off = (nearest_zero / nearest_zero.sum()).astype(np.float32)
            return cls(frames, np.ascontiguousarray(points), cut_off, least, 0.0, scale)
        frames = np.array([np.roll(points, seat, axis=0).T for seat in range(players)])
        worth = np.eye(players, dtype=np.float32)
        return cls(frames, worth, np.zeros(players, np.float32), least, 1.0, scale)


class Graph(NamedTuple):
    used: Any  # one record of USED
    nodes: Any
    edges: Any
    estimates: Floats  # by node; see `Stakes`
    values: Floats  # by node and seat: what the estimate is worth
    guarantees: Any  # by node and seat: the points that it can force, and in how many of its moves
    keys: Ints  # by node: the state in whole words, then a word for the depth and the seat
    states: Ints  # the same memory as bytes
    slots: Ints  # the hash table: 0, or a node and some bits of its hash, to spare comparisons

    @classmethod
    def empty(cls, cells: int, stakes: Stakes, room: int) -> Graph:
        keys = np.empty((room, -(-cells // 8) + 1), np.uint64)
        players, width = stakes.worth.shape
        graph = cls(
            np.zeros(1, USED),
            np.empty(room, NODE),
            np.empty(room * _EDGES_A_NODE, EDGE),
            np.empty((room, width), np.float32),
            np.empty((room, players), np.float32),
            np.empty((room, players), GUARANTEE),
            keys,
            keys.view(np.int8),
            np.empty(1 << (3 * room // 2).bit_length(), np.uint32),
        )
        _index(graph)
        return graph


def most_nodes(cells: int, stakes: Stakes) -> int:
    """Return the room of a graph that fills `MEMORY`."""
    sample = Graph.empty(cells, stakes, 1)
    return MEMORY // (sum(array.nbytes for array in sample[1:-2]) + 4 * sample.slots.itemsize)


def enlarged(graph: Graph, larger: Graph) -> Graph:
    """Copy the graph into an empty one."""
    for old, new in zip(graph[:-2], larger[:-2], strict=True):
        new[: len(old)] = old
    _index(larger)
    return larger


def prune(graph: Graph) -> None:
    """Make room, by turning the least visited nodes back into leaves. They keep what they know."""
    used = graph.used[0]
    nodes, edges = graph.nodes[: used["nodes"]], graph.edges[: used["edges"]]
    expanded = np.flatnonzero(nodes["moves"])
    expanded = expanded[nodes["first"][expanded].argsort()]
    visits = np.add.reduceat(edges["visits"], nodes["first"][expanded], dtype=float)
    visits[nodes["is_settled"][expanded]] = 0
    visits[0] = np.inf  # the root
    expanded = expanded[np.argsort(-visits, kind="stable")]
    room = max(_KEPT * len(graph.nodes), nodes[ROOT]["moves"])
    expanded = expanded[nodes["moves"][expanded].cumsum() <= room]

    counts, old_first = nodes["moves"][expanded], nodes["first"][expanded]
    first = counts.cumsum() - counts
    edges = edges[(old_first - first).repeat(counts) + np.arange(counts.sum())]
    nodes["moves"] = 0
    nodes["moves"][expanded], nodes["first"][expanded] = counts, first
    nodes["choice"][expanded] += first - old_first

    is_kept = np.zeros(len(nodes), bool)
    is_kept[ROOT] = is_kept[expanded] = is_kept[edges["child"]] = True
    kept = np.flatnonzero(is_kept)
    edges["child"] = is_kept.cumsum()[edges["child"]] - 1
    for array in graph.nodes, graph.estimates, graph.values, graph.guarantees, graph.keys:
        array[: len(kept)] = array.take(kept, axis=0)
    graph.edges[: len(edges)] = edges
    used["nodes"], used["edges"] = len(kept), len(edges)
    _index(graph)


@kernel
def has_room(graph: Graph, moves: int) -> bool:
    used = graph.used[0]
    return bool(used.nodes + moves < len(graph.nodes) and used.edges + moves < len(graph.edges))


@kernel
def propose(graph: Graph, row: int, state: State, depth: int, seat: int) -> int:
    """Write a key so many rows beyond the last node, and return its hash for `find_or_add`.

    Proposing all of a node's children first lets them wait for memory together.
    """
    spare = graph.used[0].nodes + row
    graph.keys[spare, -2], graph.keys[spare, -1] = 0, depth << 8 | seat
    copy_cells(state, graph.states[spare], len(state))
    code: int = hash_words(graph.keys[spare])
    prefetch(graph.slots, code >> 32 & len(graph.slots) - 1)
    return code


@kernel
def find_or_add(graph: Graph, proposed: int, code: int) -> tuple[int, bool]:
    """Return the node, and whether it is new. The caller fills in what a new one is worth."""
    slot, new = _slot(graph, proposed, code), graph.used[0].nodes
    if graph.slots[slot]:
        return graph.slots[slot] & _NODE_BITS, False
    graph.slots[slot] = code & _HASH_BITS | new
    graph.used[0].nodes += 1
    copy_cells(graph.states[proposed], graph.states[new], graph.states.shape[1])
    node, place = graph.nodes[new], np.int64(graph.keys[new, -1])
    node.moves, node.seat, node.is_bounded, node.is_settled = 0, place & 255, False, False
    return new, True


@kernel
def _slot(graph: Graph, row: int, code: int) -> int:
    """Return the slot that holds this row's key, or else the free one where it belongs."""
    last = len(graph.slots) - 1
    slot = code >> 32 & last
    while graph.slots[slot]:
        entry = np.int64(graph.slots[slot])
        is_likely = (entry ^ code) & _HASH_BITS == 0
        if is_likely and same_words(graph.keys[entry & _NODE_BITS], graph.keys[row]):
            break
        slot = (slot + 1) & last
    return slot


@kernel
def _index(graph: Graph) -> None:
    graph.slots[:] = 0
    for node in range(ROOT + 1, graph.used[0].nodes):
        code = hash_words(graph.keys[node])
        graph.slots[_slot(graph, node, code)] = code & _HASH_BITS | node
