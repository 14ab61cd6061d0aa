"""The sentences about a session. The terminal and the web page show the same ones."""

import re

from tdgame.core.game import Game
from tdgame.core.player import Player
from tdgame.core.transcript import PASS
from tdgame.cube.rules import CENTRED, OWN, Cube
from tdgame.search.effort import has_budget
from tdgame.search.proof import SCORE, WIN
from tdgame.session.default_search import names_search
from tdgame.session.doubling import CubeAction
from tdgame.session.levels import Fallible
from tdgame.session.record import CUT_OFF, GameRecord
from tdgame.session.session import Score, Session
from tdgame.session.tutor import ALLOWED_LOSS, MISSED_WIN, RatedMove, Verdict


def describe_player(player: Player) -> str:
    """Name a player, with its level or the size of its search."""
    if isinstance(player, Fallible):
        return f"{player.name} ({player.evaluator.name}, with errors)"
    if names_search(player):
        return player.name
    if has_budget(player.options) and player.options.nodes:
        return f"{player.name} ({player.options.nodes:,} nodes)"
    depth = getattr(player.options, "depth", 0)
    return f"{player.name} (depth {depth})" if depth else player.name


def describe_result(session: Session, record: GameRecord) -> str:
    """Say how one of the session's games ended; nothing if it is unfinished."""
    if (outcome := record.outcome) is None:
        return ""
    if outcome is CUT_OFF:
        return f"The game is cut off after {record.turns:,} turns, and scores nothing."
    if session.game.players == 1:
        return f"You score {outcome.points:g}."
    if session.game.players > 2:
        return {1.0: "You win.", 0.0: "You lose."}.get(outcome.points, "You share the win.")
    if not (points := abs(outcome.points)):
        return "The game is drawn."
    winner = "You win" if outcome.points > 0 else f"{session.opponent.name} wins"
    how = describe_ending(record)
    if points == 1 and not record.cube:
        return f"{winner}."
    return f"{winner} {points:g} point{'s' * (points != 1)}{f' ({how})' if how else ''}."


def describe_ending(record: GameRecord) -> str:
    """Name a finished game's gammon or passed double; nothing for a plain win."""
    name = record.outcome.name if record.outcome else ""
    return "double passed" if name == PASS else re.sub(r"^(win|lose|loss) ?", "", name)


def describe_cube(cube: Cube, opponent: str) -> str:
    """Say how the cube and the match stand, given the cube from the person's side."""
    owner = {CENTRED: "in the centre", OWN: "yours"}.get(cube.owner, f"with {opponent}")
    where = f"The cube is {owner}, on {cube.value}."
    if not cube.length:
        return where + " Gammons count once it is turned." * (cube.jacoby and cube.owner == CENTRED)
    score = f"Match to {cube.length}: you {cube.score[0]}, {opponent} {cube.score[1]}."
    return f"{score} {'This is the Crawford game, without the cube.' if cube.crawford else where}"


def describe_match(session: Session) -> str:
    """Say who has won the match; nothing while it goes on."""
    if not (session.match_is_over and (cube := session.record.cube_after)):
        return ""
    winner = "You win" if cube.score[0] > cube.score[1] else f"{session.opponent.name} wins"
    return f"{winner} the match, {max(cube.score)} to {min(cube.score)}."


def describe_seat(session: Session, seat: int) -> str:
    """Name whoever sits so many seats after the person."""
    if not seat:
        return "You"
    return f"{session.opponent.name} {seat}" if session.game.players > 2 else session.opponent.name


def describe_value(game: Game, value: float) -> str:
    if game.players == 2:
        return f"{value:+z.3f} points"
    return f"a score of {value:.4g}" if game.players == 1 else f"{value:.1%} of the wins"


def describe_proof(best: RatedMove) -> str:
    """Say what a proof of the best move means for the position."""
    assert best.proof
    if best.proof.result == SCORE:
        return f"exactly {best.value:g} with best play"
    return f"a proven {best.proof.result}" + f" in {best.proof.moves}" * bool(best.proof.moves)


def describe_score(score: Score, players: int = 2) -> str:
    if players == 1:
        return f"Total: {score.points:g} in {score.draws} game{'s' * (score.draws != 1)}."
    return (
        f"Score: {score.points:g} to {score.points_against:g} "
        f"({score.wins} won, {score.draws} drawn, {score.losses} lost)."
    )


def describe_verdict(verdict: Verdict) -> str:
    if not verdict.is_error and isinstance(verdict.played.ply, CubeAction):
        return "The right cube action."
    best, played = verdict.best.ply.name, verdict.played
    own, other = (
        m.proof if m.proof and m.proof.result != SCORE else None for m in (played, verdict.best)
    )
    if not verdict.is_error:
        praise = "The only move" if verdict.grade == "forced" else "Best move"
        if own is None or own.result != WIN or played.ply.outcome:
            return f"{praise}."
        return f"{praise}: it {own}." if own == other else f"It {own}, and {best} {other}."
    if verdict.reason == MISSED_WIN:
        return f"Blunder: {best} would have won at once."
    if verdict.reason == ALLOWED_LOSS:
        loses = "loses" if played.ply.outcome else "lets your opponent win"
        return f"Blunder: it {loses} at once. Best was {best}."
    fault, merit = own or f"costs {verdict.loss:.3f}", f", which {other}" if other else ""
    return f"{verdict.grade.capitalize()}: it {fault}. Best was {best}{merit}."


def why_no_tutor(game: Game) -> str:
    return f"The tutor needs a model. Make one with: {game.command('train')}"
