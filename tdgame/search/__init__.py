"""Looking ahead by the rules: simulated games, expectimax and best-first search."""
