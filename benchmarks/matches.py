"""Games between one of our players and another program, for the benchmarks beside this file."""

from time import process_time
from typing import NamedTuple

import numpy as np

import tdgame
from tdgame.evaluation.match import Match


class Played(NamedTuple):
    points: float  # for our player
    line: tuple[str, ...]  # the moves, without passes
    seconds: list[float]  # of the processor, for each choice that our player had


def warmed_up(agent, game):
    """Load an agent, and let it compile before any clock runs."""
    player = tdgame.load(agent, game)
    player.choose(player.game.rules.moves(player.game.start, 0), player.rng)
    return player


def play(player, opponent, opening, seat):
    """Play one game after the opening's rows. `opponent` is given the moves, and names the next."""
    game, rng, line, seconds = player.game, np.random.default_rng(0), [], []
    state, mover = game.start, 0
    for turn in range(game.max_turns):
        moves = game.rules.moves(state, 0)
        names = game.notation.write_moves(state, 0, moves.after)
        if turn < len(opening):
            row = opening[turn]
        elif len(names) == 1:
            row = 0
        elif mover == seat:
            began = process_time()
            row = player.choose(moves, rng)[0]
            seconds.append(process_time() - began)
        else:
            row = names.index(opponent(line))
        line += [names[row]] * (names[row] != "pass")
        if moves.outcome[row] != tdgame.ONGOING:
            points = float(game.points[moves.outcome[row]])
            return Played(points if mover == seat else -points, tuple(line), seconds)
        state, mover = moves.after[row], mover if moves.again[row] else 1 - mover
    return Played(0, tuple(line), seconds)


def print_score(agent, opponent, played):
    """The games come in pairs, one in each seat."""
    points = np.reshape([game.points for game in played], (-1, 2))
    match = Match(points, np.reshape([hash(game.line) for game in played], (-1, 2)), stake=1)
    score, low, high = ((1 + value) / 2 for value in (match.points_per_game, *match.interval))
    tally = "-".join(str((points == p).sum()) for p in (1, 0, -1))
    thinking = 1000 * np.mean([seconds for game in played for seconds in game.seconds])
    header("Agent", "A move", "Opponent", "Games", "Won-drew-lost", "Score", "95% interval")
    figures = match.games, tally, f"{score:.1%}", f"{low:.1%} to {high:.1%}"
    row(agent, f"{thinking:.1f} ms", opponent, *figures)


def header(*titles):
    row(*titles)
    row(*["---"] * len(titles))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
