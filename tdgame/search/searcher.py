"""Runs the best-first search on a budget, in slices short enough for the clock and for Ctrl-C."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tdgame.core.arrays import Floats, States
from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.core.moves import Moves
from tdgame.jit.compiler import Pointer, is_compiled, kernel, uncompiled
from tdgame.jit.index import StateIndex
from tdgame.search import best_first, graph, proof
from tdgame.search.best_first import Leaf, Terms
from tdgame.search.effort import Allowance, SearchOptions
from tdgame.search.graph import ROOT, Graph, Stakes
from tdgame.search.proof import Proof, ProvenScores

if TYPE_CHECKING:
    from tdgame.search.evaluator import Evaluator

_SLICE = 0.01  # seconds
_FIRST_ROOM, _GROWTH = 1 << 16, 4  # nodes
_ROUNDING = 1e-5
_SHORTENING_SHARE, _SHORTENING_NODES = 0.5, 20_000  # of what is left after a proof, and at most


class CompiledForm(NamedTuple):
    """An evaluator as the search's compiled loop calls it."""

    predict: Callable[[Any, States, Any, Floats], None]  # a kernel (weights, cells, scratch, out)
    weights: Any
    scratch: Any  # for this thread alone
    reads_features: bool = False  # whether the cells are `rules.inputs`, or else the states
    unit: float = 1.0  # of what it writes
    correct: Callable[[States, Floats], None] | None = None  # a kernel that then amends that
    work: int = 0  # for a position, as the weights of a network that takes as long


