"""The cube and the score, beside GNU Backgammon (the program) and Open Sage (the extra `peers`).

All times are processor time on one core, without start-up.
"""

import json
import re
import time
from pathlib import Path

import click
import numpy as np
from gnubg_program import gnubg

import tdgame
from tdgame.agents.peers.sage import board_of, stakes_of
from tdgame.cube.decision import CubeDecision
from tdgame.cube.rules import Cube
from tdgame.evaluation.statistics import Z
from tdgame.plugins.registry import find_game
from tdgame.search.simulate import sample_states

GAME = find_game("backgammon")
FILE = click.Path(exists=True, path_type=Path)


@click.group(help=__doc__)
def main():
    pass


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells):
    row(*cells)
    row(*["---"] * len(cells))


def read(file, count):
    lines = [json.loads(line) for line in file.read_text().splitlines()]
    return [lines[at] for at in np.linspace(0, len(lines) - 1, count or len(lines)).astype(int)]


def clocked(function, *arguments, **keywords):
    began = time.process_time()
    return function(*arguments, **keywords), time.process_time() - began


def ask_gnubg(positions, settings, commands):
    """Return its output for each position, and the time beyond that of setting them up."""
    setup = f"set player 0 human\nset display off\nnew game\n{settings}"
    _, idle = gnubg(setup + "".join(f"set gnubgid {one}\n" for one in positions))
    output, seconds = gnubg(setup + "".join(f"set gnubgid {one}\n{commands}" for one in positions))
    return output.split("Setting GNUbg ID")[1:], seconds - idle


def ask_tdgame(name, depth, positions):
    """Ask for one position at a time, as a user would."""
    agent = tdgame.load(name, GAME, depth=depth)
    tdgame.hint(GAME, positions[0], agent=agent)
    return clocked(lambda: [tdgame.hint(GAME, one, agent=agent) for one in positions])


def hint_settings(depth):
    return "".join(
        f"set evaluation {kind} evaluation plies {depth}\n" for kind in ("chequer", "cubedecision")
    )


def gnubg_cube(text):
    names = "No (?:re)?double", "(?:Re)?double, take"
    no_double, take = (re.findall(rf"\d\. {name} +(\S+)", text, re.I)[-1] for name in names)
    return CubeDecision(float(no_double), float(take), 1.0)


@main.command()
@click.argument("file", type=FILE)
@click.option("--count", default=0, help="Use only so many.")
@click.option("--sage", is_flag=True, help="Also Open Sage, which takes a minute or two.")
def decisions(file, count, sage):
    """Cube decisions: lines with position, no_double, double_take and double_pass."""
    lines = read(file, count)
    positions = [line["position"] for line in lines]
    truths = [CubeDecision(x["no_double"], x["double_take"], x["double_pass"]) for x in lines]

    def report(name, depth, found, seconds):
        losses = [
            truth.doubler_loss(own.doubles) + truth.taker_loss(own.takes)
            for truth, own in zip(truths, found, strict=True)
        ]
        row(name, depth, f"{1000 * np.mean(losses):.2f}", f"{1000 * seconds / len(lines):.2f} ms")

    heading("Engine", "Depth", "Error rate", "Time a decision")
    for depth in 0, 2:
        for name, agent in [("tdgame", "pretrained"), ("Open Sage", "sage")][: 1 + sage]:
            hints, seconds = ask_tdgame(agent, depth, positions)
            report(name, depth, [hint.cube for hint in hints], seconds)
        texts, seconds = ask_gnubg(positions, hint_settings(depth), "hint\n")
        report("GNU Backgammon", depth, map(gnubg_cube, texts), seconds)


@main.command()
@click.argument("file", type=FILE)
@click.option("--count", default=0, help="Use only so many.")
@click.option("--alone", is_flag=True, help="Leave out GNU Backgammon.")
def moves(file, count, alone):
    """Moves at a score: lines with position, dice and loss. An unlisted move loses the most."""
    lines, notation = read(file, count), GAME.notation
    asked = [notation.read_line(f"{line['position']} {line['dice']}") for line in lines]
    positions = [notation.write_id(one.state, one.cube, one.roll) for one in asked]

    def report(name, depth, chosen, seconds):
        losses = [
            line["loss"].get(after, max(line["loss"].values()))
            for line, after in zip(lines, chosen, strict=True)
        ]
        row(name, depth, f"{1000 * np.mean(losses):.2f}", f"{1000 * seconds / len(lines):.2f} ms")

    def gnubg_move(one, text):
        move = re.search(r" 1\. \w+ \d-ply +(.*?) +Eq\.", text)[1]
        after = GAME.rules.moves(one.state, one.roll).after
        return notation.write_position(after[notation.read_move(one.state, one.roll, move)])

    heading("Engine", "Depth", "Error rate", "Time a decision")
    for depth in 0, 2:
        hints, seconds = ask_tdgame("pretrained", depth, positions)
        report("tdgame", depth, [hint.moves[0].after for hint in hints], seconds)
        if not alone:
            texts, seconds = ask_gnubg(positions, hint_settings(depth), "hint 1\n")
            report("GNU Backgammon", depth, map(gnubg_move, asked, texts), seconds)


