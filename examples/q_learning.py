"""Q-learning (Sutton and Barto, section 6.5), for a task with numbered states such as Taxi-v4."""

import numpy as np

import tdgame


class Greedy(tdgame.Agent):
    def values(self, observation):
        return self.model.tensors["q"][observation]

    def act(self, observation):
        return int(self.values(observation).argmax())


class QLearning(tdgame.EpisodeLearner):
    Agent = Greedy
    defaults = {"alpha": 0.5, "gamma": 0.99, "epsilon": 0.1}

    def initial_tensors(self):
        return {"q": np.zeros((self.env.observation_space.n, self.env.action_space.n))}

    def episode(self):
        q, settings = self.model.tensors["q"], self.settings
        (state, _), over = self.env.reset(), False
        while not over:
            explores = self.rng.random() < settings.epsilon
            actions = np.flatnonzero(explores | (q[state] == q[state].max()))
            action = int(actions[self.rng.integers(len(actions))])
            after, reward, terminated, truncated, _ = self.env.step(action)
            target = reward if terminated else reward + settings.gamma * q[after].max()
            q[state, action] += settings.alpha * (target - q[state, action])
            state, over = after, terminated or truncated
            yield reward
