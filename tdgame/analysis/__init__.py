"""Grades the games in files: every move and cube action, and the luck of the dice."""
