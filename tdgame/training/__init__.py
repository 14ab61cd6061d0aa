"""Running learners: the training loop, periodic evaluation, and repeats over many seeds."""
