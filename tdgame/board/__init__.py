"""Games in ordinary Python: the `Board` class, its compiler, and the `Game` that it becomes."""
