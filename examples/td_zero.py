"""TD(0) by self-play with a hashed table, for a small two-player game such as tictactoe."""

from zlib import crc32

import numpy as np

import tdgame

SLOTS = 1_000_003


class Table(tdgame.Evaluator):
    def values(self, states):
        return self.model.tensors["v"][[crc32(state.tobytes()) % SLOTS for state in states]]


class TdZero(tdgame.EpisodeLearner):
    Agent = Table
    defaults = {"alpha": 0.5, "epsilon": 0.4}

    def initial_tensors(self):
        return {"v": np.zeros(SLOTS, np.float32)}

    def episode(self):
        game, v, state = self.task, self.model.tensors["v"], self.task.start
        for turn in range(game.max_turns):
            moves = game.rules.moves(state, game.throw(self.rng.random(), opening=turn == 0))
            values = self.agent.score(moves, self.rng).values  # of each move, for the mover
            slot = crc32(state.tobytes()) % SLOTS
            v[slot] += self.settings.alpha * (values.max() - v[slot])
            explores = self.rng.random() < self.settings.epsilon
            row = self.rng.integers(len(values)) if explores else values.argmax()
            yield
            if moves.outcome[row] != tdgame.ONGOING:
                return
            state = moves.after[row]
