"""Kalah and Othello as Boards, beside hand-written kernels and OpenSpiel (pip install open_spiel).

python benchmarks/boards.py [--time 5] [--games 2000] [--runs 3]

The kernels flip the board, and Othello's uses bitboards and declares its symmetries and grid. Both
forms learn on one core for the same time, and then play each other. Random play lists each
position's afterstates and picks one, and OpenSpiel, driven from Python, does the same.
"""

import random
import time
from pathlib import Path

import click
import numpy as np

import tdgame
from tdgame.plugins.registry import find_game
from tdgame.search.simulate import random_play

KALAH = Path(__file__).parents[1] / "examples" / "kalah.py"
OTHELLO = Path(__file__).parents[1] / "tests" / "board" / "games" / "othello.py"
WIN, DRAW, LOSS = range(3)
STORE = 6
OPENING = 6  # random moves, so that the games differ
INNER = np.uint64(0x7E7E7E7E7E7E7E7E)
ONE = np.uint64(1)
SQUARES = np.arange(64).reshape(8, 8)


class KalahKernels(tdgame.Game):
    start = np.array(([4] * 6 + [0]) * 2, np.int8)
    max_moves = 6

    @staticmethod
    @tdgame.kernel
    def moves(state, roll, after, again):
        count = 0
        for first in range(STORE):
            if state[first]:
                row, pit = after[count], first
                for cell in range(14):
                    row[cell] = state[cell]
                row[pit] = 0
                for _ in range(state[first]):
                    pit = pit + 1 if pit < 12 else 0
                    row[pit] += 1
                if pit < STORE and row[pit] == 1 and row[12 - pit]:
                    row[STORE] += 1 + row[12 - pit]
                    row[pit] = row[12 - pit] = 0
                again[count] = pit == STORE
                for cell in range(0 if pit == STORE else 7):
                    row[cell], row[cell + 7] = row[cell + 7], row[cell]
                count += 1
        return count

    @staticmethod
    @tdgame.kernel
    def outcome(state):
        own = theirs = 0
        for pit in range(STORE):
            own, theirs = own + state[pit], theirs + state[pit + 7]
        if own and theirs:
            return tdgame.ONGOING
        return DRAW - np.sign(own + state[STORE] - theirs - state[13])


@tdgame.kernel
def bitboards(state):
    own = theirs = np.uint64(0)
    for cell in range(64):
        own |= np.uint64(state[cell] > 0) << np.uint64(cell)
        theirs |= np.uint64(state[cell] < 0) << np.uint64(cell)
    return own, theirs


@tdgame.kernel
def runs(origins, theirs, step):
    """Return the opponent's discs in a line from the origins, upwards and downwards."""
    theirs, step = theirs if step == 8 else theirs & INNER, np.uint64(step)
    up, down = origins << step & theirs, origins >> step & theirs
    for _ in range(5):
        up, down = up | up << step & theirs, down | down >> step & theirs
    return up, down


@tdgame.kernel
def legal(own, theirs):
    squares = np.uint64(0)
    for step in (1, 7, 8, 9):
        up, down = runs(own, theirs, step)
        squares |= up << np.uint64(step) | down >> np.uint64(step)
    return squares & ~(own | theirs)


@tdgame.kernel
def write(row, own, theirs):
    for cell in range(64):
        row[cell] = np.int8(own >> np.uint64(cell) & ONE) - np.int8(theirs >> np.uint64(cell) & ONE)


class OthelloKernels(tdgame.Game):
    start = np.zeros(64, np.int8)
    start[[27, 28, 35, 36]] = -1, 1, 1, -1
    max_moves = 34
    symmetries = tuple(
        np.rot90(face, k).ravel().tolist() for face in (SQUARES, SQUARES.T) for k in range(4)
    )[1:]
    knots = ((-1, 0, 1),) * 64
    grid_inputs = SQUARES

    @staticmethod
    @tdgame.kernel
    def moves(state, roll, after, again):
        own, theirs = bitboards(state)
        squares, count = legal(own, theirs), 0
        if not squares:
            write(after[0], theirs, own)
            return 1
        while squares:
            square = squares & (~squares + ONE)
            squares, turned = squares ^ square, np.uint64(0)
            for step in (1, 7, 8, 9):
                up, down = runs(square, theirs, step)
                turned |= up if up << np.uint64(step) & own else np.uint64(0)
                turned |= down if down >> np.uint64(step) & own else np.uint64(0)
            write(after[count], theirs ^ turned, own | turned | square)
            count += 1
        return count

    @staticmethod
    @tdgame.kernel
    def outcome(state):
        own, theirs = bitboards(state)
        if legal(own, theirs) or legal(theirs, own):
            return tdgame.ONGOING
        return DRAW - np.sign(state.sum())


