"""On-policy TD control, from Sutton and Barto's sections 6.4 and 6.6.

Each function is the body of the book's loop. The agent took the action `a` in the state `s`,
received the reward `r`, and is now in `s2`. Every value of a terminal state is 0.
"""

from tdgame.jit.compiler import inlined

from .action_values import LearnerState, Q, State, choose, expected_Q, update


@inlined
def sarsa(agent: LearnerState, s: State, a: int, r: float, s2: State) -> None:
    """Q(S, A) ← Q(S, A) + α [R + γ Q(S′, A′) − Q(S, A)]

    When a fixed policy chooses, and Q has one column for all actions, this is TD(0) for V.
    """
    a2 = choose(agent, s2)  # ε-greedy, and the action that is taken next
    delta = r + agent.gamma * Q(agent, s2, a2) - Q(agent, s, a)
    update(agent, s, a, delta)


@inlined
def expected_sarsa(agent: LearnerState, s: State, a: int, r: float, s2: State) -> None:
    """Q(S, A) ← Q(S, A) + α [R + γ Σ π(b | S′) Q(S′, b) − Q(S, A)]"""
    delta = r + agent.gamma * expected_Q(agent, s2) - Q(agent, s, a)
    update(agent, s, a, delta)
