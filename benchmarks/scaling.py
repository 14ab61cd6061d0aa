"""How training scales: measured on two cores, and from the measured terms estimated for more.

\b
python benchmarks/scaling.py cores
python benchmarks/scaling.py cluster   # pip install ".[ray]"
"""

import pickle
from collections import Counter
from multiprocessing import active_children
from time import perf_counter, process_time, thread_time
from unittest.mock import patch

import click
from loopback import two_nodes

import tdgame
from tdgame.agents.td import learner
from tdgame.parallel import pool

GIGABIT, WORKERS_A_MACHINE = 1e9 / 8, 8  # bytes a second
main = click.Group(help=__doc__)


def train(game, **plan):
    """Return the model, and a tally of this process's time in the rounds and in its own worker."""
    tally, learn, call = Counter(), learner.Td.learn, pool._LocalWorker.call

    def timed_round(self):
        began = process_time()
        learn(self)
        tally.update(rounds=1, processor=process_time() - began)
        tally["children"] = len(active_children())
        tally["bytes"] = tally["bytes"] or len(pickle.dumps(self.value.weights))

    def timed_call(self, *arguments, **keywords):
        began = thread_time()
        result = call(self, *arguments, **keywords)
        tally.update(work=thread_time() - began)
        return result

    def forget_warm_up(_):
        if not tally["rounds"]:
            tally.clear()

    with (
        patch.object(learner.Td, "learn", timed_round),
        patch.object(pool._LocalWorker, "call", timed_call),
    ):
        model = tdgame.train(game, seed=0, on_progress=forget_warm_up, **plan).model
    return model, tally


@main.command()
@click.option("--game", "games", multiple=True, default=["backgammon", "othello"])
@click.option("--time", default="20s")
def cores(games, time):
    """Two workers against one, and the share of the work that only the parent can do."""
    print("| Game | Moves a second, 1 worker | 2 workers | Ratio | Serial share at 16 workers |")
    print("| --- " * 5 + "|")
    for game in games:
        (one, _), (two, tally) = (train(game, time=time, workers=n) for n in (1, 2))
        slow, fast = (model.run.steps / model.run.seconds for model in (one, two))
        # All that the parent does beside its own worker is counted again for each further child.
        serial = 15 * (tally["processor"] - tally["work"])
        share = f"{serial / (serial + 16 * tally['work']):.1%}" if tally["children"] else "threads"
        print(f"| {game} | {slow:,.0f} | {fast:,.0f} | {fast / slow:.2f} | {share} |")


@main.command()
@click.option("--games", default=2000)
@click.option("--workers", default=32, help="For the estimate.")
def cluster(games, workers):
    """Train the shipped backgammon network further, here and on two Ray nodes of this machine."""
    plan = {"resume": tdgame.load("pretrained", "backgammon").file, "episodes": games, "workers": 2}
    here, tally = train("backgammon", **plan)
    with two_nodes() as nodes:
        there, _ = train("backgammon", cluster=nodes.address, **plan)
        began = perf_counter()
        tdgame.tournament("backgammon", ["pretrained"] * 2, games=games, cluster=nodes.address)
        print(f"A tournament of {games:,} games on Ray took {perf_counter() - began:.1f} s.")
    before = tdgame.load(plan["resume"]).model.run.seconds
    local, remote = ((model.run.seconds - before) / tally["rounds"] for model in (here, there))
    work = tally["work"] / tally["rounds"] / 2  # so short a run has threads, and times both
    overhead = max(remote - work, 0)  # Ray's, the merge, and waiting for the slower worker
    wire = (workers + workers / WORKERS_A_MACHINE) * tally["bytes"] / GIGABIT
    longer = learner.round_length(workers) * work
    speed_up = workers * longer / (longer + wire + overhead * workers / 2)
    same = all((there.tensors[name] == weights).all() for name, weights in here.tensors.items())
    print(f"The same model as local workers: {same}. Weights: {tally['bytes'] / 1e6:.2f} MB.")
    print(f"A round: {work:.3f} s of work, {local:.3f} s here and {remote:.3f} s on Ray.")
    print(f"Estimate for {workers} workers at 1 Gbit/s: {speed_up:.1f} times one worker.")


if __name__ == "__main__":
    main()
