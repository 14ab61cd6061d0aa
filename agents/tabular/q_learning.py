"""Off-policy TD control, from Sutton and Barto's sections 6.5 and 6.7.

Each function is the body of the book's loop. The agent took the action `a` in the state `s`,
received the reward `r`, and is now in `s2`. Every value of a terminal state is 0. The next action
is chosen afterwards, ε-greedily from the new values.

These learn single-agent tasks. In a game for two, Q-learning is `td/action_values` with λ = 0.
"""

from tdgame.jit.compiler import inlined

from .action_values import LearnerState, Q, State, argmax_Q, max_Q, update


@inlined
def q_learning(agent: LearnerState, s: State, a: int, r: float, s2: State) -> None:
    """Q(S, A) ← Q(S, A) + α [R + γ max Q(S′, ·) − Q(S, A)]"""
    delta = r + agent.gamma * max_Q(agent, s2) - Q(agent, s, a)
    update(agent, s, a, delta)


@inlined
def double_q_learning(agent: LearnerState, s: State, a: int, r: float, s2: State) -> None:
    """Q₁(S, A) ← Q₁(S, A) + α [R + γ Q₂(S′, argmax Q₁(S′, ·)) − Q₁(S, A)]"""
    one = agent.now[0].coin  # which of the two tables is Q₁ at this step
    two = 1 - one
    best = argmax_Q(agent, s2, one)
    delta = r + agent.gamma * Q(agent, s2, best, two) - Q(agent, s, a, one)
    update(agent, s, a, delta, one)
