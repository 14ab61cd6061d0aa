"""Analyses files, each on its own, so that a bad one does not stop the others."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path

from tdgame.core.errors import InputError
from tdgame.core.game import Game
from tdgame.core.paths import typed_path
from tdgame.core.player import Player
from tdgame.lookup.agents import load
from tdgame.parallel.pool import parallel_map
from tdgame.session.doubling import CubeAction
from tdgame.session.tutor import Review
from tdgame.storage.transcripts import read_transcript

from . import grading
from .replay import PlayedGame, replay
from .report import AnalysedGame, Analysis

_FILES_FOR_A_PROCESS = 8  # fewer do not repay its start, and threads do them


def list_files(names: Iterable[str]) -> list[str]:
    """Put a folder's match files in its place, or else its records."""
    files: list[str] = []
    for name in names:
        inside = sorted(map(str, Path(name).glob("*"))) if os.path.isdir(name) else []  # noqa: PTH112
        matches = [file for file in inside if file.lower().endswith((".mat", ".txt"))]
        files += (
            matches or [file for file in inside if file.endswith((".json", ".jsonl"))] or [name]
        )
    return files


def analyse_files(
    player: Player, files: list[str], workers: int, *, by_name: bool
) -> Iterator[Analysis | InputError]:
    """With `by_name`, the player's name is enough for another process to load it."""
    game, workers = player.game, min(workers, len(files))
    is_python = player.holds_gil or not game.rules.compiled
    repays = is_python or len(files) >= _FILES_FOR_A_PROCESS * workers
    if workers > 1 and repays and by_name and game.can_be_sent():
        work = partial(_analyse_elsewhere, game, player.name)
        return parallel_map(work, files, workers, processes=True)
    return parallel_map(partial(analyse_file, player), files, 1 if is_python else workers)


def analyse_file(player: Player, file: str) -> Analysis | InputError:
    try:
        transcript = read_transcript(player.game, typed_path(file))
        games = [_analyse_game(player, record) for record in replay(player.game, transcript)]
    except InputError as error:
        return InputError(f"{file}: {error}")
    return Analysis(player.game, file, player.name, transcript.length, games)


def _analyse_game(player: Player, record: PlayedGame) -> AnalysedGame:
    plies, verdicts = record.plies, grading.verdicts(player, record.plies)
    moves = {n: ply for n, ply in enumerate(plies) if not isinstance(ply, CubeAction)}
    luck = grading.luck(player, list(moves.values()), None if record.set_up else moves.get(0))
    review = Review({n: verdicts[ply] for n, ply in enumerate(plies) if ply in verdicts})
    return AnalysedGame(record, review, dict(zip(moves, luck.tolist(), strict=True)))


def _analyse_elsewhere(game: Game, agent: str, file: str) -> Analysis | InputError:
    return analyse_file(_player(game, agent), file)


@cache
def _player(game: Game, agent: str) -> Player:
    player = load(agent, game)
    assert isinstance(player, Player)
    return player
