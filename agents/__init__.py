"""Learners and players. Nothing here knows a game by name."""
