"""A session and its games as JSON."""

from collections.abc import Callable, Iterator, Sequence

from tdgame.core.game import Game
from tdgame.cube.rules import Cube
from tdgame.session.record import GameRecord
from tdgame.session.session import Session
from tdgame.terminal.wording import (
    describe_match,
    describe_player,
    describe_result,
    describe_seat,
    why_no_tutor,
)

from .lobby import adjustable_options
from .positions import board_view, ply_view, turn_view
from .requests import Json
from .sessions import ServedSession


def session_view(served: ServedSession) -> Json:
    session, game = served.session, served.session.game
    score = session.score
    in_match = bool(session.record.cube and session.record.cube.length)

    def describe(record: GameRecord) -> str:
        unfinished = "In play" if record is session.record else "Unfinished"
        return describe_result(session, record) or unfinished

    return (
        played_game_view(session, session.record)
        | rules_view(game)
        | {
            "id": served.id,
            "version": served.version,
            "tutor": session.tutor and describe_player(session.tutor.evaluator),
            "whyNoTutor": why_no_tutor(game),
            "series": f"{score.wins} won · {score.draws} drawn · {score.losses} lost"
            * (game.players > 1),
            "games": score_sheet(game, session.records, describe),
            "canUndo": session.can_undo,
            "canSave": game.players == 2,
            "turn": None if session.outcome else turn_view(session.decision),
            "next": "New match"
            if session.match_is_over
            else "Next game"
            if in_match
            else "Rematch",
            "resume": _resumption(session),
            # The page keeps this, and sends it back to a server that has lost the session.
            "replay": {
                "id": served.id,
                "version": served.version,
                "game": game.name,
                "options": adjustable_options(game),
                "opponent": served.opponent,
                "first": session.first,
                "stakes": stakes_view(session.starting_cube),
                "history": session.history(),
            },
        }
    )


def stakes_view(cube: Cube | None) -> Json | None:
    """Describe the stakes as the page chooses them. A match to 0 is play for money."""
    return cube and {"jacoby": cube.jacoby, "match": cube.length}


def rules_view(game: Game) -> Json:
    return {"game": game.name, "board": board_view(game), "moveHelp": game.notation.move_help}


def played_game_view(session: Session, record: GameRecord) -> Json:
    players: list[Json] = [
        {"name": (name := describe_seat(session, seat)), "title": name, "isYou": not seat}
        for seat in range(session.game.players)
    ]
    if len(players) == 2:  # more have no room for it
        players[1]["title"] = describe_player(session.opponent)
    lines = describe_result(session, record), describe_match(session) * (record is session.record)
    return game_view(session.game, session.records, record, players, "\n".join(filter(None, lines)))


def game_view(
    game: Game, records: Sequence[GameRecord], record: GameRecord, players: list[Json], result: str
) -> Json:
    """Describe one of a series of games, given its players and the sentence for its result."""
    plies, number = [], 1
    for ply in map(ply_view, record.plies):
        plies.append(ply | {"number": number})
        number += not ply["isAction"]
    before, after = list(_scores(game, records))[record.number - 1]
    return {
        "number": record.number,
        "players": players,
        "stakes": _describe_stakes(record),
        "scores": {"before": before, "after": after},
        "plies": plies,
        "result": record.outcome and {"text": result, "points": record.outcome.points},
    }


def score_sheet(
    game: Game, records: Sequence[GameRecord], describe: Callable[[GameRecord], str]
) -> list[Json]:
    return [
        {"number": record.number, "text": describe(record), "score": after}
        for record, (_, after) in zip(records, _scores(game, records), strict=True)
        if record.plies or record is records[-1]
    ]


def _scores(game: Game, records: Sequence[GameRecord]) -> Iterator[tuple[list[float], list[float]]]:
    """Yield the score before and after each game: the person's, and a lone opponent's."""
    score: list[float] = [0, 0] if game.players == 2 else [0]
    for record in records:
        if record.cube and record.cube.length:
            score = list(record.cube.score)
        points = record.outcome.points if record.outcome else 0
        gains = [max(points, 0), max(-points, 0)] if game.players == 2 else [points]
        after = [round(old + gain, 2) for old, gain in zip(score, gains, strict=True)]
        yield score, after
        score = after


def _describe_stakes(record: GameRecord) -> str:
    if (cube := record.cube) is None:
        return ""
    if cube.length:
        return f"Match to {cube.length}" + ", Crawford game" * cube.crawford
    return "Money" + ", Jacoby rule" * cube.jacoby


def _resumption(session: Session) -> str | None:
    """Word the offer to go on with a session, if there is something to go on with."""
    cube = session.record.cube_after
    if cube and cube.length and not cube.is_over and (session.can_undo or any(cube.score)):
        return f"Resume your match to {cube.length}, at {cube.score[0]}–{cube.score[1]}"
    return "Resume your last game" if session.can_undo and not session.outcome else None
