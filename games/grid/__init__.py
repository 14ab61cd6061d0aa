"""Games in which players take turns to mark a cell, and a line of marks wins."""
