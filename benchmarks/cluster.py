"""What Ray costs beside local workers, and from that, how many workers a network can use.

python benchmarks/cluster.py [--games N]
"""

import math
import pickle
import time
from collections import Counter
from unittest.mock import patch

import click
from loopback import two_nodes

import tdgame
from tdgame.agents.values.network_value import LARGEST_BATCH
from tdgame.parallel.pool import WorkerPool

WORKERS = 2
NETWORKS = {"128-64-32": 2048, "256-128-64": 4096}  # with the batch that each has by default
LINKS = {"1 Gbit/s": 1e9 / 8, "10 Gbit/s": 1e10 / 8}  # in bytes a second


def train(layers, games, cluster=None):
    """Return the model, and a tally of the pool's calls, their seconds and one worker's bytes."""
    tally, each = Counter(), WorkerPool.each

    def counted(pool, method, jobs, *common):
        began = time.perf_counter()
        results = each(pool, method, jobs, *common)
        if common:  # not the initialiser
            tally.update({method.__name__: 1, "waited": time.perf_counter() - began})
            if method.__name__ == "gradient" and tally["gradient"] <= 20:
                down, up = (len(pickle.dumps(part)) for part in (common, results[0]))
                tally.update(down=down, up=up, weighed=1)
        return results

    plan = {"layers": layers, "batch": NETWORKS[layers], "episodes": games, "seed": 0}
    with patch.object(WorkerPool, "each", counted):
        return tdgame.train("backgammon", workers=WORKERS, cluster=cluster, **plan).model, tally


def compare(layers, games, address):
    (here, tally), (there, _) = train(layers, games), train(layers, games, address)
    same = all((there.tensors[name] == weights).all() for name, weights in here.tensors.items())
    steps, local, remote = tally["gradient"], here.run.seconds, there.run.seconds
    down, up = tally["down"] / tally["weighed"], tally["up"] / tally["weighed"]

    # A step with n workers takes work / n + serial + n × cost, which is least at √(work / cost).
    work = LARGEST_BATCH * WORKERS * tally["waited"] / here.run.steps
    serial = (local - tally["waited"]) / steps
    overhead = max(remote - local, 0) / (steps + tally["collect"])
    cells = [layers, f"{local:.1f} s", f"{remote:.1f} s", "yes" if same else "no"]
    cells += [f"{overhead * 1000:.1f} ms", f"{down / 1000:,.0f} kB", f"{up / 1000:,.0f} kB"]
    for speed in LINKS.values():
        cost = overhead / WORKERS + up / speed + down / speed / 8  # at 8 workers to a machine
        best = max(1, round(math.sqrt(work / cost)))
        cells.append(f"{best} ({(work + serial) / (work / best + serial + best * cost):.1f}×)")
    return cells


def tournament(games, cluster=None):
    began = time.perf_counter()
    agents = ["pretrained", "pretrained"]
    tdgame.tournament("backgammon", agents, games=games, seed=0, workers=WORKERS, cluster=cluster)
    return time.perf_counter() - began


@click.command(help=__doc__)
@click.option("--games", default=15_000, help="For each training run and tournament.")
def main(games):
    headers = ["Network", "2 threads", "2 Ray nodes", "Same model", "Overhead a step"]
    headers += ["Weights out, a machine", "Gradient back, a worker"]
    headers += [f"Best workers (speed-up), {link}" for link in LINKS]
    print("|", " | ".join(headers), "|\n" + "| --- " * len(headers) + "|")
    with two_nodes() as cluster:
        for layers in NETWORKS:
            print("|", " | ".join(compare(layers, games, cluster.address)), "|", flush=True)
        tournament(2)  # compiles
        local, remote = tournament(games), tournament(games, cluster.address)
    print("\nThe last two columns are estimates from the others, for one worker as the unit.")
    print(
        f"A tournament of {games:,} games takes {local:.1f} s on threads, and {remote:.1f} s "
        "on Ray with its workers' start-up."
    )


if __name__ == "__main__":
    main()
