"""The sentences about a session. The terminal and the web page show the same ones."""

from tdgame.core.game import Game
from tdgame.core.player import Player
from tdgame.session.depth import names_depth
from tdgame.session.levels import Fallible
from tdgame.session.record import CUT_OFF, GameRecord
from tdgame.session.session import Score, Session
from tdgame.session.tutor import ALLOWED_LOSS, MISSED_WIN, Verdict


def describe_player(player: Player) -> str:
    """Name a player, with its level or the depth of its search."""
    if isinstance(player, Fallible):
        return f"{player.name} ({player.evaluator.name}, with errors)"
    depth = getattr(player.options, "depth", 0)
    return f"{player.name} (depth {depth})" if depth and not names_depth(player) else player.name


def describe_result(session: Session, record: GameRecord) -> str:
    """Say how one of the session's games ended; nothing if it is unfinished."""
    if (outcome := record.outcome) is None:
        return ""
    if outcome is CUT_OFF:
        return f"The game is cut off after {len(record.plies):,} turns, and scores nothing."
    if not (points := abs(outcome.points)):
        return "The game is drawn."
    winner = "You win" if outcome.points > 0 else f"{session.opponent.name} wins"
    if points == 1:
        return f"{winner}."
    name = next(win.name for win in session.game.outcomes if win.points == points)
    return f"{winner} {points:g} points ({name.removeprefix('win ')})."


def describe_score(score: Score) -> str:
    return (
        f"Score: {score.points:g} to {score.points_against:g} "
        f"({score.wins} won, {score.draws} drawn, {score.losses} lost)."
    )


def describe_verdict(verdict: Verdict) -> str:
    if not verdict.is_error:
        return "The only move." if verdict.grade == "forced" else "Best move."
    best = verdict.best.ply.name
    if verdict.reason == MISSED_WIN:
        return f"Blunder: {best} would have won at once."
    if verdict.reason == ALLOWED_LOSS:
        loses = "loses" if verdict.played.ply.outcome else "lets your opponent win"
        return f"Blunder: it {loses} at once. Best was {best}."
    return f"{verdict.grade.capitalize()}: it costs {verdict.loss:.3f}. Best was {best}."


def why_no_tutor(game: Game) -> str:
    return f"The tutor needs a model. Make one with: {game.command('train')}"
