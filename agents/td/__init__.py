"""TD(λ) on afterstates, learned by self-play. Start reading at td_lambda.py."""
