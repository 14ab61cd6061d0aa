"""Sutton and Barto's methods on tables and tiles: one-step, n-step, λ, and Dyna-Q."""
