"""Backgammon and its variants."""
