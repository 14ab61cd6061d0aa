"""What the grid games have in common, besides their rules."""

from functools import cached_property

from tdgame.core.game import Game

from .controls import GridControls
from .notation import GridNotation


class GridGame(Game):
    """A move names a place: a square, or a column if the marks fall."""

    shape: tuple[int, int]  # rows and columns
    falls: bool
    seats: tuple[str, str]  # as PettingZoo's own environment names them

    @cached_property
    def notation(self) -> GridNotation:
        return GridNotation(self)

    @cached_property
    def controls(self) -> GridControls:
        return GridControls(self)
