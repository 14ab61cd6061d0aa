"""TD(λ) on afterstates, learned by self-play."""
