"""Running learners: the training loop, periodic evaluation, comparisons and prediction."""