@main.command()
@click.option("--against", default="gnubg")
@click.option("--games", default=50_000, help="For money.")
@click.option("--matches", default=8_000, help="To 7 points.")
def play(against, games, matches):
    """Tournaments at depth 0, in which each engine handles the cube by its own logic."""
    heading(f"Against `{against}`", "Result", "95% interval")
    for stakes in {"cube": True, "games": games}, {"match": 7, "games": matches}:
        if stakes["games"]:
            result = tdgame.tournament(GAME, ["pretrained", against], seed=0, workers=1, **stakes)
            pair = result.pairs[0]
            figure = f"{result.written(pair.points_per_game)} {result.measure}"
            row(result.heading, figure, " to ".join(map(result.written, pair.interval)))


def our_rollouts(positions, depth, games):
    agent = tdgame.load("pretrained", GAME, depth=depth)
    tdgame.rollout(GAME, positions[0], agent=agent, games=10)
    for position in positions:
        found, seconds = clocked(
            tdgame.rollout, GAME, position, agent=agent, games=games, seed=0, workers=1
        )
        intervals = [found.cube_intervals[key] for key in ("no_double", "double_take")]
        yield seconds, [(high - low) / 2 / Z for low, high in intervals]


def sage_rollouts(positions, depth, games):
    import bgsage

    for position in map(GAME.notation.read_position, positions):
        engine = bgsage.BgBotAnalyzer(
            eval_level="rollout", n_trials=games, decision_ply=depth + 1, parallel_threads=1
        )
        found, seconds = clocked(
            engine.cube_action, board_of(position.state), **stakes_of(position.cube)
        )
        yield seconds, [found.equity_nd_se, found.equity_dt_se]


def gnubg_rollouts(positions, depth, games):
    settings = hint_settings(0) + f"set rollout trials {games}\nset rollout seed 0\n"
    settings += f"set rollout chequerplay plies {depth}\nset rollout cubedecision plies {depth}\n"
    for position in positions:
        (text,), seconds = ask_gnubg([position], settings, "hint\nanalyse rollout cube\nhint\n")
        yield seconds, list(map(float, re.findall(r"CF +([\d.]+)\]", text)))


@main.command()
@click.argument("file", type=FILE)
@click.option("--count", default=12, help="Positions, spread over the file.")
@click.option("--depth", default=0)
@click.option("--games", default=72)
def rollouts(file, count, depth, games):
    """Roll cube decisions out to the end, each engine with its own variance reduction."""
    positions = [line["position"] for line in read(file, count)]
    heading("Engine", "Time a game", "Deviation of a game", "Time to ±0.01", "Against tdgame")
    ours = None
    engines = {"tdgame": our_rollouts, "GNU Backgammon": gnubg_rollouts, "Open Sage": sage_rollouts}
    for name, engine in engines.items():
        seconds, errors = map(np.array, zip(*engine(positions, depth, games), strict=True))
        variances = (errors**2).mean(axis=1)
        needed = (seconds * variances * (Z / 0.01) ** 2).mean()
        ours = ours or needed
        figures = (
            f"{1000 * seconds.mean() / games:.1f} ms",
            f"{np.sqrt(variances.mean() * games):.2f}",
        )
        row(name, *figures, f"{needed:.0f} s", f"{needed / ours:.1f} times")


@main.command()
@click.option("--count", default=150, help="Positions.")
@click.option("--games", default=360)
@click.option("--agent", default="pretrained")
def coverage(count, games, agent):
    """How often a rollout's 95% interval holds the exact equity, in two-checker hypergammon."""
    game = find_game("hypergammon-2")
    states = np.random.default_rng(0).choice(np.unique(sample_states(game), axis=0), count, False)
    heading("Played by", "Intervals", "Hold the exact equity", "Mean half width")
    held, widths = [], []
    for seed, state in enumerate(states):
        position = game.notation.write_id(state, Cube())
        exact = tdgame.hint(game, position, agent="perfect").cube
        found = tdgame.rollout(game, position, agent=agent, games=games, seed=seed, workers=1)
        for key in "no_double", "double_take":
            low, high = found.cube_intervals[key]
            held.append(low <= getattr(exact, key) <= high)
            widths.append((high - low) / 2)
    row(f"`{agent}`", len(held), f"{np.mean(held):.1%}", f"{np.mean(widths):.3f}")


if __name__ == "__main__":
    main()
