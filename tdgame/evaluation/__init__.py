"""Measuring agents: matches, round robins and ratings."""
