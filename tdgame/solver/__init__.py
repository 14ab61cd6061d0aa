"""Exact values for small games: the solver, its limits, and best responses."""
