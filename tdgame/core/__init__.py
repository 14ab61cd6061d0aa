"""The protocols that games, agents and the rest of tdgame are written against."""
