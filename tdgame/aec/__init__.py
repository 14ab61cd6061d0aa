"""PettingZoo's turn-based environments: ours, derived from a game, and other people's."""
