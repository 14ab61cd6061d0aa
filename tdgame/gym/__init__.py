"""Single-agent tasks: Gymnasium environments, their models, and what acts and learns in them."""
