"""Other backgammon engines, as opponents to measure against. They never teach."""
