"""What the grid games have in common, besides their rules."""

from tdgame.core.game import Game


class GridGame(Game):
    """A move names a place: a square, or a column if marks fall."""

    shape: tuple[int, int]  # rows and columns
    line: int  # marks in a row that win
    place: str