class Searcher:
    """Searches one decision after another, on one thread."""

    def __init__(self, evaluator: Evaluator, turns: int | None = None) -> None:
        """The game is cut off after so many more `turns`."""
        self.evaluator, self.game = evaluator, evaluator.game
        self._turns = self.game.max_turns if turns is None else turns
        self._stakes, self._cells = _stakes(self.game), len(self.game.start)
        form = evaluator.compiled_form() if runs_compiled(evaluator) else None
        self._form = form or CompiledForm(_predict_in_python, evaluator, None)
        self._grow = best_first.grow if form else uncompiled(best_first.grow)
        self._pace = 0.0  # evaluations a second
        self._make_room()
        self._functions = self._pointers() if form else self._plain_functions()

    def score(self, moves: Moves) -> ProvenScores:
        """Search one decision. Its moves need not be all that are legal."""
        found, allowance = self._search(moves)
        quickest = self._shortened(moves, self._read(found), allowance)
        if not allowance.is_spent:
            found = self._run(found, allowance, self._turns, values_every_move=True)
        return proof.merged(self._read(found), quickest)

    def choose(self, moves: Moves) -> int:
        """Return the best row. This stops as soon as that is proven."""
        found, allowance = self._search(moves)
        scores = self._shortened(moves, self._read(found), allowance)
        # Among proven draws, the evaluator's favourite gives a fallible opponent most to get wrong.
        return proof.best_row(scores, found.edges["prior"][: len(moves.after)])

    def _search(self, moves: Moves) -> tuple[Graph, Allowance]:
        """Search until the best move is proven, and return what is left of the allowance."""
        allowance, first = Allowance(self.evaluator.options), Allowance(SearchOptions(nodes=1))
        found = self._run(self._start(moves), first, self._turns)
        allowance.spend(first.used)
        allowance.start_clock()
        return found if allowance.is_spent else self._run(found, allowance, self._turns), allowance

    def _shortened(self, moves: Moves, scores: ProvenScores, allowance: Allowance) -> ProvenScores:
        """Look for a shorter proof of the best move's result, in a game that is cut off sooner."""
        part, tried = allowance.part(_SHORTENING_SHARE, _SHORTENING_NODES), None
        while scores.proofs and (best := scores.proofs[proof.best_row(scores)]) and best != tried:
            sooner = (best.moves or 0) - 1
            if part.is_spent or sooner < 1:
                break
            turns, tried = min(self._turns, self.game.players * sooner), best
            scores = proof.merged(scores, self._read(self._run(self._start(moves), part, turns)))
        allowance.spend(part.used)
        return scores

    def _run(
        self, found: Graph, allowance: Allowance, turns: int, values_every_move: bool = False
    ) -> Graph:
        while True:
            terms = self._terms._replace(turns=turns, values_every_move=values_every_move)
            started, budget = time.perf_counter(), self._slice(allowance)
            spent, reason = self._grow(found, self._leaf, terms, budget, *self._functions)
            allowance.spend(spent)
            self._pace = spent / max(time.perf_counter() - started, 1e-6)
            if reason == best_first.BROKEN:
                self._repair()
            elif reason == best_first.DONE or allowance.is_spent:
                return found
            if reason != best_first.SPENT:
                found = self._with_room(found)

    def _slice(self, allowance: Allowance) -> int:
        if not is_compiled(self._grow):  # then a single step may be slow
            return 1
        return int(max(1, min(allowance.nodes, self._pace * min(_SLICE, 0.7 * allowance.seconds))))

    def _start(self, moves: Moves) -> Graph:
        room = min(_FIRST_ROOM, self.evaluator.options.nodes or _FIRST_ROOM, self._most_nodes)
        found = Graph.empty(self._cells, self._stakes, room + 4 * self.game.max_moves)
        count = len(moves.after)
        if self._terms.max_moves != self.game.max_moves:
            self._make_room()
        found.used["nodes"], found.nodes[ROOT] = 1, (0, count, 0, 0, False, False)
        found.guarantees[ROOT] = self._stakes.least, 0
        self._leaf.state[:] = 0 if moves.states is None else moves.states[0]
        self._leaf.after[:count], self._leaf.again[:count] = self._unmirrored(moves), moves.again
        return found

    def _unmirrored(self, moves: Moves) -> States:
        """In a symmetric position, let moves that mirror each other lead to one node."""
        state = self._leaf.state
        kept = [
            order for order in self.game.symmetries if np.array_equal(state[list(order)], state)
        ]
        if not kept:
            return moves.after
        index = StateIndex(len(state), kept)
        return index.at(index.add(moves.after))

    def _with_room(self, found: Graph) -> Graph:
        most = max(self._most_nodes, 8 * self.game.max_moves)
        if len(found.nodes) >= most:
            graph.prune(found)
            return found
        room = _GROWTH * len(found.nodes)
        room = room if _GROWTH * room <= most else most
        return graph.enlarged(found, Graph.empty(self._cells, self._stakes, room))

    def _repair(self) -> None:
        """Raise the fault in the rules, unless they only needed room for more moves."""
        error = self.game.rules.broken(self._leaf.state)
        if self.game.max_moves == self._terms.max_moves:
            raise error
        self._make_room()

    def _make_room(self) -> None:
        game, form, size = self.game, self._form, self._cells
        rows = 2 * game.max_moves  # so that rules that overstep are caught before they do harm
        features = game.feature_count if form.reads_features else 0
        cells = game.rules.inputs(game.start[np.newaxis]).shape[1] if features else size
        self._most_nodes = graph.most_nodes(size, self._stakes)
        self._terms = Terms(self._stakes, self._turns, game.max_moves, features, form.unit, True)
        self._leaf = Leaf(
            path=np.zeros(min(self._turns, best_first.DEEPEST) + 1, np.uint32),
            state=np.zeros(size, np.int8),
            after=np.zeros((rows, size), np.int8),
            again=np.zeros(rows, bool),
            outcomes=np.zeros(rows, np.int64),
            scores=np.zeros((rows, game.players)),
            codes=np.zeros(rows, np.int64),
            new=np.zeros(rows, np.uint32),
            new_states=np.zeros((rows, size), np.int8),
            cells=np.zeros((rows, cells), np.int8),
            chances=np.zeros((rows, len(game.outcomes)), np.float32),
        )

    def _pointers(self) -> tuple[Any, ...]:
        rules, form, leaf = self.game.rules, self._form, self._leaf
        features = (
            rules.features if self._terms.features else Pointer(_leave, leaf.state, leaf.state)
        )
        correct = Pointer(form.correct or _leave, leaf.new_states, leaf.chances)
        predict = Pointer(form.predict, form.weights, leaf.cells, form.scratch, leaf.chances)
        return *rules.functions, rules.score, features, correct, predict, *form[1:3]

    def _plain_functions(self) -> tuple[Any, ...]:
        game = self.game
        return game.moves, game.outcome, game.score, None, uncompiled(_leave), *self._form[:3]

    def _read(self, found: Graph) -> ProvenScores:
        children = found.edges["child"][: found.nodes[ROOT]["moves"]]
        estimates, guarantees = found.estimates[children], found.guarantees[children]
        values = estimates @ self._stakes.worth[0]
        if not np.isfinite(values).all():
            raise InputError(f"{self.evaluator.name} gave a move a value that is not a number.")
        settled = found.nodes["is_settled"][children].tolist()
        proofs = [
            self._proof(own) if is_settled else None
            for own, is_settled in zip(guarantees, settled, strict=True)
        ]
        points = guarantees["points"]
        values = values.clip(points[:, 0], self._stakes.total - points[:, 1:].sum(axis=1))
        return ProvenScores.of(values, estimates, proofs)

    def _proof(self, guarantees: Any) -> Proof | None:
        points, moves = guarantees["points"], guarantees["moves"].tolist()
        if len(points) == 1:
            return Proof(proof.SCORE)
        if abs(points.sum() - self._stakes.total) > _ROUNDING:
            return None
        winners = np.flatnonzero(points == points.max()).tolist()
        if 0 in winners:
            return Proof(proof.DRAW) if len(winners) > 1 else Proof(proof.WIN, moves[0] + 1)
        return Proof(proof.LOSS, moves[winners[0]] if len(winners) == 1 else None)


def runs_compiled(evaluator: Evaluator) -> bool:
    """Say whether the search can call both the rules and the evaluator without Python."""
    rules = evaluator.game.rules
    if not rules.compiled or (form := evaluator.compiled_form()) is None:
        return False
    reads_features = form.reads_features and evaluator.game.feature_count
    return (
        isinstance(rules.score, Pointer)
        and (not reads_features or isinstance(rules.features, Pointer))
        and is_compiled(form.correct or _leave)
    )


_stakes: Callable[[Game], Stakes] = cache(Stakes.of)


def _predict_in_python(evaluator: Evaluator, states: States, _: None, out: Floats) -> None:
    out[:] = evaluator.chances(states)


@kernel
def _leave(states: States, written: Any) -> None:
    pass
