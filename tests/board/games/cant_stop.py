from collections import Counter
from itertools import product

import tdgame


class CantStop(tdgame.Board):
    """Throws are tuples, the state has dicts, and moves mix numbers with words."""

    dice = Counter(tuple(sorted(throw)) for throw in product(range(1, 7), repeat=4))

    def __init__(self, players=2, columns=2):
        self.players, self.columns = players, columns
        self.tops = {total: 7 - abs(total - 7) for total in range(2, 13)}
        self.camps = [dict.fromkeys(self.tops, 0) for _ in range(players)]
        self.runners = dict.fromkeys(self.tops, 0)

    @property
    def closed(self):
        return {
            total for camp in self.camps for total, at in camp.items() if at == self.tops[total]
        }

    def can_climb(self, *totals):
        running = {total for total, steps in self.runners.items() if steps}
        if len(running | set(totals)) > 3 or self.closed.intersection(totals):
            return False
        camp = self.camps[self.player]
        return all(camp[t] + self.runners[t] + totals.count(t) <= self.tops[t] for t in totals)

    def moves(self):
        a, b, c, d = self.roll
        climbs = []
        for first, second in ((a + b, c + d), (a + c, b + d), (a + d, b + c)):
            if self.can_climb(first, second):
                climbs.append((first, second))
            else:
                climbs += [(total,) for total in (first, second) if self.can_climb(total)]
        return [(*climb, then) for climb in climbs for then in ("go", "stop")] or ["bust"]

    def play(self, move):
        if move != "bust":
            *totals, then = move
            for total in totals:
                self.runners[total] += 1
            if then == "go":
                return
            for total, steps in self.runners.items():
                self.camps[self.player][total] += steps
        self.runners = dict.fromkeys(self.runners, 0)
        self.player = (self.player + 1) % self.players

    def result(self):
        won = [sum(at == self.tops[t] for t, at in camp.items()) for camp in self.camps]
        return won if max(won) >= self.columns else None
