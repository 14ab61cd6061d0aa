"""Games on a grid of cells: tic-tac-toe, connect four and Othello."""
