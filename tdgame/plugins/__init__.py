"""Finding, loading and validating games and agents."""
