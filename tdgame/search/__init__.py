"""Looking ahead by the rules: simulated games and expectimax search."""
