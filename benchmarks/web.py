"""How long the browser board waits for the best level and for the tutor, and how the levels rank.

python benchmarks/web.py [GAME...]
"""

import json
import re
import subprocess
import sys
from time import perf_counter
from urllib.request import ProxyHandler, build_opener

import numpy as np

import tdgame
from tdgame.api.play import find_opponent
from tdgame.plugins.registry import find_game
from tdgame.session.levels import LEVELS

GAMES = ["tictactoe", "connect-four", "othello", "nannon", "hypergammon", "backgammon"]
MOVES, MATCH = 150, 2000


def time_answers(address, game):
    """Play the tutor's hints. Return the opponent, and the milliseconds of each kind of request."""
    opener, times = build_opener(ProxyHandler({})), {"move": [], "advice": []}

    def ask(path, **body):
        began = perf_counter()
        with opener.open(address + path, json.dumps(body).encode()) as response:
            answer = json.load(response)
        times.setdefault(path.split("/")[-1], []).append(1000 * (perf_counter() - began))
        return answer

    view, rng = ask("sessions", game=game, opponent="best"), np.random.default_rng(0)
    while len(times["move"]) < MOVES:
        session, version = f"sessions/{view['id']}", view["version"]
        if hints := ask(f"{session}/advice", version=version).get("hints"):
            view = ask(
                f"{session}/move", version=version, steps=rng.choice(hints[:2])["ply"]["steps"]
            )
        else:
            view = ask(f"{session}/rematch", version=version)
    return view["players"][1]["title"], times


def print_latencies(games):
    command = [sys.executable, "-m", "tdgame", "play", games[0], "--web", "--no-browser"]
    began = perf_counter()
    with subprocess.Popen([*command, "--port=0", "--seed=0"], stdout=subprocess.PIPE) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline().decode())[0]
            print(f"The server was ready after {perf_counter() - began:.1f} s.\n")
            print("| Game | Opponent | Answer, median | Slowest | Tutor, median | Slowest |")
            print("| --- | --- | --- | --- | --- | --- |")
            for game in games:
                opponent, times = time_answers(address, game)
                cells = [
                    f"{f(times[k]):.0f} ms" for k in ("move", "advice") for f in (np.median, max)
                ]
                print("|", " | ".join([game, opponent, *cells]), "|")
        finally:
            server.terminate()


def print_levels(games):
    levels = [level for level, share in LEVELS.items() if share]
    print(f"\nPoints a game against the same model without errors, over {MATCH:,} games:\n")
    print("|", " | ".join(["Game", "random", *levels]), "|")
    print("| --- " * (2 + len(levels)) + "|")
    for name in games:
        players = [find_opponent(find_game(name), level=level) for level in levels]
        cells = [name]
        for player in ["random", *players]:
            result = tdgame.tournament(name, [player, players[0].evaluator], games=MATCH, seed=0)
            cells.append(f"{result.pairs[0].points_per_game:+.2f}")
        print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    print_latencies(sys.argv[1:] or GAMES)
    print_levels(sys.argv[1:] or GAMES)
