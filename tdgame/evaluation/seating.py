"""Who takes which seat in a match between two agents, a and b, and how each game then counts.

A pair of games shares its dice. With two players, the seats are swapped. With three or more, a
takes one seat and b the rest, and then the reverse; a gets from −1 to 1 by its seats' share of the
win. With one player, each plays once, and a gets 1, 0 or −1 by comparing the scores.

In a *solo* match a takes one seat in every game, and its points are its score or its share.
"""

import numpy as np

from tdgame.core.arrays import Floats, Ints


def seat_players(players: int, pairs: int, solo: bool, rng: np.random.Generator) -> Ints:
    """Return 0 for a and 1 for b, by game and seat."""
    games = np.arange(2 * pairs)[:, np.newaxis]
    single = np.zeros_like(games)  # the seat whose holder has no other
    if players > 2:  # it goes round from anywhere, so that a short match favours no seat
        single = ((games if solo else games // 2) + rng.integers(players)) % players
    holder = np.zeros_like(games) if solo and players != 2 else games % 2
    return np.where(np.arange(players) == single, holder, 1 - holder)


def points_for_a(seating: Ints, by_seat: Floats, solo: bool) -> Floats:
    """Given what each seat got in each game, return a's points, with a row for each pair."""
    players = seating.shape[1]
    if players == 1 and not solo:
        own, other = by_seat.reshape(-1, 2).T
        signs: Floats = np.sign(own - other).repeat(2).reshape(-1, 2)
        return signs
    total: Floats = (by_seat * (seating == 0)).sum(axis=1).reshape(-1, 2)
    return total if solo or players == 2 else (2 * total - 1).round(6)
