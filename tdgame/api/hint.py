"""Ranks the moves in positions, and answers cube decisions."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np

from tdgame.core.arrays import State
from tdgame.core.errors import InputError
from tdgame.core.game import ONGOING, Game
from tdgame.core.notation import Position
from tdgame.core.player import Player
from tdgame.cube.decision import CubeDecision
from tdgame.cube.players import cubeful
from tdgame.cube.rules import Cube, CubeGame
from tdgame.cube.table import Cubes
from tdgame.lookup.agents import AgentLike, default_agent, load
from tdgame.lookup.models import find_task_for
from tdgame.lookup.tasks import find_game
from tdgame.plugins.tracebacks import blame
from tdgame.search.effort import has_budget
from tdgame.search.proof import Proof
from tdgame.search.ranking import rank
from tdgame.session.default_search import as_adviser

_BATCH = 256  # positions ranked at once
_SEARCHED = 8  # the same with nodes or a time, where a batch gains little and delays the answers


class _MoveFields(NamedTuple):
    move: str
    after: str  # a position, with the next player on roll
    value: float  # the mover's expected points; with a cube, its normalised equity
    outcomes: dict[str, float]  # the mover's chances; empty if the agent knows only values


class RankedMove(_MoveFields):
    proven: Proof | None = None  # the result, if a search has proven it


@dataclass(frozen=True)
class Hint:
    position: str
    roll: str | None
    agent: str
    notes: tuple[str, ...]  # on how the position was read
    state: State = field(repr=False, compare=False)
    outcomes: tuple[str, ...] = field(repr=False)
    rows: list[tuple[Any, ...]] = field(repr=False)  # move, after, value, and each chance
    stakes: Cube | None = None  # the cube and the score that the advice follows
    cube: CubeDecision | None = None  # in place of moves, if there is a cube and no roll
    proofs: list[Proof | None] | None = field(default=None, repr=False)  # one for each row

    @property
    def moves(self) -> list[RankedMove]:
        """Every legal move, the best first."""
        moves = [
            RankedMove(move, after, value, dict(zip(self.outcomes, chances, strict=True)))
            for move, after, value, *chances in self.rows
        ]
        for move, proof in zip(moves, self.proofs or (), strict=False):
            move.proven = proof
        return moves

    def as_json(self) -> dict[str, Any]:
        result: dict[str, Any] = json.loads(self.as_line())
        return result

    def as_line(self) -> str:
        """Write the JSON from a template, which is three times as fast as building it first."""
        template, quoted = _template(self.outcomes), json.encoder.encode_basestring_ascii
        moves = [template % (quoted(r[0]), quoted(r[1]), *r[2:]) for r in self.rows]
        for row, proof in enumerate(self.proofs or ()):
            moves[row] = f'{moves[row][:-1]}, "proven": {json.dumps(proof and proof.as_json())}}}'
        head = {"position": self.position, "roll": self.roll, "agent": self.agent}
        more = {"notes": self.notes} | ({"cube": self.cube.as_json()} if self.cube else {})
        return f'{json.dumps(head | more)[:-1]}, "moves": [{", ".join(moves)}]}}'


def hint(
    game: Any,
    position: str,
    roll: str | int | None = None,
    agent: AgentLike | None = None,
    *,
    options: Mapping[str, Any] | None = None,
) -> Hint:
    """Rank every legal move. The roll may also follow the position, or be part of a pasted one.

    A position with a cube and no roll gets the cube decision.
    """
    return Adviser(find_task_for(game, options, agent), agent, roll).hint(position)


def hints(
    game: Any,
    lines: Iterable[str],
    roll: str | int | None = None,
    agent: AgentLike | None = None,
    *,
    options: Mapping[str, Any] | None = None,
) -> Iterator[Hint | InputError]:
    """Answer many lines of `POSITION [ROLL]`, far faster than one by one. Skip blank lines."""
    return Adviser(find_task_for(game, options, agent), agent, roll).stream(lines)


def find_adviser(game: Game, agent: AgentLike | None) -> Player:
    """Return the agent, or without one the tutor's search."""
    player = load(default_agent(game, advice=True) if agent is None else agent, game)
    if not isinstance(player, Player) or not player.can_score:
        raise InputError(f"{player.name} does not value moves. Use an agent such as pretrained.")
    return as_adviser(player) if agent is None else player


def read_question(game: Game, line: str) -> Position:
    """Read `POSITION [ROLL]`, and refuse a finished game."""
    position = game.notation.read_line(line)
    if (outcome := game.outcome(position.state)) != ONGOING:
        result = game.outcomes[outcome].name
        raise InputError(f"The game is over in {line} ({result}, for the side to move).")
    return position


