"""Measuring agents and games: matches, tournaments, ratings, rollouts and balance."""