def flipped(board, states):
    """Turn a Board's states into the kernels'."""
    numbers = board.layout.numbers(states)
    player, cells = numbers[:, :1], numbers[:, 1:]
    if cells.shape[1] == 14:
        return np.where(player, np.roll(cells, 7, axis=1), cells).astype(np.int8)
    return np.where(cells, np.where(cells == player + 1, 1, -1), 0).astype(np.int8)


def match(ours, theirs, games):
    """Return the Board's share of the points. Each opening is played from both sides."""
    board, rng, points = ours.game, np.random.default_rng(0), 0.0
    openings = np.tile(board.start, (games // 2, 1))
    for _ in range(OPENING):
        moves = board.rules.expand(openings, np.zeros(len(openings), int))
        openings = moves.after[moves.random(rng)]
    states, seats = np.tile(openings, (2, 1)), np.arange(2).repeat(len(openings))
    while len(states):
        moves = board.rules.expand(states, np.zeros(len(states), int))
        seen = moves._replace(
            after=flipped(board, moves.after), states=flipped(board, moves.states)
        )
        is_ours = states[:, 0] == seats
        rows = np.where(is_ours, ours.choose(moves, rng), theirs.choose(seen, rng))
        ended = moves.outcome[rows] >= 0
        points += (np.where(is_ours, 1, -1) * board.points[moves.outcome[rows]])[ended].sum()
        states, seats = moves.after[rows[~ended]], seats[~ended]
    return 0.5 + points / (4 * len(openings))


def random_rate(game, seconds=1.0):
    """Return the moves a second of random games, with every afterstate listed."""
    next(random_play(game, 1))
    moves, began = 0, time.process_time()
    while time.process_time() - began < seconds:
        moves += sum(map(len, random_play(game, 1000)))
    return moves / (time.process_time() - began)


def open_spiel_rate(name, seconds=1.0):
    import pyspiel

    game, moves, began = pyspiel.load_game(name.replace("kalah", "mancala")), 0, time.process_time()
    while time.process_time() - began < seconds:
        state = game.new_initial_state()
        while not state.is_terminal():
            children = [state.child(action) for action in state.legal_actions()]
            for child in children:
                child.is_terminal()
            state, moves = random.choice(children), moves + 1
    return moves / (time.process_time() - began)


@click.command(help=__doc__)
@click.option("--time", "seconds", default=5.0, help="Seconds to train each form.")
@click.option("--games", default=2000)
@click.option("--runs", default=3, help="Seeds for each form.")
@click.option("--othello", default=str(OTHELLO), help="Another Board, such as the built-in game.")
@click.option("--only", type=click.Choice(["kalah", "othello"]))
def main(seconds, games, runs, othello, only):
    pairs = [("kalah", str(KALAH), KalahKernels), ("othello", othello, OthelloKernels)]
    for name, source, kernels in (pair for pair in pairs if only in (None, pair[0])):
        forms = find_game(source), kernels()
        trained = [
            [tdgame.train(form, time=seconds, workers=1, seed=seed, save=False) for form in forms]
            for seed in range(runs)
        ]
        print(f"{forms[0].name + ', moves a second':<28}{'random':>12}{'learning':>12}")
        for label, form, *players in zip(("Board", "kernels"), forms, *trained, strict=True):
            rate = np.mean([each.model.run.steps / each.model.run.seconds for each in players])
            print(f"  {label:<26}{random_rate(form):>12,.0f}{rate:>12,.0f}")
        print(f"  {'OpenSpiel':<26}{open_spiel_rate(name):>12,.0f}")
        scores = [match(*players, games) for players in trained]
        each = ", ".join(f"{score:.1%}" for score in scores)
        print(f"  After {seconds:g} s each, the Board scores {np.mean(scores):.1%} ({each}).")


if __name__ == "__main__":
    main()