class Adviser:
    def __init__(self, game: Any, agent: AgentLike | None, roll: str | int | None) -> None:
        """`roll` serves for the lines that have none."""
        self.game = find_game(game, "hint")
        self._roll = None if roll is None else self._read_roll(str(roll))
        self.player = find_adviser(self.game, agent)

    def hint(self, line: str) -> Hint:
        """Answer one line. Here the given roll replaces one that the position holds."""
        if isinstance(answer := self.answer([line], self._roll)[0], InputError):
            raise answer
        return answer

    def stream(self, lines: Iterable[str]) -> Iterator[Hint | InputError]:
        questions = (line for line in lines if line.strip() and not line.lstrip().startswith("# "))
        size = _SEARCHED if has_budget(self.player.options) else _BATCH
        while batch := list(islice(questions, size)):
            yield from self.answer(batch)

    def answer(self, lines: Sequence[str], roll: int | None = None) -> list[Hint | InputError]:
        try:
            return self._answer_together(lines, roll)
        except Exception as error:  # a plugin's rules can fail in any way at a typed position
            if (fault := error if isinstance(error, InputError) else blame(error)) is None:
                raise
        if len(lines) == 1:
            return [fault]
        half = len(lines) // 2
        return self.answer(lines[:half]) + self.answer(lines[half:])

    def _answer_together(self, lines: Sequence[str], roll: int | None) -> list[Hint | InputError]:
        asked: list[Position | InputError] = []
        for line in lines:
            try:
                position = self._read(line.strip())
                asked.append(position if roll is None else position.with_roll(roll))
            except InputError as error:
                asked.append(error)
        read = [one for one in asked if isinstance(one, Position)]
        bare = self._rank([one for one in read if not one.cube])
        ranked = self._rank([one for one in read if one.cube and one.roll is not None])
        decided = self._decide_cubes([one for one in read if one.cube and one.roll is None])

        def answer(one: Position) -> Hint:
            return next(bare if not one.cube else decided if one.roll is None else ranked)

        return [answer(one) if isinstance(one, Position) else one for one in asked]

    def _read(self, line: str) -> Position:
        game = self.game
        position = read_question(game, line)
        if position.roll is None and self._roll is not None:
            return position.with_roll(self._roll)
        if position.roll is None and game.has_dice and not position.cube:
            example = game.rolls[len(game.rolls) // 6].name
            other = ", or give a Match ID for the cube decision" * isinstance(game, CubeGame)
            raise InputError(f"{game.name} needs a roll. Add one, as in --roll {example}{other}.")
        return position

    def _read_roll(self, text: str) -> int:
        if not self.game.has_dice:
            raise InputError(f"{self.game.name} has no dice. Leave out the roll.")
        return self.game.notation.read_roll(text)

    def _rank(self, asked: Sequence[Position]) -> Iterator[Hint]:
        game, notation = self.game, self.game.notation
        states = np.array([position.state for position in asked])
        rolls = [position.roll or 0 for position in asked]
        moves = game.rules.expand(states, np.array(rolls))
        cubes = [one.cube for one in asked if one.cube]
        scorer = cubeful(self.player).scorer(Cubes.of(game, cubes)) if cubes else None
        order, values, chances, proofs = rank(self.player, moves, scorer)
        figures = np.column_stack([values] if chances is None else [values, chances]).astype(float)
        after, figures = moves.after[order], figures[order].round(6)
        figures[:, 0] = figures[:, 0].round(5) + 0.0  # without the sign of a −0
        columns = notation.write_positions(after), *figures.T.tolist()
        outcomes = () if chances is None else tuple(outcome.name for outcome in game.outcomes)
        spans = pairwise(moves.first.tolist())
        for one, name, roll, (start, end) in zip(
            asked, notation.write_positions(states), rolls, spans, strict=True
        ):
            names = notation.write_moves(one.state, roll, after[start:end])
            rows = list(zip(names, *(column[start:end] for column in columns), strict=True))
            rolled = game.rolls[roll].name if game.has_dice else None
            proven = proofs and [proofs[row] for row in order[start:end]]
            head = name, rolled, self.player.name, one.notes, one.state
            yield Hint(*head, outcomes, rows, one.cube, proofs=proven)

    def _decide_cubes(self, asked: Sequence[Position]) -> Iterator[Hint]:
        states = np.array([one.state for one in asked])
        cubes = Cubes.of(self.game, [one.cube for one in asked if one.cube])
        decisions, agent = cubeful(self.player).decide(states, cubes), self.player.name
        for i, name in enumerate(self.game.notation.write_positions(states)):
            one = asked[i]
            yield Hint(name, None, agent, one.notes, one.state, (), [], one.cube, decisions[i])


@cache
def _template(outcomes: tuple[str, ...]) -> str:
    chances = ", ".join(f"{json.dumps(name).replace('%', '%%')}: %.6f" for name in outcomes)
    tail = f', "outcomes": {{{chances}}}' if outcomes else ""
    return f'{{"move": %s, "after": %s, "value": %.5f{tail}}}'
