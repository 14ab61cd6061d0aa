"""Backgammon strength and speed beside GNU Backgammon and Open Sage. Needs the extra `peers`.

python benchmarks/backgammon.py [DECISIONS] [--only PART]... [--plot FILE]

DECISIONS is a file like tests/data/engine-moves.jsonl, the default. The error rate is 1,000 times
the mean equity that an agent's choices lose. All parts together take over an hour.
"""

import contextlib
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np

import tdgame
from tdgame.agents.peers.sage import board_of
from tdgame.evaluation.match import play_match
from tdgame.evaluation.statistics import Z
from tdgame.plots.figure import figure
from tdgame.plugins.registry import find_game

GAME = find_game("backgammon")
SAGE_SECONDS = (15, 60, 240)
OUR_SECONDS = (1, 1.5, 2, 3, 4, 8, 15)


class Decisions:
    def __init__(self, file):
        notation, self.moves, self.losses = GAME.notation, [], []
        for line in map(json.loads, file.read_text().splitlines()):
            state = notation.read_position(line["position"]).state
            moves = GAME.rules.moves(state, notation.read_roll(line["dice"]))
            self.moves.append(moves)
            self.losses.append([line["loss"][notation.write_position(a)] for a in moves.after])

    def measure(self, player):
        """Return the error rate, and the milliseconds for a decision, asked one at a time."""
        player.choose(self.moves[0], None)
        began = time.perf_counter()
        rows = [
            player.choose(GAME.rules.expand(moves.states, moves.rolls), None)[0]
            for moves in self.moves
        ]
        seconds = time.perf_counter() - began
        lost = [losses[row] for losses, row in zip(self.losses, rows, strict=True)]
        return 1000 * np.mean(lost), 1000 * seconds / len(rows)

    def error_rate(self, player):
        return self.measure(player)[0]


class SageNetwork(tdgame.Player):
    """Plays by a network that Open Sage's trainer saved, given as its options."""

    def score(self, moves, rng):
        before, judge = board_of(moves.states[0]), self.options.evaluate_board
        values = [judge(board_of(-after[::-1]), before)["equity"] for after in moves.after]
        return tdgame.Scores(np.array(values), None)


@contextlib.contextmanager
def silence():
    """Open Sage's trainer prints from C++."""
    sys.stdout.flush()
    kept = os.dup(1)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        finally:
            os.dup2(kept, 1)


def sage_curve(decisions):
    """Train Open Sage's TD(0) network of 80 units on one core. Yield seconds, games, error rate."""
    import bgbot_cpp

    seconds, games = 0, 0
    with tempfile.TemporaryDirectory() as folder:
        weights = str(Path(folder) / "sage.weights")
        for goal in SAGE_SECONDS:
            while seconds < goal:
                began = time.perf_counter()
                with silence():
                    bgbot_cpp.td_train(
                        n_games=1000, n_hidden=80, seed=games, benchmark_interval=10**9,
                        model_name="sage", models_dir=folder, resume_from=weights if games else "",
                    )  # fmt: skip
                seconds, games = seconds + time.perf_counter() - began, games + 1000
            network = SageNetwork(GAME, bgbot_cpp.NNStrategy(weights, 80))
            yield seconds, games, decisions.error_rate(network)


def our_run(decisions, seconds, workers=1, seed=0):
    agent = tdgame.train("backgammon", time=seconds, workers=workers, seed=seed)
    return agent, (seconds * workers, agent.model.run.episodes, decisions.error_rate(agent))


