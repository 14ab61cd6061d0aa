"""Play in the terminal, and the sentences about a session that the page shares."""
