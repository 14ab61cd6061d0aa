"""Analysed files, which the page steps through as it does a session's earlier games."""

from collections.abc import Sequence
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tdgame.analysis.replay import PlayedGame
from tdgame.analysis.report import AnalysedGame, Analysis
from tdgame.core.game import Game
from tdgame.session.record import GameRecord
from tdgame.session.tutor import Tutor
from tdgame.terminal.wording import describe_ending

from . import views
from .advice import review_view
from .app import send_file
from .requests import Json, numbered, read_body
from .verbs import ABOUT_A_DECISION


def analysis_routes(analyses: Sequence[Analysis], tutor: Tutor) -> list[Route]:
    """Each file takes the place of a session that nothing can change."""
    game = tutor.evaluator.game
    by_id = {f"file-{number}": analysis for number, analysis in enumerate(analyses, 1)}

    def find(request: Request) -> tuple[str, Analysis]:
        if (id := request.path_params.get("id", "file-1")) not in by_id:
            raise HTTPException(404, "The server has no such file.")
        return id, by_id[id]

    async def defaults(request: Request) -> Response:
        files = {id: Path(analysis.file).name for id, analysis in by_id.items()}
        return JSONResponse({"files": files, "choice": {}})

    async def board(request: Request) -> Response:
        return send_file(game.web_board)

    async def show(request: Request) -> Response:
        return JSONResponse(_file_view(game, *find(request)))

    async def ask(request: Request) -> Response:
        body, verb = await read_body(request), request.path_params["verb"]
        _, analysis = find(request)
        shown = numbered(analysis.games, body, "number", 1)
        if verb == "game":
            return JSONResponse(_game_view(game, analysis, shown))
        if verb == "advice":
            return JSONResponse(review_view(game, shown.record, shown.review))
        if verb not in ABOUT_A_DECISION:
            raise HTTPException(404)
        ply = numbered(shown.record.plies, body, "place")
        return JSONResponse(ABOUT_A_DECISION[verb](tutor, ply.decision, ply))

    return [
        Route("/defaults", defaults),
        Route("/games/{game}/board.js", board),
        Route("/sessions", show, methods=["POST"]),
        Route("/sessions/{id}", show),
        Route("/sessions/{id}/{verb}", ask, methods=["POST"]),
    ]


def _file_view(game: Game, id: str, analysis: Analysis) -> Json:
    records = [each.record for each in analysis.games]
    first = next(each for each in analysis.games if each.record.plies)
    sheet = views.score_sheet(game, records, _describe)
    return (
        _game_view(game, analysis, first)
        | views.rules_view(game)
        | {
            "id": id,
            "version": 0,
            "tutor": analysis.agent,
            "games": [line for line in sheet if records[line["number"] - 1].plies],
            "summary": [player.as_json() for player in analysis.players],
        }
    )


def _game_view(game: Game, analysis: Analysis, shown: AnalysedGame) -> Json:
    record, records = shown.record, [each.record for each in analysis.games]
    players = [{"name": name, "title": name} for name in record.names]
    return views.game_view(game, records, record, players, _describe(record))


def _describe(record: GameRecord) -> str:
    assert isinstance(record, PlayedGame)
    if record.outcome is None:
        return "Unfinished"
    if not (points := record.outcome.points):
        return "The game is drawn."
    winner, how = record.names[points < 0], describe_ending(record)
    return (
        f"{winner} wins {abs(points):g} point{'s' * (abs(points) != 1)}{f' ({how})' * bool(how)}."
    )
