"""A learner of the user's own, and the manual's pages about learners."""

import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import tdgame
from tdgame.core.run import Budget
from tdgame.core.settings import Settings

ROOT = Path(__file__).parents[2]
Q, TD = str(ROOT / "examples/q_learning.py"), str(ROOT / "examples/td_zero.py")


class Left(tdgame.Agent):
    def act(self, observation):
        return 0


class Counter(tdgame.EpisodeLearner):
    """Its episode number k has `length` steps, and each pays k."""

    Agent = Left
    defaults = {"length": 3, "lambda": 0.5}

    def initial_tensors(self):
        return {"episodes": np.zeros(1)}

    def episode(self):
        self.model.tensors["episodes"] += 1
        for _ in range(self.settings.length):
            yield self.model.tensors["episodes"][0]


def test_the_example_for_a_task_finds_the_optimal_path_and_repeats_with_its_seed():
    one, two = (tdgame.train("CliffWalking-v1", Q, episodes=400, seed=1) for _ in range(2))
    assert tdgame.evaluate("CliffWalking-v1", one, games=2).value == -13
    assert np.array_equal(one.model.tensors["q"], two.model.tensors["q"])


def test_the_example_for_a_game_becomes_unbeatable(countdown):
    agent = tdgame.train(countdown, TD, episodes=100, against="random", seed=0)
    assert tdgame.evaluate(countdown, agent).value == 0


def test_budgets_are_met_exactly_and_the_last_callback_comes_at_the_end():
    seen = []
    run = tdgame.train(
        "FrozenLake-v1", Counter, steps=10, on_progress=lambda it: seen.append(it.run.steps)
    ).model.run
    assert (run.steps, run.episodes, seen[0], seen[-1]) == (10, 3, 0, 10)
    assert tdgame.train("FrozenLake-v1", Counter, episodes=4, length=2).model.run.steps == 8


def test_a_slice_ends_between_episodes():
    def note(learner):
        seen.append(learner.run.steps % 3)

    seen = []
    tdgame.train("FrozenLake-v1", Counter, steps=30, on_progress=note)
    assert seen == [0] * 11


def test_an_episode_that_never_ends_is_measured_by_the_step():
    curve = tdgame.train("FrozenLake-v1", Counter, steps=5000, length=10**9).curve
    assert (curve.measure, set(curve.strength)) == ("reward a step", {1})


@pytest.mark.parametrize("episodes", [20, 2000])
def test_compare_plots_its_returns_beside_a_built_in_learners(episodes):
    mine, _ = tdgame.compare("FrozenLake-v1", Counter, "sarsa", runs=2, episodes=episodes).learners
    assert mine.learning.mean == pytest.approx(3 * (episodes + 1) / 2)
    assert (np.diff(mine.curves) > 0).all()


def test_a_learner_in_batches_needs_only_the_protocol():
    class Idle(tdgame.Learner):
        Options = Settings
        plan = classmethod(lambda cls, *given: (Settings(), Budget(3, "episodes")))
        load = classmethod(lambda cls, task, model, options: Left(task, Settings()))
        tensors = restore = lambda *given: {}

        def learn(self):
            self.run.episodes += 1

    found = tdgame.compare("FrozenLake-v1", Idle, "sarsa", runs=1, episodes=3)
    assert found.measure == "return without exploring"
    assert not found.learners[0].curves.any()


def test_its_models_play_and_resume_only_when_its_file_is_named(cli, tmp_path):
    def value(*agent):
        return json.loads(cli("evaluate", "tictactoe", *agent, "--json").stdout)["value"]

    agent = tdgame.train("tictactoe", TD, episodes=30, save=True)
    own = pytest.approx(agent.curve.strength[-1], abs=1e-6)
    assert value(TD) == value(f"{agent.file}:learner={TD}") == own
    assert value() == 0  # pretrained
    assert f"{agent.file}:learner={TD}" in cli("evaluate", "tictactoe", agent.file).stderr
    with pytest.raises(tdgame.InputError, match="Resume with that --agent"):
        tdgame.train("tictactoe", resume=agent.file)
    assert tdgame.train("tictactoe", TD, resume=agent.file, episodes=1).model.run.episodes == 31
    other = shutil.copy(TD, tmp_path)
    assert "is a learner" in cli("evaluate", "tictactoe", other).stderr


def test_a_class_can_stand_for_the_file(tmp_path):
    tdgame.train("FrozenLake-v1", Counter, episodes=2, out=tmp_path / "model")
    further = tdgame.train("FrozenLake-v1", Counter, episodes=1, resume=tmp_path / "model")
    assert further.model.tensors["episodes"] == 3
    assert isinstance(tdgame.load(tmp_path / "model", learner=Counter), Left)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("yield reward", "pass", "must yield"),
        ("Agent = Greedy", "", "must set Agent"),
        ("def initial_tensors", "def tensor", "must define initial_tensors"),
        ("settings.gamma", "settings.gama", "line 31"),
    ],
)
def test_a_mistake_in_a_learner_gets_one_line(cli, tmp_path, old, new, words):
    (tmp_path / "mine.py").write_text(Path(Q).read_text().replace(old, new))
    result = cli("train", "Taxi-v4", "--agent", tmp_path / "mine.py")
    assert result.exit_code == 2
    assert words in result.stderr.splitlines()[-1]


def test_the_manual_shows_the_examples_as_they_are():
    shown = re.findall("```python\n(.*?)```", (ROOT / "docs/learners.md").read_text("utf-8"), re.S)
    assert Path(Q).read_text().endswith(shown[0])
    assert (ROOT / "examples/td_zero.py").read_text().endswith(shown[1])


def test_show_draws_the_policy_of_an_agent_that_gives_its_values(cli):
    cli("train", "CliffWalking-v1", "--agent", Q, "--episodes", 300, "--seed", 0)
    (chart,) = tdgame.show(Q, "CliffWalking-v1").maps
    assert list(chart.symbols[2]) == ["→"] * 11 + ["↓"]  # along the edge
    assert "--task" in cli("show", Q).stderr


@pytest.mark.slow
@pytest.mark.parametrize("page", ["learners.md", "comparing.md"])
def test_the_manuals_commands_and_programs_run(page, cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    brief = {"train": ["--episodes", 100], "compare": ["--episodes", 20, "--runs", 2]}
    brief |= {"evaluate": ["--games", 2], "tournament": ["--games", 2]}
    text = (ROOT / "docs" / page).read_text("utf-8")
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text, re.S):
        if language == "python":
            exec(block, {"__name__": "manual"})
        for line in block.splitlines() if language == "console" else ():
            _, verb, *words = shlex.split(line)
            result = cli(verb, *words, *brief.get(verb, []), "--workers", 1)
            assert result.exit_code == 0, f"{line}\n{result.output}"
