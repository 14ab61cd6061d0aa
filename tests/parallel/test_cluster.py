"""The slow tests start a real Ray cluster of two nodes on loopback, and stop it."""

import importlib.util
import json
import os
import socket
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import pytest
from loopback import two_nodes

import tdgame
from tdgame.core.errors import InputError, TdgameError
from tdgame.parallel import cluster as ray_workers
from tdgame.parallel.pool import WorkerPool, parallel_map

TRAIN = ["train", "nannon", "--agent", "td:layers=16", "--episodes", 10]
needs_ray = pytest.mark.skipif(
    not (importlib.util.find_spec("ray") or os.environ.get("CI")), reason="Ray is not installed."
)


def refusal(cli, *command):
    result = cli(*command)
    (line,) = result.stderr.splitlines()
    assert result.exit_code == 2
    return line


@pytest.fixture
def port():
    """A port on which nothing listens until the test says so."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held, f"127.0.0.1:{held.getsockname()[1]}"


def test_without_ray_the_message_has_the_install_command(cli, port, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    assert "pip install ray" in refusal(cli, *TRAIN, "--cluster", port[1])


@needs_ray
@pytest.mark.parametrize("address", ["auto", "6379", ":6379", "127.0.0.1:99999", "127.0.0.1:x"])
def test_a_malformed_address_is_refused(cli, address):
    assert "is not HOST:PORT" in refusal(cli, *TRAIN, "--cluster", address)


@needs_ray
@pytest.mark.parametrize("workers", [[], ["--workers", 1]])
@pytest.mark.parametrize(
    "command",
    [TRAIN, ["tournament", "nannon", "random", "random"], ["compare", "Taxi-v4", "sarsa"]],
    ids=lambda command: command[0],
)
def test_a_closed_port_gets_one_line(cli, port, command, workers):
    assert "No Ray cluster answers" in refusal(cli, *command, *workers, "--cluster", port[1])


@needs_ray
def test_a_silent_port_gets_one_line(cli, port, monkeypatch):
    assert 2 * ray_workers._TIMEOUT < 30
    monkeypatch.setattr(ray_workers, "_TIMEOUT", 0.1)
    port[0].listen()
    assert "timed out" in refusal(cli, *TRAIN, "--cluster", port[1])


@needs_ray
def test_a_web_servers_port_gets_one_line(cli, port):
    def answer():
        with port[0].accept()[0] as line:
            line.recv(100)
            line.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    port[0].listen()
    threading.Thread(target=answer, daemon=True).start()
    assert "something else is on that port" in refusal(cli, *TRAIN, "--cluster", port[1])


def test_machines_get_workers_in_proportion_to_their_cores():
    cores = {"head": {}, "small": {"CPU": 2.0}, "large": {"CPU": 6.0}, "dead": {"CPU": 8.0}}
    nodes = [{"NodeID": n, "Resources": r, "Alive": n != "dead"} for n, r in cores.items()]
    assert Counter(ray_workers._assign_machines(nodes, 4)) == {"small": 1, "large": 3}
    assert Counter(ray_workers._assign_machines(nodes, 8)) == {"small": 2, "large": 6}
    assert Counter(ray_workers._assign_machines(nodes, 16)) == {"small": 4, "large": 12}
    assert ray_workers._assign_machines(nodes[:1], 2) == ["head", "head"]


@needs_ray
@pytest.mark.slow
class TestOnTwoNodes:
    @pytest.fixture(scope="class")
    @staticmethod
    def cluster():
        with two_nodes() as nodes:
            yield nodes

    def test_the_cluster_trains_the_same_model_as_local_workers(self, cluster):
        plan = {"episodes": 400, "seed": 1, "layers": "16"}
        there = tdgame.train("backgammon", cluster=cluster.address, **plan).model
        here = tdgame.train("backgammon", workers=2, **plan).model
        assert there.run.workers == 2
        assert "scout.0" in there.tensors
        np.testing.assert_equal(there.tensors, here.tensors)

    @pytest.mark.parametrize(
        "command",
        [
            "tournament nannon pretrained perfect random --games 200",
            "tournament ./pig.py ./hold_at.py random --games 20",
            "compare FrozenLake-v1 sarsa q-learning --runs 4 --episodes 200",
        ],
    )
    def test_results_do_not_depend_on_the_cluster(self, cluster, cli, command, monkeypatch):
        untimed = dict.fromkeys(["seconds", "seconds_a_move"])

        def result(*where):
            printed = cli(*command.split(), "--seed", 1, "--json", *where)
            assert printed.exit_code == 0, printed.stderr
            return json.loads(printed.stdout, object_hook=lambda found: found | untimed)

        monkeypatch.chdir(Path(__file__).parents[2] / "examples")
        assert result("--cluster", cluster.address) == result("--workers", 1)

    def test_workers_fill_both_nodes_evenly_though_the_cores_are_taken(self, cluster):
        def whereabouts(worker):
            import ray
            from threadpoolctl import threadpool_info

            threads = {pool["num_threads"] for pool in threadpool_info()}
            return ray.get_runtime_context().get_node_id(), threads

        with ExitStack() as pools:  # several, since a random choice is even half of the time
            for size, shares in [(2, [1, 1])] * 5 + [(3, [1, 2])]:
                pool = pools.enter_context(closing(WorkerPool(np.zeros, size, cluster.address)))
                nodes, threads = zip(*pool.each(whereabouts, [()] * size), strict=True)
                assert sorted(Counter(nodes).values()) == shares
                assert threads == ({1},) * size

    def test_a_job_is_done_again_if_its_worker_dies(self, cluster, tmp_path):
        def square(number):
            if number == 3 and not (tmp_path / "died").exists():
                (tmp_path / "died").touch()
                os._exit(1)
            return number**2

        assert list(parallel_map(square, range(6), 2, cluster.address)) == [0, 1, 4, 9, 16, 25]
        assert (tmp_path / "died").exists()

    def test_a_jobs_own_error_arrives_as_it_was(self, cluster):
        def fail(job):
            raise InputError("One line.")

        with pytest.raises(InputError, match=r"\AOne line\.\Z"):
            list(parallel_map(fail, [1], 1, cluster.address))

    def test_a_job_that_kills_every_worker_fails_in_the_end(self, cluster):
        with pytest.raises(TdgameError, match="keep dying"):
            list(parallel_map(os._exit, [1], 1, cluster.address))

    def test_training_survives_a_workers_death(self, cluster, monkeypatch, caplog):
        each, rounds = WorkerPool.each, []

        def each_but_kill(pool, method, jobs, *common):
            rounds.extend([method] * (method.__name__ == "train"))
            if method.__name__ == "train" and len(rounds) == 3:  # past the warm-up
                import ray

                ray.kill(pool._workers[1]._actor)
                with pytest.raises(ray.exceptions.RayActorError):
                    while True:
                        pool._workers[1]._call(id)
            return each(pool, method, jobs, *common)

        plan = {"layers": "16", "alpha": 0.05, "episodes": 3000, "seed": 1, "workers": 2}
        undisturbed = tdgame.evaluate("nannon", tdgame.train("nannon", **plan)).value
        monkeypatch.setattr(WorkerPool, "each", each_but_kill)
        agent = tdgame.train("nannon", cluster=cluster.address, **plan)
        assert caplog.text.count("A worker died") == 1
        assert agent.model.run.episodes == 3000
        # Seeds differ by about 0.02, and an untrained network is 0.4 worse.
        assert tdgame.evaluate("nannon", agent).value > undisturbed - 0.08

    # Last, because it leaves one node.
    def test_training_survives_the_loss_of_a_machine(self, cluster, caplog):
        def unplug(learner):
            if learner.run.episodes > 100 and cluster.worker_nodes:
                import ray

                cluster.remove_node(*cluster.worker_nodes, allow_graceful=False)
                # Its worker lingers for a moment, in which so short a run could end.
                with pytest.raises(ray.exceptions.RayActorError):
                    for worker in learner._pool._workers * 600:
                        worker._call(id)
                        time.sleep(0.05)

        plan = {"layers": "16", "episodes": 1000, "cluster": cluster.address}
        assert tdgame.train("nannon", on_progress=unplug, **plan).model.run.episodes == 1000
        assert "A worker died" in caplog.text
