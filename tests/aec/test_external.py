import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.spaces import Box, Discrete, MultiDiscrete
from pettingzoo.utils.wrappers import BaseWrapper

import tdgame
from tdgame.aec.actors import chooser
from tdgame.agents.td.action_values.trajectory import TrajectoryRecorder
from tdgame.core.errors import InputError
from tdgame.evaluation.external_match import play_pairs
from tdgame.lookup.tasks import find_task

THEIRS = "classic/tictactoe-v3"


class Nim(pettingzoo.AECEnv):
    """Take 1 to 3 of 10 stones, as actions 1 to 3, and win by taking the last."""

    def __init__(self, render_mode=None, actions=None, seats="ab", loser_gets=-1):
        self.metadata = {"name": "nim", "render_modes": ["ansi"]}
        self.render_mode, self.possible_agents = render_mode, list(seats)
        self._actions, self._loser_gets = actions or Discrete(3, start=1), loser_gets

    def observation_space(self, agent):
        return Discrete(11)

    def action_space(self, agent):
        return self._actions

    def reset(self, seed=None, options=None):
        self.agents, self.agent_selection, self.stones = ["a", "b"], "a", 10
        self.rewards, self._cumulative_rewards = dict.fromkeys("ab", 0), dict.fromkeys("ab", 0)
        self.terminations, self.truncations = dict.fromkeys("ab", False), dict.fromkeys("ab", False)
        self._tell()

    def observe(self, agent):
        return self.stones

    def step(self, action):
        if self.terminations[mover := self.agent_selection]:
            return self._was_dead_step(action)
        assert 1 <= action <= self.stones
        self.stones -= action
        self.agent_selection = other = "ab"[mover == "a"]
        self._cumulative_rewards[mover] = 0
        self.rewards[mover], self.rewards[other] = self.pay(action)
        self._accumulate_rewards()
        self.terminations = dict.fromkeys("ab", not self.stones)
        return self._tell()

    def pay(self, action):
        return (0, 0) if self.stones else (1, self._loser_gets)

    def render(self):
        return "|" * self.stones

    def _tell(self):
        self.infos = {seat: {"action_mask": np.arange(1, 4) <= self.stones} for seat in "ab"}


class Toll(Nim):
    """Nim in which taking three stones costs 5 points at once."""

    def pay(self, action):
        points = (not self.stones) - 5 * (action == 3)
        return points, -points


class Abrupt(Nim):
    def step(self, action):
        super().step(action)
        self.agents = self.agents if self.stones else []


class Misere(BaseWrapper):
    def last(self, observe=True):
        observation, reward, *rest = self.env.last(observe)
        return observation, -reward, *rest


class Kuhn(Nim):
    """Kuhn's poker: each sees only their own card of three, and passes (0) or bets (1)."""

    HISTORIES = ("", "0", "1", "01")

    def __init__(self):
        super().__init__(actions=Discrete(2))

    def observation_space(self, agent):
        return MultiDiscrete([3, len(self.HISTORIES) + 1])

    def reset(self, seed=None, options=None):
        super().reset()
        self.infos = {seat: {} for seat in "ab"}
        if seed is not None or not hasattr(self, "rng"):
            self.rng = np.random.default_rng(seed)
        self.cards, self.bets = dict(zip("ab", self.rng.permutation(3), strict=False)), ""

    def observe(self, agent):
        return np.array([self.cards[agent], [*self.HISTORIES, self.bets].index(self.bets)])

    def step(self, action):
        if self.terminations[mover := self.agent_selection]:
            return self._was_dead_step(action)
        self.bets, self.agent_selection = self.bets + str(action), "ab"[mover == "a"]
        higher = 1 if self.cards["a"] > self.cards["b"] else -1
        results = {"00": higher, "11": 2 * higher, "011": 2 * higher, "10": 1, "010": -1}
        points = results.get(self.bets, 0)
        self.rewards = {"a": points, "b": -points}
        self.terminations = dict.fromkeys("ab", bool(points))
        return self._accumulate_rewards()


