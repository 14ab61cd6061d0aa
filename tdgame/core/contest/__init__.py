"""Matches between players, their openings, and ratings."""
