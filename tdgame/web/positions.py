"""Positions and moves as JSON.

Players are counted from the person, who is 0. A position's `yours` says whether its state is seen
from the person's side.
"""

from collections.abc import Sequence
from functools import lru_cache

from tdgame.board.notation import BoardNotation
from tdgame.core.arrays import State
from tdgame.core.game import Game
from tdgame.core.transcript import DOUBLE, PASS
from tdgame.cube.rules import Cube
from tdgame.session.doubling import NO_DOUBLE, CubeAction, Doubling
from tdgame.session.ply import Decision, Ply

from .requests import Json


def board_view(game: Game) -> Json:
    """Name the module that draws the board, unless the game has its own, and say what it needs."""
    view: Json = {
        "game": game.name,
        "module": None if game.web_board else "/static/plain.js",
        "options": {**game.defaults, **game.options},
        "players": game.players,
        "rolls": [roll.name for roll in game.rolls],
    }
    if isinstance(notation := game.notation, BoardNotation) and notation.shape:
        view |= {"module": "/static/grid.js", "shape": notation.shape, "pieces": notation.pieces}
    return view


def turn_view(decision: Decision) -> Json:
    """Describe what the person has to decide."""
    view = {"roll": decision.dice, "text": str(decision), "mustPass": decision.must_pass}
    if isinstance(decision, Doubling):
        actions = [ply_view(decision.ply(row)) for row in range(len(decision.actions))]
        draft = {"steps": [], "position": _before(decision), "unused": [], "legal": []}
        return view | {"actions": actions, "moves": [], "draft": draft}
    # A game's own board asks for moves step by step. Any other is given all the whole moves.
    rows = range(len(decision.moves.after) if decision.forced or not decision.game.web_board else 0)
    moves = [ply_view(decision.ply(row)) for row in rows]
    return view | {"moves": moves, "draft": draft_view(decision, [])}


def draft_view(decision: Decision, steps: Sequence[int]) -> Json:
    """Describe a move in the making, which leaves the session as it is."""
    if isinstance(reached := decision.follow(steps), Ply):
        position, dice, legal = _after(reached), [], []
    else:
        position, dice = _before(decision, reached.state), list(reached.dice)
        legal = decision.game.controls.legal(reached)
    return {
        "steps": list(steps),
        "position": position,
        "unused": [int(die) for die in dice],
        "legal": [int(action) for action in legal],
        "move": reached.name if isinstance(reached, Ply) else None,
    }


@lru_cache(1024)
def ply_view(ply: Ply) -> Json:
    """Describe a move or a cube action, with the position before it and after each of its steps."""
    decision, steps, is_action = ply.decision, ply.steps(), isinstance(ply, CubeAction)
    frames = [_before(decision, state) for state, _ in steps] or [_before(decision)]
    return {
        "yours": decision.yours,
        "player": decision.seat,
        "roll": decision.dice,
        "text": str(decision),
        "name": ply.label,
        "passed": decision.must_pass,
        "isAction": is_action,
        "quiet": is_action and ply.name == NO_DOUBLE,  # it is listed only if it was an error
        "steps": [action for _, action in steps],
        "frames": [*frames, _after(ply)],
    } | (_ways(decision)[ply.row] if isinstance(decision.game.notation, BoardNotation) else {})


@lru_cache(16)
def _ways(decision: Decision) -> list[Json]:
    """List the ways to make each move of a Board, since several may lead to one position."""
    notation, at = decision.game.notation, (decision.state, decision.roll)
    assert isinstance(notation, BoardNotation)
    return [
        {"squares": squares, "names": [notation.name(move) for move in moves]}
        for squares, moves in zip(notation.squares(*at), notation.moves(*at), strict=True)
    ]


def _before(decision: Decision, state: State | None = None) -> Json:
    """Describe the decision's position, or one part of the way through its move."""
    state, yours = decision.state if state is None else state, decision.you_are_on_roll
    offered = isinstance(decision, Doubling) and decision.offered
    cube = _cube(decision.cube, yours, offered)
    return _position(decision.game, state, yours) | {"player": decision.seat, "cube": cube}


def _after(ply: Ply) -> Json:
    offered = isinstance(ply, CubeAction) and ply.name in (DOUBLE, PASS)
    cube = _cube(ply.cube_after, ply.yours_next, offered)
    position = _position(ply.decision.game, ply.after, ply.yours_next)
    return position | {"player": ply.next_seat, "cube": cube}


def _cube(cube: Cube | None, yours: bool, offered: bool) -> Json | None:
    """The owner is 1 for the person and -1 for the opponent, and so is `offeredTo`."""
    if cube is None or cube.crawford or cube.length == 1:
        return None
    side = 1 if yours else -1
    return {
        "value": cube.value * (1 + offered),
        "owner": cube.owner * side,
        "offeredTo": -side * offered,
    }


def _position(game: Game, state: State, yours: bool) -> Json:
    notation = game.notation
    tally = notation.tally(state).items()
    view = {
        "state": state.tolist(),
        "yours": yours,
        "tally": {name: [int(n) for n in (pair if yours else pair[::-1])] for name, pair in tally},
    }
    if isinstance(notation, BoardNotation):
        return view | {
            "seat": int(state[0]),  # of the player to move, as the game counts them
            "grid": notation.grid(state),
            "attributes": notation.attributes(state),
            "picture": notation.picture(state),
        }
    return view | {"picture": None if game.web_board else notation.draw(state, yours).plain}