def against_gnubg(agent, games):
    pair = tdgame.tournament("backgammon", [agent, "gnubg"], games=games, seed=0).as_json()[
        "pairs"
    ][0]
    low, high = pair["interval"]
    return f"{pair['points_per_game']:+.4f} ({low:+.4f} to {high:+.4f}, {pair['games']:,} games)"


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def heading(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def players(decisions):
    heading("Player", "Depth", "Error rate", "Time a decision")
    for depth in range(3):
        for name in ("pretrained", "gnubg", "sage")[: 3 if depth < 2 else 2]:
            error, ms = decisions.measure(tdgame.load(name, "backgammon", depth=depth))
            row(f"`{name}`", str(depth), f"{error:.2f}", f"{ms:.3g} ms")


def unusual(starts=500, games=16):
    """Play from primes, back games, late hits, stacks and bear-offs, taking each side in turn."""
    heading("From unusual positions, against", "Points a game", "95% interval", "Games")
    ours, game = tdgame.load("pretrained", GAME), type(GAME)()
    for name in "gnubg", "sage":
        peer, rng, points = tdgame.load(name, GAME), np.random.default_rng(2027), []
        for number in range(starts):
            game.start = GAME.practice(rng)
            points.append(play_match(game, ours, peer, games, number).points_per_game)
        margin = Z * np.std(points) / np.sqrt(starts)
        row(f"`{name}`", f"{np.mean(points):+.3f}", f"±{margin:.3f}", f"{starts * games:,}")


def learning(decisions):
    heading("Trainer, on one core", "Seconds", "Games", "Error rate")
    sage, ours = list(sage_curve(decisions)), [our_run(decisions, s)[1] for s in OUR_SECONDS]
    minutes = [our_run(decisions, 60, seed=seed)[1] for seed in range(3)]
    for name, curve in ("Open Sage", sage), ("tdgame", ours + minutes):
        for seconds, games, error in curve:
            row(name, f"{seconds:.3g}", f"{games:,}", f"{error:.1f}")
    sage_seconds, _, sage_error = sage[-1]
    # The first budget from which every longer one is as good, so that luck earns nothing.
    behind = [seconds for seconds, _, error in ours if error > sage_error]
    enough = min(seconds for seconds in (*OUR_SECONDS, np.inf) if seconds > max(behind, default=0))
    print(f"\nTime to Open Sage's last figure: {enough} s, {sage_seconds / enough:.0f} times less.")
    median = statistics.median(error for _, _, error in minutes)
    print(f"Median of the three one-minute runs: {median:.1f}.")
    return {"Open Sage's trainer": sage, "tdgame": [*ours, (60, 0, median)]}


def draw(curves, decisions, file):
    with figure(file) as drawing:
        axes = drawing.subplots()
        for name in "tdgame", "Open Sage's trainer":
            seconds, _, errors = zip(*sorted(curves[name]), strict=True)
            axes.loglog(seconds, errors, marker="o", label=name)
        level = decisions.error_rate(tdgame.load("gnubg", GAME))
        axes.axhline(level, color="0.3", linestyle="--", label="GNU Backgammon, depth 0")
        axes.set_xticks([1, 10, 60, 600, 3600], ["1 s", "10 s", "1 min", "10 min", "1 h"])
        axes.set_yticks(ticks := [2, 3, 5, 10, 20, 50], map(str, ticks))
        axes.minorticks_off()
        axes.set(xlabel="training time × cores", ylabel="error rate (lower is better)")
        axes.set_title("Backgammon from random weights, by self-play alone")
        drawing.legend(loc="outside lower center", ncols=3, fontsize="small")


PARTS = ("players", "match", "unusual", "learning", "10m", "30m")
DEFAULT = Path(__file__).parents[1] / "tests" / "data" / "engine-moves.jsonl"


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, path_type=Path), default=DEFAULT)
@click.option("--only", "parts", type=click.Choice(PARTS), multiple=True, default=PARTS)
@click.option("--games", default=150_000, help="For each match against gnubg.")
@click.option("--plot", help="Draw strength against training time. Needs the part `learning`.")
def main(file, parts, games, plot):
    decisions = Decisions(file)
    if "players" in parts:
        players(decisions)
    if "match" in parts:
        print(f"\n`pretrained` against `gnubg`: {against_gnubg('pretrained', games)}", flush=True)
    if "unusual" in parts:
        unusual()
    curves = learning(decisions) if "learning" in parts else {}
    for minutes in (10, 30):
        if f"{minutes}m" in parts:
            agent, point = our_run(decisions, 60 * minutes, workers=2)
            curves.setdefault("tdgame", []).append(point)
            print(
                f"\n{minutes} minutes on two cores: {point[1]:,} games, error rate {point[2]:.2f}"
            )
            if minutes == 30:
                print(f"Against `gnubg`: {against_gnubg(agent, games)}")
    if plot and "learning" in parts:
        draw(curves, decisions, plot)


if __name__ == "__main__":
    main()
