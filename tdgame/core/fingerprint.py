"""Digests of how a task behaves, by which a model knows the rules that it was trained on.

Model files hold them, so the same behaviour must give the same digests in every later version.
That is why the games here draw their numbers from a hash, and have a loop of their own.
"""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tdgame.core.arrays import Ints, States
from tdgame.core.moves import Moves
from tdgame.jit.compiler import inlined, kernel

if TYPE_CHECKING:
    from tdgame.core.game import Game

Hashes = NDArray[np.uint64]
_FEWEST_GAMES, _MOST_GAMES, _TURNS = 4, 4096, 500
# The moves to list, which take some tens of milliseconds compiled, and a little more in Python.
_COMPILED_MOVES, _PYTHON_MOVES = 100_000, 10_000


def digest(*arrays: ArrayLike) -> str:
    """Hash numbers to six decimals, so that neither their type nor rounding errors matter."""
    hashed = hashlib.blake2b(digest_size=8)
    for array in arrays:
        numbers = np.asarray(array, "<f8").round(6) + 0.0  # −0 becomes 0
        hashed.update(numbers.size.to_bytes(8, "little") + numbers.tobytes())
    return hashed.hexdigest()


def game_fingerprint(game: Game) -> Mapping[str, str]:
    """Hash every legal move of the first 4, 8, 16… of a fixed series of random games.

    Compiled rules can afford more games than the same rules in Python. Fingerprints are compared
    on the digests that both have.
    """
    hashes, met, listed = _play(game, 0, _FEWEST_GAMES)
    affordable = (_COMPILED_MOVES if game.rules.compiled else _PYTHON_MOVES) // listed
    doublings = min(affordable, _MOST_GAMES // _FEWEST_GAMES).bit_length()
    counts = [_FEWEST_GAMES << n for n in range(max(doublings, 1))]
    hashes = np.append(hashes, _play(game, _FEWEST_GAMES, counts[-1])[0])
    declared = game.start, game.points, game.odds, game.opening_odds
    found = {f"games {n}": digest(*declared, hashes[:n] >> 11) for n in counts}
    if game.feature_count:  # a network is as lost with other features as with other rules
        found["features"] = digest(game.rules.inputs(np.concatenate(met)))
    return found


def _play(game: Game, first: int, end: int) -> tuple[Hashes, list[States], int]:
    """Return the hash of each of these games, their positions, and how many moves were listed."""
    hashes = np.arange(first + 1, end + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    games, met, listed = np.arange(end - first), [], 0
    states = np.tile(np.asarray(game.start, np.int8), (len(games), 1))
    for turn in range(min(game.max_turns, _TURNS)):
        if not len(games):
            break
        rolls = game.throw((hashes[games] >> 11) / 2**53, turn == 0, states)
        moves = game.rules.expand(states, rolls)
        met.append(states)
        listed += len(moves.after)
        if game.players == 1 and (ended := moves.outcome >= 0).any():  # its outcome has no score
            scores = np.rint(1e4 * game.scores(moves.after[ended])[:, 0]).astype(np.int64)
            np.add.at(hashes, games.repeat(np.diff(moves.first))[ended], scores.view(np.uint64))
        rows = np.empty(len(games), np.int64)
        going = _hash_and_choose(moves, hashes, games, rows)
        games, states = games[:going], moves.after.take(rows[:going], axis=0)
    return hashes, met, listed


@kernel
def _hash_and_choose(moves: Moves, hashes: Hashes, games: Ints, rows: Ints) -> int:
    """Fold each decision's moves into its game's hash, and choose one, whatever their order.

    The games that go on are packed at the front of `games` and `rows`. Return their number.
    """
    going = 0
    for i in range(len(games)):
        total, lowest, chosen = hashes[games[i]], np.uint64(0), -1
        for row in range(moves.first[i], moves.first[i + 1]):
            key = hashes[games[i]] + np.uint64(2 * (moves.outcome[row] + 1) + moves.again[row])
            for cell in moves.after[row]:
                key = key * np.uint64(0x100000001B3) + np.uint64(cell + 128)
            key = _mix(key)
            total += key
            if chosen < 0 or key < lowest:
                lowest, chosen = key, row
        hashes[games[i]] = _mix(total)
        if moves.outcome[chosen] < 0:
            games[going], rows[going] = games[i], chosen
            going += 1
    return going


@inlined
def _mix(key: Any) -> Any:
    """The finaliser of SplitMix64."""
    key = (key ^ key >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ key >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return key ^ key >> np.uint64(31)
