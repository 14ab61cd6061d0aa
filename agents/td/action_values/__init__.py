"""TD(λ) on action values, for two-player environments that can only be stepped."""
