"""Nannon, the smallest game of the backgammon kind."""
