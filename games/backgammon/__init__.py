"""Cubeless backgammon and its variants."""