class TugOfWar(Nim):
    """Both see the same knot. Action 1 moves it to a's end and 2 to b's, for a few turns."""

    def __init__(self):
        super().__init__(actions=Discrete(2, start=1))

    def observe(self, agent):
        return self.knot

    def reset(self, seed=None, options=None):
        self.knot, self.turns = 5, 4 + (seed or 0) % 2
        super().reset()
        self.agent_selection = "ab"[(seed or 0) // 2 % 2]

    def pay(self, action):
        self.knot, self.turns = self.knot + (1 if action == 1 else -1), self.turns - 1
        self.stones = 10 * bool(self.turns)
        points = 0 if self.turns else (self.knot - 5) * (-1 if self.agent_selection == "a" else 1)
        return points, -points

    def _tell(self):
        self.infos = {seat: {} for seat in "ab"}


class Lopsided(Nim):
    """Nim in which b sees a Box, and takes only one or two stones, as actions 0 and 1."""

    def observation_space(self, agent):
        return Discrete(11) if agent == "a" else Box(0, 10, (2,), np.int8)

    def action_space(self, agent):
        return Discrete(3, start=1) if agent == "a" else Discrete(2)

    def observe(self, agent):
        return self.stones if agent == "a" else np.array([self.stones, 0], np.int8)

    def step(self, action):
        super().step(action + 1 if action is not None and self.agent_selection == "b" else action)

    def _tell(self):
        super()._tell()
        self.infos["b"]["action_mask"] = self.infos["b"]["action_mask"][:2]


def open_spiel(name):
    return pytest.importorskip("shimmy").OpenSpielCompatibilityV0(game_name=name)


def takes(agent, stones):
    return agent.act(stones, {"action_mask": np.arange(1, 4) <= stones})


@pytest.mark.parametrize("learner", ["td", "td:layers=64-32", "q-learning"])
def test_it_learns_nim_with_its_masks_in_info(learner, tmp_path):
    agent = tdgame.train(Nim(), learner, episodes=4000, seed=0)
    agent.save(tmp_path / "nim.safetensors")
    for player in agent, tdgame.load(tmp_path / "nim.safetensors", task=Nim()):
        assert [takes(player, n) for n in (1, 2, 3, 5, 6, 7, 10)] == [1, 2, 3, 1, 2, 3, 2]
    with pytest.raises(InputError, match=r"act\(observation, info\)"):
        agent.act(5)
    with pytest.raises(InputError, match="Name that task again"):
        tdgame.load(tmp_path / "nim.safetensors")


@pytest.mark.parametrize("learner", ["td", "td:layers=32"])
@pytest.mark.parametrize("scale", [1e30, 1e-30])
def test_rewards_may_have_any_size(learner, scale, tmp_path):
    class Scaled(Nim):
        def pay(self, action):
            return [scale * points for points in super().pay(action)]

    tdgame.train(Scaled(), learner, episodes=300, seed=0).save(tmp_path / "nim.safetensors")
    scaled = tdgame.load(tmp_path / "nim.safetensors", task=Scaled()).model.tensors
    plain = tdgame.train(Nim(), learner, episodes=300, seed=0).model.tensors
    assert all(np.array_equal(scaled[name], plain[name]) for name in plain.keys() - {"stake"})


def test_seats_may_have_different_spaces():
    agent = tdgame.train(Lopsided(), episodes=1500, seed=0)
    assert takes(agent, 3) == 3
    assert agent.act(np.array([2, 0]), {"action_mask": [1, 1]}) == 1
    assert tdgame.evaluate(Lopsided(), agent, games=100, seed=0).value > 0.5


def test_seats_that_see_the_same_and_want_the_opposite_are_told_apart():
    agent = tdgame.train(env := TugOfWar(), episodes=1000, seed=0)
    assert [agent.act(5, agent=name) for name in "ab"] == [1, 2]
    env.reset(seed=2)
    assert agent.act(env.last()[0]) == 2
    with pytest.raises(InputError, match="whose turn"):
        agent.act(4)


def test_a_game_of_turns_may_claim_to_be_parallelizable():
    env = Nim()
    env.metadata["is_parallelizable"] = True
    assert takes(tdgame.train(env, episodes=300, seed=0), 3) == 3


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tic_tac_toe", "phantom_ttt_ir"])
def test_open_spiel_is_learned_and_its_repeated_reward_counts_once(name):
    agent = tdgame.train(open_spiel(name), episodes=800, seed=0)
    random = chooser(tdgame.load("random", agent.task), np.random.default_rng(0))
    results = [agent.task.play([chooser(agent, None), random], n).points for n in range(60)]
    assert set(results) <= {-1, 0, 1}
    assert np.mean(results) > 0.55  # the first seat gets 0.3 at random


def test_games_that_the_environment_truncates_are_reported():
    assert "cap" in tdgame.evaluate(open_spiel("kuhn_poker"), "random", games=10).note
    with pytest.raises(InputError, match="cuts off every random game"):
        tdgame.train(open_spiel("kuhn_poker"), episodes=10)


def test_rewards_during_the_game_count():
    agent = tdgame.train(Toll(), episodes=3000, seed=0)
    assert [takes(agent, stones) for stones in (1, 2, 4, 5, 7, 8, 10)] == [1, 2, 1, 2, 1, 2, 1]


def test_a_wrapper_is_learned_as_it_is():
    agent = tdgame.train(Misere(Nim()), episodes=3000, seed=0)
    assert [takes(agent, stones) for stones in (2, 3, 4, 6, 7, 8)] == [1, 2, 3, 1, 2, 3]


@pytest.mark.parametrize("learner", ["td", "q-learning"])
def test_with_hidden_cards_it_calls_with_the_best_and_folds_the_worst(learner):
    agent = tdgame.train(Kuhn(), learner, episodes=4000, seed=0)
    for bets in map(Kuhn.HISTORIES.index, ["1", "01"]):
        assert [agent.act(np.array([card, bets])) for card in (0, 2)] == [0, 1]
    match = tdgame.tournament(Kuhn(), [agent, "random"], games=2000, seed=0).pairs[0]
    assert match.points_per_game > 0.1


def test_an_observation_too_large_for_a_network_is_refused_with_the_limit():
    class Noisy(Nim):
        rng = np.random.default_rng(0)

        def observation_space(self, agent):
            return Box(0, 1, (4000,))

        def observe(self, agent):
            return self.rng.random(4000, np.float32)

    with pytest.raises(InputError, match="the limit is 3,000"):
        tdgame.train(Noisy(), episodes=10)


def test_returns_stop_at_exploration_and_a_game_that_was_cut_off_bootstraps():
    class Fixed:
        def values(self, pairs):
            return pairs[:, 0] / np.float32(10)

    recorder = TrajectoryRecorder()
    turns = [(0, [1, 2], 1), (1, [3], 0), (0, [4], 0), (1, [5, 6], 0), (0, [7], 0), (1, [8], 0)]
    for seat, values, chosen in turns:
        recorder.pay(seat, 1)
        recorder.decide(seat, np.array(values, np.int8)[:, None], chosen)
    pairs, returns = recorder.close().targets(Fixed(), lam=0.5, gamma=1)
    # The 4 was answered by exploring, and nothing is known of what followed the 7 and the 8.
    assert pairs[:, 0].tolist() == [2, 3, 5]
    assert returns[:, 0] == pytest.approx([1.4, 1.6, 1.8])


def test_the_same_seed_gives_the_same_model():
    a, b = (tdgame.train(THEIRS, episodes=200, seed=3).model.tensors for _ in range(2))
    assert all(np.array_equal(a[name], b[name]) for name in a)


def test_a_model_of_a_registered_object_loads_by_itself(tmp_path):
    tdgame.train(pettingzoo.make("aec", THEIRS), episodes=20).save(tmp_path / "t.safetensors")
    assert tdgame.load(tmp_path / "t.safetensors").task.name == THEIRS
    assert find_task(Misere(pettingzoo.make("aec", THEIRS))).name != THEIRS


@pytest.mark.parametrize("typed", ["Classic/TicTacToe_v3", " tictactoe-v3", "classic/tictactoe"])
def test_an_id_reads_as_people_type_it(typed):
    assert find_task(typed).name == THEIRS


def test_a_game_that_never_ends_is_cut_off():
    class Endless(Nim):
        def step(self, action):
            self.agent_selection = "ab"[self.agent_selection == "a"]

    game = find_task(Endless())
    random = tdgame.load("random", game)
    assert play_pairs(game, random, random, 2).cut_off == 2


def test_agents_that_replay_one_game_are_not_credited_with_many():
    agent = tdgame.train(Nim(), episodes=50, seed=0)
    match = play_pairs(agent.task, agent, agent, 100)
    assert (match.games, match.distinct_games) == (100, 1)


@pytest.mark.parametrize(
    ("make", "why"),
    [
        (lambda: Nim(seats="abc"), "has 3 players"),
        (lambda: Nim(actions=Box(0, 1)), "action space Box"),
        (lambda: Nim(loser_gets=0), "not zero-sum"),
        (lambda: Nim(loser_gets=-np.inf), "rewards must lie within"),
        (Abrupt, "without showing a and b the result"),
        (lambda: "classic/rps-v2", "at the same time"),
        (lambda: pettingzoo.make("parallel", "classic/rps-v2"), "at the same time"),
        (lambda: "classic/tictactoe-v2", "Did you mean classic/tictactoe-v3"),
    ],
)
def test_another_kind_of_environment_is_refused_with_the_reason(make, why):
    with pytest.raises(InputError, match=why):
        tdgame.train(make(), episodes=10)


def test_a_gymnasium_task_is_not_taken_for_a_game():
    assert find_task("FrozenLake-v1").kind == "gymnasium"
    assert find_task(gymnasium.make("FrozenLake-v1")).kind == "gymnasium"


@pytest.mark.parametrize(
    "command",
    [
        ("hint", THEIRS, "........."),
        ("solve", THEIRS),
        ("tournament", "classic/connect_four-v3", "mcts", "random", "--option", "screen_scaling=3"),
    ],
)
def test_what_needs_the_rules_says_so(cli, command):
    result = cli(*command)
    assert result.exit_code == 2
    assert "rules" in result.stderr


def test_train_play_and_tournament_work_from_the_command_line(cli):
    assert cli("train", THEIRS, "--episodes", 300).exit_code == 0
    assert (
        cli("tournament", THEIRS, "trained", "random", "--games", 20, "--workers", 1).exit_code == 0
    )
    assert "cannot search" in cli("play", THEIRS, "trained:depth=1").stderr
    played = cli("play", THEIRS, "--first", input="4\n4\nundo\nquit\n").stdout
    assert "'4' is not legal here" in played
    assert played.count("Legal actions: 0, 1, 2, 3, 4, 5, 6, 7, 8") == 2


def test_play_shows_the_environments_own_rendering(cli, monkeypatch):
    monkeypatch.setitem(pettingzoo.aec_registry, "my/nim-v0", pettingzoo.EnvSpec("my/nim-v0", Nim))
    played = cli("play", "my/nim-v0", "random", "--first", input="1\n" * 5).stdout
    assert "|" * 10 in played
    assert "You win" in played or "You lose" in played


def test_action_values_meet_afterstates_in_one_game():
    agent = tdgame.train("tictactoe", "q-learning", episodes=10_000, seed=0)
    assert tdgame.evaluate("tictactoe", agent, against="random", seed=0).value > 0.6
    assert tdgame.evaluate("tictactoe", agent).exact


@pytest.mark.slow
def test_by_default_it_loses_no_game_of_pettingzoos_tictactoe_to_random():
    agent = tdgame.train(THEIRS, seed=0)
    match = play_pairs(agent.task, agent, tdgame.load("random", THEIRS), 1000, seed=0)
    assert match.points.min() == 0
