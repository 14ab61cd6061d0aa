"""Real processes, stopped by real signals."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest

import tdgame
from tdgame.storage.model import Model
from tdgame.training.loop import Interrupted

TABULAR = ["q-learning", "sarsa", "expected-sarsa", "double-q", "n-step-q", "n-step-sarsa"]
TABULAR += ["q-lambda", "sarsa-lambda", "monte-carlo"]
ROUTES = [
    ("tictactoe", "td"),
    ("backgammon", "td"),
    ("classic/tictactoe-v3", "td"),
    ("Taxi-v4", "q-learning"),
    ("MountainCar-v0", "sarsa-lambda"),
]
needs_signals = pytest.mark.skipif(os.name != "posix", reason="Windows cannot send these signals")


@contextmanager
def python(*arguments):
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize(("task", "learner"), [*ROUTES, *(("FrozenLake-v1", n) for n in TABULAR)])
def test_a_signal_stops_every_learner_after_its_current_slice(task, learner, number, tmp_path):
    slices, usual = [], signal.getsignal(number)

    def interrupt(running):
        slices.append(running.run.steps)
        if len(slices) == 3:
            signal.raise_signal(number)

    with pytest.raises(Interrupted):
        tdgame.train(task, learner, time="1m", out=tmp_path / "model", on_progress=interrupt)
    run = Model.read(tmp_path / "model").run
    assert len(slices) == 3
    assert run.steps >= slices[-1] > 0
    assert not run.finished
    assert signal.getsignal(number) == usual


@needs_signals
@pytest.mark.parametrize("nohup", [False, True])
def test_a_terminal_that_closes_signals_twice_and_loses_nothing(nohup, tmp_path):
    def hang_up(learner):
        signal.raise_signal(signal.SIGHUP)
        signal.raise_signal(signal.SIGHUP)

    before = signal.signal(signal.SIGHUP, signal.SIG_IGN if nohup else signal.SIG_DFL)
    with suppress(Interrupted):
        tdgame.train("Taxi-v4", steps=5000, out=tmp_path / "model", on_progress=hang_up)
    signal.signal(signal.SIGHUP, before)
    assert Model.read(tmp_path / "model").run.finished == nohup


def test_a_signal_in_the_last_slice_is_not_ignored():
    def interrupt(learner):
        if not learner.run.steps:
            signal.raise_signal(signal.SIGTERM)

    with pytest.raises(Interrupted) as stopped:
        tdgame.train("Taxi-v4", steps=1, on_progress=interrupt)
    assert stopped.value.agent.model.run.finished


def test_a_callback_that_fails_does_not_lose_the_run(tmp_path):
    def fail(learner):
        assert learner.run.steps < 1000

    with pytest.raises(AssertionError):
        tdgame.train("Taxi-v4", steps=9000, out=tmp_path / "model", on_progress=fail)
    assert Model.read(tmp_path / "model").run.steps >= 1000


@needs_signals
@pytest.mark.slow
@pytest.mark.parametrize(("task", "learner"), ROUTES)
def test_the_command_saves_and_exits_when_it_is_told_to_stop(task, learner, tmp_path):
    file, number = tmp_path / "model", signal.SIGINT if learner == "td" else signal.SIGTERM
    arguments = ["--agent", learner, "--time", "1m", "--checkpoint", "0.3s", "--out", file]
    with python("-m", "tdgame", "train", task, *arguments, "--json") as process:
        while not file.exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(number)
        summary = json.loads(process.stdout.read())
        assert process.wait() == 130
    assert not summary["finished"]
    assert summary["steps"] == Model.read(file).run.steps > 0


# A fork for each kill spares 50 start-ups. Saving after every slice, the run is often mid-write.
_KILLABLE = """
import itertools, os, sys, tdgame
task, learner, file = sys.argv[1:]
task = tdgame.train(task, learner, episodes=20, workers=1).task
while sys.stdin.readline():
    if child := os.fork():
        os.waitpid(child, 0)
        print("dead", flush=True)
        continue
    begin = {"resume": file} if os.path.exists(file) else {"time": "1h", "out": file}
    slices = itertools.count()
    def report(learner):
        if next(slices) == 2:  # by now it has saved some progress of its own
            print(os.getpid(), flush=True)
    begin |= {"workers": 1, "save": True, "checkpoint": "0.000001"}
    tdgame.train(task, learner, on_progress=report, **begin)
"""


@needs_signals
@pytest.mark.slow
@pytest.mark.parametrize(("task", "learner"), [*ROUTES[::2], ROUTES[3], ("nannon", "td:layers=16")])
def test_after_a_kill_at_any_moment_the_checkpoint_loads_and_resumes(task, learner, tmp_path):
    file, rng, steps = tmp_path / "model", random.Random(0), [0]
    command = [sys.executable, "-c", _KILLABLE, task, learner, file]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as parent:
        for _ in range(10):
            print("start", file=parent.stdin, flush=True)
            run = int(parent.stdout.readline())
            time.sleep(rng.uniform(0, 0.4))
            os.kill(run, signal.SIGKILL)
            assert parent.stdout.readline() == "dead\n"
            steps.append(tdgame.load(file).model.run.steps)
    assert steps == sorted(set(steps))
    assert tdgame.train(task, resume=file, episodes=2, workers=1).model.run.steps > steps[-1]
    assert {path.name for path in tmp_path.glob("[!.]*")} <= {"model", "home"}


@needs_signals
def test_worker_processes_end_when_their_parent_is_killed():
    script = (
        "import time; from tdgame.parallel.pool import parallel_map\n"
        "for _ in parallel_map(time.sleep, [0, 90, 90], 2, processes=True): print(flush=True)"
    )
    with python("-c", script) as process:
        assert process.stdout.readline() == "\n"
        process.kill()
        process.communicate(timeout=60)  # its output closes only once the workers are gone
