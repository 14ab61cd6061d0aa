"""The doubling cube and the match score: their rules, and what positions are worth under them."""
