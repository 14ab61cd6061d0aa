"""What `evaluate`, `solve`, `show` and `env` do with each kind of task, one adapter for each."""
